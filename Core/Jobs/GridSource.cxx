#include "Core/Jobs/GridSource.h"

#include "Core/Cache/Slabs.h"
#include "Core/Jobs/MeshPiece.h"
#include "Core/Jobs/ReadPiece.h"

namespace sluice {
namespace {

class FileGrid : public GridSource {
public:
  explicit FileGrid(const std::shared_ptr<BlockCache>& cache)
      : GridSource(cache, std::make_shared<const Tiling>(cache->Data())) {
    const std::vector<std::string> names = Data().ArraysToAverage();
    for (const std::string& name : names)
      Arrays.push_back(Data().DescriptorOf(name));
    Steps = ProvenanceOf(cache->SharedData(), false);
    Fields = Data().FieldsOf(names);
    for (const Field* field : Fields)
      ScratchBytes += (field->Footprint() - 1) *
                      SizeOf(field->Derived ? field->Derived->InputType : field->Type);
  }

  std::vector<TileValues> Read(const TileRequest& request) override {
    std::vector<TileValues> values;
    for (std::size_t i = 0; i < request.Steps.size(); ++i)
      values.push_back(NewValues(request.Extent));
    const Index scratch = std::max<Index>(1, ScratchBytes * static_cast<Index>(values.size()));
    const Index most = static_cast<Index>(std::min(request.Room, 256 * MiB)) / scratch;
    const std::vector<Box> parts =
        Tiles->Cut(request.Extent, ScratchBytes > 0 ? most : request.Extent.Count());
    const bool again = request.Again || NeedNeighbours(Fields) ||
                       (parts.size() > 1 && most < Tiles->ChunkPoints());
    for (std::size_t i = 0; i < parts.size(); ++i) {
      std::vector<std::vector<FieldView>> targets;
      for (const TileValues& own : values)
        targets.push_back(TargetsIn(own, request.Extent, parts[i]));
      Cache->ReadTile(request.Steps, targets, again);
      request.Tell(static_cast<double>(i + 1) / static_cast<double>(parts.size()));
    }
    for (std::size_t i = 0; i < values.size() && !parts.empty(); ++i)
      TurnVectors(request.Steps[i], request.Extent, values[i]);
    return values;
  }

  Provenance StepsWithOrigins() const override { return ProvenanceOf(Cache->SharedData(), true); }
  std::string DateOf(Index step) const override {
    return Steps.Dates && !Steps.Times.empty() ? Steps.Dates->DateOf(Steps.Times[step]) : "";
  }
  bool IsStored() const override { return true; }
  bool AreJoined(Index step, Index other) const override {
    return Data().ShareChunks(Fields, step, other);
  }

private:
  std::vector<FieldView> TargetsIn(const TileValues& values, const Box& box,
                                   const Box& part) const {
    std::vector<FieldView> targets;
    for (const DataArray& array : values) {
      const std::vector<const Field*> components = Data().ComponentsOf(array.Name);
      for (int c = 0; c < array.Components; ++c)
        if (const View view = array.Component(box, c).Cut(part); components[c])
          targets.push_back({components[c], view});
        else
          Fill(view, 0);
    }
    return targets;
  }

  /// On a globe or a cylinder the vector is put out along the Cartesian axes.
  void TurnVectors(Index step, const Box& box, const TileValues& values) const {
    if ((!Data().Grid.Sphere && !Data().Grid.Cylindrical) || !IsIn(VectorName, Data().Selected))
      return;
    if (Data().Grid.Mesh)
      return TurnOnGlobe(Data(), values.back(), box.Size(0),
                         [&](Index i) { return box.Lo[0] + i; });
    ColumnPlaces columns;
    Cache->ReadOnly(step, columns.Prepare(Data(), step, box));
    columns.Confirm(Data());
    Piece piece = Piece::OfGrid({MeshKind::Structured, box});
    piece.Arrays = values;
    columns.RotateVectors(Data(), piece);
  }

