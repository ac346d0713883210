#include "Offer.h"

#include "Server.h"

#include <vtkBoundingBox.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkPVDataSetAttributesInformation.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSourceProxy.h>

#include <cmath>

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

/// A filter's input, or a reader itself.
std::pair<vtkSMSourceProxy*, unsigned> DataOf(vtkSMProxy* proxy) {
  if (!proxy->GetProperty("Input"))
    return {vtkSMSourceProxy::SafeDownCast(proxy), 0};
  const vtkSMPropertyHelper input(proxy, "Input");
  return {vtkSMSourceProxy::SafeDownCast(input.GetAsProxy()), input.GetOutputPort()};
}

/// Null if there is nothing to survey.
vtkSmartPointer<vtkSMProxy> SurveyOf(vtkSMProxy* proxy, const QString& date = "", double time = 0) {
  const auto [source, port] = DataOf(proxy);
  vtkSmartPointer<vtkSMProxy> survey = NewHelper(proxy->GetSessionProxyManager(), "Survey");
  if (!source || !survey)
    return nullptr;
  vtkSMPropertyHelper(survey, "Whole").Set(source == proxy ? 1 : 0);
  vtkSMPropertyHelper(survey, "Date").Set(date.toUtf8().constData());
  vtkSMPropertyHelper(survey, "Time").Set(time);
  survey->UpdateVTKObjects();
  vtkSMPropertyHelper(survey, "Source").Set(source, port);
  survey->UpdateVTKObjects();
  survey->UpdatePropertyInformation();
  return survey;
}

} // namespace

double Offer::TimeOf(vtkSMProxy* proxy, const QString& date) {
  const vtkSmartPointer<vtkSMProxy> survey = SurveyOf(proxy, date);
  return survey && !date.isEmpty() && TextsOf(survey, "Problem").join("").isEmpty()
             ? vtkSMPropertyHelper(survey, "TimeOfDate").GetAsDouble()
             : std::nan("");
}

QString Offer::DateOf(vtkSMProxy* proxy, double time) {
  const vtkSmartPointer<vtkSMProxy> survey = SurveyOf(proxy, "", time);
  return survey ? TextsOf(survey, "DateOfTime").value(0) : "";
}

Offer Offer::For(vtkSMProxy* proxy) {
  const auto [source, port] = DataOf(proxy);
  const vtkSmartPointer<vtkSMProxy> survey = SurveyOf(proxy);
  if (!survey)
    return {};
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
