/**
 * @class vtkSMSluiceArrayListDomain
 * @brief The arrays to choose from, with a default that is one of the true input's.
 *
 * A script's new filter first gets the active source as its input, and a default array from that.
 * ParaView's own domain keeps this array when the input that the script has named is set.
 */
#pragma once

#include "SluiceSupportModule.h"

#include <vtkSMArrayListDomain.h>

#include <string>

class SLUICESUPPORT_EXPORT vtkSMSluiceArrayListDomain : public vtkSMArrayListDomain {
public:
  static vtkSMSluiceArrayListDomain* New();
  vtkTypeMacro(vtkSMSluiceArrayListDomain, vtkSMArrayListDomain);

  void Update(vtkSMProperty* input) override;
  int SetDefaultValues(vtkSMProperty* property, bool unchecked) override;

private:
  std::string Default;
};
