#include "Core/Jobs/Transports.h"

// The loops are plain C++ that the compiler vectorizes; Highway builds them once per CPU type.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Core/Jobs/Transports.cxx"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::HWY_NAMESPACE {

/// Makes tuples of the first values of some arrays, a vector at a time. Gives how many it has made.
template <typename Real, std::size_t Arrays>
Index InterleaveVectors(const std::array<const Real*, Arrays>& from, Index count, Real* to) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr std::size_t most = 16;
  const hn::CappedTag<Real, most> tag;
  const std::size_t width = hn::Lanes(tag);
  // It takes a shuffle for each array and each vector stored.
  if (width < 8)
    return 0;
  hwy::MakeSigned<Real> tuples[Arrays * most];
  Real arrays[Arrays * most];
  for (std::size_t at = 0; at < Arrays * width; ++at) {
    tuples[at] = static_cast<hwy::MakeSigned<Real>>(at / Arrays);
    arrays[at] = static_cast<Real>(at % Arrays);
  }
  Index done = 0;
  for (; done + static_cast<Index>(width) <= count; done += static_cast<Index>(width))
    for (std::size_t at = 0; at < Arrays * width; at += width) {
      const auto places = hn::SetTableIndices(tag, tuples + at);
      auto mixed = hn::Zero(tag);
      for (std::size_t array = 0; array < Arrays; ++array)
        mixed =
            hn::IfThenElse(hn::LoadU(tag, arrays + at) == hn::Set(tag, static_cast<Real>(array)),
                           hn::TableLookupLanes(hn::LoadU(tag, from[array] + done), places), mixed);
      hn::StoreU(mixed, tag, to + done * Arrays + at);
    }
  return done;
}

/// One box of whole columns. Each array has a value per column and layer, x fastest. The first and
/// the last columns along x and y are only neighbours: some of their transports are not set.
template <typename Real>
class TransportCells {
public:
  TransportCells(const Transports& how, const Box& box, Index step, const std::vector<View>& inputs)
      : How(how), Grid(*how.Grid), Extent(box), Inputs(inputs), Row(box.Size(0)),
        Layer(ColumnsOf(box).Count()), Levels(Grid.Cells[2]), Origin(how.OriginAt(step)),
        Memory(Scratch((Levels + 1) * Layer * Arrays)) {
    for (Index array = 0; array < Arrays; ++array)
      Values[array] = Memory + array * (Levels + 1) * Layer;
    Lengths.fill(std::vector<Real>(Layer));
    Areas.resize(Layer);
    ForEachIndex(ColumnsOf(box), [&, at = Index{0}](const Index3& index) mutable {
      const Index3 cell = Grid.Wrapped(index);
      const bool known =
          cell[0] >= 0 && cell[1] >= 0 && cell[0] <= Grid.Cells[0] && cell[1] <= Grid.Cells[1];
      const FluxGrid::Column column = known ? Grid.ColumnAt(cell) : FluxGrid::Column();
      for (const int a : {0, 1})
        Lengths[a][at] = static_cast<Real>(column.FaceLength[a] * How.Factors[a]);
      Areas[at++] = How.Stored.Holds(cell - Origin) && column.Area > 0
                        ? static_cast<Real>(column.Area)
                        : Outside;
    });
  }

  void Run(const std::vector<View>& outputs) {
    FindHeights();
    for (const int a : {0, 1})
      if (How.OnCorners)
        AverageCorners(a);
    for (Index k = 0; k < Levels; ++k) {
      FindThickness(k);
      FindTransports(k);
    }
    for (const int component : {FluxGrid::U, FluxGrid::V, FluxGrid::Volume})
      std::fill_n(Values[component] + Levels * Layer, Layer, 0);
    if (How.From.W > 0)
      TakeW();
    else
      std::fill_n(Values[FluxGrid::W], (Levels + 1) * Layer, 0);
    FillRim();
    if (How.ByContinuity)
      FindW();
    PutOut(outputs);
  }

private:
  static constexpr Index Arrays = FluxGrid::Count + 1;
  /// The array after the components: 0 on land, and negative outside the grid.
  static constexpr int Thickness = FluxGrid::Count;
  static constexpr auto Outside = static_cast<Real>(FluxGrid::Outside);

