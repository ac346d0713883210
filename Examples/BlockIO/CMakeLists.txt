# cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(Speed LANGUAGES CXX)
if(NOT TARGET Sluice::BlockIO)
  find_package(Sluice REQUIRED)
endif()
add_executable(speed Speed.cxx)
target_link_libraries(speed PRIVATE Sluice::BlockIO)
