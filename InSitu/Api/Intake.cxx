#include "InSitu/Api/Intake.h"

#include "Core/Base/Error.h"
#include "Core/Parallel/Values.h"
#include "InSitu/Api/Refusal.h"
#include "InSitu/Data/Cells.h"

#include <iomanip>

namespace sluice::insitu {
namespace {

/// VTK's indices are 32 bits wide.
constexpr Index MostAlongAxis = INT32_MAX / 2;
constexpr Index MostPerPart = Index{1} << 40;

NumberType TypeNumbered(int type, const char* member) {
  if (type < SLUICE_FLOAT32 || type > SLUICE_INT64)
    throw InputError("`", member, "` is ", type,
                     ". Make it SLUICE_FLOAT32, SLUICE_FLOAT64, SLUICE_INT32 or SLUICE_INT64.");
  return std::array{NumberType::Float32, NumberType::Float64, NumberType::Int32,
                    NumberType::Int64}[type - SLUICE_FLOAT32];
}

NumberType IndexTypeOf(const sluice_cells& cells) {
  return TypeNumbered(cells.index_type == 0 ? SLUICE_INT64 : cells.index_type, "index_type");
}

/// Nothing writes to the simulation's memory.
Array RowOf(const void* data, Index count, NumberType type, int width = 1) {
  return Array::Interleaved({{}, {count, 1, 1}}, const_cast<void*>(data), type, width);
}

void TakeAxis(const sluice_block& block, int axis, MeshForm& form, Part& part) {
  const char name = "xyz"[axis];
  const Index count = block.points[axis];
  if (count < 0 || count > MostAlongAxis || block.first[axis] < -MostAlongAxis ||
      block.first[axis] > MostAlongAxis)
    throw InputError("The block has ", count, " points along ", name, " from the index ",
                     block.first[axis], ". Give from 0 to ", MostAlongAxis, ".");
  part.Points.Lo[axis] = part.Cells.Lo[axis] = block.first[axis];
  part.Points.Hi[axis] = block.first[axis] + count;
  part.Cells.Hi[axis] = part.Points.Hi[axis] - 1;
  if (const double* points = block.coordinates[axis]) {
    form.Stretched[axis] = true;
    form.Origin[axis] = 0;
    part.Coordinates[axis].assign(points, points + count);
    for (Index i = 0; i < count; ++i)
      if (!std::isfinite(points[i]) || (i > 0 && points[i] <= points[i - 1]))
        throw InputError("The block's coordinates along ", name, " must ascend, and have ",
                         points[i], " at the place ", i, ".");
  } else if (block.spacing[axis] > 0 && std::isfinite(block.spacing[axis])) {
    form.Spacing[axis] = block.spacing[axis] * std::pow(block.refinement, block.level);
  } else {
    throw InputError("The block's spacing along ", name, " is ", block.spacing[axis],
                     ". Give one above 0, or `coordinates`; for a flat block, set `dimensions`.");
  }
}

Array ArrayOf(const sluice_field& field, const ArrayDescriptor& form, const Box& extent,
              int dimensions) {
  const bool separate = field.values[1] != nullptr;
  View samples{extent, nullptr, form.Type};
  Index dense = SizeOf(form.Type) * (separate ? 1 : form.Components);
  Index start = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const Index ghosts = axis < dimensions ? field.ghosts[axis] : 0;
    const Index size = extent.Size(axis) + 2 * ghosts;
    if (ghosts < 0 || field.strides[axis] < 0 || field.strides[axis] % SizeOf(form.Type) != 0)
      throw InputError("Its array must run forwards, by strides of whole numbers in bytes, and "
                       "ghost layers must not be negative.");
    if (field.shape[axis] != 0 && field.shape[axis] != size)
      throw InputError("Its array is ", field.shape[axis], " long along ", "xyz"[axis], ", and ",
                       extent.Size(axis), form.OnCells ? " cells" : " points", " with ", ghosts,
                       " ghost layers on each side make ", size, ".");
    samples.Strides[axis] = field.strides[axis] > 0 ? field.strides[axis] : dense;
    dense = samples.Strides[axis] * size;
    start += ghosts * samples.Strides[axis];
  }
  Array array;
  for (int c = 0; c < form.Components; ++c) {
    const void* values = field.values[separate ? c : 0];
    if (!values)
      throw InputError("Its `values` lack an array.");
    samples.Data = static_cast<std::byte*>(const_cast<void*>(values)) + start +
                   (separate ? 0 : c * SizeOf(form.Type));
    array.Components.push_back(samples);
  }
  return array;
}

void RequireSameMesh(const MeshForm& form, const MeshForm& first) {
  if (form.Unstructured != first.Unstructured || form.Dimensions != first.Dimensions ||
      form.Refinement != first.Refinement || form.Stretched != first.Stretched ||
      form.IsCurvilinear() != first.IsCurvilinear())
    throw InputError(
        "The parts of a channel must be all blocks, all curvilinear blocks or all cells, and "
        "blocks must have the same dimensions, refinement and stretched axes.");
  for (int axis = 0; axis < 3; ++axis) {
    const double slack = 1e-6 * first.Spacing[axis];
    if (std::abs(form.Origin[axis] - first.Origin[axis]) > slack)
      throw InputError("Blocks have the origins ", std::setprecision(15), first.Origin[axis],
                       " and ", form.Origin[axis], " along ", "xyz"[axis],
                       ". The origin is the whole grid's; `first` says where a block lies.");
    if (std::abs(form.Spacing[axis] - first.Spacing[axis]) > slack)
      throw InputError("Blocks have spacings along ", "xyz"[axis], " that stand for ",
                       std::setprecision(15), first.Spacing[axis], " and ", form.Spacing[axis],
                       " on level 0. Check `level` and `refinement`, or give `coordinates`.");
  }
}

} // namespace