  /// Fresh memory for each block would cost as much as to fill it.
  static Real* Scratch(Index count) {
    thread_local std::vector<Real> memory;
    memory.resize(std::max<std::size_t>(memory.size(), count));
    return memory.data();
  }

  /// An input's row that starts with the box's `j`-th.
  Real* RowOf(std::size_t input, Index j, Index k) const {
    return reinterpret_cast<Real*>(
        Inputs[input].At({Extent.Lo[0], Extent.Lo[1] + j, How.Inputs[input].Flat ? 0 : k}));
  }

  void FindHeights() {
    for (Index k = 0; k <= Levels; ++k)
      if (Real* z = Values[FluxGrid::Z] + k * Layer; How.From.Heights > 0)
        std::copy_n(RowOf(How.From.Heights, 0, k), Layer, z);
      else
        std::fill_n(z, Layer, static_cast<Real>(How.LevelFaces[k]));
  }

  /// A face has the mean of its two corners, of which one on land is at rest.
  void AverageCorners(int axis) const {
    const Index next = axis == 0 ? Row + 1 : 1;
    for (Index k = 0; k < Levels; ++k)
      for (Real *first = RowOf(axis, 0, k), *at = first;
           at + next < first + (Row + 1) * (Extent.Size(1) + 1); ++at)
        *at = std::isnan(*at)        ? at[next] / 2
              : std::isnan(at[next]) ? *at / 2
                                     : (*at + at[next]) / 2;
  }

  void FindThickness(Index k) {
    for (Index j = 0; j < Extent.Size(1); ++j) {
      const Index first = k * Layer + j * Row;
      const Real* z = Values[FluxGrid::Z] + first;
      const Real* areas = &Areas[j * Row];
      const Real* u = RowOf(0, j, k);
      const Real* south = RowOf(1, j, k);
      const Real* north = RowOf(1, j + 1, k);
      Real* __restrict thickness = Values[Thickness] + first;
      Real* __restrict volume = Values[FluxGrid::Volume] + first;
      // With no mask, land is where no face has a velocity.
      const bool masked = How.From.Sea > 0;
      const Real* sea = masked ? RowOf(How.From.Sea, j, k) : areas;
      const Real* seaSouth = masked ? RowOf(How.From.Sea, j - 1, k) : areas;
      const Real* seaNorth = masked ? RowOf(How.From.Sea, j + 1, k) : areas;
      const Index side = masked ? 1 : 0;
      const Index above = Layer;
      const Index count = Row;
      // There are too many arrays for the compiler to check that they do not overlap.
#pragma omp simd
      for (Index i = 0; i < count; ++i) {
        const auto has = [](Real value) { return static_cast<int>(!std::isnan(value)); };
        const int flows = has(u[i]) | has(u[i + 1]) | has(south[i]) | has(north[i]);
        // A pit in the floor has no open face, and is water still.
        const int beside =
            has(sea[i - side]) | has(sea[i + side]) | has(seaSouth[i]) | has(seaNorth[i]);
        const Real height = z[i + above] - z[i];
        const int wet = has(sea[i]) & static_cast<int>(height > 0);
        const int invalid = wet & beside & (flows ^ 1);
        const Real own = (wet & (invalid ^ 1)) != 0 ? height : 0;
        thickness[i] = areas[i] < 0 ? Outside : own;
        const Real filled = own * areas[i];
        const Real known = invalid != 0 ? Real{NAN} : filled;
        volume[i] = areas[i] < 0 ? Outside : known;
      }
    }
  }

  /// Of the face between two cells; that of the one inside, on the rim.
  static Real FaceThickness(Real first, Real second, bool stepped) {
    const Real least = first < second ? first : second;
    const Real most = first < second ? second : first;
    const Real rim = most > 0 ? most : 0;
    return least < 0 ? rim : (stepped | (least == 0)) ? least : (first + second) / 2;
  }

