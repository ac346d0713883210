// NetCDF-4 is read through HDF5 alone: only HDF5 tells where the bytes are, and a second library
// would open each file twice more. Dimensions are HDF5's dimension scales.

#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"
#include "Core/Base/Strings.h"
#include "Core/Formats/Dimensions.h"
#include "Core/Formats/Formats.h"
#include "Core/Formats/Hdf5Attributes.h"
#include "Core/Formats/Hdf5Links.h"
#include "Core/Formats/Hdf5Pages.h"
#include "Core/Formats/PlainHdf5.h"
#include "Core/Storage/Codec.h"

#include <filesystem>

namespace sluice {
namespace {

using hdf5::Handle;

/// Whether the stored bytes are those of the native type, but for their order.
bool IsPlain(hid_t type, NumberType classified) {
  const Handle native(H5Tcopy(hdf5::NativeType(classified)));
  H5Tset_order(native, H5Tget_order(type));
  return H5Tequal(type, native) > 0;
}

/// Notes the filters; false unless they are shuffle, a Codec, or the two in that order.
bool ReadFilters(hid_t creation, Storage& stored) {
  bool known = true;
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    const H5Z_filter_t filter =
        H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    const bool shuffle = filter == H5Z_FILTER_SHUFFLE;
    const Codec* codec = CodecOfHdf5Filter(filter);
    stored.CodecName = codec ? codec->Name : stored.CodecName;
    known = known && !stored.Compressed && (codec || (shuffle && i == 0));
    stored.Shuffled = stored.Shuffled || shuffle;
    stored.Compressed = stored.Compressed || (!shuffle && filter != H5Z_FILTER_FLETCHER32);
  }
  unsigned options = 0;
  return known && H5Pget_chunk_opts(creation, &options) >= 0 && options == 0;
}

/// `linked`: the dataset is in another file.
Storage Locate(hid_t dataset, hid_t type, const Variable& variable, bool linked) {
  Storage stored;
  const Handle creation(H5Dget_create_plist(dataset));
  const H5D_layout_t layout = H5Pget_layout(creation);
  const bool plain = IsPlain(type, variable.Type);
  stored.BigEndian = H5Tget_order(type) == H5T_ORDER_BE;
  stored.Elsewhere = linked || layout == H5D_VIRTUAL || H5Pget_external_count(creation) > 0;
  if (layout == H5D_CHUNKED) {
    std::vector<hsize_t> shape(variable.Shape.size());
    H5Pget_chunk(creation, static_cast<int>(shape.size()), shape.data());
    stored.ChunkShape.assign(shape.begin(), shape.end());
    stored.NeedsLibrary = !ReadFilters(creation, stored) || !plain || linked;
  } else if (layout == H5D_CONTIGUOUS && plain && !stored.Elsewhere &&
             H5Dget_storage_size(dataset) > 0) {
    stored.Offset = static_cast<Index>(H5Dget_offset(dataset));
    stored.Strides = DenseStrides(variable.Shape, SizeOf(variable.Type));
  } else {
    stored.ChunkShape = ChunkShapeFor(variable.Shape, Index{MiB} / 4);
    stored.NeedsLibrary = true;
  }
  return stored;
}

class Scanner {
public:
  Scanner(FileHeader& header, hid_t access)
      : Header(header), Source(hdf5::OpenForReading(header.Path, access)) {}

  void Scan() {
    const Handle root(H5Gopen2(Source, "/", H5P_DEFAULT));
    if (!root.IsValid())
      hdf5::Fail(Header.Path, "open its root group");
    Groups[""] = Header.Attrs = hdf5::ReadAttributes(root);
    for (const auto& [path, linked] : hdf5::ListObjects(Source, Header)) {
      const Handle object(H5Oopen(Source, path.c_str(), Access));
      if (!object.IsValid())
        hdf5::Fail(Header.Path, "open " + path);
      if (H5Iget_type(object) == H5I_DATASET)
        AddDataset(path, object, linked);
      else if (H5Iget_type(object) == H5I_GROUP)
        Groups[path + "/"] = hdf5::ReadAttributes(object);
    }
    Header.FormatName =
        NamesById.empty() && !Header.Attrs.Find("_NCProperties") ? Hdf5Format : NetCdf4Format;
    for (std::size_t i = 0; i < ScalesOf.size(); ++i)
      NameDimensions(i);
    InterpretPlainHdf5(Header, Groups);
    for (Variable* variable : CoordinateVariables(Header))
      if (variable->Values.empty())
        LoadValues(*variable);
    IndexChunks();
  }

private:
  /// A dimension scale: its file, empty for this one, and its place there.
  using Scale = std::pair<std::string, hobj_ref_t>;

