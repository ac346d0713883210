/**
 * @class vtkSMSluiceInputDomain
 * @brief Tells the GUI which inputs a Sluice filter takes, where their type does not say it.
 *
 * A reader that loads on demand puts out an outline. With `on_demand="1"` that passes, whatever
 * the types listed, and with "0" it never does. `needs="time"` asks for time steps, and
 * `needs="date"` for a Date.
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
  int OnDemand = 1;
  std::string Needs;
};
