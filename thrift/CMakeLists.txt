set(sources plan_types.cpp tablets_types.cpp backend_types.cpp BackendService.cpp HeartbeatService.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_command(OUTPUT ${sources}
  COMMAND ${THRIFT_COMPILER} -r --gen cpp:no_skeleton,moveable_types -out ${CMAKE_CURRENT_BINARY_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/backend.thrift
  DEPENDS plan.thrift tablets.thrift backend.thrift)
trawl_generated_library(trawl_thrift ${sources})
target_link_libraries(trawl_thrift PUBLIC PkgConfig::thrift)
