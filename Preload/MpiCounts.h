#pragma once

// The calls with large counts, which MPI 4 renames.

#include <mpi.h>

namespace sluice::preload {

#if MPI_VERSION >= 4
constexpr auto GetTypeSize = MPI_Type_size_c;
constexpr auto GetTypeExtent = MPI_Type_get_extent_c;
#else
constexpr auto GetTypeSize = MPI_Type_size_x;
constexpr auto GetTypeExtent = MPI_Type_get_extent_x;
#endif

#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
constexpr auto SetStatusElements = MPI_Status_set_elements_c;
#else
constexpr auto SetStatusElements = MPI_Status_set_elements_x;
#endif

} // namespace sluice::preload
