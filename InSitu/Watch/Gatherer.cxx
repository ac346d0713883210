#include "InSitu/Watch/Gatherer.h"

#include "Core/Formats/Decoding.h"
#include "Core/Formats/Formats.h"
#include "Core/Parallel/Values.h"
#include "InSitu/Api/QuietFloats.h"

namespace sluice::insitu {
namespace {

/// Holds the number of a variable's values, among those values.
constexpr Index LengthPlace = -1;

bool Covers(const std::vector<Patch>& pieces, const Box& whole) {
  const Hierarchy all(pieces, 1, true);
  Index count = 0;
  for (std::size_t i = 0; i < all.Patches().size(); ++i)
    for (const Box& box : all.Unshared(i))
      count += box.Count();
  return count >= whole.Count();
}

/// What later pieces leave of this rank's. The pieces are numbered in the order of their writing.
std::vector<View> Survivors(const std::vector<Patch>& pieces, const std::vector<WrittenBox>& mine,
                            int rank) {
  const Hierarchy all(pieces, 1, true);
  std::vector<View> left;
  auto own = mine.begin();
  for (const Patch& piece : pieces) {
    if (piece.Rank != rank)
      continue;
    std::vector<Box> boxes{piece.Extent};
    for (const std::size_t other : all.Meeting(0, piece.Extent))
      if (all.Patches()[other].Number > piece.Number)
        TakeAway(all.Patches()[other].Extent, boxes);
    for (const Box& box : boxes)
      left.push_back(own->Values.Cut(box));
    ++own;
  }
  return left;
}

} // namespace

std::string Interests::FieldFor(const std::string& variable) const {
  for (const std::string& name : {variable, "/" + variable, WithoutGroups(variable)})
    if (Fields.count(name) > 0)
      return name;
  return "";
}

bool Interests::IsTime(const std::string& variable) const {
  const std::string name = WithoutGroups(variable);
  return Run.Time.empty() ? IsOneOf(name, {"time", "Time", "t"}) : name == Run.Time;
}

bool Interests::IsBounds(const std::string& variable) const {
  return WithoutGroups(variable) == Run.BlockBounds;
}

void Gatherer::Expect(const std::string& variable) {
  ExpectsTime = ExpectsTime || (Wanted.IsTime(variable) && variable != "t");
}

void Gatherer::Add(const Written& written) try {
  const std::lock_guard lock(Lock);
  const QuietFloats quiet;
  const std::string& name = written.About.Name;
  if (Closed)
    return;
  if (Wanted.IsBounds(name) || (Wanted.IsTime(name) && written.About.Shape.size() < 2)) {
    std::map<Index, double>& numbers = Unreported.Numbers[name];
    numbers[LengthPlace] = static_cast<double>(written.About.Count());
    return ForEachNumber(written, [&](Index place, double number) { numbers[place] = number; });
  }
  if (Wanted.FieldFor(name).empty())
    return;
  const Shaping form = Shaping::Of(written, Wanted.Run);
  const bool isFirst = Described.insert_or_assign(name, written.About).second;
  // No record must be skipped for the sake of waiting.
  const bool fits = !form.HasRecords || written.About.Count() * Index{sizeof(double)} *
                                                static_cast<Index>(Wanted.Fields.size()) <=
                                            Workers.Capacity;
  CutIntoPieces(written, form, [&](Index record, WrittenBox piece) {
    const Key key{name, record};
    if (Done.count(key) > 0) {
      const std::string warning =
          Text("\"", name,
               "\" is written again after it was analysed, so the "
               "results are not the file's, and the job will fail. Set at_close in [run].");
      Workers.Fail();
      if (Unreported.Warnings.empty() || Unreported.Warnings.back() != warning)
        Unreported.Warnings.push_back(warning);
      return;
    }
    PendingRecord& field = Open[key];
    field.Form = form;
    field.Early = field.Early || (written.AttributesMayFollow && isFirst && fits);
    if (field.Dropped)
      return;
    if (field.Reported == field.Mine.size())
      Touched.push_back(key);
    field.Mine.push_back(std::move(piece));
  });
} catch (const std::exception& error) {
  Unreported.Warnings.push_back(
      Text("\"", written.About.Name, "\" is not analysed: ", error.what(), "."));
}

void Gatherer::SetAttributes(const std::string& variable, const Attributes& attributes) {
  const std::lock_guard lock(Lock);
  const QuietFloats quiet;
  const auto about = Described.find(variable);
  if (about == Described.end())
    return;
  const auto rulesOf = [](const Variable& described) {
    const Decoding decoding = Decoding::Of(described);
    return std::tuple(decoding.Type, decoding.Scale, decoding.Offset, decoding.Marks,
                      decoding.Lowest, decoding.Highest);
  };
  const auto before = rulesOf(about->second);
  about->second.Attrs = attributes;
  if (const auto done = Done.lower_bound({variable, 0});
      done != Done.end() && done->first == variable && rulesOf(about->second) != before) {
    Unreported.Warnings.push_back(
        Text(Path, ": \"", variable,
             "\" got an attribute that changes its values after it was analysed, so the "
             "results are not the file's, and the job will fail. Set at_close in [run]."));
    Workers.Fail();
  }
}

void Gatherer::Keep() {
  const std::lock_guard lock(Lock);
  for (auto& [key, field] : Open)
    for (; field.Kept < field.Mine.size() && !field.Dropped; ++field.Kept) {
      WrittenBox& piece = field.Mine[field.Kept];
      const Index bytes = piece.Values.Extent.Count() * SizeOf(piece.Values.Type);
      // The oldest record is kept whatever its size, so that a large field is analysed at all.
      const bool first = Open.lower_bound({key.first, 0})->first == key;
      try {
        if (!first && KeptBytes + bytes > Workers.Capacity)
          throw std::bad_alloc();
        piece.Keep();
        KeptBytes += bytes;
      } catch (const std::bad_alloc&) {
        field.Dropped = true;
        field.Mine.resize(field.Kept--);
        Touched.push_back(key);
      }
    }
}

void Gatherer::Merge(const WriteReport& report, int rank) {
  for (const auto& [key, form, dropped, early, boxes] : report.Fields) {
    if (std::find(Order.rbegin(), Order.rend(), key) == Order.rend())
      Order.push_back(key);
    PendingRecord& field = Open[key];
    field.Form = form;
    field.Dropped = field.Dropped || dropped;
    field.Early = field.Early || early;
    for (const Box& box : boxes) {
      field.Known.push_back({0, box, rank, static_cast<Index>(field.Known.size())});
      field.Count += box.Count();
    }
  }
  for (const auto& [name, numbers] : report.Numbers)
    for (const auto& [place, number] : numbers)
      Numbers[name][place] = number;
  for (const std::string& warning : report.Warnings)
    Workers.Warn(warning);
}

void Gatherer::Share() {
  for (const Key& key : std::exchange(Touched, {})) {
    PendingRecord& field = Open[key];
    WriteReport::OfField& report = Unreported.Fields.emplace_back(
        WriteReport::OfField{key, field.Form, field.Dropped, field.Early, {}});
    for (; field.Reported < field.Mine.size(); ++field.Reported)
      report.Boxes.push_back(field.Mine[field.Reported].Values.Extent);
  }
  int rank = 0;
  for (const WriteReport& report : AllGatherValues(Workers.Ranks, std::exchange(Unreported, {})))
    Merge(report, rank++);
}

std::optional<double> Gatherer::TimeOf(const Key& key) const {
  // One in the variable's own group comes first.
  for (const std::string& group : {GroupsIn(key.first), std::string()})
    for (const auto& [name, numbers] : Numbers)
      if (Wanted.IsTime(name) && GroupsIn(name) == group && numbers.count(key.second) > 0)
        return numbers.at(key.second);
  return std::nullopt;
}

std::vector<double> Gatherer::BoundsFor(const Key& key) const {
  std::vector<double> bounds;
  for (const std::string& group : {GroupsIn(key.first), std::string()})
    if (const auto found = Numbers.find(group + Wanted.Run.BlockBounds);
        bounds.empty() && found != Numbers.end() &&
        static_cast<double>(found->second.size()) > found->second.at(LengthPlace))
      for (auto each = found->second.upper_bound(LengthPlace); each != found->second.end(); ++each)
        bounds.push_back(each->second);
  return bounds;
}

bool Gatherer::IsReady(const Key& key, const PendingRecord& field) const {
  const RunSettings& run = Wanted.Run;
  const Box whole{{}, field.Form.Shape};
  return !run.AtClose && !field.Dropped && field.Count >= whole.Count() &&
         (TimeOf(key) || (run.Time.empty() && !ExpectsTime)) &&
         (field.Form.BlockLayers == 0 || run.BlockCounts || !BoundsFor(key).empty()) &&
         Covers(field.Known, whole);
}

std::set<std::string> Gatherer::UnsettledVariables() const {
  std::map<std::string, std::string> latest;
  for (const Key& key : Order)
    latest[Wanted.FieldFor(key.first)] = key.first;
  std::set<std::string> variables;
  for (const auto& each : latest)
    variables.insert(each.second);
  for (const Key& key : Order)
    if (!Open.at(key).Early)
      variables.erase(key.first);
  return variables;
}

void Gatherer::Analyse(const Key& key, const PendingRecord& field) try {
  const std::string name = Wanted.FieldFor(key.first);
  const Index step = Workers.StepOf(Path, key.first, name, key.second, TimeOf(key));
  if (field.Dropped)
    return Workers.Skip(name, step);
  if (!Covers(field.Known, {{}, field.Form.Shape}))
    Workers.Warn(Text("\"", key.first, "\" is not written whole. The rest counts as invalid."));
  Snapshot data;
  const auto about = Described.find(key.first);
  const bool single = Workers.Ranks.Agree(about == Described.end() ||
                                          DecodedType(about->second) == NumberType::Float32);
  const NumberType type = single ? NumberType::Float32 : NumberType::Float64;
  std::vector<WrittenBox> decoded;
  Workers.Ranks.RunCollectively([&] {
    std::vector<View> values = Survivors(field.Known, field.Mine, Workers.Ranks.Rank());
    for (View& each : values)
      each = decoded.emplace_back(Decoded(each, about->second, type)).Values;
    data = SnapshotOf(name, field.Form, type, values, Wanted.Run, BoundsFor(key));
  });
  data.Step = step;
  data.Time = TimeOf(key).value_or(static_cast<double>(step));
  Workers.Take(data);
} catch (const Error& error) {
  Workers.Warn(Text("\"", key.first, "\" is not analysed: ", error.what(), "."));
}

void Gatherer::ReadBack(const FileHeader& file, const Variable& variable) {
  const std::vector<std::string>& unlimited = file.UnlimitedDimensions;
  const std::size_t rank = variable.Shape.size();
  Written written{variable, !variable.Dimensions.empty() && IsIn(variable.Dimensions[0], unlimited),
                  NumberType::Float64};
  const std::size_t cut = rank > 1 && written.HasRecords ? 1 : 0;
  const Communicator& ranks = Workers.Ranks;
  for (Index record = 0; record < (cut > 0 ? variable.Shape[0] : 1); ++record) {
    Slab slab{std::vector<Index>(rank), variable.Shape};
    if (cut > 0)
      std::tie(slab.Start[0], slab.Count[0]) = std::pair(record, 1);
    if (rank > 0) {
      slab.Start[cut] = variable.Shape[cut] * ranks.Rank() / ranks.Size();
      slab.Count[cut] = variable.Shape[cut] * (ranks.Rank() + 1) / ranks.Size() - slab.Start[cut];
    }
    std::vector<double> numbers;
    ranks.RunCollectively([&] {
      if (IsIn(0, slab.Count))
        return;
      numbers = ReadNumbers(file, variable, slab.Start, slab.Count);
      slab.Data = reinterpret_cast<const std::byte*>(numbers.data());
      slab.Strides = DenseStrides(slab.Count, sizeof(double));
      written.Slabs = {slab};
      Add(written);
    });
    Meet();
  }
}

void Gatherer::ReadBack() {
  try {
    FileHeader file;
    // No rank may read before all have closed it.
    Workers.Ranks.Agree(true);
    Workers.Ranks.RunCollectively([&] { file = ScanFile(Path); });
    for (const bool fields : {false, true})
      for (const Variable& variable : file.Variables)
        if (const std::string& name = variable.Name;
            IsNumeric(variable.Type) && (fields ? !Wanted.FieldFor(name).empty()
                                                : Wanted.IsTime(name) || Wanted.IsBounds(name)))
          ReadBack(file, variable);
  } catch (const Error& error) {
    Workers.Warn(Text("A file is not analysed: ", error.what()));
  }
  Close();
}

void Gatherer::Exchange(bool closing) {
  const std::lock_guard lock(Lock);
  const QuietFloats quiet;
  if (std::exchange(Closed, Closed || closing))
    return;
  const bool quietHere =
      Touched.empty() && Unreported.Numbers.empty() && Unreported.Warnings.empty();
  if (Workers.Ranks.Agree(quietHere) && !closing)
    return;
  Share();
  const std::set<std::string> unsettled = UnsettledVariables();
  // A variable's records go in their order, since statistics and FTLE take them so.
  std::map<std::string, std::size_t> firsts;
  for (const Key& key : Order)
    firsts.try_emplace(key.first, firsts.size());
  std::sort(Order.begin(), Order.end(), [&](const Key& a, const Key& b) {
    return std::pair(a.second, firsts[a.first]) < std::pair(b.second, firsts[b.first]);
  });
  for (const Key& key : std::exchange(Order, {})) {
    const PendingRecord& field = Open[key];
    if (!closing && (unsettled.count(key.first) > 0 || !IsReady(key, field))) {
      Order.push_back(key);
      continue;
    }
    Analyse(key, field);
    for (std::size_t i = 0; i < field.Kept; ++i)
      KeptBytes -= static_cast<Index>(field.Mine[i].Memory->Size());
    Done.insert(key);
    Open.erase(key);
  }
  Keep();
}

} // namespace sluice::insitu
