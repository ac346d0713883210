#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Base/File.h"
#include "Core/BlockIO/Decode.h"
#include "Core/Parallel/Resources.h"
#include "Core/Parallel/Threads.h"
#include "Core/Planning/Profile.h"
#include "Core/Storage/Codec.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <random>

namespace sluice {
namespace {

constexpr Index ProbeRun = 4 * MiB;
constexpr Index EnoughBytes = 256 * MiB;

template <typename Work>
double MedianSeconds(int times, Work work) {
  std::vector<double> seconds;
  for (int i = 0; i < times; ++i)
    seconds.push_back(work(i));
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

/// Else we would measure this node's memory.
void Evict(const File& file, int pattern) {
  posix_fadvise(file.Descriptor(), 0, 0, POSIX_FADV_DONTNEED);
  posix_fadvise(file.Descriptor(), 0, 0, pattern);
}

/// The files to read: the largest first.
class SampleFiles {
public:
  explicit SampleFiles(const std::string& folder) {
    namespace fs = std::filesystem;
    std::error_code error;
    fs::recursive_directory_iterator next(folder, fs::directory_options::skip_permission_denied,
                                          error);
    if (error)
      throw InputError(folder, ": cannot list the folder: ", error.message(), ".");
    constexpr std::size_t most = 1000;
    for (; !error && next != fs::end(next) && Files.size() < most; next.increment(error))
      if (std::error_code ignored;
          next->is_regular_file(ignored) && access(next->path().c_str(), R_OK) == 0)
        Files.emplace_back(next->file_size(ignored), next->path());
    std::sort(Files.rbegin(), Files.rend());
    Index bytes = 0;
    std::size_t count = 0;
    for (; count < Files.size() && bytes < 2 * EnoughBytes && Files[count].first >= Index{MiB};
         ++count)
      bytes += Files[count].first;
    Files.resize(count);
    if (bytes < 4 * ProbeRun)
      Make(folder);
  }
  SampleFiles(const SampleFiles&) = delete;
  ~SampleFiles() {
    if (!Made.empty())
      unlink(Made.c_str());
  }

  std::vector<std::pair<Index, std::string>> Files;

private:
  void Make(const std::string& folder) {
    const std::string path = Text(folder, "/sluice-calibrate-", getpid(), ".tmp");
    const File file = File::TryOpen(path, O_WRONLY | O_CREAT | O_EXCL);
    if (!file.IsOpen())
      throw InputError(folder, ": there are not 16 MiB in files of 1 MiB or more to read here, and "
                               "none can be written. Name the folder that has the data.");
    // Random, since some file systems compress.
    std::vector<std::uint64_t> noise(ProbeRun / sizeof(std::uint64_t));
    std::generate(noise.begin(), noise.end(), std::mt19937_64());
    try {
      for (Index at = 0; at < EnoughBytes / 2; at += ProbeRun)
        file.Write(at, noise.data(), ProbeRun);
      file.Sync();
    } catch (const IoError&) {
      unlink(path.c_str());
      throw;
    }
    Made = path;
    Files = {{EnoughBytes / 2, path}};
  }

  std::string Made;
};

double MeasureBandwidth(const SampleFiles& samples, int threads) {
  std::vector<File> files;
  std::vector<std::pair<std::size_t, Index>> runs;
  for (const auto& [size, path] : samples.Files) {
    Evict(files.emplace_back(File::ForReading(path)), POSIX_FADV_NORMAL);
    for (Index at = 0; at < std::min(size, 2 * EnoughBytes); at += ProbeRun)
      runs.emplace_back(files.size() - 1, at);
  }
  std::vector<std::vector<char>> buffers(threads, std::vector<char>(ProbeRun));
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> bytes = 0;
  IoPool pool(threads);
  const Stopwatch clock;
  pool.ForEach(threads, [&](std::size_t thread) {
    for (std::size_t run = next++; run < runs.size() && clock.Seconds() < 1; run = next++)
      bytes += files[runs[run].first].ReadSome(runs[run].second, buffers[thread].data(), ProbeRun);
  });
  return static_cast<double>(bytes) / clock.Seconds();
}

void MeasureSeeks(const std::string& path, Index size, Profile& profile) {
  constexpr Index page = 4 * KiB;
  const File file = File::ForReading(path);
  std::array<char, page> bytes{};
  std::mt19937_64 random;
  for (Index distance = 16 * page; distance + 2 * page < size; distance *= 4) {
    Evict(file, POSIX_FADV_RANDOM);
    const double seconds = MedianSeconds(15, [&](int) {
      const Index from = static_cast<Index>(random() % (size - distance - 2 * page)) / page * page;
      file.ReadSome(from, bytes.data(), page);
      const Stopwatch clock;
      file.ReadSome(from + page + distance, bytes.data(), page);
      return clock.Seconds();
    });
    profile.SeekCurve.push_back({static_cast<double>(distance), seconds});
  }
  profile.SeekSeconds = profile.SeekCurve[profile.SeekCurve.size() / 2][1];
}

void MeasureCore(Profile& profile) {
  const std::vector<std::byte> from(64 * MiB, std::byte{1});
  std::vector<std::byte> to(from.size());
  const auto rate = [&](std::size_t bytes, const auto& work) {
    return static_cast<double>(bytes) / MedianSeconds(5, [&](int) {
             const Stopwatch clock;
             work();
             return clock.Seconds();
           });
  };
  profile.CopyBandwidth = rate(to.size(), [&] {
    // In runs, as a reader copies: one long copy would bypass the caches.
    for (std::size_t at = 0; at < to.size(); at += 64 * KiB)
      std::memcpy(&to[at], &from[at], 64 * KiB);
  });

  // A smooth field with a little noise, shuffled as NetCDF-4 does.
  std::vector<std::uint8_t> plain(2 * MiB);
  std::mt19937 random;
  std::normal_distribution<float> noise(0, 1e-3F);
  const std::size_t count = plain.size() / sizeof(float);
  for (std::size_t i = 0; i < count; ++i) {
    const float value = 20 + std::sin(static_cast<float>(i) / 100) + noise(random);
    for (std::size_t byte = 0; byte < sizeof value; ++byte)
      plain[byte * count + i] = reinterpret_cast<const std::uint8_t*>(&value)[byte];
  }
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> deflater(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  std::vector<std::byte> packed(2 * plain.size());
  packed.resize(deflater ? libdeflate_zlib_compress(deflater.get(), plain.data(), plain.size(),
                                                    packed.data(), packed.size())
                         : throw std::bad_alloc());
  profile.InflateBandwidth = rate(plain.size(), [&] {
    CodecNamed("zlib")->Decode(packed.data(), packed.size(), to.data(), plain.size());
  });
}

} // namespace

Profile Calibrate(const std::string& folder) {
  const SampleFiles samples(folder);
  const auto& files = samples.Files;
  Profile profile;
  profile.OpenSeconds = MedianSeconds(15, [&](int i) {
    const Stopwatch clock;
    File::ForReading(files[i % files.size()].second);
    return clock.Seconds();
  });
  MeasureSeeks(files[0].second, files[0].first, profile);
  profile.RankBandwidth = MeasureBandwidth(samples, 4);
  profile.NodeBandwidth = std::max(profile.RankBandwidth,
                                   MeasureBandwidth(samples, std::min(64, 4 * IoThreadsPerRank())));
  MeasureCore(profile);
  return profile;
}

} // namespace sluice
