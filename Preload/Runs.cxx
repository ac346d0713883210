#include "Preload/Runs.h"

#include "Preload/MpiCounts.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

namespace sluice::preload {
namespace {

constexpr std::size_t MostRuns = std::size_t{1} << 24;

void Append(Runs& runs, Run run) {
  if (!runs.empty() && runs.back().End() == run.Start)
    runs.back().Bytes += run.Bytes;
  else if (runs.size() >= MostRuns)
    throw std::length_error("too many runs");
  else if (run.Bytes > 0)
    runs.push_back(run);
}

bool IsDense(const FlatType& type) {
  return type.Parts.size() == 1 && type.Size == type.Extent;
}

void Repeat(const FlatType& type, Offset start, Offset count, Runs& runs) {
  if (IsDense(type))
    return Append(runs, {start + type.Parts[0].Start, count * type.Size});
  for (Offset i = 0; i < count && type.Size > 0; ++i)
    for (const Run& part : type.Parts)
      Append(runs, {start + i * type.Extent + part.Start, part.Bytes});
}

/// What a derived type was made from.
struct Recipe {
  int Combiner = MPI_COMBINER_NAMED;
  std::vector<Offset> Numbers;
  std::vector<MPI_Aint> Addresses;
  std::vector<MPI_Datatype> Types;

  /// Of integers, addresses, large counts and types. Since MPI 4, it is an error to ask the old way
  /// about a type with large counts.
  using Counts = std::array<MPI_Count, 4>;
  static int CombinerOf(MPI_Datatype type, Counts& counts) {
    int combiner = 0;
#if MPI_VERSION >= 4
    MPI_Type_get_envelope_c(type, &counts[0], &counts[1], &counts[2], &counts[3], &combiner);
#else
    std::array<int, 3> small{};
    MPI_Type_get_envelope(type, &small[0], &small[1], &small[2], &combiner);
    counts = {small[0], small[1], 0, small[2]};
#endif
    return combiner;
  }

