// PnetCDF's calls that make a file or write a variable. Its Fortran calls these too.

#include "Preload/PnetcdfWatch.h"
#include "Preload/Process.h"

#include <pnetcdf.h>

namespace sluice::preload {
namespace {

#define SLUICE_PNETCDF Library::Of(__builtin_return_address(0), "ncmpi_inq_libvers")
/// The function that the hook `name` stands in front of.
#define SLUICE_BEHIND(name)                                                                        \
  static const auto real = reinterpret_cast<decltype(&Hook_##name)>(SLUICE_PNETCDF.Find(#name))

using Numbers = const MPI_Offset*;

/// Some values were out of range for the file's type, and all others are written.
bool HasWritten(int result) {
  return result == NC_NOERR || result == NC_ERANGE;
}

int AfterPut(int result, const Put& put, Timing timing, const int* request = nullptr) {
  NotePut(put.File, HasWritten(result) ? &put : nullptr, timing, request ? *request : NC_REQ_NULL);
  return result;
}

template <typename Real>
int Wait(Real real, int file, int count, int* requests, int* statuses, bool writes, bool together) {
  const std::vector<int> before(requests, requests + (requests ? std::max(0, count) : 0));
  const int result = real(file, count, requests, statuses);
  NoteWait(file, count, before, writes && HasWritten(result), together);
  return result;
}

/// From 1.15 on, PnetCDF writes by a driver of its own unless it is told to use MPI-IO, which is
/// where writes are deferred. A driver that the program names stays.
class HintsForMpiIo {
public:
  explicit HintsForMpiIo(MPI_Info given) {
    given == MPI_INFO_NULL ? MPI_Info_create(&Info) : MPI_Info_dup(given, &Info);
    int count = 0;
    MPI_Info_get_nkeys(Info, &count);
    std::array<char, MPI_MAX_INFO_KEY + 1> key{};
    bool named = false;
    for (int i = 0; i < count && !named; ++i) {
      MPI_Info_get_nthkey(Info, i, key.data());
      named = std::string_view(key.data()) == "nc_driver";
    }
    if (!named)
      MPI_Info_set(Info, "nc_driver", "mpiio");
  }
  HintsForMpiIo(const HintsForMpiIo&) = delete;
  ~HintsForMpiIo() { MPI_Info_free(&Info); }

  MPI_Info Info = MPI_INFO_NULL;
};

} // namespace

SLUICE_HOOK(int, ncmpi_create,
            (MPI_Comm ranks, const char* path, int mode, MPI_Info info, int* file)) {
  const Library library = SLUICE_PNETCDF;
  int result = NC_NOERR;
  {
    Creation creation(path, ranks, (mode & NC_NOCLOBBER) != 0);
    result = SLUICE_IN(library, ncmpi_create)(
        ranks, path, mode, creation.File ? HintsForMpiIo(info).Info : info, file);
    // Here the file is made even so, with the first rank's mode.
    creation.Succeeded = result == NC_NOERR || result == NC_EMULTIDEFINE_CMODE;
    if (!creation.Succeeded)
      return result;
  }
  NoteOpen(library, *file, ranks, path, true);
  return result;
}

SLUICE_HOOK(int, ncmpi_open,
            (MPI_Comm ranks, const char* path, int mode, MPI_Info info, int* file)) {
  const Library library = SLUICE_PNETCDF;
  const int result = SLUICE_IN(library, ncmpi_open)(ranks, path, mode, info, file);
  if (result == NC_NOERR && (mode & NC_WRITE) != 0) {
    NoteReopening(ranks);
    NoteOpen(library, *file, ranks, path, false);
  }
  return result;
}

#define SLUICE_NOTES(name, note)                                                                   \
  SLUICE_HOOK(int, name, (int file)) {                                                             \
    SLUICE_BEHIND(name);                                                                           \
    const int result = real(file);                                                                 \
    note;                                                                                          \
    return result;                                                                                 \
  }
SLUICE_NOTES(ncmpi_close, NoteClose(file))
SLUICE_NOTES(ncmpi_abort, NoteClose(file))
SLUICE_NOTES(ncmpi_end_indep_data, NotePut(file, nullptr, Timing::Collective, NC_REQ_NULL))

#define SLUICE_WAIT(name, writes, together)                                                        \
  SLUICE_HOOK(int, name, (int file, int count, int* requests, int* statuses)) {                    \
    SLUICE_BEHIND(name);                                                                           \
    return Wait(real, file, count, requests, statuses, writes, together);                          \
  }
SLUICE_WAIT(ncmpi_wait, true, false)
SLUICE_WAIT(ncmpi_wait_all, true, true)
SLUICE_WAIT(ncmpi_cancel, false, false)

// Each put is one of four timings of one of six forms, with a type in its name or in its arguments.
// The lists of parameters, of arguments and of a Put's members come in parentheses.

#define SLUICE_LIST(...) __VA_ARGS__
#define SLUICE_PUT(name, timing, parameters, arguments, members)                                   \
  SLUICE_HOOK(int, name, (int file, int variable, SLUICE_LIST parameters)) {                       \
    SLUICE_BEHIND(name);                                                                           \
    return AfterPut(real(file, variable, SLUICE_LIST arguments),                                   \
                    {file, variable, data, SLUICE_LIST members}, Timing::timing);                  \
  }
#define SLUICE_POST(name, timing, parameters, arguments, members)                                  \
  SLUICE_HOOK(int, name, (int file, int variable, SLUICE_LIST parameters, int* request)) {         \
    SLUICE_BEHIND(name);                                                                           \
    return AfterPut(real(file, variable, SLUICE_LIST arguments, request),                          \
                    {file, variable, data, SLUICE_LIST members}, Timing::timing, request);         \
  }
#define SLUICE_TIMINGS(form, ...)                                                                  \
  SLUICE_PUT(ncmpi_put_##form, Independent, __VA_ARGS__)                                           \
  SLUICE_PUT(ncmpi_put_##form##_all, Collective, __VA_ARGS__)                                      \
  SLUICE_POST(ncmpi_iput_##form, Posted, __VA_ARGS__)                                              \
  SLUICE_POST(ncmpi_bput_##form, Buffered, __VA_ARGS__)

// clang-format off
#define SLUICE_FORMS(ending, parameters, arguments, members)                                       \
  SLUICE_TIMINGS(var##ending, parameters, arguments, (SLUICE_LIST members, Put::Whole))            \
  SLUICE_TIMINGS(var1##ending, (Numbers start, SLUICE_LIST parameters),                            \
    (start, SLUICE_LIST arguments), (SLUICE_LIST members, Put::One, 1, &start))                    \
  SLUICE_TIMINGS(vara##ending, (Numbers start, Numbers count, SLUICE_LIST parameters),             \
    (start, count, SLUICE_LIST arguments), (SLUICE_LIST members, Put::Boxes, 1, &start, &count))   \
  SLUICE_TIMINGS(vars##ending, (Numbers start, Numbers count, Numbers steps, SLUICE_LIST parameters), \
    (start, count, steps, SLUICE_LIST arguments),                                                  \
    (SLUICE_LIST members, Put::Boxes, 1, &start, &count, steps))                                   \
  SLUICE_TIMINGS(varm##ending,                                                                     \
    (Numbers start, Numbers count, Numbers steps, Numbers map, SLUICE_LIST parameters),            \
    (start, count, steps, map, SLUICE_LIST arguments),                                             \
    (SLUICE_LIST members, Put::Boxes, 1, &start, &count, steps, map))                              \
  SLUICE_TIMINGS(varn##ending,                                                                     \
    (int boxes, const Numbers* starts, const Numbers* counts, SLUICE_LIST parameters),             \
    (boxes, starts, counts, SLUICE_LIST arguments),                                                \
    (SLUICE_LIST members, Put::Boxes, boxes, starts, counts))
#define SLUICE_TYPED(ending, type) SLUICE_FORMS(ending, (const void* data), (data), (-1, type))

SLUICE_FORMS(, (const void* data, MPI_Offset size, MPI_Datatype type), (data, size, type), (size, type))
SLUICE_TYPED(_schar, MPI_SIGNED_CHAR) SLUICE_TYPED(_uchar, MPI_UNSIGNED_CHAR)
SLUICE_TYPED(_short, MPI_SHORT) SLUICE_TYPED(_ushort, MPI_UNSIGNED_SHORT)
SLUICE_TYPED(_int, MPI_INT) SLUICE_TYPED(_uint, MPI_UNSIGNED) SLUICE_TYPED(_long, MPI_LONG)
SLUICE_TYPED(_longlong, MPI_LONG_LONG) SLUICE_TYPED(_ulonglong, MPI_UNSIGNED_LONG_LONG)
SLUICE_TYPED(_float, MPI_FLOAT) SLUICE_TYPED(_double, MPI_DOUBLE)
// clang-format on

} // namespace sluice::preload
