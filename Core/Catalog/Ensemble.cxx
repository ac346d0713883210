#include "Core/Catalog/Ensemble.h"

#include "Core/Base/Error.h"
#include "Core/Catalog/FileVariables.h"
#include "Core/Formats/FileList.h"

namespace sluice {

Ensemble::Labels Ensemble::LabelsOf(const FileHeader& file, bool byPath) {
  Labels labels;
  // One that has several members is not that of its path.
  if (byPath && LabelsOf(file, false).Names.size() < 2)
    labels.Names = Words(MemberInPath(file.Name));
  for (const Variable& variable : file.Variables)
    if (!byPath && labels.Names.empty() && IsMemberCoordinate(variable)) {
      labels = {variable.Texts,
                variable.Shape.empty() ? "" : WithoutGroups(variable.Dimensions[0])};
      for (const double number : variable.Values)
        labels.Names.push_back(Text(number));
    }
  return labels;
}

/// A run that goes on under another label, as a scenario after its history, is one series.
bool Ensemble::OverlapInTime(const HeaderList& files) const {
  // By variable and by members: from the first time to the last.
  std::map<std::string, std::map<std::vector<std::string>, Range>> spans;
  for (const HeaderRef& file : files) {
    const Labels own = LabelsOf(*file, ByPath);
    for (const FileVariable& member :
         own.Names.empty() ? std::vector<FileVariable>() : FindFileVariables(file, {})) {
      if (!member.Times || member.Times->Values.empty() || DescribesGrid(*member.Source))
        continue;
      for (double time : member.Times->Values) {
        if (const auto& units = member.Times->Units; units && units->InstantOf(time))
          time = static_cast<double>(*units->InstantOf(time));
        Range& span =
            spans[member.Source->Name].try_emplace(own.Names, Range{time, time}).first->second;
        span = {std::fmin(span[0], time), std::fmax(span[1], time)};
      }
    }
  }
  for (const auto& [name, byMembers] : spans)
    for (auto a = byMembers.begin(); a != byMembers.end(); ++a)
      for (auto b = std::next(a); b != byMembers.end(); ++b)
        if (a->second[0] <= b->second[1] && b->second[0] <= a->second[1])
          return true;
  return spans.empty();
}

Ensemble::Ensemble(const HeaderList& files, const Cuts& cuts) : Given(cuts) {
  std::map<std::string, std::string> members;
  std::array<std::set<std::vector<std::string>>, 2> found;
  for (const HeaderRef& file : files)
    for (const bool byPath : {false, true})
      if (const Labels own = LabelsOf(*file, byPath); !own.Names.empty())
        found[byPath].insert(own.Names);
  for (const bool byPath : {false, true}) {
    ByPath = byPath;
    const std::set<std::vector<std::string>>& kinds = found[byPath];
    if (kinds.size() < 2 || !OverlapInTime(files))
      continue;
    for (const std::vector<std::string>& kind : kinds)
      for (const std::string& name : kind)
        members[NaturalKey(name)] = name;
    break;
  }
  if (members.empty())
    return;
  Names = {"member"};
  Members = static_cast<Index>(members.size());
  for (const HeaderRef& file : files)
    for (const Variable& variable : file->Variables)
      if (IsMemberCoordinate(variable))
        Names.insert(variable.Shape.empty() ? variable.BaseName()
                                            : WithoutGroups(variable.Dimensions[0]));
  for (const std::string& name : Names)
    if (const auto cut = Given.extract(name)) {
      ChosenBy = name;
      Number = cut.mapped();
    }
  if (Number >= static_cast<Index>(members.size()))
    throw InputError(files[0]->Name, ": Indices has ", ChosenBy, '=', Number,
                     ", and the members in the files run from 0 to ", members.size() - 1, ".");
  Chosen = std::next(members.begin(), Number)->second;
}

std::optional<Cuts> Ensemble::CutsFor(const FileHeader& file) const {
  const Labels own = LabelsOf(file, ByPath);
  if (Names.empty() || own.Names.empty())
    return Given;
  const auto found = std::find(own.Names.begin(), own.Names.end(), Chosen);
  if (found == own.Names.end())
    return std::nullopt;
  Cuts cuts = Given;
  if (!own.Dimension.empty())
    cuts[own.Dimension] = found - own.Names.begin();
  return cuts;
}

std::string Ensemble::Choice() const {
  return Names.empty() ? "" : Text(ChosenBy, '=', Number);
}

} // namespace sluice
