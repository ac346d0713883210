#include "Core/Jobs/SeedTable.h"

#include "Core/Advection/Seeds.h"
#include "Core/Base/Error.h"
#include "Core/Model/Units.h"
#include "Core/Parallel/Values.h"

#include <numeric>
#include <unordered_map>

namespace sluice {
namespace {

/// The field data that has the Headings.
constexpr const char* HeadingsName = "SeedHeadings";

/// With the tuples `rows` of a column.
template <typename Row>
DataArray ArrayOf(const SeedTable::Column& column, const Row* rows, Index count, bool onCells) {
  const Index width = column.Of.Components;
  const auto placeOf = [&](Index i) { return rows[i / width] * width + i % width; };
  std::vector<std::string> texts;
  for (Index i = 0; column.Of.Type == NumberType::Text && i < count * width; ++i)
    texts.push_back(column.Texts[placeOf(i)]);
  DataArray array = column.Of.Type == NumberType::Text ? DataArray::OfTexts(column.Of.Name, texts)
                                                       : DataArray::New(column.Of, count);
  array.OnCells = onCells;
  if (array.Type != NumberType::Text)
    VisitType(array.Type, [&](auto zero) {
      using Number = decltype(zero);
      for (Index i = 0; i < count * width; ++i) {
        const double number = column.Numbers[placeOf(i)];
        array.Data<Number>()[i] =
            static_cast<Number>(IsInteger(array.Type) && std::isnan(number) ? 0 : number);
      }
    });
  return array;
}

/// Collective: which of this rank's seeds an earlier rank has too.
std::vector<bool> FindRepeats(const Communicator& ranks, const SeedTable& mine) {
  std::vector<bool> repeats(mine.Points.size());
  if (ranks.Sum(mine.Points.empty() ? 0 : 1) < 2)
    return repeats;
  // Equal seeds meet on the rank that their hash names.
  std::map<int, std::vector<std::pair<std::string, std::size_t>>> keys;
  ranks.RunCollectively([&] {
    for (std::size_t seed = 0; seed < mine.Points.size(); ++seed) {
      std::string key(reinterpret_cast<const char*>(&mine.Points[seed]), sizeof(Vector3));
      for (const char* name : {ReleaseTimeName, SeedDateName})
        if (const SeedTable::Column* when = mine.Find(name))
          key += when->Texts.empty() ? ToBytes(when->Numbers[seed]) : when->Texts[seed];
      const auto judge = static_cast<int>(std::hash<std::string>()(key) % ranks.Size());
      keys[judge].emplace_back(std::move(key), seed);
    }
  });
  keys = RouteValues(ranks, std::move(keys));
  std::map<int, std::vector<std::size_t>> verdicts;
  ranks.RunCollectively([&] {
    std::unordered_map<std::string_view, int> firstHolder;
    for (const auto& [rank, theirs] : keys)
      for (const auto& [key, seed] : theirs)
        if (firstHolder.try_emplace(key, rank).first->second != rank)
          verdicts[rank].push_back(seed);
  });
  for (const auto& [judge, seeds] : RouteValues(ranks, std::move(verdicts)))
    for (const std::size_t seed : seeds)
      repeats[seed] = true;
  return repeats;
}

Index SeedsPerRank(Index total, const Communicator& ranks) {
  return std::max<Index>(1, CeilDiv(total, ranks.Size()));
}

SeedTable Joined(SeedTable blank, const std::map<int, SeedTable>& parts) {
  for (const auto& [rank, part] : parts)
    for (std::size_t seed = 0; seed < part.Points.size(); ++seed)
      blank.Append(part, seed);
  return blank;
}

} // namespace

SeedTable SeedTable::Of(const Piece& piece, std::vector<Vector3> points) {
  SeedTable all{std::move(points)};
  for (const DataArray& array : piece.Arrays) {
    const auto tuples = static_cast<Index>(all.Points.size());
    if (array.OnCells || array.Tuples != tuples ||
        (!IsQuantityName(array.Name) && array.Name != LinesName))
      continue;
    Column& column = all.Columns.emplace_back(Column{array});
    if (array.Type == NumberType::Text) {
      column.Texts = array.Texts();
      continue;
    }
    column.Of.Type = array.Type == NumberType::Other ? NumberType::UInt8 : array.Type;
    column.Numbers.resize(tuples * array.Components);
    const Box row{{}, {tuples * array.Components, 1, 1}};
    View::Dense(row, array.Data(), column.Of.Type).ReadRow({}, row.Count(), column.Numbers.data());
  }
  for (const DataArray& array : piece.FieldData)
    if (const auto texts = array.Name == HeadingsName ? array.Texts() : std::vector<std::string>();
        texts.size() == 4)
      all.From = {texts[0], texts[1], texts[2], texts[3]};
  const std::uint8_t* ghosts = piece.Flags(false);
  if (!ghosts)
    return all;
  SeedTable own;
  for (std::size_t seed = 0; seed < all.Points.size(); ++seed)
    if (ghosts[seed] == 0)
      own.Append(all, seed);
  return own;
}

Piece SeedTable::ToPiece() const {
  const auto count = static_cast<Index>(Points.size());
  Piece piece{{MeshKind::Polygonal}};
  std::copy(Points.begin(), Points.end(), piece.NewPoints(count));
  const CellList& vertices = piece.Cells.emplace_back(CellList::New(CellList::Verts, count, count));
  auto* seeds = vertices.Connectivity.Data<std::int64_t>();
  std::iota(seeds, seeds + count, 0);
  std::iota(vertices.Offsets.Data<std::int64_t>(),
            vertices.Offsets.Data<std::int64_t>() + count + 1, 0);
  for (const Column& column : Columns)
    piece.Arrays.push_back(ArrayOf(column, seeds, count, false));
  piece.AddTexts(HeadingsName, {From.File, From.Longitude, From.Vertical, From.VerticalUnits});
  return piece;
}

const SeedTable::Column* SeedTable::Find(const std::string& name) const {
  const auto found = FindIf(Columns, [&](const Column& column) { return column.Of.Name == name; });
  return found == Columns.end() ? nullptr : &*found;
}

void SeedTable::Append(const SeedTable& other, std::size_t seed) {
  if (Points.empty())
    From = other.From;
  for (const Column& theirs : other.Columns)
    if (!Find(theirs.Of.Name))
      Columns.push_back({theirs.Of});
  Points.push_back(other.Points.empty() ? Vector3() : other.Points[seed]);
  for (Column& column : Columns) {
    const bool isText = column.Of.Type == NumberType::Text;
    const std::size_t width = column.Of.Components;
    column.Numbers.resize(isText ? 0 : Points.size() * width, NAN);
    column.Texts.resize(isText ? Points.size() * width : 0);
    const Column* theirs = other.Find(column.Of.Name);
    if (!theirs || theirs->Of.Components != column.Of.Components ||
        isText != (theirs->Of.Type == NumberType::Text))
      continue;
    if (isText)
      std::copy_n(&theirs->Texts[seed * width], width, &column.Texts[(Points.size() - 1) * width]);
    else
      std::copy_n(&theirs->Numbers[seed * width], width,
                  &column.Numbers[(Points.size() - 1) * width]);
  }
}

SeedTable SeedTable::Blank() const {
  SeedTable blank{{}, {}, From};
  for (const Column& column : Columns)
    blank.Columns.push_back({column.Of});
  return blank;
}

void SeedTable::CopyTo(const Communicator& ranks, Piece& lines) const {
  const auto isCopied = [&](const Column& column) {
    return !lines.Find(column.Of.Name, true) && !IsOneOf(column.Of.Name, {SeedDateName, LinesName});
  };
  if (!AnyOf(Columns, isCopied))
    return;
  const DataArray ids = *lines.Find("SeedIds", true);
  std::vector<int> rows(ids.Data<int>(), ids.Data<int>() + ids.Tuples);
  SeedTable fetched;
  if (ranks.Size() > 1) {
    std::vector<int> wanted = rows;
    std::sort(wanted.begin(), wanted.end());
    wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
    std::map<int, std::vector<int>> questions;
    for (const int seed : wanted)
      questions[static_cast<int>(seed / SeedsPerRank(Total, ranks))].push_back(seed);
    std::map<int, SeedTable> answers;
    for (const auto& [rank, seeds] : RouteValues(ranks, std::move(questions)))
      for (const int seed : seeds)
        answers[rank].Append(*this, seed - First);
    fetched = Joined(Blank(), RouteValues(ranks, std::move(answers)));
    for (int& row : rows)
      row = static_cast<int>(std::lower_bound(wanted.begin(), wanted.end(), row) - wanted.begin());
  }
  ranks.RunCollectively([&] {
    for (const Column& column : ranks.Size() > 1 ? fetched.Columns : Columns)
      if (isCopied(column))
        lines.Arrays.push_back(ArrayOf(column, rows.data(), ids.Tuples, true));
  });
}

std::string SeedTable::NameOf(std::size_t seed) const {
  const Column* lines = Find(LinesName);
  return lines && !lines->Numbers.empty()
             ? Text(From.File, ", line ", static_cast<Index>(lines->Numbers[seed]))
             : Text("Seed ", First + static_cast<Index>(seed));
}

/// From the points' z to the domain's; 0 if all are at the surface.
double SeedTable::VerticalFactor(const Axis& z, const std::string& name) const {
  if (!IsOneOf(From.Vertical, {"depth", "height", "pressure"}) || z.Size() == 1)
    return From.Vertical == "none" ? 0 : 1;
  const bool pressure = From.Vertical == "pressure";
  if (!z.Measured || z.Parametric || pressure != (z.Kind == AxisKind::Pressure)) {
    if (!pressure && AllOf(Points, [](const Vector3& point) { return point[2] == 0; }))
      return 0;
    throw InputError(From.File, ": the levels of ", name, " are not given as ", From.Vertical,
                     ". Name the column z, and give values from ", z.Points.front(), " to ",
                     z.Points.back(), ".");
  }
  const std::optional<double> factor =
      From.VerticalUnits.empty() ? (pressure ? 1 : UnitFactor("m", z.Units).value_or(1))
                                 : UnitFactor(From.VerticalUnits, z.Units.empty() ? "m" : z.Units);
  if (!factor)
    throw InputError(From.File, ": \"", From.VerticalUnits,
                     "\" cannot be converted to the levels' \"", z.Units, "\".");
  return *factor * z.Scale;
}

std::vector<Vector3> SeedTable::PlacesIn(const FlowDomain& domain, SeedCoordinates coordinates,
                                         const std::string& name, Report& report) const {
  const bool lonLat = coordinates == SeedCoordinates::LonLat || !From.Longitude.empty();
  if (lonLat && !domain.IsOnEarth() &&
      (coordinates == SeedCoordinates::LonLat || domain.Unreferenced ||
       !domain.HorizontalUnits.empty()))
    throw InputError(From.File.empty() ? "" : From.File + ": ",
                     "the seeds have longitudes and latitudes, and the grid of ", name,
                     " has only coordinates of its own",
                     domain.HorizontalUnits.empty() ? "" : ", in " + domain.HorizontalUnits,
                     ". Give the seeds in those, as x and y.");
  const Axis& z = domain.Vertical;
  const double factor = Points.empty() ? 1 : VerticalFactor(z, name);
  const bool inAir = domain.Heights ? domain.Heights->InAir || domain.Heights->Pressure
                                    : z.Kind == AxisKind::Pressure ||
                                          std::abs(z.Points.front()) < std::abs(z.Points.back());
  const double surface = domain.Heights ? (inAir ? -INFINITY : INFINITY)
                         : inAir        ? z.Points.front()
                                        : z.Points.back();
  if (From.Vertical == "none" && z.Size() > 1)
    report.Warn(Text(From.File,
                     ": there is no column of depth, height, pressure or z, so the seeds start ",
                     !domain.Heights ? "on the level nearest the surface."
                     : inAir || domain.Heights->AtSurface
                         ? "at the surface."
                         : "at the top of the levels that are read, which is not the surface."));
  const bool hasSurface = domain.Heights && domain.Heights->AtSurface;
  std::vector<Vector3> places = Points;
  for (Vector3& place : places) {
    if (domain.Sphere && !lonLat && From.File.empty())
      place = domain.Sphere->Locate(place);
    const double height = factor == 0 || (hasSurface && From.Vertical == "depth" && place[2] == 0)
                              ? surface
                              : place[2] * factor;
    if (lonLat && domain.Map)
      place = domain.Map->PlaceOf(place);
    place[2] = height;
  }
  return places;
}

std::vector<double> SeedTable::TimesOn(const TimeAxis& clock) const {
  const Column* values = Find(ReleaseTimeName);
  const Column* dates = Find(SeedDateName);
  if (values && values->Numbers.size() == Points.size())
    return values->Numbers;
  std::vector<double> times;
  for (std::size_t seed = 0; dates && dates->Texts.size() == Points.size() && seed < Points.size();
       ++seed) {
    const std::string& text = dates->Texts[seed];
    try {
      times.push_back(text.empty()                                 ? NAN
                      : seed > 0 && text == dates->Texts[seed - 1] ? times.back()
                                                                   : clock.ValueOfDate(text));
    } catch (const InputError& error) {
      throw InputError(NameOf(seed), ": ", error.what());
    }
  }
  return times;
}

SeedTable SpreadSeeds(const Communicator& ranks, SeedTable mine) {
  const auto requireRoom = [&](Index seeds) {
    RequireRoomFor(static_cast<double>(seeds), ranks.Size(), StreamlineBytes);
  };
  mine.Total = static_cast<Index>(mine.Points.size());
  if (ranks.Size() == 1) {
    requireRoom(mine.Total);
    return mine;
  }
  const std::vector<bool> repeats = FindRepeats(ranks, mine);
  // The columns of all, and the headings of the first that has seeds.
  std::optional<SeedTable> form = mine.Points.empty() ? std::nullopt : std::optional(mine.Blank());
  AllReduceValue(ranks, form, [](auto& own, const auto& theirs) {
    own = own ? own : theirs;
    for (std::size_t i = 0; theirs && i < theirs->Columns.size(); ++i)
      if (!own->Find(theirs->Columns[i].Of.Name))
        own->Columns.push_back(theirs->Columns[i]);
  });
  const auto count = static_cast<Index>(std::count(repeats.begin(), repeats.end(), false));
  const Index total = ranks.Sum(count);
  Index number = ranks.SumBefore(count);
  std::map<int, SeedTable> parts;
  ranks.RunCollectively([&] {
    requireRoom(total);
    for (std::size_t seed = 0; seed < repeats.size(); ++seed)
      if (!repeats[seed])
        parts[static_cast<int>(number++ / SeedsPerRank(total, ranks))].Append(mine, seed);
    mine = {};
  });
  parts = RouteValues(ranks, std::move(parts));
  ranks.RunCollectively([&] { mine = Joined(form.value_or(SeedTable()), parts); });
  mine.From = form ? form->From : mine.From;
  mine.First = std::min(total, ranks.Rank() * SeedsPerRank(total, ranks));
  mine.Total = total;
  return mine;
}

void DropOntoGlobe(std::vector<Vector3>& seeds, const FlowDomain& domain) {
  const Globe& globe = *domain.Sphere;
  const auto [least, most] = domain.Bounds[2];
  for (Vector3& seed : seeds)
    if (const double z = domain.Admit(seed)[2]; z < least || z > most)
      seed[2] = !domain.Heights             ? std::clamp((1 - globe.Base) / globe.PerZ, least, most)
                : domain.Heights->AtSurface ? INFINITY
                                            : -INFINITY;
}

} // namespace sluice
