#include "vtkSMSluiceArraySelectionDomain.h"

#include <vtkCommand.h>
#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkSMSluiceArraySelectionDomain);

int vtkSMSluiceArraySelectionDomain::ReadXMLAttributes(vtkSMProperty* property,
                                                       vtkPVXMLElement* element) {
  const int done = Superclass::ReadXMLAttributes(property, element);
  // So far, only the domain itself observes this.
  RemoveObservers(vtkCommand::DomainModifiedEvent);
  return done;
}