  void FindTransports(Index k) {
    const bool stepped = !Grid.Slopes;
    for (const int a : {0, 1}) {
      Real* transports = Values[a] + k * Layer;
      std::fill_n(transports, Row, 0);
      for (Index j = 1; j < Extent.Size(1); ++j) {
        const Real* thickness = Values[Thickness] + k * Layer + j * Row;
        const Real* before = thickness - (a == 0 ? 1 : Row);
        const Real* speeds = RowOf(a, j, k);
        const Real* lengths = &Lengths[a][j * Row];
        Real* __restrict row = transports + j * Row;
        for (Index i = 0, count = Row; i < count; ++i) {
          const Real transport =
              speeds[i] * lengths[i] * FaceThickness(before[i], thickness[i], stepped);
          row[i] = std::isnan(transport) ? 0 : transport;
        }
      }
    }
  }

  void TakeW() {
    const auto factor = static_cast<Real>(How.Factors[2]);
    const bool crosses = Grid.Vertical == FluxGrid::Motion::AcrossLevels;
    const bool isTransport = How.WIsTransport;
    for (Index k = 0; k <= Levels; ++k) {
      const Real* w = RowOf(How.From.W, 0, k);
      const Real* areas = Areas.data();
      const Real* below = Values[Thickness] + std::max<Index>(0, k - 1) * Layer;
      const Real* above = Values[Thickness] + std::min(k, Levels - 1) * Layer;
      const bool closed = (k == 0 && Grid.Closed[0]) || (k == Levels && Grid.Closed[1]);
      const Real scale = crosses && closed ? 0 : factor;
      Real* __restrict row = Values[FluxGrid::W] + k * Layer;
      for (Index at = 0, count = Layer; at < count; ++at) {
        const Real transport = w[at] * scale * (isTransport ? 1 : areas[at]);
        const bool open = (!crosses) | ((below[at] > 0) & (above[at] > 0));
        row[at] = (open & !std::isnan(transport)) ? transport : 0;
      }
    }
  }

  /// The outer faces that the files lack get what keeps the rim cells free of divergence, which for
  /// a wall is nothing.
  void FillRim() {
    const Box own{Extent.Lo + Index3{1, 1, 0}, {Extent.Hi[0] - 1, Extent.Hi[1] - 1, 1}};
    ForEachIndex(own, [&](const Index3& cell) {
      std::array<std::pair<Real*, Real>, 4> lacking{};
      std::size_t count = 0;
      const Index column = ColumnsOf(Extent).PlaceOf(cell);
      const Index3 strides{1, Row, Layer};
      for (const int a : {0, 1})
        for (const int side : {0, 1})
          if (How.LacksRim[a][side] && cell[a] - Origin[a] == side * (How.Stored.Hi[a] - 1))
            lacking[count++] = {Values[a] + side * strides[a], static_cast<Real>(1 - 2 * side)};
      for (Index at = column; count > 0 && at < Levels * Layer; at += Layer) {
        Real out = 0;
        Real all = 0;
        for (int a = 0; a < (Grid.Vertical == FluxGrid::Motion::AcrossLevels ? 3 : 2); ++a) {
          out += Values[a][at + strides[a]] - Values[a][at];
          all += std::abs(Values[a][at + strides[a]]) + std::abs(Values[a][at]);
        }
        for (std::size_t i = 0; i < count && std::abs(out) > Real{1e-4F} * all; ++i)
          lacking[i].first[at] =
              Values[Thickness][at] > 0 ? lacking[i].second * out / static_cast<Real>(count) : 0;
      }
    });
  }