Index ConnectivityLength(const sluice_cells& cells) {
  const NumberType type = IndexTypeOf(cells);
  if (cells.offsets)
    return static_cast<Index>(LoadNumber(static_cast<const std::byte*>(cells.offsets) +
                                             cells.cell_count * SizeOf(type),
                                         type, HostIsBigEndian)) -
           cells.base;
  const auto sizeOf = [](int shape) {
    if (PointsOfShape(shape) == 0)
      throw InputError("Cells of the shape ", shape, " need `offsets`.");
    return PointsOfShape(shape);
  };
  Index length = cells.shapes || cells.cell_count == 0 ? 0 : cells.cell_count * sizeOf(cells.shape);
  for (Index cell = 0; cells.shapes && cell < cells.cell_count; ++cell)
    length += sizeOf(cells.shapes[cell]);
  return length;
}

int Intake::Add(const sluice_block& block) {
  Entry entry{Channel};
  MeshForm& form = entry.Form;
  Part& part = entry.Content;
  form.Dimensions = block.dimensions == 0 ? 3 : block.dimensions;
  form.Refinement = block.refinement;
  part.Level = block.level;
  if (form.Dimensions < 1 || form.Dimensions > 3)
    throw InputError("The block has ", block.dimensions, " dimensions. Give 1, 2 or 3.");
  if (block.level < 0 || (block.refinement < 2 && (block.level != 0 || block.refinement != 0)) ||
      std::pow(block.refinement, block.level) > MostAlongAxis)
    throw InputError("The block has the level ", block.level, " and the refinement ",
                     block.refinement,
                     ". Levels count from 0, and need a refinement of 2 or more.");
  part.Points = part.Cells = {{}, {1, 1, 1}};
  double count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (!std::isfinite(form.Origin[axis] = block.origin[axis]))
      throw InputError("The block's origin is not finite.");
    if (axis < form.Dimensions)
      TakeAxis(block, axis, form, part);
    else if (block.points[axis] > 1)
      throw InputError("The block has ", form.Dimensions, " dimensions, and ", block.points[axis],
                       " points along ", "xyz"[axis], ".");
    count *= static_cast<double>(part.Points.Size(axis));
  }
  if (count > MostPerPart)
    throw InputError("The block has ", count, " points, which no memory holds.");
  Entries.push_back(std::move(entry));
  return static_cast<int>(Entries.size()) - 1;
}

