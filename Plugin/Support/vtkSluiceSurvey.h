/**
 * @class vtkSluiceSurvey
 * @brief Tells the GUI's widgets and the Python package what a source offers, without running it.
 */
#pragma once

#include "SluiceSupportModule.h"

#include <vtkDoubleArray.h>
#include <vtkNew.h>
#include <vtkStringArray.h>

class vtkAlgorithmOutput;

class SLUICESUPPORT_EXPORT vtkSluiceSurvey : public vtkObject {
public:
  static vtkSluiceSurvey* New();
  vtkTypeMacro(vtkSluiceSurvey, vtkObject);

  /// For a reader: tell of all that its files have, whatever its Bounds, TimeRange and Stride.
  vtkSetMacro(Whole, int);
  /// An ISO date to look up; or empty.
  void SetDate(const char* date) { Date = date ? date : ""; }
  /// A time value to look up.
  vtkSetMacro(Time, double);
  /// Keeps no reference to it.
  void Survey(vtkAlgorithmOutput* source);

  vtkDoubleArray* GetTimes() { return Times; }
  /// Empty unless the times are dates.
  vtkStringArray* GetDates() { return Dates; }

  /// The time value of the date; or why it has none.
  vtkGetMacro(TimeOfDate, double);
  const char* GetProblem() { return Problem.c_str(); }

  /// The date of the time value; empty unless the times are dates.
  const char* GetDateOfTime() { return DateOfTime.c_str(); }

  /// These are empty, or 0, for other sources than our reader.
  vtkStringArray* GetVariables() { return Variables; }
  vtkDoubleArray* GetDimensions() { return Dimensions; }
  /// In flat coordinates. Also empty on a flat curvilinear grid, whose points would have to be
  /// read.
  vtkDoubleArray* GetBounds() { return Bounds; }
  vtkGetMacro(MemoryBudget, int);

private:
  int Whole = 0;
  int MemoryBudget = 0;
  std::string Date;
  double TimeOfDate = 0;
  std::string Problem;
  double Time = 0;
  std::string DateOfTime;
  vtkNew<vtkDoubleArray> Times;
  vtkNew<vtkDoubleArray> Dimensions;
  vtkNew<vtkDoubleArray> Bounds;
  vtkNew<vtkStringArray> Dates;
  vtkNew<vtkStringArray> Variables;
};