  explicit Recipe(MPI_Datatype type) {
    Counts counts{};
    if ((Combiner = CombinerOf(type, counts)) == MPI_COMBINER_NAMED)
      return;
    std::vector<int> integers(counts[0]);
    std::vector<MPI_Count> large(counts[2]);
    Addresses.resize(counts[1]);
    Types.resize(counts[3]);
#if MPI_VERSION >= 4
    MPI_Type_get_contents_c(type, counts[0], counts[1], counts[2], counts[3], integers.data(),
                            Addresses.data(), large.data(), Types.data());
#else
    MPI_Type_get_contents(type, static_cast<int>(counts[0]), static_cast<int>(counts[1]),
                          static_cast<int>(counts[3]), integers.data(), Addresses.data(),
                          Types.data());
#endif
    // Large counts stand for the integers and then the addresses, but for a subarray's rank and
    // order.
    Numbers.assign(integers.begin(), integers.end());
    Numbers.insert(Numbers.begin() + (Numbers.empty() ? 0 : 1), large.begin(), large.end());
    const bool lists = Combiner == MPI_COMBINER_HINDEXED || Combiner == MPI_COMBINER_STRUCT;
    if (!large.empty() &&
        (lists || Combiner == MPI_COMBINER_HVECTOR || Combiner == MPI_COMBINER_HINDEXED_BLOCK))
      Addresses.assign(large.begin() + (lists ? 1 + large[0] : 2), large.end());
  }
  Recipe(const Recipe&) = delete;
  ~Recipe() {
    for (MPI_Datatype& type : Types)
      if (Counts counts{}; CombinerOf(type, counts) != MPI_COMBINER_NAMED)
        MPI_Type_free(&type);
  }
};

void AddSubarray(const std::vector<Offset>& numbers, const FlatType& element, Runs& runs) {
  const Offset rank = numbers[0];
  // From the fastest dimension on.
  const auto at = [&](int list, Offset d) {
    return numbers[1 + list * rank + (numbers[1 + 3 * rank] == MPI_ORDER_C ? rank - 1 - d : d)];
  };
  Offset rows = 1;
  for (int d = 1; d < rank; ++d)
    rows *= at(1, d);
  for (Offset row = 0; row < rows; ++row) {
    Offset place = at(2, 0);
    Offset stride = at(0, 0);
    for (Offset d = 1, rest = row; d < rank; rest /= at(1, d), stride *= at(0, d), ++d)
      place += (at(2, d) + rest % at(1, d)) * stride;
    Repeat(element, place * element.Extent, at(1, 0), runs);
  }
}

/// Where a list-like type has its `i`-th block, and how long that is.
std::pair<Offset, Offset> BlockOf(const Recipe& recipe, int i, Offset extent) {
  const std::vector<Offset>& n = recipe.Numbers;
  switch (recipe.Combiner) {
  case MPI_COMBINER_VECTOR:
    return {i * extent * n[2], n[1]};
  case MPI_COMBINER_HVECTOR:
    return {i * recipe.Addresses[0], n[1]};
  case MPI_COMBINER_INDEXED:
    return {extent * n[1 + n[0] + i], n[1 + i]};
  case MPI_COMBINER_INDEXED_BLOCK:
    return {extent * n[2 + i], n[1]};
  case MPI_COMBINER_HINDEXED_BLOCK:
    return {recipe.Addresses[i], n[1]};
  case MPI_COMBINER_HINDEXED:
  case MPI_COMBINER_STRUCT:
    return {recipe.Addresses[i], n[1 + i]};
  default:
    throw std::invalid_argument("unknown combiner");
  }
}

FlatType Flatten(MPI_Datatype type) {
  MPI_Count size = 0;
  MPI_Count lower = 0;
  MPI_Count extent = 0;
  GetTypeSize(type, &size);
  GetTypeExtent(type, &lower, &extent);
  FlatType flat{{}, size, extent, type};
  const Recipe recipe(type);
  if (size == 0)
    return flat;
  if (recipe.Types.empty()) {
    if (size != extent)
      throw std::invalid_argument("a predefined type with a hole");
    flat.Parts = {{0, size}};
    return flat;
  }
  FlatType inner = Flatten(recipe.Types[0]);
  flat.Element = inner.Element;
  if (recipe.Combiner == MPI_COMBINER_DUP || recipe.Combiner == MPI_COMBINER_RESIZED)
    flat.Parts = std::move(inner.Parts);
  else if (recipe.Combiner == MPI_COMBINER_CONTIGUOUS)
    Repeat(inner, 0, recipe.Numbers[0], flat.Parts);
  else if (recipe.Combiner == MPI_COMBINER_SUBARRAY)
    AddSubarray(recipe.Numbers, inner, flat.Parts);
  else
    for (int i = 0; i < recipe.Numbers[0]; ++i) {
      if (recipe.Combiner == MPI_COMBINER_STRUCT && i > 0)
        inner = Flatten(recipe.Types[i]);
      flat.Element = inner.Element == flat.Element ? flat.Element : MPI_DATATYPE_NULL;
      const auto [start, count] = BlockOf(recipe, i, inner.Extent);
      Repeat(inner, start, count, flat.Parts);
    }
  return flat;
}

} // namespace

std::optional<FlatType> FlatType::Of(MPI_Datatype type) try {
  return type == MPI_DATATYPE_NULL ? std::nullopt : std::optional(Flatten(type));
} catch (const std::exception&) {
  return std::nullopt;
}

std::optional<Runs> FlatType::Place(Offset start, Offset first, Offset bytes) const try {
  Runs runs;
  if (bytes > 0 && Size == 0)
    return std::nullopt;
  if (bytes > 0 && IsDense(*this))
    return Runs{{start + Parts[0].Start + first, bytes}};
  for (Offset tile = bytes > 0 ? first / Size : 0, skip = first - tile * Size; bytes > 0; ++tile)
    for (auto part = Parts.begin(); part != Parts.end() && bytes > 0; ++part) {
      const Offset taken = std::clamp<Offset>(part->Bytes - skip, 0, bytes);
      if (taken > 0)
        Append(runs, {start + tile * Extent + part->Start + skip, taken});
      bytes -= taken;
      skip = std::max<Offset>(0, skip - part->Bytes);
    }
  return runs;
} catch (const std::exception&) {
  return std::nullopt;
}

void Gather(const void* base, const Runs& runs, std::byte* to) {
  for (const Run& run : runs) {
    std::memcpy(to, static_cast<const std::byte*>(base) + run.Start, run.Bytes);
    to += run.Bytes;
  }
}

} // namespace sluice::preload
