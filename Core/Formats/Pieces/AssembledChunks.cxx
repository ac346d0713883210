#include "Core/Base/Buffer.h"
#include "Core/Base/Bytes.h"
#include "Core/Formats/Pieces/StoredPiece.h"

#include <cmath>

namespace sluice {
namespace {

class AssembledChunks : public ChunkReader {
public:
  using ChunkReader::ChunkReader;

  Index Read(const Variable& variable, const Indices& origin, std::byte* to) override {
    const Assembly& plan = PlanOf(variable);
    Box chunk{{}, {1, 1, 1}};
    const std::size_t rank = origin.size() - (plan.Width > 1 ? 1 : 0);
    for (std::size_t a = 0; a < rank; ++a) {
      chunk.Lo[a] = origin[rank - 1 - a];
      chunk.Hi[a] = chunk.Lo[a] + variable.Stored.ChunkShape[rank - 1 - a];
    }
    const Index size = SizeOf(variable.Type);
    const auto covers = [&](const Assembly::Part& part) {
      return part.From.Count == plan.Width && part.Extent == Box{{}, plan.Shape};
    };
    // What no piece has is invalid; but a piece with no flags hides nothing.
    const double gap = plan.Way == Assembly::Ways::Shown ? 1 : NAN;
    if (!AnyOf(plan.Parts, covers)) {
      StoreNumbers(&gap, 1, variable.Type, to);
      for (Index done = size, all = chunk.Count() * plan.Width * size; done < all; done *= 2)
        std::memcpy(to + done, to, std::min(done, all - done));
    }
    Index bytes = 0;
    for (const Assembly::Part& part : plan.Parts)
      if (const Box box = Intersect(chunk, part.Extent); !box.Empty()) {
        const bool verbatim = plan.Way == Assembly::Ways::Copy &&
                              part.From.Of.Type == variable.Type && part.From.Width == plan.Width &&
                              part.From.Count == plan.Width;
        bytes += verbatim ? Copy(part, box, chunk, plan.Width * size, to)
                          : Convert(plan, part, box, chunk, variable.Type, to);
      }
    return bytes;
  }

private:
  const Assembly& PlanOf(const Variable& variable) {
    const std::lock_guard lock(Lock);
    const auto [found, isNew] = Plans.try_emplace(variable.Name);
    if (isNew)
      FromBytes(variable.Stored.Encoding, found->second);
    return found->second;
  }

  /// A chunk is whole rows, so its part of a piece is one run there.
  Index Copy(const Assembly::Part& part, const Box& box, const Box& chunk, Index tupleBytes,
             std::byte* to) {
    const Index first = part.Extent.PlaceOf(box.Lo);
    const Index width = part.From.Width;
    const bool isRun =
        chunk.PlaceOf(box.Hi - Index3{1, 1, 1}) - chunk.PlaceOf(box.Lo) + 1 == box.Count();
    if (isRun)
      return Flat.Read(part.From.Of, first * width, box.Count() * width,
                       to + chunk.PlaceOf(box.Lo) * tupleBytes);
    const Buffer run(box.Count() * tupleBytes);
    const Index bytes = Flat.Read(part.From.Of, first * width, box.Count() * width, run.Data());
    ForEachRow(box, [&](const Index3& row) {
      std::memcpy(to + chunk.PlaceOf(row) * tupleBytes, run.Data() + box.PlaceOf(row) * tupleBytes,
                  box.Size(0) * tupleBytes);
    });
    return bytes;
  }

  Index Convert(const Assembly& plan, const Assembly::Part& part, const Box& box, const Box& chunk,
                NumberType type, std::byte* to) {
    const ArrayPart& from = part.From;
    const Index3 reach = plan.Way == Assembly::Ways::Centres ? plan.Detail : Index3{};
    const Box stored{part.Extent.Lo, part.Extent.Hi + reach};
    const Index first = stored.PlaceOf(box.Lo);
    const Index end = stored.PlaceOf(box.Hi + reach - Index3{1, 1, 1}) + 1;
    const std::vector<double> numbers =
        Flat.Numbers(from.Of, first * from.Width, (end - first) * from.Width);
    const Box corners{{}, reach + Index3{1, 1, 1}};
    ForEachIndex(box, [&](const Index3& at) {
      for (Index c = 0; c < from.Count; ++c) {
        double value = 0;
        ForEachIndex(corners, [&](const Index3& corner) {
          value += numbers[(stored.PlaceOf(at + corner) - first) * from.Width + from.First + c];
        });
        value /= static_cast<double>(corners.Count());
        if (plan.Way == Assembly::Ways::Shown)
          value = std::fmod(value / static_cast<double>(plan.Detail[0]), 2) >= 1 ? 0 : 1;
        StoreNumbers(&value, 1, type,
                     to + (chunk.PlaceOf(at) * plan.Width + part.To + c) * SizeOf(type));
      }
    });
    return static_cast<Index>(numbers.size()) * SizeOf(from.Of.Type);
  }

  FlatReader Flat;
  std::mutex Lock;
  std::map<std::string, Assembly> Plans;
};

} // namespace

std::unique_ptr<ChunkReader> OpenAssembledChunks(const FileHeader& header) {
  return std::make_unique<AssembledChunks>(header);
}

} // namespace sluice
