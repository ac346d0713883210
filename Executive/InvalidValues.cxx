#include "Executive/InvalidValues.h"

#include "Bridge/Arrays.h"
#include "Bridge/Boundary.h"
#include "Bridge/CallByName.h"
#include "Core/Base/Error.h"
#include "Core/Formats/Decoding.h"
#include "Core/Formats/Formats.h"
#include "Executive/ExpressionUse.h"

#include <vtkArrayCalculator.h>
#include <vtkCallbackCommand.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataSetAttributes.h>
#include <vtkInformation.h>

namespace sluice {
namespace {

/// Told of the tuples of an array that should be invalid and are not; there may be none.
using Finding = std::function<void(vtkFieldData*, vtkDataArray*, const std::vector<vtkIdType>&)>;
using Search = void (*)(vtkAlgorithm*, const Finding&);

bool IsReal(vtkDataArray* array) {
  return array->GetDataType() == VTK_FLOAT || array->GetDataType() == VTK_DOUBLE;
}

/// Calls `visit(tuple, value)` for one component, without a virtual call for each.
template <typename Visit>
void ForEachValue(vtkDataArray* array, int component, const Visit& visit) {
  const vtkSmartPointer<vtkDataArray> reals = AsReals(array);
  const vtkIdType count = reals->GetNumberOfTuples();
  const int stride = reals->GetNumberOfComponents();
  const auto loop = [&](const auto* values) {
    for (vtkIdType i = 0; i < count; ++i)
      visit(i, static_cast<double>(values[i * stride + component]));
  };
  if (reals->GetDataType() == VTK_FLOAT)
    loop(static_cast<const float*>(reals->GetVoidPointer(0)));
  else
    loop(static_cast<const double*>(reals->GetVoidPointer(0)));
}

/// With a null for each block that this rank lacks.
std::vector<vtkDataObject*> LeavesAt(vtkInformation* port) {
  return vtkCompositeDataSet::GetDataSets<vtkDataObject>(vtkDataObject::GetData(port), true);
}

void SearchResult(vtkArrayCalculator& calculator, vtkFieldData* from, vtkDataArray* result,
                  std::vector<vtkIdType>& lost) {
  const auto search = [&](const std::string& variable, const std::string& name, int component) {
    const ExpressionUse use = UseOf(variable, calculator.GetFunction());
    vtkDataArray* array = from->GetArray(name.c_str());
    if (use == ExpressionUse::None || !array || !IsReal(array) ||
        component >= array->GetNumberOfComponents() ||
        array->GetNumberOfTuples() != result->GetNumberOfTuples())
      return;
    ForEachValue(array, component, [&](vtkIdType i, double value) {
      for (int c = 0; std::isnan(value) && c < result->GetNumberOfComponents(); ++c)
        // A branch that was taken has left the replacement.
        if (const double made = result->GetComponent(i, c);
            use == ExpressionUse::Always
                ? !std::isnan(made)
                : static_cast<float>(made) ==
                      static_cast<float>(calculator.GetReplacementValue())) {
          lost.push_back(i);
          break;
        }
    });
  };
  for (int i = 0; i < calculator.GetNumberOfScalarArrays(); ++i)
    search(calculator.GetScalarVariableName(i), calculator.GetScalarArrayName(i),
           calculator.GetSelectedScalarComponent(i));
  for (int i = 0; i < calculator.GetNumberOfVectorArrays(); ++i)
    for (int c = 0; c < 3; ++c)
      search(calculator.GetVectorVariableName(i), calculator.GetVectorArrayName(i), c);
}

void SearchCalculator(vtkAlgorithm* algorithm, const Finding& found) {
  auto& calculator = *vtkArrayCalculator::SafeDownCast(algorithm);
  const auto inputs = LeavesAt(algorithm->GetInputInformation(0, 0));
  const auto outputs = LeavesAt(algorithm->GetOutputInformation(0));
  for (std::size_t i = 0; i < std::min(inputs.size(), outputs.size()); ++i)
    for (const int place : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW}) {
      vtkFieldData* from = inputs[i] ? inputs[i]->GetAttributes(place) : nullptr;
      vtkFieldData* to = outputs[i] ? outputs[i]->GetAttributes(place) : nullptr;
      vtkDataArray* result = to ? to->GetArray(calculator.GetResultArrayName()) : nullptr;
      if (!from || !result || !calculator.GetFunction() ||
          result == from->GetArray(result->GetName()))
        continue;
      std::vector<vtkIdType> lost;
      SearchResult(calculator, from, result, lost);
      if (IsReal(result))
        found(to, result, lost);
      else if (!lost.empty())
        throw InputError("The Calculator of \"", calculator.GetFunction(),
                         "\" has invalid values in its input, and an integer cannot mark them. Set "
                         "its ResultArrayType to Float or Double.");
    }
}

/// `unpacked`: the reader has applied the scale and the offset.
void SearchVariable(const Variable& variable, bool unpacked, vtkFieldData* arrays,
                    vtkDataArray* array, const Finding& found) {
  const auto has = [&](const char* name) { return variable.Attrs.Find(name) != nullptr; };
  // Integers become reals in all steps or in none.
  if (!IsReal(array) && !has("_FillValue") && !has("missing_value") && !has("valid_range") &&
      !has("valid_min") && !has("valid_max"))
    return;
  const Decoding decoding = Decoding::Of(variable);
  std::vector<vtkIdType> lost;
  ForEachValue(array, 0, [&](vtkIdType i, double value) {
    double stored = unpacked ? (value - decoding.Offset) / decoding.Scale : value;
    if (IsInteger(variable.Type))
      stored = std::round(stored);
    else if (variable.Type == NumberType::Float32)
      stored = static_cast<float>(stored);
    if (decoding.Type != variable.Type && stored < 0)
      stored += std::ldexp(1.0, static_cast<int>(8 * SizeOf(variable.Type)));
    if (decoding.IsMarked(stored) || stored < decoding.Lowest || stored > decoding.Highest)
      lost.push_back(i);
  });
  found(arrays, array, lost);
}

void SearchNetCdf(vtkAlgorithm* algorithm, const Finding& found) {
  vtkObjectBase* reader = WithInnerReaders(algorithm).back();
  const std::string path = TextByName(reader, "GetFileName").value_or("");
  // The reader says so itself if there is no such file.
  if (Identify(path).Size < 0)
    return;
  // A file may have thousands of steps.
  static FileHeader header;
  static std::string scanned;
  if (path != scanned || !header.IsCurrent()) {
    header = ScanFile(path);
    scanned = path;
  }
  for (vtkDataObject* leaf : LeavesAt(algorithm->GetOutputInformation(0)))
    for (const int place : {vtkDataObject::POINT, vtkDataObject::CELL}) {
      vtkFieldData* arrays = leaf ? leaf->GetAttributesAsFieldData(place) : nullptr;
      for (int i = 0; arrays && i < arrays->GetNumberOfArrays(); ++i)
        if (vtkDataArray* array = arrays->GetArray(i); IsQuantity(arrays, array))
          if (const Variable* variable = header.Find(array->GetName()))
            SearchVariable(*variable, reader->IsA("vtkNetCDFReader") != 0, arrays, array, found);
    }
}

/// Whether the algorithm has only handed the array on.
bool IsFromInput(vtkAlgorithm* algorithm, vtkDataArray* array) {
  for (int port = 0; port < algorithm->GetNumberOfInputPorts(); ++port)
    for (int i = 0; i < algorithm->GetNumberOfInputConnections(port); ++i)
      for (vtkDataObject* leaf : LeavesAt(algorithm->GetInputInformation(port, i)))
        if (vtkFieldData* arrays = leaf ? leaf->GetAttributes(vtkDataObject::POINT) : nullptr;
            arrays && arrays->GetArray(array->GetName()) == array)
          return true;
  return false;
}

void SearchProbe(vtkAlgorithm* algorithm, const Finding& found) {
  for (vtkDataObject* leaf : LeavesAt(algorithm->GetOutputInformation(0))) {
    vtkFieldData* arrays = leaf ? leaf->GetAttributes(vtkDataObject::POINT) : nullptr;
    vtkDataArray* mask = arrays ? arrays->GetArray("vtkValidPointMask") : nullptr;
    for (int i = 0; mask && i < arrays->GetNumberOfArrays(); ++i) {
      vtkDataArray* array = arrays->GetArray(i);
      if (!IsQuantity(arrays, array) || !IsReal(array) || IsFromInput(algorithm, array))
        continue;
      std::vector<vtkIdType> lost;
      ForEachValue(array, 0, [&](vtkIdType point, double value) {
        if (value == 0 && mask->GetComponent(point, 0) == 0)
          lost.push_back(point);
      });
      found(arrays, array, lost);
    }
  }
}

/// Null if the algorithm is not known to lose any.
Search SearchFor(vtkAlgorithm* algorithm) {
  if (vtkArrayCalculator::SafeDownCast(algorithm))
    return SearchCalculator;
  for (const char* probe : {"vtkProbeFilter", "vtkResampleToImage", "vtkResampleWithDataSet"})
    if (algorithm->IsA(probe))
      return SearchProbe;
  if (algorithm->GetNumberOfInputPorts() > 0 || StartsWith(algorithm->GetClassName(), "vtkSluice"))
    return nullptr;
  const std::string_view reader = WithInnerReaders(algorithm).back()->GetClassName();
  return Contains(reader, "NetCDF") || reader == "vtkMPASReader" ? SearchNetCdf : nullptr;
}

void MakeInvalid(vtkFieldData* arrays, vtkDataArray* array, const std::vector<vtkIdType>& tuples) {
  if (tuples.empty() && IsReal(array))
    return;
  // The array may be shared with an output that was saved.
  const auto copy =
      vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(VtkTypeOf(PrecisionFor(array))));
  copy->DeepCopy(array);
  copy->SetName(array->GetName());
  for (const vtkIdType tuple : tuples)
    for (int c = 0; c < copy->GetNumberOfComponents(); ++c)
      copy->SetComponent(tuple, c, NAN);
  copy->Modified();
  arrays->AddArray(copy);
}

} // namespace

