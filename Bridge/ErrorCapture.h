#pragma once

#include "SluiceBridgeModule.h"

#include <vtkOutputWindow.h>
#include <vtkSmartPointer.h>

#include <exception>
#include <mutex>
#include <string>
#include <vector>

namespace sluice {

/// Notices what goes wrong in a pipeline while it lives. VTK reports an error and carries on with
/// an empty output, which must not pass for a result.
///
/// It takes our own errors and warnings in place of the output window, and overhears the rest.
class SLUICEBRIDGE_EXPORT ErrorCapture {
public:
  ErrorCapture();
  ErrorCapture(const ErrorCapture&) = delete;
  ~ErrorCapture();

  /// The one that was made last and still lives, or null.
  static ErrorCapture* Innermost();

  void Catch(std::exception_ptr error);
  /// Throws the first error, if there was one.
  void Rethrow() const;

  std::vector<std::string> Warnings;

private:
  void Overhear(vtkObject*, unsigned long, void* text);

  ErrorCapture* Outer;
  vtkSmartPointer<vtkOutputWindow> Window;
  unsigned long Observer;
  std::mutex Lock;
  std::exception_ptr First;
  /// Python prints a traceback in many parts.
  std::string Traceback;
};

} // namespace sluice
