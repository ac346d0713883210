/**
 * @class vtkSMSluiceArraySelectionDomain
 * @brief The reader's arrays, with a default that is chosen once all other properties are set.
 *
 * ParaView 6's own domain sets the selection whenever the list changes. A script's reader would
 * then have that of its FileNames alone, whatever Grid or VectorComponents follow.
 */
#pragma once

#include "SluiceSupportModule.h"

#include <vtkSMArraySelectionDomain.h>

class SLUICESUPPORT_EXPORT vtkSMSluiceArraySelectionDomain : public vtkSMArraySelectionDomain {
public:
  static vtkSMSluiceArraySelectionDomain* New();
  vtkTypeMacro(vtkSMSluiceArraySelectionDomain, vtkSMArraySelectionDomain);

protected:
  int ReadXMLAttributes(vtkSMProperty* property, vtkPVXMLElement* element) override;
};
