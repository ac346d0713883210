#include "Core/Catalog/MeshHeights.h"

#include "Core/Catalog/Heights.h"
#include "Core/Formats/Formats.h"
#include "Core/Model/Units.h"

namespace sluice {
namespace {

/// The heights of whole columns, of which any lowest levels may be invalid.
class ColumnHeights : public Derivation {
public:
  enum Output { Levels, LowerFaces, UpperFaces };
  enum Term { AtLevels, AtFaces, Thickness, Surface, Floor };

  Box InputBox(std::size_t input, const Box& box) const override {
    Box columns = ColumnsOf(box);
    columns.Hi[2] = Inputs[input].Flat ? 1 : Count + Inputs[input].Beyond[2];
    return columns;
  }

  void Compute(const Box& box, Index, const std::vector<View>& inputs,
               const std::vector<View>& outputs) const override {
    const bool wantsFaces = outputs.size() > 1;
    std::vector<double> levels(Count);
    std::vector<double> faces(Count + 1);
    for (Index i = 0; i < box.Size(0); ++i) {
      const auto valueOf = [&](Term term, Index k) {
        return Factors[term] *
               reinterpret_cast<const double*>(inputs[Places[term]].Data)[k * box.Size(0) + i];
      };
      ComputeColumn(valueOf, wantsFaces, levels, faces);
      for (std::size_t output = 0; output < outputs.size(); ++output) {
        const View& to = outputs[output];
        const double* from = output == Levels ? levels.data() : &faces[output - LowerFaces];
        std::byte* next = to.Data + i * to.Strides[0];
        for (Index k = box.Lo[2]; to.Data && k < box.Hi[2]; ++k, next += to.Strides[2])
          if (to.Type == NumberType::Float32)
            *reinterpret_cast<float*>(next) = static_cast<float>(Scale * from[k]);
          else
            *reinterpret_cast<double*>(next) = Scale * from[k];
      }
    }
  }

  bool Has(Term term) const { return Places[term] >= 0; }
  void Add(Term term, const Field& field, double factor = 1) {
    Places[term] = static_cast<int>(Inputs.size());
    Factors[term] = factor;
    Inputs.push_back(field);
  }

  Index Count = 0;
  double Scale = 1;
  bool AreInterfaces = false;

private:
  template <typename Values>
  void ComputeColumn(const Values& valueOf, bool wantsFaces, std::vector<double>& levels,
                     std::vector<double>& faces) const {
    const auto heightOf = [&](Term term, Index k) {
      const double value = valueOf(term, k);
      return Has(Surface) ? valueOf(Surface, 0) + value * (valueOf(Floor, 0) + valueOf(Surface, 0))
                          : value;
    };
    for (Index k = 0; k <= Count && Has(AtFaces); ++k)
      faces[k] = heightOf(AtFaces, k);
    if (Has(Thickness)) {
      double z = -valueOf(Floor, 0);
      faces[0] = NAN;
      for (Index k = 0; k < Count; ++k)
        if (const double thickness = valueOf(Thickness, k); thickness >= 0) {
          faces[k] = z;
          faces[k + 1] = z += thickness;
        } else {
          faces[k + 1] = NAN;
        }
    }
    for (Index k = 0; k < Count; ++k)
      levels[k] = Has(AtLevels) ? heightOf(AtLevels, k) : (faces[k] + faces[k + 1]) / 2;
    if (wantsFaces && !Has(AtFaces) && !Has(Thickness))
      PutFacesMidway(levels, faces);
  }

  void PutFacesMidway(const std::vector<double>& levels, std::vector<double>& faces) const {
    const auto at = [&](Index k) { return k >= 0 && k < Count ? levels[k] : NAN; };
    const auto beyond = [&](double end, double inner) {
      return AreInterfaces || std::isnan(inner) ? end : end + (end - inner) / 2;
    };
    for (Index k = 0; k <= Count; ++k)
      faces[k] = std::isnan(at(k - 1)) ? beyond(at(k), at(k + 1))
                 : std::isnan(at(k))   ? beyond(at(k - 1), at(k - 2))
                                       : (at(k - 1) + at(k)) / 2;
  }

  std::array<int, 5> Places{-1, -1, -1, -1, -1};
  std::array<double, 5> Factors{};
};

/// The heights of the lowest and of the highest valid level, in the order of z, in a column that
/// has some depth.
Range EndsOfAColumn(const Field& field) {
  const Series::Part& part = field.Stored.Of->First;
  const auto [x, y, z] = part.Map.Axes;
  std::vector<Index> start = part.Start;
  std::vector<Index> count(start.size(), 1);
  count[z] = part.Source->Shape[z];
  for (const Index eighths : {4, 2, 6, 1, 3, 5, 7, 0}) {
    start[x] = part.Source->Shape[x] * eighths / 8;
    std::vector<double> column;
    for (const double stored : ReadNumbers(*part.File, *part.Source, start, count))
      if (!part.Decode.IsMarked(stored) && std::abs(stored) < 1e30)
        column.push_back(part.Decode.Unpack(stored));
    if (part.Axes[2]->Reversed)
      std::reverse(column.begin(), column.end());
    if (!column.empty() && column.front() != column.back())
      return {column.front(), column.back()};
  }
  return {};
}

class MeshHeightFinder {
public:
  explicit MeshHeightFinder(DataSet& data) : Data(data) {}

