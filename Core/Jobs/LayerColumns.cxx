#include "Core/Jobs/LayerColumns.h"

#include "Core/BlockIO/Segments.h"
#include "Core/Catalog/Heights.h"
#include "Core/Parallel/Resources.h"

namespace sluice {

/// The columns that some patches need at one step.
template <typename Value>
class LayerColumns::Batch {
public:
  Batch(const LayerColumns& owner, const std::pair<BlockId, std::byte*>* first,
        const std::pair<BlockId, std::byte*>* end)
      : Owner(owner), Data(owner.Cache.Data()), Mesh(owner.Mesh), Count(Data.Grid.Axes[2].Size()) {
    for (const bool faces : {false, true}) {
      std::vector<bool> needed(owner.Weights[faces] ? Data.Grid.Mesh->CountOf(faces) : 0);
      for (const auto* block = first; block != end; ++block)
        for (const FaceMesh::Id place : owner.Places[block->first][faces])
          needed[place] = true;
      for (std::size_t place = 0; place < needed.size(); ++place)
        if (needed[place])
          Places[faces].push_back(static_cast<FaceMesh::Id>(place));
    }
    for (const Field* field : owner.Fields) {
      if (Mesh.OnSphere && Values.size() == 2)
        Values.emplace_back();
      Values.push_back(field ? Add(*field, field->Flat ? 1 : Count)
                             : std::optional<PlaceColumns>());
    }
    if (Data.Heights)
      Heights.emplace(Add(*Data.Heights, Count));
    if (Data.Heights && !Data.Grid.Heights->AreInterfaces)
      FaceHeights.emplace(Add(*Data.FaceHeights, Count + 1));
  }

  void Read(Index step, const Communicator& ranks) {
    ReadColumns(Owner.Cache, step, Targets, ranks);
    if (Mesh.OnSphere)
      TurnToCartesian();
  }

  void Fill(BlockId patch, Value* column) const {
    std::vector<Value> faces(Owner.Faces.begin(), Owner.Faces.end());
    faces.resize(Count + 1);
    for (const FaceMesh::Id vertex : Mesh.PatchVertices[patch]) {
      FillLevels(vertex, column + (Count > 1 ? Mesh.Width : 0));
      if (FaceHeights)
        FaceHeights->Put(vertex, faces.data(), 1);
      if (Count > 1)
        Close(column, FaceHeights || !Owner.Faces.empty() ? faces.data() : nullptr);
      column += Mesh.Rows * Mesh.Width;
    }
  }

private:
  PlaceColumns Add(const Field& field, Index levels) {
    PlaceColumns columns(Owner.StencilsOf(field), Places[field.OnCells], levels, Owner.Type);
    Targets.push_back(columns.TargetFor(field));
    return columns;
  }

  void TurnToCartesian() {
    const Field& u = *Owner.Fields[0];
    const PlaceList& places = Places[u.OnCells];
    const Index levels = Values[0]->Levels;
    Values[2].emplace(Owner.StencilsOf(u), places, levels, Owner.Type);
    const auto numbersOf = [&](int c) {
      return reinterpret_cast<Value*>(Values[c]->Values().Data);
    };
    const std::array numbers{numbersOf(0), numbersOf(1), numbersOf(2)};
    for (Index slot = 0; slot < static_cast<Index>(places.size()); ++slot) {
      const Vector3 place = Data.Grid.Mesh->PlaceOf(u.OnCells, places[slot]);
      const Target here = TargetAt(place[0], place[1]);
      for (Index at = slot * levels; at < (slot + 1) * levels; ++at) {
        const Vector3 vector =
            double{numbers[0][at]} * here.East + double{numbers[1][at]} * here.North;
        for (int c = 0; c < 3; ++c)
          numbers[c][at] = static_cast<Value>(vector[c]);
      }
    }
  }

  void FillLevels(FaceMesh::Id vertex, Value* rows) const {
    const Index width = Mesh.Width;
    if (Heights)
      Heights->Put(vertex, rows, width);
    for (Index k = 0; k < Count && !Heights; ++k)
      rows[k * width] = static_cast<Value>(Owner.Levels[k]);
    for (Index c = 1; c < width; ++c) {
      const std::optional<PlaceColumns>& values = Values[c - 1];
      if (values)
        values->Put(vertex, rows + c, width);
      for (Index k = values ? values->Levels : 0; k < Count; ++k)
        rows[k * width + c] = values ? rows[c] : 0;
    }
  }

