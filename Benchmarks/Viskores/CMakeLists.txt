# A project of its own, so that the peer's libraries never meet Sluice's.
cmake_minimum_required(VERSION 3.21)
project(ViskoresPeer LANGUAGES C CXX)
find_package(Viskores REQUIRED)
add_executable(Trace Trace.cxx)
target_link_libraries(Trace PRIVATE viskores::filter_flow)
# A prebuilt Viskores may bring a newer C++ library than the compiler's, found when it runs.
target_link_options(Trace PRIVATE LINKER:--allow-shlib-undefined)