  /// From the end of the column that is closed. If both are, what is left over lifts the surface,
  /// and all levels with it in proportion.
  void FindW() {
    const Index count = Layer - Row;
    Real* const w = Values[FluxGrid::W];
    const Real* thickness = Values[Thickness];
    // Per column: what has flowed out below a face, and the water there; and then in all.
    std::vector<Real> depths((Levels + 1) * Layer);
    for (Index k = 0; k < Levels; ++k) {
      const Real* u = Values[FluxGrid::U] + k * Layer;
      const Real* v = Values[FluxGrid::V] + k * Layer;
      Real* __restrict sums = w + (k + 1) * Layer;
      Real* __restrict water = &depths[(k + 1) * Layer];
      for (Index at = 0, layer = Layer, row = Row; at < count; ++at) {
        sums[at] = sums[at - layer] - (u[at + 1] - u[at] + v[at + row] - v[at]);
        water[at] = water[at - layer] + thickness[k * layer + at];
      }
    }
    std::vector<Real> shifts(Layer);
    std::vector<Real> slopes(Layer);
    for (Index at = 0, top = Levels * Layer; at < count; ++at) {
      const bool floor = Grid.Closed[0] || !(thickness[at] > 0);
      const bool lid = Grid.Closed[1] || !(thickness[top - Layer + at] > 0);
      shifts[at] = lid && !floor ? w[top + at] : 0;
      slopes[at] = lid && floor && depths[top + at] > 0 ? w[top + at] / depths[top + at] : 0;
    }
    for (Index k = 0; k <= Levels; ++k) {
      const bool closed = (k == 0 && Grid.Closed[0]) || (k == Levels && Grid.Closed[1]);
      const Real* below = thickness + std::max<Index>(0, k - 1) * Layer;
      const Real* above = thickness + std::min(k, Levels - 1) * Layer;
      const Real* water = &depths[k * Layer];
      Real* __restrict row = w + k * Layer;
      for (Index at = 0; at < count; ++at) {
        const Real transport = row[at] - shifts[at] - slopes[at] * water[at];
        row[at] = (!closed & (below[at] > 0) & (above[at] > 0)) ? transport : 0;
      }
    }
  }

  void PutOut(const std::vector<View>& outputs) const {
    const Index stride = outputs[0].Strides[0] / Index{sizeof(Real)};
    Real* __restrict block = reinterpret_cast<Real*>(outputs[0].Data);
    const std::array<const Real*, FluxGrid::Count> values{Values[0], Values[1], Values[2],
                                                          Values[3], Values[4]};
    const Index count = Extent.Count();
    for (Index at = stride == FluxGrid::Count ? InterleaveVectors(values, count, block) : 0;
         at < count; ++at)
      for (int component = 0; component < FluxGrid::Count; ++component)
        block[at * stride + component] = values[component][at];
    for (std::size_t output = FluxGrid::Count; output < outputs.size(); ++output) {
      const std::size_t input = How.From.FirstCopy + output - FluxGrid::Count;
      const Field& field = How.Inputs[input];
      const bool ofCells = !field.Flat && field.Beyond[2] == 0 && !field.Derived;
      for (Index k = 0; k < Extent.Size(2); ++k) {
        const Real* layer = RowOf(input, 0, std::min(k, Inputs[input].Extent.Hi[2] - 1));
        for (Index at = 0; at < Layer; ++at)
          block[(k * Layer + at) * stride + static_cast<Index>(output)] =
              ofCells && !(k < Levels && Values[Thickness][k * Layer + at] > 0) ? NAN : layer[at];
      }
    }
  }

  const Transports& How;
  const FluxGrid& Grid;
  const Box Extent;
  const std::vector<View>& Inputs;
  /// The distances between rows and between layers, and the number of cells in a column.
  const Index Row;
  const Index Layer;
  const Index Levels;
  const Index3 Origin;
  Real* const Memory;
  std::array<Real*, Arrays> Values{};
  /// Per column. The lengths of the faces are times the factors.
  std::array<std::vector<Real>, 2> Lengths;
  std::vector<Real> Areas;
};

void ComputeTransports(const Transports& how, const Box& box, Index step,
                       const std::vector<View>& inputs, const std::vector<View>& outputs) {
  if (how.InputType == Precision::Single)
    TransportCells<float>(how, box, step, inputs).Run(outputs);
  else
    TransportCells<double>(how, box, step, inputs).Run(outputs);
}

} // namespace sluice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice {

HWY_EXPORT(ComputeTransports);

Box Transports::InputBox(std::size_t input, const Box& box) const {
  const Field& field = Inputs[input];
  Box needed = ColumnsOf(box);
  needed.Hi[2] = field.Flat ? 1 : Grid->Cells[2] + field.Beyond[2];
  if (input < 2 || input == From.Sea)
    needed.Hi = needed.Hi + Index3{1, 1, 0};
  if (input > 0 && input == From.Sea)
    needed.Lo = needed.Lo - Index3{1, 1, 0};
  return needed;
}

void Transports::Compute(const Box& box, Index step, const std::vector<View>& inputs,
                         const std::vector<View>& outputs) const {
  HWY_DYNAMIC_DISPATCH(ComputeTransports)(*this, box, step, inputs, outputs);
}

} // namespace sluice
#endif
