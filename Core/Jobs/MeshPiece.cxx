#include "Core/Jobs/MeshPiece.h"

#include "Core/Cache/ColumnReads.h"
#include "Core/Jobs/Prisms.h"

#include <numeric>

namespace sluice {
namespace {

/// With the faces that share a node with any.
PlaceList WithRing(const FaceMesh& mesh, const PlaceList& faces) {
  std::vector<bool> touched(mesh.NodeCount());
  for (const FaceMesh::Id face : faces)
    for (const FaceMesh::Id node : mesh.CornersOf(face))
      touched[node] = true;
  PlaceList more;
  for (FaceMesh::Id face = 0; face < mesh.FaceCount(); ++face)
    if (AnyOf(mesh.CornersOf(face), [&](FaceMesh::Id node) { return touched[node]; }))
      more.push_back(face);
  return more;
}

/// The columns of a source's arrays at some nodes and faces.
class PlaceValues {
public:
  PlaceValues(GridSource& source, const std::array<PlaceList, 2>& places)
      : Source(source), Data(source.Data()), Places(places) {
    for (const ArrayDescriptor& array : source.Arrays)
      Arrays.push_back(DataArray::New(array, BoxOf(array).Count()));
  }

  void ReadStored(Index step, const Communicator& ranks) {
    std::vector<ColumnTarget> targets;
    for (const DataArray& array : Arrays) {
      const std::vector<const Field*> fields = Data.ComponentsOf(array.Name);
      for (int c = 0; c < array.Components; ++c)
        if (fields[c])
          targets.push_back({fields[c], &Places[array.OnCells], array.Component(BoxOf(array), c)});
        else
          Fill(array.Component(c), 0);
    }
    if (Data.Wet) {
      Wet.resize(Places[1].size());
      targets.push_back({&*Data.Wet, &Places[1],
                         View::Dense({{}, {static_cast<Index>(Wet.size()), 1, 1}}, Wet.data(),
                                     Precision::Single)});
    }
    ReadColumns(*Source.Cache, step, targets, ranks);
    for (const DataArray& array : Arrays)
      if (array.Name == VectorName && Data.Grid.Sphere)
        TurnOnGlobe(Data, array, BoxOf(array).Size(0),
                    [&](Index slot) { return Places[array.OnCells][slot]; });
  }

  void Compute(Index step, const ProgressHook& progress) {
    PlaceList all;
    for (const bool faces : {false, true})
      if (AnyOf(Arrays, [&](const DataArray& array) { return array.OnCells == faces; }))
        all.insert(all.end(), Places[faces].begin(), Places[faces].end());
    SortPlaces(all);
    const Index3 shape = Data.Grid.Shape();
    const Index width =
        CeilDiv(static_cast<Index>(Source.Room() / 4), Source.PointBytes() * shape[2]);
    std::vector<Box> boxes;
    for (Index first = 0; first < shape[0]; first += width)
      for (const PlaceRun& run :
           RunsOf(all, first, first + width, std::max<Index>(1 << 14, Source.Tiles->ChunkPoints())))
        boxes.push_back({{all[run.First], 0, 0}, {all[run.End - 1] + 1, 1, shape[2]}});
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      const Box& box = boxes[i];
      const TileValues tile = std::move(Source.Read(
          {{step}, box, Source.Room() / 2, false, PartOf(progress, i, boxes.size())})[0]);
      for (std::size_t number = 0; number < Arrays.size(); ++number) {
        const DataArray& array = Arrays[number];
        const PlaceList& places = Places[array.OnCells];
        for (const PlaceRun& run : RunsOf(places, box.Lo[0], box.Hi[0], box.Size(0)))
          for (int c = 0; c < array.Components; ++c)
            GatherRun(tile[number].Component(box, c), places, run,
                      array.Component(BoxOf(array), c));
      }
    }
  }

  TileValues Arrays;
  /// Per face; or empty.
  std::vector<float> Wet;

private:
  Box BoxOf(const ArrayDescriptor& array) const {
    return {{}, {static_cast<Index>(Places[array.OnCells].size()), 1, Data.Grid.Axes[2].Size()}};
  }

  GridSource& Source;
  const DataSet& Data;
  const std::array<PlaceList, 2>& Places;
};

} // namespace

void TurnOnGlobe(const DataSet& data, const DataArray& vector, Index count,
                 const std::function<Index(Index)>& placeOf) {
  const Vector3 factors{1, 1, data.UpwardFactor()};
  const FaceMesh& mesh = *data.Grid.Mesh;
  VisitType(vector.Type, [&](auto zero) {
    using Value = decltype(zero);
    for (Index slot = 0; slot < count && placeOf(slot) < mesh.CountOf(vector.OnCells); ++slot) {
      const std::array<Vector3, 3> basis =
          data.Grid.BasisAt(mesh.PlaceOf(vector.OnCells, placeOf(slot)));
      for (Index tuple = slot; tuple < vector.Tuples; tuple += count) {
        Value* values = vector.Data<Value>() + 3 * tuple;
        Vector3 turned{};
        for (int c = 0; c < 3; ++c)
          turned = factors[c] == 0
                       ? turned
                       : turned + factors[c] * static_cast<double>(values[c]) * basis[c];
        std::transform(turned.begin(), turned.end(), values,
                       [](double value) { return static_cast<Value>(value); });
      }
    }
  });
}

Piece ReadMeshPiece(GridSource& source, Index step, const MeshShare& share,
                    const Communicator& ranks, const ProgressHook& progress) {
  const DataSet& data = source.Data();
  const FaceMesh& mesh = *data.Grid.Mesh;
  const Communicator together = source.IsStored() ? ranks : Communicator();
  Prisms prisms{data, mesh.FaceCount() * share.Part / share.Parts,
                mesh.FaceCount() * (share.Part + 1) / share.Parts,
                share.GhostLevels > 0 && share.Parts > 1};
  std::optional<PlaceValues> values;
  together.RunCollectively([&] {
    PlaceList& faces = prisms.Faces;
    faces.resize(prisms.End - prisms.First);
    std::iota(faces.begin(), faces.end(), prisms.First);
    for (int level = 0; level < share.GhostLevels && prisms.HasGhosts; ++level)
      faces = WithRing(mesh, faces);
    PlaceList& nodes = prisms.Places[0];
    std::vector<bool> used(mesh.NodeCount());
    for (const FaceMesh::Id face : faces)
      for (const FaceMesh::Id node : mesh.CornersOf(face))
        used[node] = true;
    for (FaceMesh::Id node = 0; node < mesh.NodeCount(); ++node)
      if (used[node])
        nodes.push_back(node);
    prisms.Places[1] = data.Heights && data.Heights->OnCells ? WithRing(mesh, faces) : faces;
    values.emplace(source, prisms.Places);
  });
  if (source.IsStored())
    values->ReadStored(step, ranks);
  else
    values->Compute(step, progress);
  Piece piece;
  together.RunCollectively([&] { piece = prisms.Build(std::move(values->Arrays), values->Wet); });
  AddFieldData(source, step, piece);
  return piece;
}

} // namespace sluice