InvalidValueKeeper::InvalidValueKeeper(const Upstream& upstream) {
  vtkNew<vtkCallbackCommand> mend;
  mend->SetCallback([](vtkObject* caller, unsigned long, void*, void*) {
    auto* algorithm = vtkAlgorithm::SafeDownCast(caller);
    Guard(algorithm, [&] { SearchFor(algorithm)(algorithm, MakeInvalid); });
  });
  for (const auto& [algorithm, nested] : upstream.Stages())
    if (!nested && SearchFor(algorithm))
      Observers.emplace_back(algorithm, algorithm->AddObserver(vtkCommand::EndEvent, mend));
}

InvalidValueKeeper::~InvalidValueKeeper() {
  for (const auto& [algorithm, observer] : Observers)
    algorithm->RemoveObserver(observer);
}

bool MayLoseInvalidValues(const Upstream& upstream) {
  return AnyOf(upstream.Stages(), [](const Upstream::Stage& stage) {
    return !stage.Nested && SearchFor(stage.Algorithm);
  });
}

bool HasLostInvalidValues(const Upstream& upstream) {
  bool lost = false;
  for (const auto& [algorithm, nested] : upstream.Stages())
    if (const Search search = nested || lost ? nullptr : SearchFor(algorithm))
      search(algorithm, [&](vtkFieldData*, vtkDataArray*, const std::vector<vtkIdType>& tuples) {
        lost = lost || !tuples.empty();
      });
  return lost;
}

} // namespace sluice
