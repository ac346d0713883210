#include "Defaults.h"

#include <pqDataRepresentation.h>
#include <pqPipelineSource.h>
#include <pqServer.h>
#include <pqTimeKeeper.h>
#include <vtkBoundingBox.h>
#include <vtkDataObject.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkPVDataSetAttributesInformation.h>
#include <vtkSMProperty.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMProxyListDomain.h>
#include <vtkSMRepresentationProxy.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMTimeKeeperProxy.h>
#include <vtkSMTrace.h>

#include <memory>

namespace sluice {
namespace {

/// Does nothing if the proxy has no such property.
void SetTraced(vtkSMProxy* proxy, const char* name, const std::vector<double>& values) {
  if (!proxy->GetProperty(name))
    return;
  SM_SCOPED_TRACE(PropertiesModified).arg("proxy", proxy);
  for (unsigned i = 0; i < values.size(); ++i)
    vtkSMPropertyHelper(proxy, name).Set(i, values[i]);
  proxy->UpdateVTKObjects();
}

/// ParaView's 1,001 lines would hide the widget.
void ThinSeeds(vtkSMProxy* tracer) {
  for (const char* name : {"Source", "SeedType"})
    if (vtkSMProperty* seeds = tracer->GetProperty(name);
        seeds && seeds->FindDomain<vtkSMProxyListDomain>())
      SetTraced(vtkSMPropertyHelper(seeds).GetAsProxy(), "Resolution", {50});
}

void CentreSection(vtkSMProxy* tracer, vtkSMSourceProxy* input) {
  const vtkBoundingBox box(input->GetDataInformation()->GetBounds());
  if (std::vector<double> centre(3); box.IsValid() && !box.ContainsPoint(0, 0, 0)) {
    box.GetCenter(centre.data());
    SetTraced(tracer, "PunctureOrigin", centre);
  }
}

/// ParaView takes a source's steps out of the animation when a filter with steps of its own
/// follows.
void KeepStepsOfInputs(pqPipelineSource* filter) {
  vtkSMProxy* clock = filter->getServer()->getTimeKeeper()->getProxy();
  for (const char* name : {"Input", "Source"})
    if (vtkSMProxy* input = vtkSMPropertyHelper(filter->getProxy(), name, true).GetAsProxy();
        input && input->GetProperty("TimestepValues") &&
        filter->getProxy()->GetProperty("TimestepValues"))
      vtkSMTimeKeeperProxy::SetSuppressTimeSource(clock, input, false);
}

/// The first scalar that is no component of the vector, or else the vector. Its place is that of
/// vtkDataObject's attribute types.
std::pair<int, QString> ArrayToShow(vtkPVDataInformation* data) {
  QStringList components;
  if (vtkPVArrayInformation* names =
          data->GetArrayInformation("VectorComponents", vtkDataObject::FIELD))
    for (int i = 0; i < names->GetNumberOfStringValues(); ++i)
      components << names->GetStringValue(i);
  for (const bool scalar : {true, false})
    for (const int place : {vtkDataObject::POINT, vtkDataObject::CELL})
      for (int i = 0; i < data->GetAttributeInformation(place)->GetNumberOfArrays(); ++i)
        if (vtkPVArrayInformation* array =
                data->GetAttributeInformation(place)->GetArrayInformation(i);
            (array->GetNumberOfComponents() == 1) == scalar &&
            !components.contains(array->GetName()) && !QString(array->GetName()).startsWith("vtk"))
          return {place, array->GetName()};
  return {};
}

/// ParaView gives the display its colour map after this.
void Dress(vtkSMSourceProxy* source, vtkSMRepresentationProxy* display) {
  if (!display || !display->GetProperty("ColorArrayName") ||
      !display->GetProperty("Representation"))
    return;
  const QString kind = source->GetXMLName();
  vtkSMPropertyHelper colours(display, "ColorArrayName");
  if (QString(vtkSMPropertyHelper(display, "Representation").GetAsString()) == "Outline")
    display->SetRepresentationType("Surface");
  if (kind == "SluiceCoastlines") {
    for (const char* name : {"AmbientColor", "DiffuseColor"})
      vtkSMPropertyHelper(display, name).Set(std::array{0.0, 0.0, 0.0}.data(), 3);
    vtkSMPropertyHelper(display, "LineWidth").Set(2.0);
  } else if (kind.contains("Tracer")) {
    colours.SetInputArrayToProcess(
        vtkDataObject::POINT,
        vtkSMPropertyHelper(source, "SelectInputVectors").GetInputArrayNameToProcess());
  } else if (kind != "SluiceSeedReader" &&
             QString(colours.GetInputArrayNameToProcess()).isEmpty()) {
    const auto [place, name] = ArrayToShow(source->GetDataInformation());
    colours.SetInputArrayToProcess(place, name.toUtf8().constData());
  }
}

} // namespace

void SetGuiDefaults(pqProxy* created) {
  auto* source = qobject_cast<pqPipelineSource*>(created);
  if (!source || !QString(source->getProxy()->GetVTKClassName()).startsWith("vtkSluice"))
    return;
  vtkSMSourceProxy* proxy = source->getSourceProxy();
  SetTraced(proxy, "ShowOverview", {1});
  SetTraced(proxy, "CloseSeam", {1});
  ThinSeeds(proxy);
  if (auto* input =
          vtkSMSourceProxy::SafeDownCast(vtkSMPropertyHelper(proxy, "Input", true).GetAsProxy()))
    CentreSection(proxy, input);
  KeepStepsOfInputs(source);
  // Only the first: Redo brings one back as the user left it.
  auto once = std::make_shared<QMetaObject::Connection>();
  *once =
      QObject::connect(source, &pqPipelineSource::representationAdded, source,
                       [once, proxy](pqPipelineSource*, pqDataRepresentation* display, int) {
                         Dress(proxy, vtkSMRepresentationProxy::SafeDownCast(display->getProxy()));
                         QObject::disconnect(*once);
                       });
}

} // namespace sluice
