trawl_library(be_es es USES be_cache core_rpc HIDES absl::flat_hash_map absl::strings simdjson::simdjson)
trawl_library(be_exchange exchange USES core_net core_plan HIDES trawl_proto_exchange)
trawl_library(be_cache cache USES core_expr absl::flat_hash_map)
trawl_library(be_storage storage USES be_cache core_olap
  HIDES PkgConfig::lz4 PkgConfig::zstd roaring::roaring PkgConfig::rocksdb trawl_proto_olap)
trawl_library(be_olap olap USES be_storage core_load core_rpc HIDES trawl_proto_replica)
trawl_library(be_load load USES core_exec core_load HIDES absl::flat_hash_map simdjson::simdjson)
trawl_library(be_service service USES be_es be_exchange be_load be_olap core_http HIDES PkgConfig::grpc trawl_thrift)
trawl_daemon(trawl-be main.cc be_service)
if(TRAWL_SANITIZERS MATCHES undefined)
  target_compile_options(be_es PRIVATE -fno-sanitize=function) # Clang 14 cannot compile a coroutine with it
endif()
