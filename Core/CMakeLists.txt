file(GLOB sources CONFIGURE_DEPENDS */*.cxx)
add_library(SluiceCore ${sources})
add_library(Sluice::Core ALIAS SluiceCore)

# In a unity build each layer is one source. Highway includes its sources again, once per CPU type.
set_target_properties(SluiceCore PROPERTIES UNITY_BUILD "${SLUICE_UNITY}" UNITY_BUILD_MODE GROUP)
list(FILTER sources EXCLUDE REGEX "/(Kernels|Decode)\\.cxx$")
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME layer)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${layer}")
endforeach()

target_include_directories(SluiceCore PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
target_include_directories(SluiceCore SYSTEM PRIVATE "${SLUICE_BOOST_INCLUDE_DIR}")
target_compile_features(SluiceCore PUBLIC cxx_std_17)
target_compile_definitions(SluiceCore
  PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX
  # These add build time, and little over the targets next to them.
  PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")
# Fused operations are written out: the compiler's own would make results depend on inlining.
target_compile_options(SluiceCore PRIVATE -ffp-contract=off -fno-trapping-math -fno-semantic-interposition)
target_link_libraries(SluiceCore
  PUBLIC MPI::MPI_C Threads::Threads
  PRIVATE "$<BUILD_INTERFACE:SluiceWarnings>" HDF5::HDF5 TBB::tbb nlohmann_json::nlohmann_json
          PkgConfig::Highway PkgConfig::Deflate PkgConfig::XxHash PkgConfig::Udunits)

install(TARGETS SluiceCore)
