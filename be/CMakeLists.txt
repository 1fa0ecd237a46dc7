trawl_library(be_es es USES core_es HIDES absl::flat_hash_map absl::strings simdjson::simdjson)
trawl_library(be_exchange exchange USES core_plan HIDES trawl_proto_exchange)
trawl_library(be_service service USES be_es be_exchange core_rpc HIDES trawl_thrift)
trawl_daemon(trawl-be main.cc be_service)
