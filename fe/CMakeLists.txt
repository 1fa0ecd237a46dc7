trawl_library(fe_sql sql USES core_load core_olap)
trawl_library(fe_binder binder USES fe_sql core_plan)
trawl_library(fe_optimizer optimizer USES fe_binder)
trawl_library(fe_journal journal USES core_net HIDES PkgConfig::xxhash trawl_proto_etcd trawl_proto_journal)
trawl_library(fe_catalog catalog USES fe_journal core_olap HIDES absl::cleanup trawl_proto_catalog)
trawl_library(fe_cluster cluster USES fe_catalog core_rpc HIDES trawl_thrift)
trawl_library(fe_es es USES fe_binder fe_cluster core_es)
trawl_library(fe_olap olap USES fe_binder fe_cluster)
trawl_library(fe_coordinator coordinator USES fe_binder fe_cluster core_rpc)
trawl_library(fe_session session USES fe_coordinator fe_es fe_olap fe_optimizer HIDES absl::cleanup absl::strings
  trawl_proto_leader PRECOMPILES <fe/session/statements/statements.h>)
trawl_library(fe_mysql mysql USES fe_session HIDES absl::cleanup)
trawl_library(fe_http http USES core_http fe_session HIDES absl::strings)
file(GLOB console_files CONFIGURE_DEPENDS http/console/*)
add_custom_command(OUTPUT console_files.cc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/http/console -DHEADER=fe/http/console.h
    -DOUTPUT=console_files.cc -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${console_files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
target_sources(fe_http PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/console_files.cc)
trawl_daemon(trawl-fe main.cc fe_http fe_mysql)
