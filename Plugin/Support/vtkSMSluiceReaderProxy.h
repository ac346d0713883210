/**
 * @class vtkSMSluiceReaderProxy
 * @brief The reader's proxy. It migrates the state files that name TimeSelection TimeRange.
 */
#pragma once

#include "SluiceSupportModule.h"

#include <vtkSMSourceProxy.h>

class SLUICESUPPORT_EXPORT vtkSMSluiceReaderProxy : public vtkSMSourceProxy {
public:
  static vtkSMSluiceReaderProxy* New();
  vtkTypeMacro(vtkSMSluiceReaderProxy, vtkSMSourceProxy);

  int LoadXMLState(vtkPVXMLElement* state, vtkSMProxyLocator* locator) override;
};
