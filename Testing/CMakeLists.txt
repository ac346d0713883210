# Tests run the build tree, which has the layout of an installation.
set(mpi_environment
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1)
execute_process(COMMAND id -u OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
if(user STREQUAL "0")
  list(APPEND mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
endif()

function(sluice_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "COMMAND")
  add_test(NAME "${name}" COMMAND ${arg_COMMAND} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set(environment ${mpi_environment}
    "PV_PLUGIN_PATH=${PROJECT_BINARY_DIR}/lib/${SLUICE_PLUGIN_SUBDIR}"
    "PYTHONPATH=${PROJECT_BINARY_DIR}/${SLUICE_PYTHON_DIR}"
    "SLUICE_BUILD_DIR=${PROJECT_BINARY_DIR}"
    PYTHONDONTWRITEBYTECODE=1)
  set_tests_properties("${name}" PROPERTIES TIMEOUT 600 LABELS "${arg_LABEL}" ENVIRONMENT "${environment}")
endfunction()

# Over TCP, as between nodes: shared memory hides stalls.
set(mpirun "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG})
set(over_tcp "${CMAKE_COMMAND}" -E env OMPI_MCA_btl=tcp,self OMPI_MCA_btl_tcp_if_include=lo)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS Core/*.cxx)
add_executable(CoreTests ${sources})
set_target_properties(CoreTests PROPERTIES UNITY_BUILD "${SLUICE_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(CoreTests PRIVATE -O1)
target_link_libraries(CoreTests PRIVATE
  Sluice::Core SluiceWarnings GTest::gmock rapidcheck PkgConfig::NetCdf PkgConfig::Highway)

sluice_add_test(Core LABEL core COMMAND CoreTests --gtest_brief=1)
foreach(ranks 3 5)
  sluice_add_test(Core.${ranks}Ranks LABEL core
    COMMAND ${over_tcp} ${mpirun} ${ranks} $<TARGET_FILE:CoreTests> --gtest_brief=1 --gtest_filter=Collective*)
endforeach()

set_tests_properties(Core Core.3Ranks Core.5Ranks PROPERTIES RESOURCE_LOCK core)

sluice_add_test(InSitu.4Ranks LABEL insitu
  COMMAND ${mpirun} 4 "${Python3_EXECUTABLE}" -m pytest Testing/InSitu)
sluice_add_test(InSitu.6RanksOverTcp LABEL insitu
  COMMAND ${over_tcp} ${mpirun} 6 "${Python3_EXECUTABLE}" -m pytest Testing/InSitu)
if(TARGET Sluice::Fortran)
  find_package(MPI REQUIRED COMPONENTS Fortran)
  add_executable(FortranSections Programs/sections.f90)
  target_link_libraries(FortranSections PRIVATE Sluice::Fortran MPI::MPI_Fortran)
  find_package(HDF5 REQUIRED COMPONENTS C Fortran)
  add_executable(FortranWriter Programs/writer.f90)
  find_path(SLUICE_PNETCDF_MODULE_DIR pnetcdf.mod REQUIRED
    PATHS "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/fortran/gfortran-mod-15")
  target_include_directories(FortranWriter PRIVATE "${SLUICE_PNETCDF_MODULE_DIR}" ${HDF5_Fortran_INCLUDE_DIRS})
  target_link_libraries(FortranWriter PRIVATE MPI::MPI_Fortran ${HDF5_Fortran_LIBRARIES} "${SLUICE_PNETCDF_LIBRARY}")
endif()
add_executable(RandomCalls Programs/RandomCalls.cxx Programs/RandomHdf5.cxx Programs/RandomPnetcdf.cxx)
set_target_properties(RandomCalls PROPERTIES UNITY_BUILD "${SLUICE_UNITY}")
target_compile_options(RandomCalls PRIVATE -O1)
target_link_libraries(RandomCalls PRIVATE MPI::MPI_CXX HDF5::HDF5 "${SLUICE_PNETCDF_LIBRARY}" SluiceWarnings)

if(SLUICE_PLUGIN)
  foreach(ranks 1 3)
    sluice_add_test(Pipeline.${ranks}Ranks LABEL pipeline
      COMMAND ${mpirun} ${ranks} $<TARGET_FILE:ParaView::pvbatch> Testing/run_in_pvbatch.py Testing/Pipeline)
  endforeach()
  sluice_add_test(Pipeline.5RanksOverTcp LABEL pipeline
    COMMAND ${over_tcp} ${mpirun} 5 $<TARGET_FILE:ParaView::pvbatch> Testing/run_in_pvbatch.py Testing/Pipeline -m ranks)
  sluice_add_test(System LABEL system COMMAND "${Python3_EXECUTABLE}" -m pytest Testing/System
    --ignore Testing/System/test_compartments.py)
  sluice_add_test(System.Compartments LABEL system
    COMMAND "${Python3_EXECUTABLE}" -m pytest Testing/System/test_compartments.py)
  # These count on both cores. Core's tests run beside the suite on one rank.
  set_tests_properties(Pipeline.3Ranks Pipeline.5RanksOverTcp System System.Compartments PROPERTIES RUN_SERIAL ON)
endif()
