cmake_minimum_required(VERSION 3.21)
project(Sluice VERSION 0.1.0 LANGUAGES C CXX)

option(SLUICE_PLUGIN "Build the ParaView plugin, and not only Core and the sluice command" ON)
option(SLUICE_TESTS "Build the tests" OFF)
option(SLUICE_BENCHMARKS "Build the benchmarks' helpers" OFF)
option(SLUICE_UNITY "Compile each folder as one source, which is several times faster" ON)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(BUILD_SHARED_LIBS ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# The build tree has the layout of the install tree, and both use relative paths, so that either
# can be run in place or moved.
set(CMAKE_INSTALL_LIBDIR lib)
include(GNUInstallDirs)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/../lib" "$ORIGIN/../../..")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(SLUICE_PLUGIN_SUBDIR sluice/plugins)
set(SLUICE_PYTHON_DIR lib/sluice/python)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(SluiceDependencies)

add_subdirectory(Core)
add_subdirectory(Tools)
if(SLUICE_PLUGIN)
  include(SluicePlugin)
endif()
if(SLUICE_TESTS)
  enable_testing()
  add_subdirectory(Testing)
endif()
if(SLUICE_BENCHMARKS)
  add_subdirectory(Benchmarks)
endif()

install(FILES LICENSE README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
