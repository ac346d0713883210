#pragma once

#include "InSitu/Api/Intake.h"
#include "InSitu/Staging/Handover.h"
#include "InSitu/Staging/Stager.h"

namespace sluice::insitu {

/// All that one rank does from sluice_initialize to sluice_finalize. A call that throws IoError has
/// done its own work, and tells of lost output; one that throws InputError was used wrongly.
class Session {
public:
  /// Collective. Throws the same Error on all ranks.
  Session(const std::string& path, MPI_Comm job);

  bool IsStager() const { return Server.has_value(); }
  /// On a stager: returns when the simulation finishes.
  void Serve();

  void BeginStep(Index step, double time);
  /// Lets `add` describe a part of the step that is open. If it throws, so will EndStep.
  void Describe(const std::function<void(Intake&)>& add);
  void EndStep();
  /// What an inline script has last set. Throws InputError.
  const std::vector<double>& GetResult(const std::string& name) const;
  void Finish();

private:
  /// Tells why output was lost, if any was.
  std::string Process(Intake& intake);
  /// Throws if either says that output was lost.
  void ReportLoss(const std::string& first, const std::string& second = "");

  const Communicator Job;
  /// The simulation, or the stagers.
  Communicator Team;
  Settings Wanted;
  Report Counts;
  std::optional<AnalysisGroup> Workers;
  std::optional<Handover> Staging;
  std::optional<Stager> Server;

  std::optional<Intake> Open;
  /// Why the step that is open cannot be taken.
  std::string Refusal;
  std::string FirstLoss;
  /// The last step that was taken, and its time.
  std::optional<std::pair<Index, double>> Latest;
  bool HasWarned = false;
};

} // namespace sluice::insitu
