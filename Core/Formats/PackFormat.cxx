// Turns the header of an HDF5 file that is a pack into that of the data that it holds.

#include "Core/Base/Error.h"
#include "Core/Formats/Formats.h"

namespace sluice {
namespace {

class PackScanner {
public:
  explicit PackScanner(FileHeader& header) : Header(header) {}

  void Scan() {
    const std::optional<double> version = Header.Attrs.NumberOf("sluice_pack_version");
    if (version > PackVersion)
      throw InputError(Header.Path, ": the pack has version ", version.value_or(0),
                       ", and this Sluice reads up to ", PackVersion, ". Install a newer one.");
    Require(version == PackVersion, "its version is no number of one");
    ReadIndex();
    std::vector<Variable> variables;
    for (const Variable& variable : Header.Variables)
      if (variable.Attrs.Find("pack_array"))
        variables.push_back(Unfold(variable));
      else if (variable.Attrs.Find("pack_checksum"))
        variables.push_back(Verified(variable));
    // HDF5 lists them by name.
    std::stable_sort(variables.begin(), variables.end(), [](const Variable& a, const Variable& b) {
      return a.Attrs.NumberOf("pack_number") < b.Attrs.NumberOf("pack_number");
    });
    Header.Variables = std::move(variables);
    Header.FormatName = PackFormat;
    if (Header.Attrs.TextOf("pack_state") != "whole") {
      Header.FormatName.clear();
      Header.Notes = {Header.Path + ": the pack was never finished. Pack it again."};
    }
  }

private:
  void Require(bool holds, const std::string& fault) const {
    if (!holds)
      throw InputError(Header.Path, ": the pack is damaged: ", fault, ". Copy or pack it again.");
  }

  std::vector<Index> Counts(const Attributes& attributes, const char* name,
                            std::size_t size) const {
    const Attribute* found = attributes.Find(name);
    const auto isCount = [](double number) { return number >= 0 && number < 0x1p31; };
    Require(found && (size == 0 || found->Numbers.size() == size) && AllOf(found->Numbers, isCount),
            Text("the attribute ", name, " is missing or wrong"));
    return {found->Numbers.begin(), found->Numbers.end()};
  }

  /// A plain array of the file, which must have this shape and type.
  const Variable& Table(const std::string& name, const std::vector<Index>& shape,
                        NumberType type) const {
    const Variable* table = Header.Find(name);
    Require(table && table->Shape == shape && table->Type == type &&
                !table->Stored.Strides.empty() && table->Stored.BigEndian == HostIsBigEndian,
            name + " is missing, or is not stored plainly as it was written");
    return *table;
  }

  void ReadIndex() {
    auto index = std::make_shared<PackIndex>();
    index->Path = Header.Path;
    index->Layout = Header.Attrs.TextOf("pack_layout");
    index->Checksum = Header.Attrs.TextOf("pack_tables_checksum");
    // It only guides reading ahead, so a senseless one does no harm.
    index->SeekBytes =
        std::fmin(std::fmax(Header.Attrs.NumberOf("pack_seek_bytes").value_or(0), 0), 1e12);
    double points = 1;
    for (int a = 0; a < 3; ++a) {
      index->Blocks.GridShape[a] = Counts(Header.Attrs, "pack_points", 3)[a];
      index->Blocks.Edge[a] = Counts(Header.Attrs, "pack_block_cells", 3)[a];
      index->Round[a] = Counts(Header.Attrs, "pack_round", 3)[a] != 0;
      points *= static_cast<double>(index->Blocks.GridShape[a]);
      Require(index->Blocks.Edge[a] > 0 && points > 0 && points < 0x1p52, "its grid is impossible");
    }
    const Index count = index->Blocks.Count();
    index->SlotsOffset = Table("pack_slots", {count}, NumberType::UInt32).Stored.Offset;
    index->GraphOffset =
        Table("pack_graph", {count, 2, FaceCount}, NumberType::UInt8).Stored.Offset;
    Header.Pack = index;
  }

  Variable Verified(Variable variable) const {
    const std::vector<double> values =
        !variable.Values.empty() || variable.Shape.empty()
            ? variable.Values
            : ReadNumbers(Header, variable, std::vector<Index>(variable.Shape.size()),
                          variable.Shape);
    Require(variable.Shape.empty() ||
                PackChecksumText(values.data(), values.size() * sizeof(double)) ==
                    variable.Attrs.TextOf("pack_checksum"),
            variable.Name + " fails its checksum");
    return variable;
  }

