# Set before ParaView is found, so that we and VTK share one HDF5.
set(HDF5_PREFER_PARALLEL ON)
set(MPI_CXX_SKIP_MPICXX ON)

if(SLUICE_PLUGIN)
  include(SluiceFindParaView)
endif()

find_package(MPI REQUIRED COMPONENTS C)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_path(SLUICE_BOOST_INCLUDE_DIR boost/asio/thread_pool.hpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy>=1.0.3)
pkg_check_modules(Deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(XxHash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
pkg_check_modules(Udunits REQUIRED IMPORTED_TARGET udunits)

add_library(SluiceWarnings INTERFACE)
target_compile_options(SluiceWarnings INTERFACE -Wall -Wextra -Wno-missing-field-initializers)
