// Shows a folder as a remote parallel file system, and counts what is asked of it.
//
// An open takes 5 ms. A transfer that does not continue its handle's last one is a seek, and takes
// 2 ms on one of four servers. All transfers share a link of 200 MB/s. Nothing is cached.
// With "one-disk" it is a spinning disk instead: a seek takes 1 to 10 ms, by the root of the
// distance from the last read of any handle, and holds up all else.
// The counts go to standard output, as JSON, when it is unmounted.

#define FUSE_USE_VERSION 31
#include <fcntl.h>
#include <fuse.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

class Storage {
public:
  std::string Root;
  bool OneDisk = false;

  void Open(int descriptor) {
    std::this_thread::sleep_for(5ms);
    const std::lock_guard lock(Lock);
    ++Opens;
    Next[descriptor] = -1;
  }

  void Transfer(int descriptor, off_t offset, ssize_t size) {
    std::unique_lock lock(Lock);
    Clock::time_point ready = Clock::now();
    Clock::duration service = size * 5ns;
    const auto travel = static_cast<double>(std::abs(offset - std::exchange(Head, offset + size)));
    if (OneDisk && travel > 0) {
      ++Seeks;
      service += std::chrono::duration_cast<Clock::duration>(
          1ms + 9ms * std::sqrt(std::min(1.0, travel / 256e6)));
    } else if (!OneDisk && Next[descriptor] != offset) {
      ready = Queue(Servers[Seeks++ % Servers.size()], ready, 2ms);
    }
    Busy += service;
    Next[descriptor] = offset + size;
    ++Requests;
    Bytes += size;
    lock.unlock();
    std::this_thread::sleep_until(ready);
    lock.lock();
    ready = Queue(Link, ready, service);
    lock.unlock();
    std::this_thread::sleep_until(ready);
  }

  void Print() const {
    std::cout << R"({"opens": )" << Opens << R"(, "requests": )" << Requests << R"(, "seeks": )"
              << Seeks << R"(, "bytes": )" << Bytes << R"(, "busy_ms": )" << Busy / 1ms << "}\n";
  }

private:
  static Clock::time_point Queue(Clock::time_point& free, Clock::time_point arrival,
                                 Clock::duration service) {
    return free = std::max(free, arrival) + service;
  }

  std::mutex Lock;
  std::map<int, off_t> Next;
  std::array<Clock::time_point, 4> Servers{};
  Clock::time_point Link;
  Clock::duration Busy{};
  off_t Head = 0;
  std::size_t Opens = 0;
  std::size_t Requests = 0;
  std::size_t Seeks = 0;
  std::size_t Bytes = 0;
};

Storage Model;

int Checked(ssize_t result) {
  return result < 0 ? -errno : static_cast<int>(result);
}

fuse_operations Operations() {
  fuse_operations operations{};
  operations.init = [](fuse_conn_info*, fuse_config* config) -> void* {
    config->direct_io = 1;
    config->use_ino = 1;
    return nullptr;
  };
  operations.getattr = [](const char* path, struct stat* status, fuse_file_info*) {
    return stat((Model.Root + path).c_str(), status) == 0 ? 0 : -errno;
  };
  operations.readdir = [](const char* path, void* list, fuse_fill_dir_t add, off_t, fuse_file_info*,
                          fuse_readdir_flags) {
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(Model.Root + path, error))
      add(list, entry.path().filename().c_str(), nullptr, 0, {});
    return -error.value();
  };
  operations.create = [](const char* path, mode_t mode, fuse_file_info* file) {
    const int descriptor = open((Model.Root + path).c_str(), file->flags & ~O_DIRECT, mode);
    if (descriptor < 0)
      return -errno;
    file->fh = descriptor;
    Model.Open(descriptor);
    return 0;
  };
  operations.open = [](const char* path, fuse_file_info* file) {
    return Operations().create(path, 0, file);
  };
  operations.write = [](const char*, const char* data, std::size_t size, off_t offset,
                        fuse_file_info* file) {
    Model.Transfer(static_cast<int>(file->fh), offset, static_cast<ssize_t>(size));
    return Checked(pwrite(static_cast<int>(file->fh), data, size, offset));
  };
  operations.truncate = [](const char* path, off_t size, fuse_file_info*) {
    return Checked(truncate((Model.Root + path).c_str(), size));
  };
  operations.mkdir = [](const char* path, mode_t mode) {
    return Checked(mkdir((Model.Root + path).c_str(), mode));
  };
  operations.unlink = [](const char* path) { return Checked(unlink((Model.Root + path).c_str())); };
  operations.rename = [](const char* from, const char* to, unsigned) {
    return Checked(rename((Model.Root + from).c_str(), (Model.Root + to).c_str()));
  };
  operations.read = [](const char*, char* data, std::size_t size, off_t offset,
                       fuse_file_info* file) {
    const ssize_t got = pread(static_cast<int>(file->fh), data, size, offset);
    if (got < 0)
      return -errno;
    Model.Transfer(static_cast<int>(file->fh), offset, got);
    return static_cast<int>(got);
  };
  operations.release = [](const char*, fuse_file_info* file) {
    return close(static_cast<int>(file->fh));
  };
  return operations;
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 3 && (argc != 4 || std::string(argv[3]) != "one-disk")) {
    std::cerr << "Usage: SlowMount FOLDER MOUNTPOINT [one-disk]\n";
    return 2;
  }
  Model.Root = argv[1];
  Model.OneDisk = argc == 4;
  std::string foreground = "-f";
  std::string options = "-omax_threads=64,max_idle_threads=64";
  std::array arguments{argv[0], foreground.data(), options.data(), argv[2]};
  const fuse_operations operations = Operations();
  const int status = fuse_main(arguments.size(), arguments.data(), &operations, nullptr);
  Model.Print();
  return status;
}
