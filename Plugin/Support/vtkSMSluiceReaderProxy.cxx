#include "vtkSMSluiceReaderProxy.h"

#include <vtkObjectFactory.h>
#include <vtkPVXMLElement.h>

#include <string_view>

vtkStandardNewMacro(vtkSMSluiceReaderProxy);

int vtkSMSluiceReaderProxy::LoadXMLState(vtkPVXMLElement* state, vtkSMProxyLocator* locator) {
  for (unsigned i = 0; i < state->GetNumberOfNestedElements(); ++i)
    if (vtkPVXMLElement* property = state->GetNestedElement(i);
        std::string_view(property->GetAttributeOrEmpty("name")) == "TimeRange")
      property->SetAttribute("name", "TimeSelection");
  return Superclass::LoadXMLState(state, locator);
}
