/**
 * @class vtkSluiceTeam
 * @brief Splits the ranks of `pvbatch --symmetric` into groups, and hands out time steps to them.
 *
 * It is what `sluice.time_compartments` drives. All methods but the getters are collective.
 */
#pragma once

#include "Core/Parallel/StepScheduler.h"
#include "SluiceExecutiveModule.h"

#include <vtkAlgorithm.h>
#include <vtkMultiProcessController.h>
#include <vtkSmartPointer.h>

class SLUICEEXECUTIVE_EXPORT vtkSluiceTeam : public vtkObject {
public:
  static vtkSluiceTeam* New();
  vtkTypeMacro(vtkSluiceTeam, vtkObject);

  vtkSetMacro(Size, int);
  /// Replaces the global controller with the compartment's, until Dissolve.
  void Form();
  void Dissolve();

  void SetSource(vtkAlgorithm* source) { Source = source; }
  /// Starts to deal the source's steps, once all compartments have left those before.
  void Deal();
  /// In one compartment: takes its next step. After the last, waits for the other compartments.
  void Claim();

  /// This compartment's number, their count, and the step that it has taken or -1.
  vtkGetVector3Macro(Standing, int);

private:
  void CloseDeal();

  int Size = 1;
  int Standing[3] = {0, 1, -1};
  vtkSmartPointer<vtkMultiProcessController> World;
  vtkSmartPointer<vtkMultiProcessController> Own;
  std::optional<sluice::Compartments> Teams;
  vtkSmartPointer<vtkAlgorithm> Source;
  std::vector<double> Times;
  std::optional<sluice::StepScheduler> Steps;
};
