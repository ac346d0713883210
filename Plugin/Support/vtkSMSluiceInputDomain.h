/**
 * @class vtkSMSluiceInputDomain
 * @brief Tells the GUI which inputs a Sluice filter takes, where their type does not say it.
 *
 * The outline of a grid that is on demand passes, whatever the types listed. `needs="time"` asks
 * for time steps, and `needs="date"` for a Date.
 */
#pragma once

#include "SluiceSupportModule.h"

#include <vtkSMDataTypeDomain.h>

#include <string>

class SLUICESUPPORT_EXPORT vtkSMSluiceInputDomain : public vtkSMDataTypeDomain {
public:
  static vtkSMSluiceInputDomain* New();
  vtkTypeMacro(vtkSMSluiceInputDomain, vtkSMDataTypeDomain);

  int IsInDomain(vtkSMProperty* property) override;

protected:
  int ReadXMLAttributes(vtkSMProperty* property, vtkPVXMLElement* element) override;

private:
  std::string Needs;
};
