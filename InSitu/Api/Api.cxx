// The C functions: here errors become statuses.

#include "InSitu/Api/QuietFloats.h"
#include "InSitu/Api/Refusal.h"
#include "InSitu/Api/Session.h"

namespace sluice::insitu {
namespace {

/// Not destroyed at exit, when MPI may be gone.
struct Process {
  std::unique_ptr<Session> Current;
  std::string LastError;
  /// Why there is no session.
  std::string Excuse = "Call sluice_initialize first.";
};

Process& This() {
  static auto* process = new Process;
  return *process;
}

int Fail(int status, const std::string& message) {
  This().LastError = message;
  return status;
}

int Call(const std::function<void()>& work) {
  const QuietFloats quiet;
  try {
    Communicator().RunCollectively(work);
    return SLUICE_OK;
  } catch (const InputError& error) {
    return Fail(SLUICE_BAD_CALL, error.what());
  } catch (const IoError& error) {
    return Fail(SLUICE_WRITE_FAILED, error.what());
  } catch (const Error& error) {
    return Fail(SLUICE_FAILED, error.what());
  }
}

Session& Current() {
  if (!This().Current)
    throw InputError("Sluice is not running. ", This().Excuse);
  return *This().Current;
}

template <typename... Descriptions>
int AddPart(int* part, const Descriptions*... descriptions) {
  if (part)
    *part = -1;
  return Call([&] {
    Current().Describe([&](Intake& intake) {
      if ((!descriptions || ...) || !part)
        throw InputError("The description, or the place for the part's number, is null.");
      *part = intake.Add(*descriptions...);
    });
  });
}

void RequireNumbers(const char* name, const double* values, int count) {
  if (!name || !*name || !values || count < 1)
    throw InputError("A parameter or a result needs a name, and one number or more.");
}

/// Else the stagers of a simulation that forgets sluice_finalize would wait for ever.
void FinalizeWithMpi() {
  const auto finalize = [](MPI_Comm, int, void*, void*) {
    if (This().Current)
      sluice_finalize();
    return MPI_SUCCESS;
  };
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finalize, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  MPI_Comm_free_keyval(&key);
}

} // namespace

int Refuse(const std::string& reason) {
  return Call([&] { Current().Describe([&](Intake&) { throw InputError(reason); }); });
}

} // namespace sluice::insitu

using namespace sluice;
using namespace sluice::insitu;

int sluice_initialize(const char* settings, MPI_Comm job, MPI_Comm* simulation) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (simulation)
    *simulation = job;
  if (!started || ended || !settings || !simulation || job == MPI_COMM_NULL)
    return Fail(SLUICE_BAD_CALL, "Call sluice_initialize after MPI_Init, with no null argument.");
  std::unique_ptr<Session>& session = This().Current;
  if (session)
    return Fail(SLUICE_BAD_CALL, "Sluice is running already.");
  const int status = Call([&] { session = std::make_unique<Session>(settings, job); });
  const bool stages = session && session->IsStager();
  int rank = 0;
  MPI_Comm_rank(job, &rank);
  MPI_Comm_split(job, stages ? MPI_UNDEFINED : 0, rank, simulation);
  if (status != SLUICE_OK) {
    This().Excuse = This().LastError;
    return status == SLUICE_FAILED ? status : SLUICE_BAD_SETTINGS;
  }
  FinalizeWithMpi();
  return stages ? Call([&] { session->Serve(); }) : SLUICE_OK;
}

int sluice_begin_step(int64_t step, double time) {
  return Call([&] { Current().BeginStep(step, time); });
}

int sluice_add_block(const sluice_block* block, int* part) {
  return AddPart(part, block);
}

int sluice_add_cells(const sluice_cells* cells, int* part) {
  return AddPart(part, cells);
}

int sluice_add_curvilinear_block(const sluice_block* block, const sluice_field* places, int* part) {
  return AddPart(part, block, places);
}

int sluice_set_channel(const char* name) {
  return Call(
      [&] { Current().Describe([&](Intake& intake) { intake.Channel = name ? name : ""; }); });
}

int sluice_add_parameter(const char* name, const double* values, int count) {
  return Call([&] {
    Current().Describe([&](Intake& intake) {
      RequireNumbers(name, values, count);
      intake.Parameters[name].assign(values, values + count);
    });
  });
}

int sluice_get_result(const char* name, double* values, int count) {
  return Call([&] {
    RequireNumbers(name, values, count);
    const std::vector<double>& result = Current().GetResult(name);
    if (static_cast<Index>(result.size()) != count)
      throw InputError("The result \"", name, "\" has ", result.size(), " numbers, and not ", count,
                       ".");
    std::copy(result.begin(), result.end(), values);
  });
}

int sluice_add_field(int part, const sluice_field* field) {
  return Call([&] {
    Current().Describe([&](Intake& intake) {
      if (!field)
        throw InputError("The field's description is null.");
      intake.Add(part, *field);
    });
  });
}

int sluice_end_step() {
  return Call([] { Current().EndStep(); });
}

int sluice_finalize() {
  return Call([] {
    Current();
    This().Excuse = "sluice_finalize has been called.";
    const std::unique_ptr<Session> session = std::move(This().Current);
    session->Finish();
  });
}

const char* sluice_last_error() {
  return This().LastError.c_str();
}
