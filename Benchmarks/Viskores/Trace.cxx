// Traces with Viskores on one thread: Trace FOLDER UNIFORM STEPS STEP_SIZE.
// FOLDER holds axis, vectors and seeds as raw float32, and receives the lines' ends.

#include <viskores/Particle.h>
#include <viskores/cont/CellSetExplicit.h>
#include <viskores/cont/DataSetBuilderRectilinear.h>
#include <viskores/cont/DataSetBuilderUniform.h>
#include <viskores/cont/Initialize.h>
#include <viskores/cont/RuntimeDeviceTracker.h>
#include <viskores/filter/flow/Streamline.h>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace {

namespace cont = viskores::cont;
using Point = viskores::Vec3f_32;

template <typename Value>
std::vector<Value> Load(const std::filesystem::path& path) {
  std::vector<Value> values(file_size(path) / sizeof(Value));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), file_size(path));
  return values;
}

cont::DataSet MakeGrid(const std::vector<float>& axis, bool uniform) {
  if (!uniform)
    return cont::DataSetBuilderRectilinear::Create(axis, axis, axis);
  const float spacing = (axis.back() - axis.front()) / static_cast<float>(axis.size() - 1);
  return cont::DataSetBuilderUniform::Create(viskores::Id3(axis.size()), Point(axis[0]),
                                             Point(spacing));
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 5)
    return 2;
  const std::filesystem::path folder = argv[1];
  cont::Initialize();
  cont::GetRuntimeDeviceTracker().ForceDevice(cont::DeviceAdapterTagSerial());
  cont::DataSet grid = MakeGrid(Load<float>(folder / "axis"), std::stoi(argv[2]) != 0);
  const auto vectors = Load<Point>(folder / "vectors");
  grid.AddPointField("v", std::vector<viskores::Vec3f>(vectors.begin(), vectors.end()));
  std::vector<viskores::Particle> seeds;
  for (const Point& seed : Load<Point>(folder / "seeds"))
    seeds.emplace_back(seed, seeds.size());

  viskores::filter::flow::Streamline filter;
  filter.SetActiveField("v");
  filter.SetNumberOfSteps(std::stoi(argv[3]));
  filter.SetStepSize(std::stof(argv[4]));
  filter.SetSeeds(seeds);
  // As in jobs/trace.py.
  std::ofstream("/dev/null").write(std::string(1 << 30, 1).data(), 1 << 30);
  const std::clock_t start = std::clock();
  const cont::DataSet lines = filter.Execute(grid);
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;

  const auto cells = lines.GetCellSet().AsCellSet<cont::CellSetExplicit<>>();
  const auto points = lines.GetCoordinateSystem().GetDataAsMultiplexer().ReadPortal();
  std::ofstream ends(folder / "ends", std::ios::binary);
  for (viskores::Id line = 0; line < cells.GetNumberOfCells(); ++line) {
    std::vector<viskores::Id> ids(cells.GetNumberOfPointsInCell(line));
    cells.GetCellPointIds(line, ids.data());
    const Point end = points.Get(ids.back());
    ends.write(reinterpret_cast<const char*>(&end), sizeof end);
  }
  std::cout << R"({"cpu_seconds": )" << seconds << R"(, "steps": )"
            << points.GetNumberOfValues() - cells.GetNumberOfCells() << "}\n";
}
