#pragma once

// The tables of a large grid or mesh take gigabytes, and are the same on all ranks. So one rank of
// each node computes them, and the others map its memory.

#include "Core/Base/Bytes.h"
#include "Core/Parallel/Communicator.h"

namespace sluice {

/// Collective. Runs `work` on the first rank of each node, and then on the others, which take what
/// it tabulates from there. `work` must call nothing collective. It throws on the ranks where
/// `work` does.
void OncePerNode(const Communicator& ranks, const std::function<void()>& work);

/// The values of a Table, of any type.
struct TableBytes {
  /// Only for Tabulate. Saving may move the values into shared memory.
  void save(cereal::BinaryOutputArchive& archive) const;
  void load(cereal::BinaryInputArchive& archive);

  mutable std::shared_ptr<void> Data;
  std::size_t Size = 0;
};

/// An array of a fixed size. Copies share the values; other ranks do not see changes to them.
template <typename Value>
class Table {
public:
  Table() = default;
  Table(std::vector<Value> values) : Count(values.size()) {
    static_assert(std::is_trivially_copyable_v<Value>);
    const auto owner = std::make_shared<std::vector<Value>>(std::move(values));
    Bytes = {{owner, owner->data()}, Count * sizeof(Value)};
  }

  // As the standard containers have them.
  std::size_t size() const { return Count; }
  bool empty() const { return Count == 0; }
  const Value* data() const { return static_cast<const Value*>(Bytes.Data.get()); }
  Value* data() { return static_cast<Value*>(Bytes.Data.get()); }
  const Value* begin() const { return data(); }
  const Value* end() const { return data() + Count; }
  Value* begin() { return data(); }
  Value* end() { return data() + Count; }
  const Value& operator[](std::size_t place) const { return data()[place]; }
  Value& operator[](std::size_t place) { return data()[place]; }

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(Bytes, Count);
  }

private:
  TableBytes Bytes;
  std::size_t Count = 0;
};

/// Tabulate, for results as bytes.
void TabulateBytes(const std::string& name, const std::function<void()>& fill,
                   const std::function<std::string()>& save,
                   const std::function<void(const std::string&)>& load);

/// Calls `fill`, which sets `results`: tables, and whatever else it finds out. Within OncePerNode,
/// all but a node's first rank get that one's results instead, if it has tabulated the same `name`
/// at this point.
template <typename... Results>
void Tabulate(const std::string& name, const std::function<void()>& fill, Results&... results) {
  TabulateBytes(
      name, fill, [&] { return ToBytes(results...); },
      [&](const std::string& bytes) { FromBytes(bytes, results...); });
}

/// The same for one table, which `make` gives as a vector.
template <typename Make>
auto Tabulated(const std::string& name, Make make) {
  Table<typename decltype(make())::value_type> table;
  Tabulate(
      name, [&] { table = make(); }, table);
  return table;
}

} // namespace sluice
