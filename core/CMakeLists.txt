trawl_library(core_base base HIDES CLI11::CLI11 OpenSSL::Crypto simdjson::simdjson spdlog::spdlog)
trawl_library(core_net net USES core_base HIDES absl::strings OpenSSL::SSL PkgConfig::grpc)
trawl_library(core_http http USES core_net
  HIDES absl::cleanup nlohmann_json::nlohmann_json PkgConfig::httplib PkgConfig::prometheus)
# The precompiled header would not match cpp-httplib's definitions.
set_target_properties(core_http PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
trawl_library(core_column column USES core_base absl::time HIDES FastFloat::fast_float PkgConfig::xxhash)
trawl_library(core_expr expr USES core_column
  HIDES absl::flat_hash_set absl::strings OpenSSL::Crypto PkgConfig::re2 PkgConfig::utf8proc simdjson::simdjson)
trawl_library(core_exec exec USES core_expr)
trawl_library(core_es es USES core_exec nlohmann_json::nlohmann_json HIDES absl::strings CURL::libcurl)
trawl_library(core_olap olap USES core_exec HIDES trawl_proto_olap)
trawl_library(core_load load USES core_column)
trawl_library(core_plan plan USES core_es core_load core_olap)
trawl_library(core_rpc rpc USES core_net core_plan HIDES absl::synchronization OpenSSL::SSL trawl_proto_exchange trawl_thrift)

add_library(trawl_cpu_check OBJECT cpu_check.cc)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT TRAWL_PORTABLE)
  target_compile_options(trawl_cpu_check PRIVATE -march=x86-64)
  target_compile_definitions(trawl_cpu_check PRIVATE TRAWL_NEEDS_X86_64_V3)
endif()

add_library(trawl_tsan_grpc OBJECT tsan_grpc.cc)
