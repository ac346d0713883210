#include "Offer.h"

#include "Server.h"

#include <vtkBoundingBox.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkPVDataSetAttributesInformation.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSourceProxy.h>

namespace sluice {
namespace {

QStringList TextsOf(vtkSMProxy* proxy, const char* name) {
  const vtkSMPropertyHelper values(proxy, name);
  QStringList texts;
  for (unsigned i = 0; i < values.GetNumberOfElements(); ++i)
    texts << values.GetAsString(i);
  return texts;
}

/// Fills in what only a source's output tells.
void Complete(vtkPVDataInformation* data, Offer& offer) {
  if (const vtkBoundingBox box(data->GetBounds()); box.IsValid()) {
    offer.LongestSide = {box.GetMaxLength()};
    if (offer.Bounds.empty())
      offer.Bounds.assign(data->GetBounds(), data->GetBounds() + 6);
  }
  if (!offer.Dimensions.empty())
    return;
  const int* extent = data->GetExtent();
  for (int axis = 0; axis < 3; ++axis)
    offer.Dimensions.push_back(extent[2 * axis + 1] - extent[2 * axis] + 1);
  vtkPVDataSetAttributesInformation* arrays = data->GetPointDataInformation();
  for (int i = 0; i < arrays->GetNumberOfArrays(); ++i)
    offer.Variables << arrays->GetArrayInformation(i)->GetName();
}

} // namespace

Offer Offer::For(vtkSMProxy* proxy) {
  const bool isReader = !proxy->GetProperty("Input");
  const vtkSMPropertyHelper input(proxy, "Input", true);
  auto* source = vtkSMSourceProxy::SafeDownCast(isReader ? proxy : input.GetAsProxy());
  const unsigned port = isReader ? 0 : input.GetOutputPort();
  const vtkSmartPointer<vtkSMProxy> survey = NewHelper(proxy->GetSessionProxyManager(), "Survey");
  if (!source || !survey)
    return {};
  vtkSMPropertyHelper(survey, "Whole").Set(isReader ? 1 : 0);
  survey->UpdateVTKObjects();
  vtkSMPropertyHelper(survey, "Source").Set(source, port);
  survey->UpdateVTKObjects();
  survey->UpdatePropertyInformation();
  const auto numbers = [&](const char* name) {
    return vtkSMPropertyHelper(survey, name).GetDoubleArray();
  };
  Offer offer{numbers("Times"),       TextsOf(survey, "Dates"), TextsOf(survey, "Variables"),
              numbers("Dimensions"),  numbers("Bounds"),        {},
              numbers("MemoryBudget")};
  Complete(source->GetDataInformation(port), offer);
  if (vtkSMPropertyHelper(source, "SphericalCoordinates", true).GetAsInt() != 0)
    offer.LongestSide = {2};
  return offer;
}

} // namespace sluice
