#include "InSitu/Watch/Pieces.h"

#include "Core/Formats/Decoding.h"
#include "Core/Model/CommonIndices.h"

namespace sluice::insitu {
namespace {

/// A number as the file would hold it.
double AsStored(double number, NumberType type) {
  // With `_Unsigned`, the program gives signed numbers whose bits are meant.
  if (const bool isUnsigned = IsInteger(type) && static_cast<int>(type) % 2 == 1;
      isUnsigned && number <= -1)
    number = std::trunc(number) + std::ldexp(1.0, static_cast<int>(8 * SizeOf(type)));
  return IsInteger(type)               ? std::trunc(number)
         : type == NumberType::Float32 ? static_cast<float>(number)
                                       : number;
}

WrittenBox NewBox(const Box& extent, NumberType type) {
  auto memory = std::make_shared<Buffer>(extent.Count() * SizeOf(type));
  return {View::Dense(extent, memory->Data(), type), std::move(memory)};
}

/// Where each block lies: its level, and the index of its first cell.
using BlockPlaces = std::vector<std::pair<int, Index3>>;

BlockPlaces PlaceByBounds(const std::vector<double>& bounds, Index blocks, const Index3& cells,
                          MeshForm& form) {
  const auto width = static_cast<Index>(bounds.size()) / blocks;
  if (width * blocks != static_cast<Index>(bounds.size()) || width < 2 * form.Dimensions)
    throw InputError("its ", blocks, " blocks do not fit the ", bounds.size(),
                     " numbers that were written of their bounds");
  std::vector<Placing> placings(blocks);
  for (Index block = 0; block < blocks; ++block)
    for (int axis = 0; axis < form.Dimensions; ++axis) {
      const double* ends = &bounds[block * width + 2 * axis];
      placings[block][0][axis] = ends[0];
      placings[block][1][axis] = (ends[1] - ends[0]) / static_cast<double>(cells[axis]);
    }
  const CommonIndices indices({placings}, "Check the bounds of the blocks");
  form.Refinement = static_cast<int>(std::max<Index>(2, indices.Refinement));
  form.Origin = indices.Origin;
  std::copy_n(indices.Coarsest.begin(), form.Dimensions, form.Spacing.begin());
  BlockPlaces places;
  for (const Placing& placing : placings)
    places.push_back(indices.Find(placing));
  return places;
}

BlockPlaces PlaceInOrder(const Index3& counts, Index blocks, const Index3& cells) {
  const Box all{{}, counts};
  if (all.Count() != blocks)
    throw InputError("it has ", blocks, " blocks, and the settings count ", Join(counts, " x "));
  BlockPlaces places;
  ForEachIndex(all, [&](const Index3& at) {
    places.emplace_back(0, Index3{at[0] * cells[0], at[1] * cells[1], at[2] * cells[2]});
  });
  return places;
}

} // namespace

Shaping Shaping::Of(const Written& written, const RunSettings& run) {
  const Variable& about = written.About;
  const auto rank = static_cast<int>(about.Shape.size());
  const bool inBlocks = rank == 4 && (run.BlockCounts || !run.BlockBounds.empty());
  Shaping shaping;
  shaping.HasRecords =
      !inBlocks && (written.HasRecords || rank == 4 ||
                    (!about.Dimensions.empty() && Lower(about.Dimensions[0]) == "time"));
  shaping.Dimensions = rank - (shaping.HasRecords || inBlocks ? 1 : 0);
  if (shaping.Dimensions < 1 || shaping.Dimensions > 3)
    throw InputError("it has ", shaping.Dimensions, " dimensions besides time");
  std::copy_n(about.Shape.rbegin(), shaping.Dimensions, shaping.Shape.begin());
  if (inBlocks) {
    shaping.BlockLayers = shaping.Shape[2];
    shaping.Dimensions = shaping.Shape[2] > 1 ? 3 : shaping.Shape[1] > 1 ? 2 : 1;
    shaping.Shape[2] *= about.Shape[0];
  }
  return shaping;
}

NumberType DecodedType(const Variable& about) {
  return Decoding::Of(about).Result == Precision::Single ? NumberType::Float32
                                                         : NumberType::Float64;
}

WrittenBox Decoded(const View& given, const Variable& about, NumberType type) {
  const Decoding decoding = Decoding::Of(about);
  const Box& box = given.Extent;
  std::vector<double> row(box.Size(0));
  const auto isInvalid = [&](double stored) {
    return decoding.IsMarked(stored) || stored < decoding.Lowest || stored > decoding.Highest;
  };
  bool asItIs =
      given.Type == type && decoding.Type == type && decoding.Scale == 1 && decoding.Offset == 0;
  ForEachRow(box, [&](const Index3& first) {
    if (asItIs) {
      given.ReadRow(first, box.Size(0), row.data());
      asItIs = !AnyOf(row, isInvalid);
    }
  });
  if (asItIs)
    return {given};
  WrittenBox piece = NewBox(box, type);
  ForEachRow(box, [&](const Index3& first) {
    given.ReadRow(first, box.Size(0), row.data());
    for (double& value : row) {
      value = AsStored(value, decoding.Type);
      value = isInvalid(value) ? NAN : decoding.Unpack(value);
    }
    Copy(View::Dense({first, {box.Hi[0], first[1] + 1, first[2] + 1}}, row.data(),
                     NumberType::Float64),
         piece.Values);
  });
  return piece;
}

void WrittenBox::Keep() {
  if (Memory)
    return;
  WrittenBox copy = NewBox(Values.Extent, Values.Type);
  Copy(Values, copy.Values);
  *this = std::move(copy);
}

void CutIntoPieces(const Written& written, const Shaping& shaping,
                   const std::function<void(Index, WrittenBox)>& take) {
  const std::size_t outer = shaping.HasRecords || shaping.BlockLayers > 0 ? 1 : 0;
  for (const Slab& slab : written.Slabs) {
    View given{{{}, {1, 1, 1}}, nullptr, written.Given};
    for (std::size_t d = outer; d < slab.Start.size(); ++d) {
      const std::size_t axis = slab.Start.size() - 1 - d;
      given.Extent.Lo[axis] = slab.Start[d];
      given.Extent.Hi[axis] = slab.Start[d] + slab.Count[d];
      given.Strides[axis] = slab.Strides[d];
    }
    for (Index i = 0; i < (outer > 0 ? slab.Count[0] : 1); ++i) {
      const Index number = outer > 0 ? slab.Start[0] + i : 0;
      View one = given;
      // Nothing writes to the program's memory.
      one.Data = const_cast<std::byte*>(slab.Data) + i * slab.Strides[0];
      one.Extent.Lo[2] += number * shaping.BlockLayers;
      one.Extent.Hi[2] += number * shaping.BlockLayers;
      take(shaping.HasRecords ? number : 0, {one});
    }
  }
}

void ForEachNumber(const Written& written, const std::function<void(Index, double)>& take) {
  const std::vector<Index> strides = DenseStrides(written.About.Shape, 1);
  const Decoding decoding = Decoding::Of(written.About);
  for (const Slab& slab : written.Slabs) {
    Index count = 1;
    for (const Index size : slab.Count)
      count *= size;
    for (Index number = 0; number < count; ++number) {
      const std::byte* data = slab.Data;
      Index place = 0;
      for (Index d = static_cast<Index>(strides.size()) - 1, rest = number; d >= 0;
           rest /= slab.Count[d--]) {
        data += rest % slab.Count[d] * slab.Strides[d];
        place += (slab.Start[d] + rest % slab.Count[d]) * strides[d];
      }
      take(place, decoding.Unpack(
                      AsStored(LoadNumber(data, written.Given, HostIsBigEndian), decoding.Type)));
    }
  }
}

Snapshot SnapshotOf(const std::string& field, const Shaping& shaping, NumberType type,
                    const std::vector<View>& mine, const RunSettings& run,
                    const std::vector<double>& bounds) {
  const Index layers = shaping.BlockLayers;
  Snapshot data;
  MeshForm& form = data.Form;
  form.Dimensions = shaping.Dimensions;
  form.Origin = run.Origin;
  form.Spacing = run.Spacing.value_or(form.Spacing);
  form.Fields = {{field, layers > 0, type}};
  const Index3 cells{shaping.Shape[0], shaping.Shape[1], layers};
  const BlockPlaces places = layers == 0 ? BlockPlaces()
                             : run.BlockCounts
                                 ? PlaceInOrder(*run.BlockCounts, shaping.Shape[2] / layers, cells)
                                 : PlaceByBounds(bounds, shaping.Shape[2] / layers, cells, form);
  for (View values : mine) {
    Part& part = data.Parts.emplace_back(Part{0, values.Extent, values.Extent});
    if (layers > 0) {
      const Index block = values.Extent.Lo[2] / layers;
      const Index3 back = Index3{0, 0, block * layers} - places[block].second;
      part.Level = places[block].first;
      part.Points = part.Cells = values.Extent = {values.Extent.Lo - back, values.Extent.Hi - back};
      for (int axis = 0; axis < form.Dimensions; ++axis)
        ++part.Points.Hi[axis];
    } else {
      for (int axis = 0; axis < form.Dimensions; ++axis)
        --part.Cells.Hi[axis];
    }
    part.Fields = {Array{{values}}};
  }
  return data;
}

} // namespace sluice::insitu
