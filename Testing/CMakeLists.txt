# Tests run the build tree, which has the layout of an installation.
# Open MPI 6, the first of MPI 5, renames these once more, and warns of the old names.
if(MPI_C_VERSION VERSION_GREATER_EQUAL 5)
  set(placement PRTE_MCA_mapby=:oversubscribe PRTE_MCA_bindto=none)
else()
  set(placement
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none)
endif()
set(mpi_environment ${placement}
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl_tcp_if_include=lo
  MPIR_CVAR_CH4_PROGRESS_THROTTLE=1 MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=64)
execute_process(COMMAND id -u OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
if(user STREQUAL "0")
  list(APPEND mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
endif()

add_library(TestNaps MODULE Programs/naps.c)
add_library(TestFaults MODULE Programs/faults.c)
add_library(TestNfs MODULE Programs/nfs.c)
foreach(preloaded TestNaps TestFaults TestNfs)
  target_link_libraries(${preloaded} PRIVATE SluiceWarnings ${CMAKE_DL_LIBS})
endforeach()

function(sluice_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "COMMAND;ENVIRONMENT")
  add_test(NAME "${name}" COMMAND ${arg_COMMAND} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set(environment ${mpi_environment}
    "PV_PLUGIN_PATH=${PROJECT_BINARY_DIR}/lib/${SLUICE_PLUGIN_SUBDIR}"
    "PYTHONPATH=${PROJECT_BINARY_DIR}/${SLUICE_PYTHON_DIR}"
    "SLUICE_BUILD_DIR=${PROJECT_BINARY_DIR}"
    PYTHONDONTWRITEBYTECODE=1 "LD_PRELOAD=$<TARGET_FILE:TestNaps>" ${arg_ENVIRONMENT})
  set_tests_properties("${name}" PROPERTIES TIMEOUT 1800 LABELS "${arg_LABEL}" ENVIRONMENT "${environment}")
endfunction()

# Over TCP, as between nodes: shared memory hides stalls.
set(mpirun "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG})
set(over_tcp "${CMAKE_COMMAND}" -E env OMPI_MCA_btl=tcp,self)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS Core/*.cxx)
add_executable(CoreTests ${sources} Fuzz/Targets.cxx)
set_target_properties(CoreTests PROPERTIES UNITY_BUILD "${SLUICE_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(CoreTests PRIVATE $<$<CONFIG:Release>:-O0>)
target_compile_definitions(CoreTests PRIVATE SLUICE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(CoreTests PRIVATE
  Sluice::Core SluiceWarnings GTest::gmock rapidcheck PkgConfig::NetCdf PkgConfig::Highway)
add_dependencies(CoreTests TestNaps)

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=fuzzer")
  add_executable(Fuzzer Fuzz/Fuzzer.cxx Fuzz/Targets.cxx)
  target_compile_definitions(Fuzzer PRIVATE SLUICE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(Fuzzer PRIVATE Sluice::Core SluiceWarnings -fsanitize=fuzzer)
endif()

sluice_add_test(Core LABEL core COMMAND CoreTests --gtest_brief=1 --gtest_filter=-Huge*)
sluice_add_test(Core.Huge LABEL full COMMAND ${over_tcp} ${mpirun} 2 $<TARGET_FILE:CoreTests> --gtest_filter=Huge*)
foreach(ranks 3 5)
  sluice_add_test(Core.${ranks}Ranks LABEL core
    COMMAND ${over_tcp} ${mpirun} ${ranks} $<TARGET_FILE:CoreTests> --gtest_brief=1 --gtest_filter=Collective*)
endforeach()

sluice_add_test(InSitu.4Ranks LABEL insitu
  COMMAND ${mpirun} 4 "${Python3_EXECUTABLE}" -m pytest Testing/InSitu -k "not (restarts.py and place)")
sluice_add_test(InSitu.6RanksOverTcp LABEL insitu
  COMMAND ${over_tcp} ${mpirun} 6 "${Python3_EXECUTABLE}" -m pytest Testing/InSitu -k "not restarts.py")
sluice_add_test(InSitu.Restarts LABEL full
  COMMAND ${over_tcp} ${mpirun} 6 "${Python3_EXECUTABLE}" -m pytest Testing/InSitu/test_restarts.py)
if(TARGET Sluice::Fortran)
  find_package(MPI REQUIRED COMPONENTS Fortran)
  add_executable(FortranSections Programs/sections.f90)
  target_link_libraries(FortranSections PRIVATE Sluice::Fortran MPI::MPI_Fortran)
  add_executable(FortranWriter Programs/writer.f90)
  file(GLOB module_folders "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/fortran/gfortran-mod-*")
  find_path(SLUICE_PNETCDF_MODULE_DIR pnetcdf.mod REQUIRED PATHS ${module_folders})
  find_path(SLUICE_HDF5_MODULE_DIR hdf5.mod REQUIRED HINTS ${ParallelHdf5_INCLUDE_DIRS})
  find_library(SLUICE_HDF5_FORTRAN_LIBRARY NAMES hdf5_openmpi_fortran hdf5_fortran REQUIRED)
  target_include_directories(FortranWriter PRIVATE "${SLUICE_PNETCDF_MODULE_DIR}" "${SLUICE_HDF5_MODULE_DIR}")
  target_link_libraries(FortranWriter PRIVATE
    MPI::MPI_Fortran "${SLUICE_HDF5_FORTRAN_LIBRARY}" PkgConfig::ParallelHdf5 "${SLUICE_PNETCDF_LIBRARY}")
endif()
add_executable(RandomCalls Programs/RandomCalls.cxx Programs/RandomHdf5.cxx Programs/RandomPnetcdf.cxx)
set_target_properties(RandomCalls PROPERTIES UNITY_BUILD "${SLUICE_UNITY}")
target_compile_options(RandomCalls PRIVATE -O1)
target_link_libraries(RandomCalls PRIVATE MPI::MPI_CXX PkgConfig::ParallelHdf5 "${SLUICE_PNETCDF_LIBRARY}" SluiceWarnings)

set(pytest "${Python3_EXECUTABLE}" -m pytest Testing/System)
set(in_situ "insitu.py or preload.py or preload_faults.py")
sluice_add_test(System LABEL system
  COMMAND ${pytest} -m "not alone and not full" -k "not (compartments.py or gui.py or ${in_situ})")
sluice_add_test(System.InSitu LABEL system COMMAND ${pytest} -m "not full" -k "${in_situ}")
sluice_add_test(System.Rest LABEL full COMMAND ${pytest} -m full)
set_tests_properties(System.Rest Core.Huge PROPERTIES RUN_SERIAL ON)
# The longest start first.
set_tests_properties(System System.InSitu PROPERTIES COST 200)

if(SLUICE_PLUGIN)
  set(in_pvbatch $<TARGET_FILE:ParaView::pvbatch> Testing/run_in_pvbatch.py Testing/Pipeline)
  sluice_add_test(Pipeline.1Ranks LABEL pipeline COMMAND ${mpirun} 1 ${in_pvbatch} -m "not faults")
  sluice_add_test(Pipeline.5RanksOverTcp LABEL pipeline COMMAND ${over_tcp} ${mpirun} 5 ${in_pvbatch} -m ranks)
  # What runs on 5 ranks, or is mostly arithmetic and formats, runs on 3 only in the preset `full`.
  set(rest "ranks or corpus.py or formats.py or integration.py or metric.py or sphere.py")
  sluice_add_test(Pipeline.3Ranks LABEL pipeline COMMAND ${mpirun} 3 ${in_pvbatch} -k "not (faults or ${rest})")
  sluice_add_test(Pipeline.3Ranks.Rest LABEL full COMMAND ${mpirun} 3 ${in_pvbatch} -k "${rest}")

  foreach(ranks 1 3)
    set(faults_${ranks} "SLUICE_TEST_FAULTS=${CMAKE_CURRENT_BINARY_DIR}/faults${ranks}"
      "LD_PRELOAD=$<TARGET_FILE:TestNaps>:$<TARGET_FILE:TestFaults>")
  endforeach()
  sluice_add_test(Faults.3Ranks LABEL pipeline ENVIRONMENT ${faults_3} COMMAND ${mpirun} 3 ${in_pvbatch} -m faults)
  sluice_add_test(Faults.1Ranks LABEL full ENVIRONMENT ${faults_1} COMMAND ${mpirun} 1 ${in_pvbatch} -m faults)

  sluice_add_test(System.Compartments LABEL system COMMAND ${pytest} -m "not full" -k compartments.py)
  sluice_add_test(System.Gui LABEL system COMMAND ${pytest} -k gui.py)
  sluice_add_test(System.Alone LABEL system COMMAND ${pytest} -m alone)

  set_tests_properties(System.Alone PROPERTIES RUN_SERIAL ON)
  set_tests_properties(Pipeline.5RanksOverTcp System.Compartments PROPERTIES COST 200)
  set_tests_properties(Pipeline.1Ranks Pipeline.3Ranks PROPERTIES COST 100)
endif()
