file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cxx)
add_library(SluiceCore ${sources})
add_library(Sluice::Core ALIAS SluiceCore)

# In a unity build each layer is one source. Highway includes its sources again, once per CPU type.
set_target_properties(SluiceCore PROPERTIES UNITY_BUILD "${SLUICE_UNITY}" UNITY_BUILD_MODE GROUP)
list(FILTER sources EXCLUDE REGEX "/(Kernels|Decode|Moments|ClassifyRow|Transports)\\.cxx$")
foreach(source IN LISTS sources)
  cmake_path(RELATIVE_PATH source)
  string(REGEX MATCH "^[^/]+" layer "${source}")
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${layer}")
endforeach()

target_include_directories(SluiceCore PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${CMAKE_CURRENT_SOURCE_DIR}/Include>" "$<INSTALL_INTERFACE:include>")
target_include_directories(SluiceCore SYSTEM PRIVATE "${SLUICE_BOOST_INCLUDE_DIR}" "${SLUICE_METIS_INCLUDE_DIR}"
  "${SLUICE_UDUNITS_INCLUDE_DIR}")
target_include_directories(SluiceCore SYSTEM PUBLIC "$<BUILD_INTERFACE:${SLUICE_CEREAL_INCLUDE_DIR}>")
target_compile_features(SluiceCore PUBLIC cxx_std_17)
target_compile_definitions(SluiceCore
  PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX
  # These add build time, and little over the targets next to them.
  PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")
# Fused operations are written out: the compiler's own would make results depend on inlining.
target_compile_options(SluiceCore PRIVATE -ffp-contract=off -fno-trapping-math -fno-math-errno -fno-semantic-interposition
  -fopenmp-simd)
# A few numbers that were just stored one by one are slow to load as a vector.
set_source_files_properties(Advection/Meshes/MeshSampler.cxx Advection/Meshes/MeshQueries.cxx Advection/Meshes/MeshCell.cxx
  PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(SluiceCore
  PUBLIC "$<BUILD_INTERFACE:MPI::MPI_CXX>" "$<BUILD_INTERFACE:Threads::Threads>"
  PRIVATE "$<BUILD_INTERFACE:SluiceWarnings>" HDF5::HDF5 nlohmann_json::nlohmann_json
          PkgConfig::Highway PkgConfig::Deflate PkgConfig::XxHash PkgConfig::Proj
          PkgConfig::MuParser PkgConfig::NetCdf PkgConfig::Lzf PkgConfig::Zstd PkgConfig::Lz4
          PkgConfig::Lzma PkgConfig::Xml "$<BUILD_INTERFACE:SluiceOptional>" "${SLUICE_METIS_LIBRARY}"
          "${SLUICE_UDUNITS_LIBRARY}")

# Other programs get the block I/O layer, through the headers of Include/.
add_library(Sluice::BlockIO ALIAS SluiceCore)
set_target_properties(SluiceCore PROPERTIES EXPORT_NAME BlockIO)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(SluiceConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS SluiceCore EXPORT SluiceTargets)
install(DIRECTORY Include/sluice DESTINATION include)
install(EXPORT SluiceTargets NAMESPACE Sluice:: DESTINATION lib/cmake/Sluice)
install(FILES ../cmake/SluiceConfig.cmake "${CMAKE_CURRENT_BINARY_DIR}/SluiceConfigVersion.cmake"
  DESTINATION lib/cmake/Sluice)
