/**
 * @class vtkSluiceRecipeHelper
 * @brief Gives a new series writer its Recipe: a hash of all the settings upstream of it.
 *
 * It runs on the client, since only proxies can list their settings.
 */
#pragma once

#include "SluiceSupportModule.h"

#include <vtkSMProxyInitializationHelper.h>

class SLUICESUPPORT_EXPORT vtkSluiceRecipeHelper : public vtkSMProxyInitializationHelper {
public:
  static vtkSluiceRecipeHelper* New();
  vtkTypeMacro(vtkSluiceRecipeHelper, vtkSMProxyInitializationHelper);

  void PostInitializeProxy(vtkSMProxy* writer, vtkPVXMLElement*, vtkMTimeType) override;
};