  Variable Unfold(const Variable& stub) const {
    const Attributes& attributes = stub.Attrs;
    Variable variable{attributes.Find("pack_name") ? attributes.Find("pack_name")->Text : stub.Name,
                      {},
                      {},
                      stub.Type,
                      attributes};
    Require(stub.Type == NumberType::Float32 || stub.Type == NumberType::Float64,
            stub.Name + " is not of a real type");
    Packed packed{Header.Pack->Blocks, !attributes.Find("pack_flat"), {-1, -1, -1, -1, -1}};
    if (!packed.Ordered)
      packed.Blocks.GridShape[2] = packed.Blocks.Edge[2] = 1;
    const std::string array = attributes.TextOf("pack_array");
    const Variable* values = Header.Find("pack_values_" + array);
    Require(values && values->Shape.size() == 6, "the values of " + stub.Name + " are missing");
    const Index steps = values->Shape[0];
    const Index3 room = packed.Room().Shape();
    const std::vector<Index> components = Counts(attributes, "pack_components", 2);
    packed.Components = values->Shape[5];
    packed.First = components[0];
    Require(components[1] > 0 && components[0] + components[1] <= packed.Components,
            "the components of " + stub.Name + " are missing");
    packed.ValueBytes = SizeOf(stub.Type);
    const Index count = packed.Blocks.Count();
    packed.ValuesOffset =
        Table(values->Name, {steps, count, room[2], room[1], room[0], packed.Components}, stub.Type)
            .Stored.Offset;
    packed.ChecksumsOffset =
        Table("pack_checksums_" + array, {steps, count}, NumberType::UInt64).Stored.Offset;
    if (attributes.Find("pack_missing_steps"))
      packed.MissingSteps = Counts(attributes, "pack_missing_steps", 0);

    const auto add = [&](int which, const std::string& name, Index size) {
      Require(!name.empty() || size == 1, "a dimension of " + stub.Name + " has no name");
      if (name.empty())
        return;
      packed.Dimensions[which] = static_cast<int>(variable.Shape.size());
      variable.Dimensions.push_back(name);
      variable.Shape.push_back(size);
    };
    add(3, attributes.TextOf("pack_time"), steps);
    for (int a = packed.Ordered ? 2 : 1; a >= 0; --a)
      add(a, Header.Attrs.TextOf(Text("pack_", "xyz"[a])), packed.Blocks.GridShape[a]);
    add(4, components[1] > 1 ? "component" : "", components[1]);
    variable.Stored.InPack = std::move(packed);
    return variable;
  }

  FileHeader& Header;
};

} // namespace

void ScanPack(FileHeader& header) {
  PackScanner(header).Scan();
}

std::vector<double> ReadPackedNumbers(const FileHeader& file, const Variable& variable,
                                      const std::vector<Index>& start,
                                      const std::vector<Index>& count) {
  const Packed& packed = variable.Stored.InPack.value();
  const File source = File::ForReading(file.Path);
  const ByteReader read = [&](Index offset, void* data, Index size) {
    source.Read(offset, data, size);
  };
  Box box{packed.PointOf(start), {}};
  for (int a = 0; a < 3; ++a)
    box.Hi[a] = box.Lo[a] + std::max<Index>(1, packed.Along(count, a));
  std::vector<double> numbers(box.Count());
  std::string record(packed.RecordBytes(), '\0');
  ForEachIndex(BlockPlacesOver(packed.Blocks, box), [&](const Index3& place) {
    const BlockId block = packed.Blocks.IdAt(place);
    const Index offset = file.Pack->OffsetOf(packed, packed.Along(start, 3), block);
    read(offset, record.data(), packed.RecordBytes());
    file.Pack->Verify(packed, variable.Name, offset, record.data(), read);
    std::vector<Index> index = start;
    ForEachIndex(Intersect(box, packed.Blocks.PointsOf(block)), [&](const Index3& point) {
      for (int a = 0; a < 3; ++a)
        if (packed.Dimensions[a] >= 0)
          index[packed.Dimensions[a]] = point[a];
      numbers[box.PlaceOf(point)] =
          LoadNumber(&record[packed.Within(block, index)], variable.Type, HostIsBigEndian);
    });
  });
  return numbers;
}

} // namespace sluice
