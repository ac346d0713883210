pkg_check_modules(Fuse REQUIRED IMPORTED_TARGET fuse3)
add_executable(SlowMount SlowMount.cxx)
target_link_libraries(SlowMount PRIVATE PkgConfig::Fuse Threads::Threads SluiceWarnings)

add_executable(ManyBlocks ManyBlocks.cxx)
target_link_libraries(ManyBlocks PRIVATE Sluice::BlockIO PkgConfig::NetCdf SluiceWarnings)

add_executable(Checkpoints Checkpoints.cxx)
target_link_libraries(Checkpoints PRIVATE Sluice::InSitu MPI::MPI_CXX PkgConfig::ParallelHdf5 "${SLUICE_PNETCDF_LIBRARY}" SluiceWarnings)
