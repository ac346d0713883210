# It takes only the headers of PnetCDF and HDF5: the libraries are the program's own.
file(GLOB sources CONFIGURE_DEPENDS *.cxx)
add_library(SluicePreload MODULE ${sources})
set_target_properties(SluicePreload PROPERTIES OUTPUT_NAME sluice_preload
  CXX_VISIBILITY_PRESET hidden UNITY_BUILD "${SLUICE_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(SluicePreload PRIVATE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/Core/Include")
target_include_directories(SluicePreload SYSTEM PRIVATE
  "$<TARGET_PROPERTY:HDF5::HDF5,INTERFACE_INCLUDE_DIRECTORIES>" "${SLUICE_PNETCDF_INCLUDE_DIR}")
# Fortified headers turn some of the calls that it stands in front of into others.
target_compile_options(SluicePreload PRIVATE -U_FORTIFY_SOURCE $<$<CONFIG:Release>:-O1>)
target_link_libraries(SluicePreload PRIVATE MPI::MPI_CXX Threads::Threads SluiceWarnings ${CMAKE_DL_LIBS})
target_link_options(SluicePreload PRIVATE LINKER:--no-undefined)
install(TARGETS SluicePreload DESTINATION lib)