int Intake::Add(const sluice_block& block, const sluice_field& places) {
  const int arrays = places.values[2] ? 3 : places.values[1] ? 2 : 1;
  const ArrayDescriptor form{"", false, TypeNumbered(places.type, "type"),
                             places.components == 0 ? arrays : places.components};
  if (IsInteger(form.Type) || form.Components < 2 || form.Components > 3 ||
      (arrays > 1 && arrays != form.Components))
    throw InputError("The places of a block's points must have two or three real components.");
  const int number = Add(sluice_block{block.dimensions,
                                      {block.first[0], block.first[1], block.first[2]},
                                      {block.points[0], block.points[1], block.points[2]},
                                      {},
                                      {1, 1, 1},
                                      {},
                                      block.level,
                                      block.refinement});
  Entry& entry = Entries[number];
  entry.Form.Spacing = {};
  const Box& points = entry.Content.Points;
  if (points.Empty())
    return number;
  try {
    Array& positions = entry.Content.Mesh[Part::Positions] =
        ArrayOf(places, form, points, entry.Form.Dimensions);
    positions.Components.resize(3, ZerosOn(points, form.Type));
  } catch (const InputError& error) {
    throw InputError("The places of a block's points: ", error.what());
  }
  return number;
}

int Intake::Add(const sluice_cells& cells) {
  const NumberType reals =
      TypeNumbered(cells.point_type == 0 ? SLUICE_FLOAT64 : cells.point_type, "point_type");
  const NumberType indices = IndexTypeOf(cells);
  if (IsInteger(reals) || !IsInteger(indices) || cells.base < 0 || cells.base > 1)
    throw InputError("`point_type` must be real, `index_type` an integer, and `base` 0 or 1.");
  if (std::min(cells.point_count, cells.cell_count) < 0 ||
      std::max(cells.point_count, cells.cell_count) > MostPerPart ||
      (cells.point_count > 0 && !cells.points) ||
      (cells.cell_count > 0 && (!cells.connectivity || cells.point_count == 0)))
    throw InputError("The piece has ", cells.point_count, " points and ", cells.cell_count,
                     " cells. Check those counts, and give `points` and `connectivity`.");
  Entry entry{Channel};
  entry.Form.Unstructured = true;
  entry.Form.Dimensions = 1;
  Part& part = entry.Content;
  part.Points = {{}, {cells.point_count, 1, 1}};
  part.Cells = {{}, {cells.cell_count, 1, 1}};
  part.Shape = cells.shape;
  part.Base = cells.base;
  const auto take = [&](Part::MeshArray which, const void* data, Index count, NumberType type) {
    part.Mesh[which] = data ? RowOf(data, count, type) : Array();
  };
  part.Mesh[Part::Positions] = RowOf(cells.points, cells.point_count, reals, 3);
  part.Mesh[Part::Connectivity] = RowOf(cells.connectivity, ConnectivityLength(cells), indices);
  take(Part::Offsets, cells.offsets, cells.cell_count + 1, indices);
  take(Part::Shapes, cells.shapes, cells.cell_count, NumberType::UInt8);
  take(Part::GhostPoints, cells.ghost_points, cells.point_count, NumberType::UInt8);
  take(Part::GhostCells, cells.ghost_cells, cells.cell_count, NumberType::UInt8);
  Entries.push_back(std::move(entry));
  return static_cast<int>(Entries.size()) - 1;
}

void Intake::Add(int part, const sluice_field& field) {
  if (!field.name || !*field.name)
    throw InputError("A field has no name.");
  try {
    if (part < 0 || part >= static_cast<int>(Entries.size()))
      throw InputError("There is no part ", part,
                       " in this step. Add the block or the cells first.");
    if (field.place != SLUICE_POINTS && field.place != SLUICE_CELLS)
      throw InputError("`place` is ", field.place, ". Make it SLUICE_POINTS or SLUICE_CELLS.");
    const int arrays = field.values[2] ? 3 : field.values[1] ? 2 : 1;
    const ArrayDescriptor form{
        field.name, field.place == SLUICE_CELLS, TypeNumbered(field.type, "type"),
        field.components == 0 ? arrays : field.components, field.units ? field.units : ""};
    if (form.Components < 1 || form.Components > 1024 ||
        (arrays > 1 && form.Components != arrays) || (field.values[2] && !field.values[1]))
      throw InputError("It has ", form.Components, " components in ", arrays,
                       " arrays. Give up to 1024 in one array, or an array for each.");
    Entry& entry = Entries[part];
    const Box& extent = entry.Content.Places(form.OnCells);
    const Array array = extent.Empty() ? Array::Interleaved({}, nullptr, form.Type, form.Components)
                                       : ArrayOf(field, form, extent, entry.Form.Dimensions);
    if (!entry.Fields.try_emplace(form.Name, form, array).second)
      throw InputError("The part has it already.");
  } catch (const InputError& error) {
    throw InputError("The field \"", field.name, "\": ", error.what());
  }
}