  std::vector<const Field*> Fields;
  /// Per point and step: what staggered, masked and derived fields take while they are read.
  Index ScratchBytes = 0;
};

} // namespace

ProgressHook PartOf(const ProgressHook& whole, std::size_t number, std::size_t count) {
  return [=](double share) {
    whole((static_cast<double>(number) + share) / static_cast<double>(count));
  };
}

std::vector<ArrayDescriptor> GridSource::ShownArrays() const {
  return {Arrays.begin() + (!Arrays.empty() && Arrays[0].Name == HeightName ? 1 : 0), Arrays.end()};
}

Index GridSource::PointBytes(bool withMesh) const {
  Index bytes = withMesh && Data().Grid.HasExplicitPoints() ? sizeof(Vector3) : 0;
  for (const ArrayDescriptor& array : Arrays)
    bytes += array.TupleBytes();
  return std::max<Index>(1, bytes);
}

Index GridSource::TilePoints(std::size_t room, Index pointBytes) const {
  // Larger ones leave the processor's cache, and take fresh memory. Two chunks often make whole
  // rows.
  constexpr Index enoughBytes = 32 * MiB;
  return std::clamp<Index>(static_cast<Index>(room) / pointBytes, 1,
                           std::max(2 * Tiles->ChunkPoints(), enoughBytes / pointBytes));
}

TileValues GridSource::NewValues(const Box& box) const {
  TileValues values;
  for (const ArrayDescriptor& array : Arrays)
    if (DataArray& added = values.emplace_back(DataArray::New(array, box.Count()));
        added.Name == VectorName)
      added.Roles = {"Vectors"};
  return values;
}

std::shared_ptr<GridSource> MakeFileGrid(const std::shared_ptr<BlockCache>& cache) {
  return std::make_shared<FileGrid>(cache);
}

std::vector<TileRequest> TileRequestsFor(const GridSource& source, Index step, const Box& box,
                                         Index extraBytes, const ProgressHook& progress) {
  const std::size_t room = source.Room() / (source.IsStored() ? 2 : 3);
  const Index most = source.TilePoints(room, source.PointBytes() + extraBytes);
  const std::vector<Box> tiles = source.Tiles->Cut(box, most);
  std::vector<TileRequest> requests;
  for (std::size_t i = 0; i < tiles.size(); ++i)
    requests.push_back({{step},
                        tiles[i],
                        source.Room() - room,
                        tiles.size() > 1 && most < source.Tiles->ChunkPoints(),
                        PartOf(progress, i, tiles.size())});
  return requests;
}

void ForEachTile(GridSource& source, Index step, const Box& box, Index extraBytes,
                 const ProgressHook& progress,
                 const std::function<void(const Box&, TileValues)>& use) {
  for (const TileRequest& request : TileRequestsFor(source, step, box, extraBytes, progress))
    use(request.Extent, std::move(source.Read(request)[0]));
}

Piece PieceOf(const GridSource& source, Index step, const Box& box, TileValues values) {
  std::optional<DataArray> heights;
  if (!values.empty() && values[0].Name == HeightName) {
    heights = values[0];
    values.erase(values.begin());
  }
  Piece piece = ReadMesh(*source.Cache, source.MeshStepOf(step), box, heights);
  piece.Arrays.insert(piece.Arrays.begin(), values.begin(), values.end());
  AddFieldData(source, step, piece);
  return piece;
}

Piece ReadPiece(GridSource& source, const TileRequest& request) {
  return PieceOf(source, request.Steps[0], request.Extent, std::move(source.Read(request)[0]));
}

void AddFieldData(const GridSource& source, Index step, Piece& piece) {
  if (source.IsStored())
    return AddFieldData(source.Data(), step, piece);
  if (const std::string date = source.DateOf(step); !date.empty())
    piece.AddTexts("Date", {date});
  piece.AddTexts("Indices", source.Data().Indices);
}

void SurfaceParts::Add(Piece surface) {
  HeldBytes += Held.emplace_back(std::move(surface)).Bytes();
  if (Outlet && HeldBytes > static_cast<Index>(Source.Cache->Budget() / 8))
    Outlet(Take());
}

Piece SurfaceParts::Take() {
  Piece all = Append(std::exchange(Held, {}));
  HeldBytes = 0;
  all.FieldData.clear();
  AddFieldData(Source, Step, all);
  return all;
}

void ForEachSlab(GridSource& source, Index step, int part, int parts, Index margin,
                 Index extraBytes, const ProgressHook& progress,
                 const std::function<void(const Piece&)>& use) {
  source.Data().RequireGrid("this filter");
  const std::size_t budget = source.Cache->Budget();
  const std::vector<Box> slabs =
      CutSlabs(source.Data(), source.PointBytes(true) + extraBytes, budget, margin, part, parts);
  for (std::size_t i = 0; i < slabs.size(); ++i) {
    const Box box = Grow(slabs[i], margin, source.Data().Grid.Extent());
    Piece slab = ReadPiece(source, {{step},
                                    box,
                                    budget / 2,
                                    slabs.size() > 1 || !source.IsStored(),
                                    PartOf(progress, i, slabs.size())});
    slab.Own = slabs[i];
    use(slab);
  }
}

} // namespace sluice
