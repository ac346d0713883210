#include "vtkSMSluiceInputDomain.h"

#include "Bridge/OnDemand.h"

#include <vtkDataObject.h>
#include <vtkObjectFactory.h>
#include <vtkPVDataInformation.h>
#include <vtkPVXMLElement.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMUncheckedPropertyHelper.h>

vtkStandardNewMacro(vtkSMSluiceInputDomain);

int vtkSMSluiceInputDomain::IsInDomain(vtkSMProperty* property) {
  const vtkSMUncheckedPropertyHelper inputs(property);
  for (unsigned i = 0; i < inputs.GetNumberOfElements(); ++i) {
    auto* source = vtkSMSourceProxy::SafeDownCast(inputs.GetAsProxy(i));
    const unsigned port = inputs.GetOutputPort(i);
    if (!source)
      return 0;
    vtkPVDataInformation* data = source->GetDataInformation(port);
    const bool isOutline =
        data->GetArrayInformation(sluice::StandInMark, vtkDataObject::FIELD) != nullptr;
    if (!(isOutline || Superclass::IsInDomain(source, static_cast<int>(port))) ||
        (Needs == "time" && data->GetNumberOfTimeSteps() == 0) ||
        (Needs == "date" && !data->GetArrayInformation("Date", vtkDataObject::FIELD)))
      return 0;
  }
  return 1;
}

int vtkSMSluiceInputDomain::ReadXMLAttributes(vtkSMProperty* property, vtkPVXMLElement* element) {
  Needs = element->GetAttributeOrEmpty("needs");
  return Superclass::ReadXMLAttributes(property, element);
}
