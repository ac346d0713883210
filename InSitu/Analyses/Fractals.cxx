#include "Core/Analysis/BoxCounting.h"
#include "Core/Output/XmlText.h"
#include "InSitu/Analyses/Analysis.h"
#include "InSitu/Output/CsvLog.h"

namespace sluice::insitu {
namespace {

class Fractals : public Analysis {
public:
  explicit Fractals(Keys& keys)
      : Log(Output = TakeOutput(keys, keys.Required("output"), {".csv"}),
            "step,time,isovalue,dimension,r_squared,region_x,region_y,region_z,level,boxes") {
    Steps = &Log;
    TakeField(keys, "contour_by");
    Wanted.Isovalues = keys.Numbers(keys.Required("isosurfaces"));
    const std::vector<Index> regions = keys.Integers("regions", 3, 1, 1024);
    std::copy(regions.begin(), regions.end(), Wanted.Regions.begin());
  }

  void Run(Scene& scene) override {
    const MeshForm& form = scene.Data.Form;
    const std::size_t field = form.Find(Fields[0]);
    if (form.Unstructured || form.IsCurvilinear() || form.Fields[field].Components != 1)
      throw InputError(
          "Boxes are counted for a field of one component on rectilinear blocks, which \"",
          Fields[0], "\" is not.");
    std::vector<std::string> rows;
    for (const BoxCount& count : CountBoxes(scene.Ranks, scene.Grid(form.Fields[field].OnCells),
                                            scene.ViewsOf(field, 0), Wanted))
      rows.push_back(Text(ExactText(count.Isovalue), ',', ExactText(count.Dimension), ',',
                          ExactText(count.RSquared), ',', Join(count.Region, ","), ',', count.Level,
                          ',', Join(count.Counts, " ")));
    Log.Add(scene, rows);
  }

private:
  BoxCountSettings Wanted;
  CsvLog Log;
};

} // namespace

std::unique_ptr<Analysis> MakeFractalDimension(Keys& keys, const Units& /*units*/) {
  return std::make_unique<Fractals>(keys);
}

} // namespace sluice::insitu
