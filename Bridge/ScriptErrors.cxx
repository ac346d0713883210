#include "Bridge/ScriptErrors.h"

#include "Core/Base/Strings.h"

#include <vtkCallbackCommand.h>
#include <vtkMultiProcessController.h>
#include <vtkNew.h>
#include <vtkOutputWindow.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <utility>

namespace sluice {
namespace {

std::vector<std::string>& RecordedErrors() {
  // Never destroyed: it is read while the process exits.
  static auto* const errors = new std::vector<std::string>;
  return *errors;
}

/// By its name, since a simulation that runs Catalyst is a batch process to ParaView too.
bool IsProgram(const char* name) {
  return StartsWith(program_invocation_short_name, name);
}

/// The other ranks only serve the first. By the time of the exit, nobody can be asked.
bool RunsScript = true;

void FailAfterErrors(int status, void* /*unused*/) {
  if (status != 0 || RecordedErrors().empty())
    return;
  std::cout.flush();
  if (RunsScript)
    std::cerr << "Sluice: the script ends with status 1, after this error: " + RecordedErrors()[0] +
                     '\n';
  std::fflush(nullptr);
  std::_Exit(1);
}

} // namespace

void RecordError(const std::string& message) {
  [[maybe_unused]] static const bool watched =
      (IsProgram("pvbatch") || IsProgram("pvpython")) && on_exit(FailAfterErrors, nullptr) == 0;
  auto* ranks = vtkMultiProcessController::GetGlobalController();
  RunsScript = !ranks || ranks->GetLocalProcessId() == 0;
  std::vector<std::string>& errors = RecordedErrors();
  if (!IsIn(Trim(message), errors))
    errors.push_back(Trim(message));
}

std::vector<std::string> TakeErrors() {
  return std::exchange(RecordedErrors(), {});
}

void RecordErrorsOfServers() {
  if (!IsProgram("pvpython"))
    return;
  vtkNew<vtkCallbackCommand> listener;
  listener->SetCallback([](vtkObject*, unsigned long, void*, void* text) {
    // As "ERROR: In FILE, line N\nvtkSluiceReader (ADDRESS): MESSAGE".
    const std::string shown = text ? static_cast<const char*>(text) : "";
    if (const std::size_t start = shown.find("): ", shown.find("\nvtkSluice"));
        start != std::string::npos)
      RecordError(shown.substr(start + 3));
  });
  vtkOutputWindow::GetInstance()->AddObserver(vtkCommand::ErrorEvent, listener);
}

} // namespace sluice
