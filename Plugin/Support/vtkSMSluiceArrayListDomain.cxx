#include "vtkSMSluiceArrayListDomain.h"

#include <vtkDataObject.h>
#include <vtkObjectFactory.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMProxy.h>
#include <vtkSMSessionProxyManager.h>
#include <vtkSMStringVectorProperty.h>

vtkStandardNewMacro(vtkSMSluiceArrayListDomain);

int vtkSMSluiceArrayListDomain::SetDefaultValues(vtkSMProperty* property, bool unchecked) {
  const int done = Superclass::SetDefaultValues(property, unchecked);
  const char* name = vtkSMPropertyHelper(property).GetInputArrayNameToProcess();
  Default = name ? name : "";
  return done;
}

void vtkSMSluiceArrayListDomain::Update(vtkSMProperty* input) {
  Superclass::Update(input);
  auto* chosen = vtkSMStringVectorProperty::SafeDownCast(GetProperty());
  vtkSMProxy* filter = chosen->GetParent();
  if (unsigned place = 0; Default.empty() || Default != chosen->GetElement(4) ||
                          IsInDomain(Default.c_str(), place) != 0 ||
                          filter->GetSessionProxyManager()->GetProxyName("sources", filter))
    return;
  // An input that has not run yet lists nothing, and may well have the same point array.
  if (GetNumberOfStrings() == 0 && vtkSMPropertyHelper(chosen).GetInputArrayAssociation() ==
                                       vtkDataObject::FIELD_ASSOCIATION_POINTS)
    return;
  Default.clear();
  chosen->SetElement(3, "");
  chosen->SetElement(4, "");
}
