add_library(trawl_options INTERFACE)
target_include_directories(trawl_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(trawl_options INTERFACE -Wall -Wextra -Werror -Wno-missing-field-initializers)
target_link_libraries(trawl_options INTERFACE fmt::fmt Threads::Threads)

set(TRAWL_COMMON_HEADERS <algorithm> <atomic> <chrono> <condition_variable> <deque> <filesystem> <functional> <map> <memory>
  <mutex> <optional> <ranges> <set> <span> <string> <thread> <unordered_map> <variant> <vector> <fmt/format.h>)

# Holds the precompiled header that most targets reuse.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cc CONTENT "")
add_library(trawl_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cc)
target_link_libraries(trawl_precompiled PRIVATE trawl_options)
target_precompile_headers(trawl_precompiled PRIVATE ${TRAWL_COMMON_HEADERS})

# trawl_configure(target headers...): one of its own repays a target with many files that include the same heavy headers.
function(trawl_configure target)
  target_link_libraries(${target} PUBLIC trawl_options)
  if(ARGN)
    target_precompile_headers(${target} PRIVATE ${TRAWL_COMMON_HEADERS} ${ARGN})
  else()
    target_precompile_headers(${target} REUSE_FROM trawl_precompiled)
  endif()
endfunction()

# trawl_library(name folder USES public... HIDES private... PRECOMPILES headers...): every source file of the folder.
function(trawl_library name folder)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "USES;HIDES;PRECOMPILES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_library(${name} STATIC ${sources})
  trawl_configure(${name} ${ARG_PRECOMPILES})
  target_link_libraries(${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_HIDES})
endfunction()

function(trawl_daemon name source)
  add_executable(${name} ${source} $<TARGET_OBJECTS:trawl_cpu_check>)
  trawl_configure(${name})
  target_link_libraries(${name} PRIVATE ${ARGN})
  if(NOT TRAWL_SANITIZERS) # which bring their own allocator
    target_link_libraries(${name} PRIVATE PkgConfig::jemalloc)
  elseif(TRAWL_SANITIZERS STREQUAL "thread")
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:trawl_tsan_grpc>)
  endif()
endfunction()

# `generated` builds only the RPC and record sources, which is all that the linter needs.
add_custom_target(generated)

function(trawl_generated_library name)
  add_library(${name} STATIC ${ARGN})
  target_include_directories(${name} SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
  add_custom_target(${name}_sources DEPENDS ${ARGN})
  add_dependencies(${name} ${name}_sources)
  add_dependencies(generated ${name}_sources)
endfunction()
