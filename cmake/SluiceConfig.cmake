include(CMakeFindDependencyMacro)
# Sluice uses only the C interface of MPI.
set(MPI_CXX_SKIP_MPICXX ON)
find_dependency(MPI COMPONENTS CXX)
include("${CMAKE_CURRENT_LIST_DIR}/SluiceTargets.cmake")
