cmake_minimum_required(VERSION 3.25)
file(STRINGS core/base/version.h version REGEX kVersion)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Trawl VERSION ${version} LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS ON) # the standard library knows __int128 only in GNU mode
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(TRAWL_PORTABLE "Build for any processor of this architecture, at some cost in speed" OFF)
option(TRAWL_TESTS "Build the tests" ON)
set(TRAWL_SANITIZERS "" CACHE STRING "What to pass to -fsanitize")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(thrift)
add_subdirectory(proto)
add_subdirectory(core)
add_subdirectory(fe)
add_subdirectory(be)
add_subdirectory(packaging)
if(TRAWL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
