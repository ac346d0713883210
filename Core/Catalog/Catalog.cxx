#include "Core/Catalog/Catalog.h"

#include "Core/Base/Error.h"
#include "Core/Base/EventLog.h"
#include "Core/Base/Strings.h"
#include "Core/Catalog/Ensemble.h"
#include "Core/Catalog/Formulas.h"

#include <set>

namespace sluice {
namespace {

void CheckCuts(const HeaderList& files, const Cuts& cuts, std::set<std::string> known) {
  if (cuts.empty())
    return;
  for (const HeaderRef& file : files)
    for (const Variable& variable : file->Variables)
      for (const std::string& dimension : variable.Dimensions)
        known.insert(WithoutGroups(dimension));
  for (const auto& cut : cuts)
    if (known.count(cut.first) == 0)
      throw InputError(files[0]->Name, ": Indices names \"", cut.first,
                       "\", which is no dimension. Choose from: ", Join(known), ".");
}

/// The components that a pack was ordered by; none for another file.
std::vector<std::string> VectorOfPack(const FileHeader& file) {
  std::vector<std::string> components;
  for (const char* name : {"pack_vector_x", "pack_vector_y", "pack_vector_z"})
    if (const Attribute* found = file.Pack ? file.Attrs.Find(name) : nullptr)
      components.push_back(found->Text);
  return components;
}

/// Grids may be named with or without their brackets and blanks.
std::string Bare(std::string name) {
  name.erase(std::remove_if(name.begin(), name.end(),
                            [](char c) { return c == ' ' || c == '(' || c == ')'; }),
             name.end());
  return name;
}

} // namespace

Catalog::Catalog(const HeaderList& files, const std::vector<std::string>& indices,
                 const std::vector<std::string>& vectorComponents)
    : Title(files[0]->Name + (files.size() > 1 ? Text(" and ", files.size() - 1, " more") : "")),
      VectorIsNamed(!vectorComponents.empty()) {
  const Span span("catalog");
  const Cuts cuts = ParseCuts(indices);
  const Ensemble ensemble(files, cuts);
  Choice = ensemble.Choice();
  ChoiceDimensions = ensemble.Dimensions();
  Choices = ensemble.Count();
  CheckCuts(files, cuts, ChoiceDimensions);
  const Meshes meshes(files);
  const std::vector<std::string> packed = VectorOfPack(*files[0]);
  FileSurvey survey;
  for (const HeaderRef& file : files) {
    const std::optional<Cuts> itsCuts = ensemble.CutsFor(*file);
    if (!itsCuts)
      continue;
    const std::vector<FileVariable> own =
        FindFileVariables(file, *itsCuts, meshes.DimensionsIn(file));
    Notes.insert(Notes.end(), file->Notes.begin(), file->Notes.end());
    if (vectorComponents.empty() && file->Pack && VectorOfPack(*file) != packed)
      Notes.push_back(Text(file->Name, ": its vector is (", Join(VectorOfPack(*file)),
                           "), unlike that of ", files[0]->Name,
                           ", which is used. VectorComponents chooses."));
    if (own.empty())
      WithoutGrid.Add(*file);
    else
      survey.Add(*file, own);
    if (own.empty() && !Meshes::AreAnyIn(file))
      Notes.push_back(ExplainNoGrid(*file) + " It is left out.");
    // Else only the mesh's own variables might be left to read.
    if (own.empty() && !Meshes::AreAnyIn(file) && meshes.AreAny() &&
        AnyOf(file->Variables,
              [](const Variable& each) { return each.Shape.size() > 1 && IsNumeric(each.Type); }))
      throw InputError(file->Name, ": no variable fits the nodes or the faces of the mesh in the "
                                   "other files. Give the file of its own mesh.");
  }
  if (survey.Families().empty())
    throw InputError(ExplainNoGrid(*files[0]));
  Units = survey.Dates();
  AllArrays = AssembleSeries(files, survey, Units);
  AllGrids = FindGrids(AllArrays, vectorComponents.empty() ? packed : vectorComponents);
}

std::vector<std::string> Catalog::ArrayNames(const Selection& selection) const {
  std::vector<std::string> names;
  for (const ArrayGrid& grid : AllGrids)
    for (const SeriesRef& series : grid.Arrays)
      names.push_back(series->Name);
  for (const std::string& name : NamesOfFormulas(selection.Formulas))
    names.push_back(name);
  if (!selection.DerivedVector.empty() ||
      AnyOf(AllGrids, [](const ArrayGrid& grid) { return grid.VectorMerit.first > 0; }))
    names.emplace_back(VectorName);
  return names;
}

const ArrayGrid& Catalog::ChooseGrid(const Selection& selection) const {
  if (!selection.Grid.empty() && selection.Grid != "Auto") {
    std::vector<std::string> names;
    for (const ArrayGrid& grid : AllGrids)
      if (names.push_back(grid.Name); Bare(grid.Name) == Bare(selection.Grid))
        return grid;
    throw InputError(Title, ": no grid \"", selection.Grid, "\". Choose from: Auto, ", Join(names),
                     ".");
  }
  if (!selection.Arrays)
    return AllGrids[0];
  // Stored arrays choose the grid. A formula's operands are brought there, and a vector's
  // components to the centres.
  const std::vector<std::string> formulas = NamesOfFormulas(selection.Formulas);
  std::vector<std::string> wanted = *selection.Arrays;
  if (AllOf(wanted, [&](const std::string& name) {
        return IsIn(name, formulas) || (name == VectorName && !selection.DerivedVector.empty());
      })) {
    wanted = OperandsBehind(wanted, selection);
    for (std::string& name : wanted)
      if (!AllGrids[0].Has(name) && AnyOf(AllGrids[0].Vector, [&](const Component& each) {
            return each.Of && each.Of->Name == name;
          }))
        name = VectorName;
  }
  const bool vector = IsIn(VectorName, wanted);
  // The main grid's vector is the one that was offered, wherever another is likelier.
  const Component& offered = AllGrids[0].Vector[0];
  const auto merit = [&](const ArrayGrid& grid) {
    const bool hasVector = vector && grid.VectorMerit.first > 0;
    const auto held = std::count_if(wanted.begin(), wanted.end(),
                                    [&](const std::string& name) { return grid.Has(name); });
    return std::tuple(held + (hasVector ? 1 : 0), held,
                      hasVector && offered.Of && grid.Vector[0].Of == offered.Of,
                      hasVector ? grid.VectorMerit : std::pair(0, 0));
  };
  return *std::max_element(
      AllGrids.begin(), AllGrids.end(),
      [&](const ArrayGrid& a, const ArrayGrid& b) { return merit(a) < merit(b); });
}

DataSet Catalog::Select(const Selection& selection) const {
  const std::vector<std::string> known = ArrayNames(selection);
  for (const std::string& name : selection.Arrays.value_or(std::vector<std::string>()))
    if (!IsIn(name, known))
      throw InputError(
          Title,
          name == VectorName
              ? ": found no vector. Set the reader's VectorComponents to two or three of: "
              : ": no gridded variable \"" + name + "\". Choose from: ",
          Join(known), ".");
  return MakeDataSet(*this, ChooseGrid(selection), selection);
}

} // namespace sluice
