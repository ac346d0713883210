#include "Core/Formats/Pieces/XdmfItems.h"

#include "Core/Formats/Formats.h"
#include "Core/Model/Geometry.h"

#include <cmath>
#include <filesystem>
#include <numeric>
#include <regex>

namespace sluice {
namespace {

constexpr int DeepestReference = 16;

std::string KindOfItem(const XmlElement& item) {
  return Lower(item.Attribute("ItemType", item.Attribute("Type", "uniform")));
}

NumberType TypeOfItem(const XmlElement& item) {
  const std::string name = Lower(item.Attribute("NumberType", item.Attribute("DataType", "float")));
  const std::string precision = item.Attribute("Precision", "4");
  if (name == "float")
    return precision == "8" ? NumberType::Float64 : NumberType::Float32;
  const int rank = EndsWith(name, "char") || precision == "1"    ? 0
                   : EndsWith(name, "short") || precision == "2" ? 1
                   : precision == "8"                            ? 3
                                                                 : 2;
  return static_cast<NumberType>(2 * rank + (StartsWith(name, "u") ? 1 : 0));
}

} // namespace

void XdmfItems::Refuse(const std::string& cause) const {
  throw InputError(Header.Name, ": ", cause, ".");
}

XmlElement XdmfItems::RootOf(const std::string& path) {
  if (Documents.count(path) == 0) {
    const LocalFile file(path);
    if (file.Identity().Size > Index{256 * MiB})
      Refuse(path + " has over 256 MiB of XML. Keep the numbers in HDF5");
    if (path != Header.Name)
      Header.Linked[path] = file.Identity();
    Documents.try_emplace(path, file.BytesAt(0, file.Identity().Size), path);
  }
  return Documents.at(path).Root();
}

std::vector<XmlElement> XdmfItems::Follow(const XmlElement& element, int depth) {
  const bool included = element.Name() == "include";
  const std::string reference =
      included ? element.Attribute("xpointer") : element.Attribute("Reference");
  if (++Visits > 50'000'000 || depth > DeepestReference)
    Refuse("its references do not end");
  if (!included && reference.empty())
    return {element};
  const std::string file = included ? element.Attribute("href") : "";
  const XmlElement root = RootOf(file.empty() ? element.Path() : PathBeside(element.Path(), file));
  const std::string expression = reference == "XML" ? element.Content() : reference;
  const auto [known, isNew] = Found.try_emplace({root.Path(), expression});
  if (isNew)
    known->second = expression.empty() ? std::vector{root} : root.Find(expression, included);
  if (known->second.empty())
    Refuse("its reference " + expression.substr(0, 200) + " finds nothing");
  std::vector<XmlElement> all;
  for (const XmlElement& target : known->second)
    for (const XmlElement& each : Follow(target, depth + 1))
      all.push_back(each);
  return all;
}

std::vector<XmlElement> XdmfItems::Children(const XmlElement& parent, const std::string& name) {
  std::vector<XmlElement> found;
  for (const XmlElement& child : parent.Children())
    if (child.Name() == name || child.Name() == "include")
      for (const XmlElement& each : Follow(child, 0))
        if (each.Name() == name)
          found.push_back(each);
  return found;
}

XmlElement XdmfItems::Child(const XmlElement& parent, const std::string& name, std::size_t place) {
  const std::vector<XmlElement> found = Children(parent, name);
  if (place >= found.size())
    Refuse("its " + Trim(parent.Name() + " " + parent.Attribute("Name")) + " lacks a " + name);
  return found[place];
}

Indices XdmfItems::SizesIn(const XmlElement& element, const char* name) const {
  Indices sizes;
  for (const double size : NumbersIn(element.Attribute(name), Header.Name))
    sizes.push_back(size >= 0 && size < 0x1p50 ? static_cast<Index>(size) : -1);
  if (IsIn(-1, sizes) || sizes.size() > 32 || BytesOf(sizes, NumberType::Int8) > 0x1p50)
    Refuse(Text("the ", name, " \"", element.Attribute(name).substr(0, 100), "\" of a ",
                element.Name(), " cannot be"));
  return sizes;
}

/// The dataset's own type and shape count, since those in the XML are often wrong.
FlatArray XdmfItems::FromHdf5(const XmlElement& item) {
  const std::string text = item.Content();
  const std::size_t colon =
      text.find(":/") != std::string::npos ? text.rfind(":/") : text.rfind(':');
  if (colon == std::string::npos)
    Refuse("\"" + text.substr(0, 200) + "\" is not FILE:DATASET");
  FlatArray array;
  array.Path = PathBeside(item.Path(), Trim(text.substr(0, colon)));
  array.Dataset = (std::filesystem::path("/") / Trim(text.substr(colon + 1)))
                      .lexically_normal()
                      .relative_path();
  if (Datasets.count(array.Path) == 0) {
    const File file = File::ForReading(array.Path);
    FileHeader header{array.Path, file.SettledIdentity(), array.Path, file.Identity()};
    std::string head(PageBytes, 0);
    head.resize(file.ReadSome(0, head.data(), head.size()));
    ScanHdf5(file, head, header);
    Header.Linked[array.Path] = header.Identity;
    Header.Linked.insert(header.Linked.begin(), header.Linked.end());
    for (Variable& variable : header.Variables)
      Datasets[array.Path].try_emplace(variable.Name, std::move(variable));
  }
  const Variable* dataset = DatasetOf(array);
  if (!dataset || !IsNumeric(dataset->Type))
    Refuse(array.Path + " has no dataset of numbers " + array.Dataset);
  const Storage& stored = dataset->Stored;
  array.Form = stored.ChunkShape.empty() ? FlatArray::Forms::Raw : FlatArray::Forms::Hdf5;
  array.Identity = Header.Linked[array.Path];
  array.Type = dataset->Type;
  array.Shape = dataset->Shape;
  array.Count = dataset->Count();
  array.Offset = stored.Offset;
  array.BigEndian = stored.BigEndian;
  return array;
}

const Variable* XdmfItems::DatasetOf(const FlatArray& array) const {
  const auto file = Datasets.find(array.Path);
  return file == Datasets.end() || file->second.count(array.Dataset) == 0
             ? nullptr
             : &file->second.at(array.Dataset);
}

FlatArray XdmfItems::FromRawFile(const XmlElement& item, FlatArray array) {
  if (!IsOneOf(Lower(item.Attribute("Compression")), {"", "raw"}))
    Refuse("a raw file is compressed. Unpack it");
  const Indices seek = SizesIn(item, "Seek");
  const std::string order = Lower(item.Attribute("Endian"));
  array.Form = FlatArray::Forms::Raw;
  array.Path = PathBeside(item.Path(), item.Content());
  array.Identity = Header.Linked[array.Path] = File::ForReading(array.Path).SettledIdentity();
  array.Offset = seek.empty() ? 0 : seek[0];
  array.BigEndian = order == "big" || (order != "little" && HostIsBigEndian);
  if (const Index end = array.Offset + array.Count * SizeOf(array.Type); end > array.Identity.Size)
    Refuse(Text("it describes ", end, " bytes, and ", array.Path, " has ", array.Identity.Size,
                ". That is cut short, or the Dimensions or the Precision are wrong"));
  return array;
}

FlatArray XdmfItems::SlabOf(const XmlElement& item, int depth) {
  const std::vector<double> numbers = NumbersOf(Child(item, "DataItem"), 3, depth + 1);
  FlatArray array = ArrayOf(Child(item, "DataItem", 1), depth + 1);
  const std::size_t rank = numbers.size() / 3;
  if (!array.Slab[0].empty() || numbers.size() % 3 != 0 || rank < array.Shape.size() || rank > 32)
    Refuse("a HyperSlab does not fit its array, which has the shape " + Join(array.Shape, " x "));
  Indices shape = array.Shape;
  shape.resize(rank, 1);
  array.Count = 1;
  for (std::size_t d = 0; d < rank; ++d) {
    const auto [start, step, count] =
        std::tuple(numbers[d], numbers[rank + d], numbers[2 * rank + d]);
    if (!(start >= 0 && step >= 1 && step < 0x1p50 && count >= 1 &&
          start + step * (count - 1) < static_cast<double>(shape[d])))
      Refuse("a HyperSlab reaches out of its array, which has the shape " +
             Join(array.Shape, " x "));
    for (std::size_t part = 0; part < 3 && d < array.Shape.size(); ++part)
      array.Slab[part].push_back(static_cast<Index>(numbers[part * rank + d]));
    array.Count *= static_cast<Index>(count);
  }
  // One step of many is a run.
  const Indices strides = DenseStrides(array.Shape, 1);
  Index span = 1;
  for (std::size_t d = 0; d < strides.size(); ++d)
    span += (array.Slab[2][d] - 1) * array.Slab[1][d] * strides[d];
  if (array.Form == FlatArray::Forms::Raw && span == array.Count) {
    array.Offset += SizeOf(array.Type) * std::inner_product(strides.begin(), strides.end(),
                                                            array.Slab[0].begin(), Index{0});
    array.Shape = std::exchange(array.Slab, {})[2];
  }
  return array;
}

FlatArray XdmfItems::ArrayOf(const XmlElement& item, int depth) {
  const std::string kind = KindOfItem(item);
  const std::string format = Lower(item.Attribute("Format", "xml"));
  if (depth > DeepestReference)
    Refuse("its references do not end");
  if (kind == "hyperslab")
    return SlabOf(item, depth);
  if (IsOneOf(kind, {"function", "coordinates", "coordinate", "collection", "tree"}) ||
      !IsOneOf(format, {"xml", "hdf", "hdf5", "binary"}))
    Refuse("it has a DataItem of the kind " + kind + " in the format " + format +
           ", which is not read. Use ParaView's own reader");
  if (StartsWith(format, "hdf"))
    return FromHdf5(item);
  FlatArray array;
  array.Type = TypeOfItem(item);
  array.Shape = SizesIn(item, "Dimensions");
  array.Count = static_cast<Index>(BytesOf(array.Shape, NumberType::Int8));
  if (format == "binary")
    return FromRawFile(item, array);
  // Text has all its digits, whatever its Precision says.
  array.Type = NumberType::Float64;
  array.Values = NumbersIn(item.Content(), item.Path());
  if (const auto count = static_cast<Index>(array.Values.size()); count != array.Count)
    array.Shape = {array.Count = count};
  return array;
}

std::vector<double> XdmfItems::NumbersOf(const XmlElement& item, Index least, int depth) {
  const FlatArray array = ArrayOf(item, depth);
  if (array.Count < least || array.Count > LongestAxis)
    Refuse(Text("a DataItem has ", array.Count, " numbers, and needs ", least));
  return FlatReader().Numbers(array);
}

std::vector<ArrayPart> XdmfItems::ComponentsOf(const XmlElement& item, Index tuples,
                                               const std::string& name) {
  std::vector<XmlElement> items{item};
  if (KindOfItem(item) == "function") {
    // A last component that is 0 throughout makes no difference.
    static const std::regex join(R"(join\(\$(\d),\$(\d)(?:,\$(\d)|,0\*\$\d)?\))");
    std::string function = Lower(item.Attribute("Function").substr(0, 100));
    function.erase(std::remove(function.begin(), function.end(), ' '), function.end());
    std::smatch match;
    items.clear();
    for (std::size_t group = 1;
         group < 4 && std::regex_match(function, match, join) && match[group].matched; ++group)
      items.push_back(Child(item, "DataItem", match.str(group)[0] - '0'));
  }
  std::vector<ArrayPart> parts;
  for (const XmlElement& each : items) {
    const FlatArray array = ArrayOf(each);
    if (array.Count == 0 || array.Count % tuples != 0 || array.Count / tuples > 1024)
      Refuse(Text("its ", name, " has ", array.Count, " values, for ", tuples, " points or cells"));
    parts.push_back({array, array.Count / tuples, 0, array.Count / tuples});
  }
  return parts;
}

} // namespace sluice
