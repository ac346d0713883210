#include "Filters/TracedArrays.h"

#include "Bridge/Pieces.h"
#include "Core/Base/Error.h"
#include "Core/Catalog/DataSet.h"
#include "Core/Parallel/Values.h"

#include <vtkCompositeDataSet.h>

namespace sluice {
namespace {

struct InputSurvey {
  std::vector<ArrayDescriptor> Arrays;
  /// The active vectors.
  std::vector<ArrayDescriptor> Active;
  /// Of the blocks that have points: the number in the input, and the VTK type of a grid or else
  /// -1.
  std::vector<std::pair<int, int>> Blocks;

  void Add(const std::vector<ArrayDescriptor>& arrays) {
    for (const ArrayDescriptor& array : arrays)
      if (array.Type != NumberType::Text && !AnyOf(Arrays, [&](const ArrayDescriptor& known) {
            return known.Name == array.Name && known.OnCells == array.OnCells;
          }))
        Arrays.push_back(array);
  }
  SLUICE_SERIALIZE(Arrays, Active, Blocks);
};

InputSurvey SurveyOf(vtkDataObject* data) {
  if (!vtkDataSet::SafeDownCast(data) && !vtkCompositeDataSet::SafeDownCast(data))
    throw InputError("The input is a ", data ? data->GetClassName() : "null",
                     ", and Sluice's tracers need a mesh of cells.");
  InputSurvey survey;
  const std::vector<vtkDataSet*> blocks = vtkCompositeDataSet::GetDataSets(data, true);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (!blocks[i] || blocks[i]->GetNumberOfPoints() == 0)
      continue;
    // To tell one from several is enough.
    if (survey.Blocks.size() < 2)
      survey.Blocks.emplace_back(static_cast<int>(i),
                                 AsGrid(blocks[i]) ? blocks[i]->GetDataObjectType() : -1);
    for (const DataArray& array : PieceOf(blocks[i]).Arrays) {
      survey.Add({array});
      if (array.HasRole("Vectors") && survey.Active.size() < 2)
        survey.Active.push_back(array);
    }
  }
  return survey;
}

/// Of two with one name, the one that is where it is looked for first.
const ArrayDescriptor& FormOf(const std::vector<ArrayDescriptor>& arrays, const std::string& name,
                              bool onCells, int least, int most) {
  std::vector<std::string> fitting;
  for (const bool place : {onCells, !onCells})
    for (const ArrayDescriptor& form : arrays) {
      if (form.OnCells != place || form.Components < least || form.Components > most)
        continue;
      if (form.Name == name)
        return form;
      fitting.push_back(form.Name + (form.OnCells ? " (on cells)" : ""));
    }
  throw InputError("The input has no array \"", name, "\" of ",
                   most == 1 ? "one component" : "two or three components",
                   ". It has: ", fitting.empty() ? "none" : Join(fitting), ".");
}

void ChooseVector(const InputSurvey& input, FieldRequest& request) {
  // As with ParaView's own tracers. A Calculator makes its result the active vector.
  if (request.Vector.empty() && !input.Active.empty())
    request.Vector = input.Active[0].Name;
  std::vector<std::string> vectors;
  for (const bool onCells : {false, true})
    for (std::size_t i = 0, found = vectors.size(); i < input.Arrays.size() && found == 0; ++i)
      if (const ArrayDescriptor& form = input.Arrays[i];
          form.OnCells == onCells && (form.Components == 2 || form.Components == 3))
        vectors.push_back(form.Name);
  if (!request.Vector.empty() &&
      (request.Vector != VectorName || IsIn(VectorName, NamesOf(input.Arrays))))
    return;
  // "Vectors" also stands for the one vector that there is. Of statistics, only the mean is a flow.
  const std::string mean = Text(VectorName, "_average");
  request.Vector = vectors.size() == 1                                 ? vectors[0]
                   : IsIn(mean, vectors) && !IsIn(VectorName, vectors) ? mean
                                                                       : VectorName;
}

} // namespace

TracedArrays::TracedArrays(const Communicator& ranks, vtkDataObject* data, FieldRequest& request) {
  InputSurvey input;
  ranks.RunCollectively([&] { input = SurveyOf(data); });
  AllReduceValue(ranks, input, [](InputSurvey& own, const InputSurvey& theirs) {
    own.Add(theirs.Arrays);
    own.Active = own.Active.empty() ? theirs.Active : own.Active;
    AddDistinct(own.Blocks, theirs.Blocks);
  });
  if (input.Blocks.empty())
    throw InputError("The input is empty.");
  ChooseVector(input, request);
  All = {FormOf(input.Arrays, request.Vector, request.VectorOnCells, 2, 3)};
  for (const std::string& sample : request.Samples)
    All.push_back(FormOf(input.Arrays, sample, false, 1, 1));
  for (const ArrayDescriptor& array : All) {
    Type = std::max(Type, PrecisionFor(array.Type));
    AreOnOneGrid = AreOnOneGrid && !array.OnCells;
  }
  if (!request.Mixing.empty())
    AreOnOneGrid = AreOnOneGrid && !FormOf(input.Arrays, request.Mixing, false, 1, 1).OnCells;
  AreOnOneGrid = AreOnOneGrid && AllOf(input.Blocks, [&](const auto& block) {
                   return block == input.Blocks[0] && block.second >= 0;
                 });
}

} // namespace sluice
