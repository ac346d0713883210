/**
 * @class vtkSluiceTeam
 * @brief Makes each compartment of a symmetric job a ParaView of its own, and deals it steps.
 *
 * It is what `sluice.time_compartments` drives. All methods but the getters are collective.
 */
#ifndef vtkSluiceTeam_h
#define vtkSluiceTeam_h

#include "SluiceExecutiveModule.h"

#include <vtkObject.h>

#include <memory>

class vtkAlgorithm;

class SLUICEEXECUTIVE_EXPORT vtkSluiceTeam : public vtkObject {
public:
  static vtkSluiceTeam* New();
  vtkTypeMacro(vtkSluiceTeam, vtkObject);
  vtkSluiceTeam(const vtkSluiceTeam&) = delete;
  void operator=(const vtkSluiceTeam&) = delete;

  vtkSetMacro(Size, int);
  /// Replaces the global controller with the compartment's, until Dissolve.
  void Form();
  void Dissolve();

  void SetSource(vtkAlgorithm* source);
  /// Starts to deal the source's steps, once all compartments have left those before.
  void Deal();
  /// In one compartment: takes its next step. After the last, waits for the other compartments.
  void Claim();

  /// This compartment's number, their count, and the step that it has taken or -1.
  vtkGetVector3Macro(Standing, int);

protected:
  vtkSluiceTeam();
  ~vtkSluiceTeam() override;

private:
  void CloseDeal();

  int Size = 1;
  int Standing[3] = {0, 1, -1};
  struct State;
  std::unique_ptr<State> Self;
};

#endif
