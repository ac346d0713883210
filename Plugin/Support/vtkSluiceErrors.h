/**
 * @class vtkSluiceErrors
 * @brief Hands the errors of all ranks to `sluice.take_errors`.
 */
#pragma once

#include "SluiceSupportModule.h"

#include <vtkNew.h>
#include <vtkStringArray.h>

class SLUICESUPPORT_EXPORT vtkSluiceErrors : public vtkObject {
public:
  static vtkSluiceErrors* New();
  vtkTypeMacro(vtkSluiceErrors, vtkObject);

  /// Collective, but for a symmetric script, where each rank takes its own.
  void Take();
  vtkStringArray* GetMessages() { return Messages; }

private:
  vtkNew<vtkStringArray> Messages;
};
