#include "Core/Advection/TraceSettings.h"

#include "Core/Base/Error.h"

#include <cmath>

namespace sluice {
namespace {

template <typename Value>
void Require(bool holds, const char* property, Value value, const char* what) {
  if (!holds)
    throw InputError(property, " is ", value, ". Make it ", what, ".");
}

template <typename Enum>
void RequireChoice(const char* property, Enum value, Enum first, Enum last) {
  Require(value >= first && value <= last, property, static_cast<int>(value),
          "one of its listed values");
}

} // namespace

void TraceSettings::Validate() const {
  RequireChoice("IntegrationDirection", Way, Direction::Forward, Direction::Both);
  RequireChoice("IntegratorType", Integrator, Method::RungeKutta2, Method::RungeKutta45);
  RequireChoice("IntegrationStepUnit", Unit, StepUnit::Length, StepUnit::Time);
  RequireChoice("Record", Record, Recording::Lines, Recording::Particles);
  RequireChoice("PunctureDirection", PunctureWay, Passage::Along, Passage::Both);
  RequireChoice("InvalidValues", Invalid, InvalidRule::Stop, InvalidRule::Zero);
  Require(InitialStep > 0 && std::isfinite(InitialStep), "InitialStepLength", InitialStep,
          "greater than 0");
  if (Integrator == Method::RungeKutta45) {
    Require(MaximumStep >= 0, "MaximumStepLength", MaximumStep, "0 or more");
    Require(MinimumStep >= 0 && (MinimumStep <= MaximumStep || MaximumStep == 0),
            "MinimumStepLength", MinimumStep, "lie between 0 and MaximumStepLength");
    Require(MaximumError >= 0, "MaximumError", MaximumError, "0 or more");
  }
  Require(MaximumSteps >= 0, "MaximumSteps", MaximumSteps, "0 or more");
  Require(MaximumLength >= 0, "MaximumStreamlineLength", MaximumLength, "0 or more");
  Require(MaximumTime >= 0, "MaximumTime", MaximumTime,
          "0 or more; IntegrationDirection sets the direction");
  Require(TerminalSpeed >= 0, "TerminalSpeed", TerminalSpeed, "0 or more");
  Require(MaximumPunctures >= 0, "MaximumPunctures", MaximumPunctures, "0 or more");
  Require(RecordEvery >= 1, "RecordEvery", RecordEvery, "1 or more");
}

} // namespace sluice