  /// Makes the rows rise, and gives the column its floor and its top. `faces` may be null.
  void Close(Value* column, Value* faces) const {
    const Index width = Mesh.Width;
    const auto rowAt = [&](Index level) { return column + (level + 1) * width; };
    if (Data.Grid.Heights && Data.Grid.Heights->Descend) {
      for (Index k = 0; k < Count / 2; ++k)
        std::swap_ranges(rowAt(k), rowAt(k + 1), rowAt(Count - 1 - k));
      std::reverse(faces, faces + (faces ? Count + 1 : 0));
    }
    // The levels that have a height and a vector; or if none has, those that have a height.
    Index first = Count;
    Index last = 0;
    for (int numbers = 2; numbers > 0 && first == Count; --numbers) {
      const auto isValid = [&](Index k) {
        return !std::isnan(rowAt(k)[0] + rowAt(k)[numbers - 1]);
      };
      for (first = 0; first < Count && !isValid(first);)
        ++first;
      for (last = Count - 1; last > first && !isValid(last);)
        --last;
    }
    first = std::min(first, last);
    // A mask of the layers may take the vertical velocity at the floor, where there is none.
    Value& w = rowAt(first)[Mesh.FirstExtra() - 1];
    w = std::isnan(w) ? 0 * rowAt(first)[1] : w;
    const Value floor = faces ? std::fmin(faces[first], rowAt(first)[0]) : rowAt(first)[0];
    const Value top = faces ? std::fmax(faces[last + 1], rowAt(last)[0]) : rowAt(last)[0];
    const auto repeat = [&](Index from, Index to, Value z) {
      std::copy_n(rowAt(from), width, rowAt(to));
      rowAt(to)[0] = z;
    };
    for (Index k = -1; k < first; ++k)
      repeat(first, k, floor);
    for (Index k = last + 1; k <= Count; ++k)
      repeat(last, k, top);
    for (Index k = first + 1; k <= Count; ++k)
      rowAt(k)[0] = rowAt(k)[0] < rowAt(k - 1)[0] ? rowAt(k - 1)[0] : rowAt(k)[0];
  }

  const LayerColumns& Owner;
  const DataSet& Data;
  const LayeredMesh& Mesh;
  const Index Count;
  std::array<PlaceList, 2> Places;
  std::vector<ColumnTarget> Targets;
  /// The numbers of a row after z.
  std::vector<std::optional<PlaceColumns>> Values;
  std::optional<PlaceColumns> Heights;
  std::optional<PlaceColumns> FaceHeights;
};

LayerColumns::LayerColumns(BlockCache& cache, const TracedVariables& variables, LayeredMesh& mesh)
    : Cache(cache), Mesh(mesh), Fields(variables.Vector.begin(), variables.Vector.end()) {
  const DataSet& data = cache.Data();
  Fields.insert(Fields.end(), variables.Samples.begin(), variables.Samples.end());
  if (variables.Mixing)
    Fields.push_back(variables.Mixing);
  Type = CommonPrecision(Fields);
  const Axis& z = data.Grid.Axes[2];
  mesh.Rows = z.Size() > 1 ? static_cast<int>(z.Size()) + 2 : 1;
  mesh.Width = mesh.FirstExtra() + static_cast<int>(Fields.size()) - 3;
  if (const std::optional<TrueHeights>& heights = data.Grid.Heights) {
    mesh.FloorHolds = heights->OnFloor || heights->Stepped;
    mesh.TopHolds = heights->AtSurface;
  } else {
    Levels = z.Points;
    mesh.TopHolds = z.NearsSurface();
    mesh.FloorHolds = mesh.TopHolds && data.Subsets[2].First == 0;
    Faces = mesh.TopHolds ? FacesAlong(data, 2) : Faces;
  }

  std::vector<const Field*> all{data.Heights ? &*data.Heights : nullptr};
  all.insert(all.end(), Fields.begin(), Fields.end());
  all.erase(std::remove(all.begin(), all.end(), nullptr), all.end());
  for (const Field* field : all)
    if (!Weights[field->OnCells])
      Weights[field->OnCells].emplace(*data.Grid.Mesh, mesh, field->OnCells);
  Index strip = 2048;
  for (const Slice& slice : data.SlicesOf(*StoredFieldsOf({Fields[0]}).at(0), 0))
    strip =
        ChunkBytes(slice) > 0 ? std::max(strip, NaturalLattice(slice, 0).LargestShape()[0]) : strip;
  for (const std::vector<FaceMesh::Id>& vertices : mesh.PatchVertices) {
    std::array<PlaceList, 2>& own = Places.emplace_back();
    std::vector<Index>& strips = Strips.emplace_back();
    for (const bool faces : {false, true})
      for (const FaceMesh::Id place :
           own[faces] = Weights[faces] ? Weights[faces]->PlacesOf(vertices) : PlaceList())
        if (const Index number = place / strip + (faces ? LongestAxis : 0);
            strips.empty() || strips.back() != number)
          strips.push_back(number);
  }
}

void LayerColumns::Fill(Index step, const std::vector<std::pair<BlockId, std::byte*>>& blocks,
                        const Communicator& ranks) const {
  // As they are read, the columns take about as much again as the blocks, and those of faces twice.
  std::size_t bytes = 0;
  for (const auto& block : blocks)
    bytes += BytesOf(block.first) * (Weights[1] ? 2 : 1);
  const auto rounds = static_cast<std::size_t>(-ranks.Least(
      -std::ceil(8 * static_cast<double>(bytes) / static_cast<double>(Cache.Budget()))));
  const auto run = [&](auto zero, std::size_t round) {
    using Value = decltype(zero);
    const auto* first = blocks.data() + blocks.size() * round / rounds;
    const auto* end = blocks.data() + blocks.size() * (round + 1) / rounds;
    std::optional<Batch<Value>> batch;
    ranks.RunCollectively([&] { batch.emplace(*this, first, end); });
    batch->Read(step, ranks);
    ranks.RunCollectively([&] {
      ParallelForEach(ThreadsPerRank(), end - first, [&](std::size_t i) {
        batch->Fill(first[i].first, reinterpret_cast<Value*>(first[i].second));
      });
    });
  };
  for (std::size_t round = 0; round < rounds; ++round)
    Type == Precision::Single ? run(0.0F, round) : run(0.0, round);
}

} // namespace sluice
