#include "Core/Cache/BlockCache.h"
#include "Core/Catalog/Catalog.h"
#include "Core/Catalog/Scan.h"
#include "Testing/Core/RandomFile.h"

namespace sluice::test {
namespace {

TEST(BlockCache, RandomBlocksOfRandomFilesMatchTheNetCdfLibrary) {
  EXPECT_TRUE(rc::check([] {
    const TempFolder folder;
    RandomFile file;
    file.Write(folder / "f.nc");
    file.Load(folder / "f.nc");
    const auto data =
        std::make_shared<DataSet>(Catalog(ScanSeries({folder.Path}, {}, nullptr)).Select({}));
    RC_ASSERT(data->Grid.Shape() == file.Shape);
    const Field& field = data->GetField("a");
    const CacheSettings settings{Pick(0, 1) == 0 ? 64 * KiB : 0, static_cast<DiskMode>(Pick(0, 3)),
                                 folder.Path, 0, Pick(0, 9)};
    // The second cache finds what the first left on disk.
    for (int run = 0; run < 2; ++run) {
      BlockCache cache(data, settings);
      const Index step = Pick(0, RandomFile::Steps - 1);
      const Box box = file.PickBox();
      std::vector<double> values(box.Count());
      const View view = View::Dense(box, values.data(), Precision::Double);
      cache.Read(step, {{&field, view}});
      RC_ASSERT(file.Matches(view, step));

      const auto blocks = cache.Open({&field}, step, {{Pick(0, 1) == 0, Pick(0, 1) == 0, false}});
      for (int i = 0; i < 5; ++i) {
        const BlockId id = Pick(0, Box{{}, blocks->GetBlocking().Counts()}.Count() - 1);
        for (const BlockRef& block : blocks->Fetch(id, [](BlockId) { return false; }))
          RC_ASSERT(file.Matches(block->Component(0), step));
      }
    }
  }));
}

} // namespace
} // namespace sluice::test
