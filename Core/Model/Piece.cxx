#include "Core/Model/Piece.h"

namespace sluice {
namespace {

/// Puts the values of `part` into `whole`, from the tuple `first` on.
void PutTuples(const DataArray& part, const DataArray& whole, Index first) {
  std::memcpy(whole.Data<std::byte>() + first * whole.Components * SizeOf(whole.Type), part.Data(),
              part.Bytes);
}

void PutShifted(const DataArray& numbers, Index shift, std::int64_t* to) {
  VisitType(numbers.Type, [&](auto zero) {
    const auto* from = numbers.Data<decltype(zero)>();
    std::transform(from, from + numbers.Tuples, to,
                   [&](auto number) { return static_cast<Index>(number) + shift; });
  });
}

} // namespace

MeshDescriptor MeshDescriptor::Cut(const Box& box) const {
  MeshDescriptor part{Kind, box.Empty() ? Box() : box, {}, Origin, Spacing, Direction};
  for (int axis = 0; axis < 3 && !Axes[axis].empty() && !box.Empty(); ++axis) {
    const auto first = Axes[axis].begin() + box.Lo[axis] - Extent.Lo[axis];
    part.Axes[axis].assign(first, first + box.Size(axis));
  }
  return part;
}

Piece Piece::Crop(const Box& box) const {
  Piece part = OfGrid(Cut(box));
  const auto crop = [&](const DataArray& array) {
    const Box held = array.OnCells ? CellsOf(Extent) : Extent;
    const Box wanted = array.OnCells ? CellsOf(part.Extent) : box;
    DataArray cropped = DataArray::New(array, wanted.Count());
    if (array.OnCells)
      Invalidate(cropped.Numbers(wanted));
    cropped.Roles = array.Roles;
    for (int c = 0; c < array.Components; ++c)
      Copy(array.Component(held, c), cropped.Component(wanted, c));
    return cropped;
  };
  if (Points)
    part.Points = crop(*Points);
  for (const DataArray& array : Arrays)
    part.Arrays.push_back(crop(array));
  part.FieldData = FieldData;
  return part;
}

Index Piece::Bytes() const {
  Index bytes = Points ? Points->Bytes : 0;
  for (const CellList& cells : Cells)
    bytes += cells.Offsets.Bytes + cells.Connectivity.Bytes;
  for (const DataArray& array : Arrays)
    bytes += array.Bytes;
  return bytes;
}

Index Piece::CellCount() const {
  Index count = IsGrid() && !Extent.Empty() ? CellsOf(Extent).Count() : 0;
  for (const CellList& list : Cells)
    count += list.Count();
  return count;
}

const DataArray* Piece::Find(const std::string& name, bool onCells) const {
  for (const DataArray& array : Arrays)
    if (array.Name == name && array.OnCells == onCells)
      return &array;
  return nullptr;
}

const std::uint8_t* Piece::Flags(bool onCells) const {
  const DataArray* flags = Find(GhostArrayName, onCells);
  return flags && flags->Type == NumberType::UInt8 ? flags->Data<std::uint8_t>() : nullptr;
}

DataArray Piece::Visible(const DataArray& array) const {
  DataArray reals = array.AsReals();
  const std::uint8_t* flags = Flags(array.OnCells);
  for (Index i = 0; flags && i < array.Tuples; ++i)
    if ((flags[i] & (array.OnCells ? HiddenCell : HiddenPoint)) != 0) {
      if (reals.Data() == array.Data())
        PutTuples(array, reals = DataArray::New(array, array.Tuples), 0);
      Invalidate(View::Dense({{}, {array.Components, 1, 1}}, reals.Component(0).At({i, 0, 0}),
                             reals.Type));
    }
  return reals;
}

DataArray& Piece::Add(const ArrayDescriptor& descriptor) {
  Remove(descriptor.Name, descriptor.OnCells);
  return Arrays.emplace_back(
      DataArray::New(descriptor, descriptor.OnCells ? CellCount() : PointCount()));
}

void Piece::Remove(const std::string& name, bool onCells) {
  if (const DataArray* array = Find(name, onCells))
    Arrays.erase(Arrays.begin() + (array - Arrays.data()));
}

Vector3* Piece::NewPoints(Index count) {
  Points = DataArray::New({"Points", false, NumberType::Float64, 3}, count);
  return Points->Data<Vector3>();
}

void Piece::AddTexts(const std::string& name, const std::vector<std::string>& texts) {
  if (!texts.empty())
    FieldData.push_back(DataArray::OfTexts(name, texts));
}

Piece Append(std::vector<Piece> pieces) {
  Piece whole{{MeshKind::Polygonal}};
  if (pieces.empty())
    return whole;
  Index points = 0;
  Index cells = 0;
  Index corners = 0;
  for (const Piece& piece : pieces) {
    points += piece.PointCount();
    cells += piece.CellCount();
    corners += piece.Cells[0].Connectivity.Tuples;
  }
  for (Piece& piece : pieces)
    if (piece.PointCount() == points)
      return std::move(piece);

  whole.Points = DataArray::New(*pieces[0].Points, points);
  const CellList& list =
      whole.Cells.emplace_back(CellList::New(pieces[0].Cells[0].Kind, cells, corners));
  for (const DataArray& array : pieces[0].Arrays)
    whole.Add(array).Roles = array.Roles;
  points = cells = corners = 0;
  for (Piece& each : pieces) {
    // Each is freed as soon as it is copied.
    const Piece piece = std::move(each);
    PutTuples(*piece.Points, *whole.Points, points);
    for (std::size_t i = 0; i < whole.Arrays.size(); ++i)
      PutTuples(piece.Arrays[i], whole.Arrays[i], whole.Arrays[i].OnCells ? cells : points);
    PutShifted(piece.Cells[0].Offsets, corners, list.Offsets.Data<std::int64_t>() + cells);
    PutShifted(piece.Cells[0].Connectivity, points,
               list.Connectivity.Data<std::int64_t>() + corners);
    points += piece.PointCount();
    cells += piece.CellCount();
    corners += piece.Cells[0].Connectivity.Tuples;
  }
  return whole;
}

} // namespace sluice