  void AddDataset(const std::string& path, hid_t dataset, bool linked) {
    const std::string elsewhere =
        linked && hdf5::FileOf(dataset) != Header.Path ? hdf5::FileOf(dataset) : "";
    if (!elsewhere.empty())
      Header.Linked[std::filesystem::absolute(elsewhere)] = Identify(elsewhere);
    Variable variable;
    variable.Name = path;
    variable.Attrs = hdf5::ReadAttributes(dataset);
    const Handle space(H5Dget_space(dataset));
    std::array<hsize_t, H5S_MAX_RANK> shape{};
    std::array<hsize_t, H5S_MAX_RANK> most{};
    const int rank = std::max(0, H5Sget_simple_extent_dims(space, shape.data(), most.data()));
    variable.Shape.assign(shape.begin(), shape.begin() + rank);
    if (variable.Attrs.TextOf("CLASS") == "DIMENSION_SCALE") {
      hobj_ref_t reference = 0;
      H5Rcreate(&reference, dataset, ".", H5R_OBJECT, -1);
      if (std::string& name = ScaleNames[{elsewhere, reference}]; name.empty() || !linked)
        name = path;
      if (const auto id = variable.Attrs.NumberOf("_Netcdf4Dimid"); id && !linked)
        NamesById[*id] = path;
      if (most[0] == H5S_UNLIMITED)
        Header.UnlimitedDimensions.push_back(path);
      if (IsOnlyDimension(variable))
        return;
    }
    const Handle type(H5Dget_type(dataset));
    variable.Type = hdf5::Classify(type);
    if (IsNumeric(variable.Type)) {
      if (variable.Count() > Index{1} << 56)
        throw InputError(Header.Path, ": variable ", path,
                         " is impossibly large. Copy or write the file again.");
      variable.Stored = Locate(dataset, type, variable, !elsewhere.empty());
      for (const std::string& file :
           variable.Stored.Elsewhere ? hdf5::SourceFilesOf(dataset) : std::vector<std::string>())
        Header.Linked[file] = Identify(file);
    }
    Header.Variables.push_back(std::move(variable));
    ScalesOf.emplace_back(elsewhere, hdf5::ReadDimensionScales(dataset));
  }

  /// The axis of a dataset in another file, to which no link leads. Gives its name here.
  std::string AdoptScale(const std::string& user, hobj_ref_t reference) {
    const Handle dataset(H5Dopen2(Source, user.c_str(), Access));
    const Handle scale(H5Rdereference2(dataset, H5P_DEFAULT, H5R_OBJECT, &reference));
    std::array<char, 256> path{};
    if (!scale.IsValid() ||
        H5Rget_name(dataset, H5R_OBJECT, &reference, path.data(), path.size()) <= 0)
      return "";
    std::string name = WithoutGroups(path.data());
    const Index size = H5Sget_simple_extent_npoints(Handle(H5Dget_space(scale)));
    Variable axis{name, {name}, {size}, NumberType::Float64, hdf5::ReadAttributes(scale)};
    if (size < 0 || size > LongestAxis || IsOnlyDimension(axis))
      return name;
    axis.Values.resize(size);
    if (H5Dread(scale, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, axis.Values.data()) < 0)
      hdf5::Fail(Header.Path, "read the axes of " + user);
    // Another file's axis of that name need not have the same points.
    if (const Variable* known = Header.Find(name)) {
      if (known->Shape == axis.Shape &&
          (known->Values.empty() ? ValuesOf(*known) : known->Values) == axis.Values)
        return name;
      axis.Name = user + "/" + name;
      axis.Dimensions = {axis.Name};
    }
    return Header.Variables.emplace_back(std::move(axis)).Name;
  }

  static bool IsOnlyDimension(const Variable& scale) {
    return StartsWith(scale.Attrs.TextOf("NAME"),
                      "This is a netCDF dimension but not a netCDF variable");
  }

  std::vector<double> ValuesOf(Variable variable) const {
    LoadValues(variable);
    return variable.Values;
  }

  void NameDimensions(std::size_t number) {
    const auto& [file, references] = ScalesOf[number];
    std::vector<std::string> scales;
    for (const hobj_ref_t reference : references) {
      std::string& name = ScaleNames[{file, reference}];
      if (name.empty() && !file.empty() && reference != 0)
        name = AdoptScale(Header.Variables[number].Name, reference);
      scales.push_back(name);
    }
    Variable& variable = Header.Variables[number];
    // A scale cannot have scales, so NetCDF lists the dimensions of such a variable by number.
    const Attribute* ids = variable.Attrs.Find("_Netcdf4Coordinates");
    for (std::size_t d = 0; d < variable.Shape.size(); ++d) {
      std::string name = d < scales.size() ? scales[d] : "";
      if (name.empty() && d == 0 && variable.Attrs.TextOf("CLASS") == "DIMENSION_SCALE")
        name = variable.Name;
      if (name.empty() && ids && d < ids->Numbers.size())
        name = NamesById[ids->Numbers[d]];
      variable.Dimensions.push_back(name.empty() ? UnnamedDimension(variable, d) : name);
    }
  }

