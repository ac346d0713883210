#pragma once

#include "Core/Base/Buffer.h"
#include "Core/Model/Blocking.h"
#include "Core/Model/View.h"

#include <functional>
#include <limits>
#include <memory>
#include <vector>

namespace sluice {

/// Some variables on one block's points, interleaved, x fastest. Invalid values are NaN.
struct Block {
  /// Readable bytes after the last value, so that a vector load may start at any value.
  static constexpr std::size_t Padding = 32;

  BlockId Id = 0;
  Box Extent;
  Precision Type = Precision::Single;
  Index Components = 0;
  Buffer Values;
  /// In place of `Values`, memory that outlives the block.
  std::byte* Borrowed = nullptr;
  /// For a block between two steps: the values at the second, which outlive it too.
  const std::byte* Later = nullptr;

  /// Uninitialized.
  static Block New(const Box& extent, Precision type, Index components);
  /// For one whose `Values` are allocated, with the padding, and about to be filled.
  void Describe(BlockId id, const Box& extent, Precision type, Index components);
  /// The views that fill one component. Past the end of an axis that wraps, they stand for the
  /// grid's first layer.
  std::vector<View> Targets(Index component, const Index3& gridShape) const;

  Index Bytes() const { return Extent.Count() * Components * SizeOf(Type); }
  View Component(Index component) const {
    return View::Dense(Extent, Borrowed ? Borrowed : Values.Data(), Type, Components, component);
  }
};

/// A block stays in memory while a reference to it lives, so hold one no longer than needed.
using BlockRef = std::shared_ptr<const Block>;

/// Where an analysis gets the blocks of some variables at one time step. Thread-safe.
class BlockSource {
public:
  /// Tells who is waiting for a block: 1 for particles that go forward, plus 2 for those that go
  /// backward.
  using Demand = std::function<int(BlockId)>;

  virtual ~BlockSource() = default;

  virtual const Blocking& GetBlocking() const = 0;
  virtual Precision GetPrecision() const = 0;

  virtual bool IsResident(BlockId id) const = 0;

  /// The block if it is in memory, else null. Never waits for storage.
  virtual BlockRef Find(BlockId id) = 0;

  /// The block, followed by neighbours that came along, for which `wanted` has first call on
  /// memory. Waits for room, so the caller must hold no block. Throws Error.
  virtual std::vector<BlockRef> Fetch(BlockId id, const Demand& wanted) = 0;

  /// Fetches a block that may be needed soon, if that is cheap and there is room. Throws Error.
  virtual void Prefetch(BlockId id) = 0;

  /// How many blocks can be held at once.
  virtual Index Capacity() const { return std::numeric_limits<Index>::max(); }

  /// For a source that gets blocks from other ranks; on the main thread. It fetches only between
  /// Connect and Disconnect, which is collective, and only while all ranks keep calling Serve. That
  /// tells whether there was anything to do.
  virtual void Connect() {}
  virtual bool Serve() { return false; }
  virtual void Disconnect() {}
};

} // namespace sluice
