#include "Testing/Fuzz/Targets.h"

#include "Core/Cache/BlockCache.h"
#include "Core/Catalog/Catalog.h"
#include "Core/Catalog/Conventions/Conventions.h"
#include "Core/Catalog/FileTimes.h"
#include "Core/Formats/Formats.h"
#include "Core/Formats/Grib/GribMessages.h"
#include "Core/Storage/Store.h"
#include "Testing/Core/TempFolder.h"

#include <fcntl.h>

#include <cstring>
#include <fstream>
#include <set>
#include <stdexcept>

namespace sluice::fuzz {
namespace {

using test::TempFolder;

void Expect(bool holds, const char* what) {
  if (!holds)
    throw std::logic_error(what);
}

const TempFolder& Scratch() {
  static const TempFolder folder;
  return folder;
}

File Put(const std::string& path, const std::string& bytes) {
  File file(path, O_RDWR | O_CREAT | O_TRUNC);
  file.Write(0, bytes.data(), bytes.size());
  return file;
}

std::string ContentOf(const std::string& path) {
  std::ifstream in(path);
  return {std::istreambuf_iterator<char>(in), {}};
}

/// As ScanFile begins it, but with no wait for the clock.
FileHeader HeaderOf(const File& file) {
  return {file.Path(), file.Identity(), file.Path(), file.Identity()};
}

/// Scans, and reads a corner of the last step whole and in blocks.
void ScanAndRead(FileHeader header, const std::function<void(FileHeader&)>& scan) {
  try {
    scan(header);
    if (header.FormatName.empty())
      return;
    if (!header.Members.empty() && !header.Members[0].Header)
      return;
    if (!header.Members.empty())
      header = FileHeader(*header.Members[0].Header);
    ApplyConventions(header);
    const Catalog catalog{HeaderList(header)};
    const auto data = std::make_shared<DataSet>(catalog.Select({}));
    const Index step = data->StepAt(INFINITY);
    if (data->Dates)
      data->Dates->DateOf(data->Times.at(step));
    BlockCache cache(data, {4 * MiB, DiskMode::Off});
    const Box corner = Intersect(data->Grid.Extent(), {{}, {9, 9, 9}});
    std::vector<double> values(corner.Count());
    const std::vector<const Field*> fields = data->FieldsOf(data->Selected);
    for (const Field* field : fields)
      cache.Read(step, {{field, View::Dense(corner, values.data(), Precision::Double)}});
    if (!fields.empty())
      cache.Open(fields, step, {})->Fetch(0, [](BlockId id) { return id == 0 ? 3 : 0; });
  } catch (const Error& refusal) {
    Expect(Contains(refusal.what(), Scratch().Path), refusal.what());
  }
}

void Bov(const std::string& bytes) {
  static const File values = Put(Scratch() / "v.raw", std::string(4096, 7));
  const File file = Put(Scratch() / "f.bov", bytes);
  ScanAndRead(HeaderOf(file),
              [&](FileHeader& header) { BovFiles.Scan(LocalFile(file.Path()), "", header); });
}

void NetCdf(const std::string& bytes) {
  const File file = Put(Scratch() / "f.nc", bytes);
  ScanAndRead(HeaderOf(file), [&](FileHeader& header) {
    ClassicFiles.Scan(LocalFile(file.Path()), bytes.substr(0, 64), header);
  });
}

/// XDMF may name the raw file.
template <const Format* Kind>
void InFormat(const std::string& bytes) {
  static const File values = Put(Scratch() / "v.raw", std::string(4096, 0));
  const File file = Put(Scratch() / "f.data", bytes);
  ScanAndRead(HeaderOf(file),
              [&](FileHeader& header) { Kind->Scan(LocalFile(file.Path()), "", header); });
}

/// The metadata of an array of either version, a NUL, and its first chunk.
void Zarr(const std::string& bytes) {
  const TempFolder& folder = Scratch();
  const std::size_t end = std::min(bytes.find('\0'), bytes.size());
  std::filesystem::create_directories(folder / "a.zarr/c/0");
  Put(folder / "a.zarr/zarr.json", bytes.substr(0, end));
  for (const char* key : {"a.zarr/c/0/0", "a.zarr/0.0"})
    Put(folder / key, bytes.substr(std::min(end + 1, bytes.size())));
  const std::string path = folder / "a.zarr";
  ScanAndRead({path, Identify(path), path, Identify(path)}, ScanZarr);
}

/// Our own walk through the messages. What is in their sections is ecCodes' matter.
void Grib(const std::string& bytes) {
  const LocalFile file(Put(Scratch() / "f.grib", bytes).Path());
  try {
    grib::ForEachField(file, [&](const grib::FieldPlace& place, const auto&...) {
      Expect(EndsWith(grib::ReadField(file, place), "7777"), "A field is no message.");
    });
  } catch (const Error& refusal) {
    Expect(Contains(refusal.what(), file.Path()), refusal.what());
  }
}

void Time(const std::string& text) {
  for (int number = 0; number <= static_cast<int>(Calendar::Days360); ++number) {
    const auto calendar = static_cast<Calendar::Kinds>(number);
    DatesInName(text, calendar);
    const std::optional<TimeUnits> units = TimeUnits::Parse(text, calendar);
    for (const double value : {0.0, -1.5, 1e4, 1e13, -1e300})
      if (const std::optional<Instant> instant = units ? units->InstantOf(value) : std::nullopt) {
        Expect(ToInstant(ToDate(*instant, calendar), calendar) == instant,
               "A date is another instant.");
        const Instant again = units->InstantOf(units->ValueOf(*instant)).value_or(*instant);
        Expect(std::abs(again - *instant) <= OneSecond, "A value is another instant.");
        Expect(!units->DateOf(value).empty(), "An instant has no date.");
      }
  }
}

/// What to do, where, and with what.
struct Edit {
  std::uint8_t Kind;
  std::uint8_t Which;
  std::uint16_t Place;
  float Number;
};

std::vector<Edit> EditsIn(const std::string& bytes) {
  std::vector<Edit> edits(bytes.size() / sizeof(Edit));
  bytes.copy(reinterpret_cast<char*>(edits.data()), edits.size() * sizeof(Edit));
  return edits;
}

/// Whatever is done to its files, a store gives what was put or nothing, and goes on working.
void Cache(const std::string& bytes) {
  const TempFolder folder;
  const Store store(folder.Path, 4000);
  const auto contentOf = [](int number) {
    return std::string(40 * number, static_cast<char>(number));
  };
  for (int number = 0; number < 3; ++number)
    store.Put(StoreKey::Of(Text(number)), contentOf(number));
  std::set<std::string> sorted;
  for (const auto& entry : std::filesystem::directory_iterator(store.Folder()))
    sorted.insert(entry.path());
  const std::vector<std::string> paths(sorted.begin(), sorted.end());
  for (const Edit& edit : EditsIn(bytes)) {
    const std::string& path = paths[edit.Which % paths.size()];
    std::string content = ContentOf(edit.Kind % 3 == 0 ? paths[edit.Place % paths.size()] : path);
    if (edit.Kind % 3 == 1)
      content.resize(edit.Place);
    if (edit.Kind % 3 == 2)
      content.replace(edit.Place % (content.size() + 1), sizeof edit.Number,
                      reinterpret_cast<const char*>(&edit.Number), sizeof edit.Number);
    Put(path, content);
  }
  for (int number = 0; number < 5; ++number) {
    const StoreKey key = StoreKey::Of(Text(number));
    Expect(store.Get(key).value_or(contentOf(number)) == contentOf(number), "An entry is misread.");
    Expect(store.Put(key, contentOf(number)) && store.Get(key), "The store is stuck.");
  }
}

/// Changes what HDF5 tells of a pack, and its tables. Their checksum is kept right, as by a writer
/// with a fault of its own.
void Pack(const std::string& bytes) {
  static const std::string model = ContentOf(SLUICE_SOURCE_DIR "/Data/abc-v1.sluice");
  static const File file = Put(Scratch() / "f.sluice", model);
  static const FileHeader scanned = [] {
    FileHeader header = HeaderOf(file);
    ScanHdf5(file, model.substr(0, PageBytes), header);
    return header;
  }();
  FileHeader header = scanned;
  std::vector<std::uint32_t> slots(header.Find("pack_slots")->Count());
  std::vector<Exits> graph(slots.size());
  const Index slotsAt = header.Find("pack_slots")->Stored.Offset;
  const Index graphAt = header.Find("pack_graph")->Stored.Offset;
  std::memcpy(slots.data(), &model[slotsAt], slots.size() * sizeof slots[0]);
  std::memcpy(graph.data(), &model[graphAt], graph.size() * sizeof graph[0]);

  for (const Edit& edit : EditsIn(bytes)) {
    Variable& variable = header.Variables[edit.Which % header.Variables.size()];
    auto& items = (edit.Which < 128 ? variable.Attrs : header.Attrs).Items;
    const auto item = std::next(items.begin(), items.empty() ? 0 : edit.Place % 256 % items.size());
    const std::size_t place = edit.Place / 256;
    const auto count = static_cast<Index>(std::fmin(std::abs(edit.Number), 300));
    if (edit.Kind % 6 == 0)
      slots[place % slots.size()] = edit.Which;
    else if (edit.Kind % 6 == 1)
      graph[place % graph.size()][edit.Place % 2][edit.Place % FaceCount] = edit.Which;
    else if (edit.Kind % 6 == 2 && variable.Values.empty() && !variable.Shape.empty())
      variable.Shape[place % variable.Shape.size()] = count;
    else if (item == items.end())
      continue;
    else if (edit.Kind % 6 == 3)
      items.erase(item);
    else if (std::vector<double>& numbers = item->second.Numbers; !numbers.empty())
      numbers[place % numbers.size()] = edit.Number;
    else
      item->second.Text = std::array{"", "x", "y", "z", "0", "1", "time", "component"}[place % 8];
  }
  header.Attrs.Items["pack_tables_checksum"].Text = ChecksumOfTables(slots, graph);
  file.Write(slotsAt, slots.data(), slots.size() * sizeof slots[0]);
  file.Write(graphAt, graph.data(), graph.size() * sizeof graph[0]);
  header.Identity = header.NameIdentity = file.Identity();
  ScanAndRead(std::move(header), ScanPack);
}

} // namespace

const std::map<std::string, Target>& Targets() {
  static const std::map<std::string, Target> all{{"bov", Bov},
                                                 {"netcdf", NetCdf},
                                                 {"time", Time},
                                                 {"cache", Cache},
                                                 {"pack", Pack},
                                                 {"zarr", Zarr},
                                                 {"grib", Grib},
                                                 {"vtk", InFormat<&VtkXmlFiles>},
                                                 {"xdmf", InFormat<&XdmfFiles>}};
  return all;
}

} // namespace sluice::fuzz