  void LoadValues(Variable& variable) const {
    const Handle dataset(H5Dopen2(Source, variable.Name.c_str(), Access));
    const auto read = [&](hid_t type, void* data) {
      if (variable.Count() > 0 && H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) < 0)
        hdf5::Fail(Header.Path, "read " + variable.Name);
      return herr_t{0};
    };
    if (IsNumeric(variable.Type)) {
      variable.Values.resize(variable.Count());
      read(H5T_NATIVE_DOUBLE, variable.Values.data());
      return;
    }
    const Handle type(H5Dget_type(dataset));
    if (H5Tget_size(type) > KiB)
      return;
    // NetCDF's characters are strings of length 1, with a dimension of their own.
    const std::size_t parts = H5Tget_size(type) == 1 ? variable.Shape.back() : 1;
    const auto texts =
        hdf5::ReadTexts(type, variable.Count(), [&](void* data) { return read(type, data); });
    for (std::size_t i = 0; i < texts.size(); ++i)
      (i % parts == 0 ? variable.Texts.emplace_back() : variable.Texts.back()) += texts[i];
  }

  /// With its chunks' places in the index, a file is read without the library. That is worth the
  /// look-ups where they are few, since most of a large file's variables are never read.
  void IndexChunks() {
    constexpr std::size_t mostVariables = 16;
    constexpr Index mostChunks = 512;
    std::vector<Variable*> chunked;
    for (Variable& variable : Header.Variables)
      if (!variable.Stored.ChunkShape.empty() && !variable.Stored.NeedsLibrary &&
          variable.Values.empty() && variable.Shape.size() > 1)
        chunked.push_back(&variable);
    for (Variable* variable : chunked) {
      Storage& stored = variable->Stored;
      const double bytes = BytesOf(stored.ChunkShape, variable->Type);
      const bool plain = !stored.Compressed && !stored.Shuffled && bytes >= MiB;
      if (chunked.size() > mostVariables && !plain)
        continue;
      const Handle dataset(H5Dopen2(Source, variable->Name.c_str(), H5P_DEFAULT));
      const Index count = variable->ChunkCount();
      if (count > (plain ? 4 : 1) * mostChunks || !hdf5::HasUsableAddresses(Source, dataset, count))
        continue;
      for (Index chunk = 0; chunk < count; ++chunk) {
        std::vector<hsize_t> origin(variable->Shape.size());
        for (std::size_t d = origin.size(), rest = chunk; d-- > 0; rest /= variable->ChunksAlong(d))
          origin[d] = rest % variable->ChunksAlong(d) * variable->Stored.ChunkShape[d];
        haddr_t address = HADDR_UNDEF;
        hsize_t size = 0;
        unsigned skipped = 0;
        if (H5Dget_chunk_info_by_coord(dataset, origin.data(), &skipped, &address, &size) < 0)
          hdf5::Fail(Header.Path, "find the chunks of " + variable->Name);
        variable->Stored.Chunks.push_back(
            {static_cast<Index>(address), static_cast<Index>(size), skipped});
      }
      stored.PlainChunks = plain && AllOf(stored.Chunks, [&](const ChunkPlace& place) {
                             return place.Offset >= 0 && static_cast<double>(place.Size) == bytes;
                           });
    }
  }

  FileHeader& Header;
  const Handle Source;
  std::map<std::string, Attributes> Groups;
  const Handle Access = hdf5::LinkAccess();
  std::map<Scale, std::string> ScaleNames;
  std::map<double, std::string> NamesById;
  /// Per variable: its file, as in a Scale, and its scales there.
  std::vector<std::pair<std::string, std::vector<hobj_ref_t>>> ScalesOf;
};

void ScanHdf5OrPack(const ByteStore& file, const std::string& head, FileHeader& header) {
  ScanHdf5(RequireLocal(file, "NetCDF-4 or HDF5"), head, header);
  if (header.Attrs.Find("sluice_pack_version"))
    ScanPack(header);
}

/// HDF5's signature may follow a user block of 512 bytes times a power of two.
bool IsHdf5(const ByteStore& file, const std::string& head) {
  const std::string signature = "\x89HDF\r\n\x1a\n";
  for (Index offset = 0;; offset = std::max<Index>(512, 2 * offset)) {
    std::string bytes(signature.size(), 0);
    const std::size_t count =
        offset < PageBytes
            ? head.copy(bytes.data(), bytes.size(), std::min<std::size_t>(offset, head.size()))
            : file.ReadSome(offset, bytes.data(), bytes.size());
    if (count < bytes.size() || bytes == signature)
      return bytes == signature;
  }
}

} // namespace

void ScanHdf5(const File& file, const std::string& head, FileHeader& header) {
  hdf5::PagedFile pages(file, head);
  const hdf5::Lock lock;
  Scanner(header, pages.Access()).Scan();
}

const Format Hdf5Files{".nc4 .h5 .hdf5 .he5", IsHdf5, ScanHdf5OrPack};

} // namespace sluice
