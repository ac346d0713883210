// Statistics through space at each step, weighted by the sizes of the cells.

#include "Core/Analysis/SpatialSums.h"
#include "Core/Model/Globe.h"
#include "Core/Output/XmlText.h"
#include "InSitu/Analyses/Analysis.h"
#include "InSitu/Output/CsvLog.h"

namespace sluice::insitu {
namespace {

/// The ends of the cells around points. An outer one reaches as far out as in.
std::vector<double> EdgesAround(const std::vector<double>& points) {
  if (points.size() < 2)
    return points;
  std::vector<double> edges{1.5 * points[0] - points[1] / 2};
  for (std::size_t i = 1; i < points.size(); ++i)
    edges.push_back((points[i - 1] + points[i]) / 2);
  edges.push_back(2 * points.back() - edges.back());
  return edges;
}

class SpatialMeans : public Analysis {
public:
  SpatialMeans(Keys& keys, const Units& units)
      : OnEarth(StartsWith(units.Axes[0], "degree") && StartsWith(units.Axes[1], "degree")),
        Log(Output = TakeOutput(keys, keys.Required("output"), {".csv"}),
            "step,time,component,average,minimum,maximum,stddev,integral") {
    Steps = &Log;
    TakeField(keys);
  }

  void Run(Scene& scene) override {
    const MeshForm& form = scene.Data.Form;
    const std::size_t field = form.Find(Fields[0]);
    const bool onCells = form.Fields[field].OnCells;
    if (form.Unstructured || form.IsCurvilinear() || (form.Refinement > 0 && !onCells))
      throw InputError("\"", Fields[0],
                       "\" must lie on rectilinear blocks, and with AMR on their cells.");
    const Hierarchy& grid = scene.Grid(onCells);
    Axes edges = onCells ? Axes() : scene.AxesOf(false);
    std::transform(edges.begin(), edges.end(), edges.begin(), EdgesAround);
    SpatialSums sums(1);
    scene.Ranks.RunCollectively([&] {
      for (std::size_t i = 0; i < grid.Patches().size(); ++i) {
        if (grid.Patches()[i].Rank != scene.Ranks.Rank())
          continue;
        const Part& part = scene.Data.Parts[grid.Patches()[i].Number];
        const Axes widths = WidthsOf(onCells ? scene.AxesOf(part) : edges);
        for (const Box& box : grid.Leaves(i))
          Add(part.Fields[field], box, widths, onCells ? part.Cells.Lo : grid.Whole(0).Lo, sums);
      }
    });
    sums.Merge(scene.Ranks);
    const std::vector<DataArray> results = sums.Finish();
    std::vector<std::string> rows;
    for (int c = 0; !results.empty() && c < results[0].Components; ++c) {
      std::string& row = rows.emplace_back(Text(c));
      for (const DataArray& result : results)
        row += ',' + ExactText(result.Data<double>()[c]);
    }
    Log.Add(scene, rows);
  }

private:
  /// Along each axis, such that their product is a cell's size.
  Axes WidthsOf(const Axes& edges) const {
    Axes widths;
    for (int a = 0; a < 3; ++a) {
      const auto length = [&](double edge) {
        const double angle = (a == 1 ? std::clamp(edge, -90.0, 90.0) : edge) * RadiansPerDegree;
        return !OnEarth || a == 2 ? edge : EarthRadius * (a == 1 ? std::sin(angle) : angle);
      };
      for (std::size_t i = 1; i < edges[a].size(); ++i)
        widths[a].push_back(std::abs(length(edges[a][i]) - length(edges[a][i - 1])));
      if (widths[a].empty())
        widths[a] = {1};
    }
    return widths;
  }

  /// `first` is the index that the widths start at.
  static void Add(const Array& array, const Box& box, const Axes& widths, const Index3& first,
                  SpatialSums& sums) {
    const DataArray values =
        DataArray::New({"", false, NumberType::Float64, array.Width()}, box.Size(0));
    std::vector<double> weights(box.Size(0));
    ForEachRow(box, [&](const Index3& start) {
      const Box row{start, start + Index3{box.Size(0), 1, 1}};
      const Index3 at = start - first;
      for (int c = 0; c < array.Width(); ++c)
        Copy(array[c], values.Component(row, c));
      for (Index i = 0; i < box.Size(0); ++i)
        weights[i] = widths[0][at[0] + i] * widths[1][at[1]] * widths[2][at[2]];
      sums.Add(values, row, row, weights.data(), 0, {});
    });
  }

  const bool OnEarth;
  CsvLog Log;
};

} // namespace

std::unique_ptr<Analysis> MakeSpatialStatistics(Keys& keys, const Units& units) {
  return std::make_unique<SpatialMeans>(keys, units);
}

} // namespace sluice::insitu
