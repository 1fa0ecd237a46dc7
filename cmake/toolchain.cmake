find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let checkouts share the cache; the sloppiness is what precompiled headers need.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# Fused multiply-add would make a result depend on the processor that computed it.
add_compile_options(-ffp-contract=off)

# simdjson's On-Demand parser picks its kernel when it is compiled.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT TRAWL_PORTABLE)
  add_compile_options(-march=x86-64-v3 -mpclmul)
endif()

if(TRAWL_SANITIZERS)
  add_compile_options(-fsanitize=${TRAWL_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TRAWL_SANITIZERS})
endif()