  /// False if the files have no such variables.
  bool UseMeasures(Index storedLevels) {
    const AxisSubset& subset = Data.Subsets[2];
    Heights->AreInterfaces = Take(ColumnHeights::AtLevels, "level height");
    const auto takeBoth = [&](const char* measure) {
      const bool levels = Take(ColumnHeights::AtLevels, measure);
      return (subset.Stride == 1 && Take(ColumnHeights::AtFaces, measure)) || levels;
    };
    if (Heights->Has(ColumnHeights::AtLevels) || takeBoth("height")) {
      Probe();
    } else if (takeBoth("sigma")) {
      Probe();
      if (!Take(ColumnHeights::Surface, "surface") || !Take(ColumnHeights::Floor, "floor depth"))
        return Lack("the sea surface or the depth of the floor");
    } else if (Take(ColumnHeights::Thickness, "layer thickness")) {
      if (!Take(ColumnHeights::Floor, "floor depth") || subset.First > 0 || subset.Stride > 1)
        return Lack("the depth of the floor, or Bounds or Stride leave out layers above it");
    } else {
      return false;
    }
    const bool fromFirst = subset.First == 0;
    const bool toLast = subset.First + (subset.Count - 1) * subset.Stride + 1 == storedLevels;
    Result.OnFloor = Result.Descend ? toLast : fromFirst;
    Result.AtSurface = !Result.InAir && (Result.Descend ? fromFirst : toLast);
    Result.AreInterfaces = Heights->AreInterfaces;
    Heights->Scale = Data.Grid.Axes[2].Scale;
    return true;
  }

  /// Those that a CF formula has given.
  void UseFormula() {
    Result = *Data.Grid.Heights;
    Heights->Add(ColumnHeights::AtLevels, *Data.Heights);
    Heights->Add(ColumnHeights::AtFaces, *Data.FaceHeights);
    Heights->Inputs[1].Beyond[2] = 1;
  }

  void Publish() {
    Data.Grid.Heights.reset();
    Data.Heights.reset();
    Data.FaceHeights.reset();
    Heights->Count = Data.Grid.Axes[2].Size();
    Field field{{HeightName}, Precision::Double};
    field.Derived = Heights;
    const std::vector<const Field*> terms = StoredFieldsOf({&field});
    field.OnCells = AnyOf(terms, std::mem_fn(&Field::OnCells));
    if (field.OnCells && !AllOf(terms, std::mem_fn(&Field::OnCells))) {
      Lack("some of their terms on the faces, where they have the others");
      return;
    }
    for (std::optional<Field>* output : {&Data.Heights, &Data.FaceHeights, &Data.UpperHeights}) {
      *output = field;
      ++field.Output;
    }
    Result.Move = Data.Times.size() > 1 && !AllOf(terms, std::mem_fn(&Field::Constant));
    Data.Grid.Heights = Result;
    Data.Grid.HeightsProblem.clear();
  }

private:
  bool Lack(const char* what) {
    Data.Grid.HeightsProblem = Text("the files lack ", what);
    Data.Warnings.push_back(
        Text(Data.Name, ": z has the levels of ", Data.Grid.Axes[2].Name, Data.Grid.WhyNoHeights(),
             ". Add the files that have them, or set VerticalCoordinate to Levels."));
    return false;
  }

  bool Take(ColumnHeights::Term term, const char* measure) {
    for (const std::vector<Field>* fields : {&Data.Fields, &Data.Nearby})
      for (Field field : *fields) {
        const bool fits = field.Flat == (term >= ColumnHeights::Surface) &&
                          field.IsStaggered(2) == (term == ColumnHeights::AtFaces);
        if (!fits || field.Stored.Of->First.Source->Attrs.TextOf(MeasureAttribute) != measure ||
            !field.Stored.Of->Problems.empty() || !HasAllSteps(field))
          continue;
        // The layers' middles lie between the levels, which are then the interfaces.
        if (term == ColumnHeights::AtFaces && field.Terms[0][2] < 0) {
          Heights->AreInterfaces = true;
          return false;
        }
        // A column that is dry still has its place; a level under the floor has none.
        field.Walls.clear();
        field.Masks.erase(
            std::remove_if(field.Masks.begin(), field.Masks.end(),
                           [](const Mask& mask) { return mask.Meaning < Mask::Rule::BottomLevel; }),
            field.Masks.end());
        Heights->Add(term, term == ColumnHeights::AtFaces ? OnFaces(field, 2) : field,
                     UnitFactor(field.Units, "m").value_or(1));
        return true;
      }
    return false;
  }

  bool HasAllSteps(const Field& field) const {
    for (Index step = 0; step < static_cast<Index>(Data.Times.size()); ++step)
      if (!Data.Has(field, step))
        return false;
    return true;
  }

  void Probe() {
    const auto [first, last] = EndsOfAColumn(Heights->Inputs[0]);
    Result.Descend = first > last;
    // No sea is this high, and no atmosphere this low.
    constexpr double highestSea = 100;
    Result.InAir = std::max(first, last) > highestSea && !Data.Wet &&
                   !AnyOf(Data.Fields,
                          [](const Field& field) { return Contains(field.StandardName, "sea_"); });
  }

  DataSet& Data;
  const std::shared_ptr<ColumnHeights> Heights = std::make_shared<ColumnHeights>();
  TrueHeights Result;
};

} // namespace

void AddMeshHeights(const Catalog& catalog, const ArrayGrid& grid, DataSet& data) {
  if (data.Grid.Axes[2].Size() < 2)
    return;
  MeshHeightFinder finder(data);
  if (finder.UseMeasures(grid.Axes[2].Size()))
    return finder.Publish();
  if (data.Grid.HeightsProblem.empty())
    AddHeights(catalog, grid, data);
  if (data.Heights) {
    finder.UseFormula();
    finder.Publish();
  } else if (data.Grid.Axes[2].Parametric && data.Grid.HeightsProblem.empty()) {
    data.Grid.HeightsProblem = "the files lack the heights or the thicknesses of the layers";
  }
}

} // namespace sluice