void Intake::Conform(Entry& entry, const MeshForm& form) {
  RequireSameMesh(entry.Form, form);
  const auto refuse = [](const std::string& name) {
    return InputError("The parts do not all have the field \"", name,
                      "\" with the same type, place, components and units.");
  };
  for (const ArrayDescriptor& field : form.Fields) {
    const auto given = entry.Fields.extract(field.Name);
    if (entry.Content.Places(field.OnCells).Empty())
      entry.Content.Fields.push_back(Array::Interleaved({}, nullptr, field.Type, field.Components));
    else if (given && ToBytes(given.mapped().first) == ToBytes(field))
      entry.Content.Fields.push_back(given.mapped().second);
    else
      throw refuse(field.Name);
  }
  if (!entry.Fields.empty())
    throw refuse(entry.Fields.begin()->first);
  if (form.Unstructured)
    CheckCells(entry.Content);
}

Snapshot Intake::Finish(const Communicator& ranks) {
  const auto isEmpty = [](const Entry& entry) { return entry.Content.Points.Empty(); };
  Entries.erase(std::remove_if(Entries.begin(), Entries.end(), isEmpty), Entries.end());
  std::vector<Snapshot> channels;
  // In each round, the first rank that has parts left names a channel.
  for (int namer = 0;
       (namer = static_cast<int>(ranks.Least(Entries.empty() ? ranks.Size() : ranks.Rank()))) <
       ranks.Size();)
    channels.push_back(
        FinishChannel(ranks, ranks.Broadcast(Entries.empty() ? "" : Entries[0].Channel, namer)));
  if (channels.empty())
    throw InputError("No rank has added a block or cells with any point.");
  std::sort(channels.begin(), channels.end(),
            [](const Snapshot& a, const Snapshot& b) { return a.Channel < b.Channel; });
  Snapshot data = std::move(channels[0]);
  std::move(channels.begin() + 1, channels.end(), std::back_inserter(data.Others));
  BroadcastValues(ranks, Parameters);
  data.Parameters = Parameters;
  return data;
}

Snapshot Intake::FinishChannel(const Communicator& ranks, const std::string& channel) {
  const auto others = std::stable_partition(
      Entries.begin(), Entries.end(), [&](const Entry& entry) { return entry.Channel != channel; });
  std::vector<Entry> own(std::make_move_iterator(others), std::make_move_iterator(Entries.end()));
  Entries.erase(others, Entries.end());
  // The first part that has cells sets the form, since one with none need not name their fields.
  const auto hasCells = [](const Entry& entry) { return !entry.Content.Cells.Empty(); };
  const auto full = FindIf(own, hasCells);
  const int turn = full != own.end() ? 0 : own.empty() ? 2 : 1;
  const auto first = static_cast<Index>(ranks.Least(turn * ranks.Size() + ranks.Rank()));
  Snapshot data{Step, Time};
  data.Channel = channel;
  if (first % ranks.Size() == ranks.Rank()) {
    const Entry& model = full != own.end() ? *full : own[0];
    data.Form = model.Form;
    for (const auto& each : model.Fields)
      data.Form.Fields.push_back(each.second.first);
  }
  FromBytes(ranks.Broadcast(ToBytes(data.Form), static_cast<int>(first % ranks.Size())), data.Form);
  ranks.RunCollectively([&] {
    for (const ArrayDescriptor& field : data.Form.Fields)
      if (field.OnCells && first >= ranks.Size())
        throw InputError("The field \"", field.Name,
                         "\" is on cells, and there is none. For flat blocks, set `dimensions`.");
    for (Entry& entry : own) {
      Conform(entry, data.Form);
      data.Parts.push_back(std::move(entry.Content));
    }
  });
  return data;
}

} // namespace sluice::insitu
