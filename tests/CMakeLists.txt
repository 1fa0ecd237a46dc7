find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
pkg_check_modules(mariadb REQUIRED IMPORTED_TARGET libmariadb)

trawl_library(test_support support USES core_base nlohmann_json::nlohmann_json PkgConfig::mariadb HIDES PkgConfig::httplib)
set_source_files_properties(support/mini_cluster.cc PROPERTIES COMPILE_DEFINITIONS
  "TRAWL_FE=\"$<TARGET_FILE:trawl-fe>\";TRAWL_BE=\"$<TARGET_FILE:trawl-be>\"")
# This precompiled header would not match those definitions.
set_source_files_properties(support/mini_cluster.cc support/proxy.cc support/search_server.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

# One program for each folder. They run from the project's root.
function(trawl_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" PRECOMPILES)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${folder}_tests ${sources})
  trawl_configure(${folder}_tests ${ARG_PRECOMPILES})
  target_compile_options(${folder}_tests PRIVATE -O1)
  target_link_libraries(${folder}_tests PRIVATE test_support GTest::gmock ${ARG_UNPARSED_ARGUMENTS})
  add_dependencies(${folder}_tests trawl-fe trawl-be)
endfunction()

set(test_seconds 600)
if(TRAWL_SANITIZERS)
  set(test_seconds 3600)
endif()

function(trawl_test name label)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT ${test_seconds}
    ENVIRONMENT TRAWL_BUILD_DIR=${PROJECT_BINARY_DIR})
endfunction()

add_subdirectory(fuzz)
trawl_tests(unit GTest::gtest_main rapidcheck be_es be_storage fe_olap PkgConfig::re2
  PRECOMPILES <gtest/gtest.h> <rapidcheck/gtest.h>)
trawl_tests(sql)
trawl_tests(sqllogic OpenSSL::Crypto)
trawl_tests(olap GTest::gtest_main PRECOMPILES <gmock/gmock.h>)
trawl_tests(faults GTest::gtest_main fe_journal)
trawl_tests(access GTest::gtest_main be_olap)
if(TRAWL_SANITIZERS STREQUAL "thread") # it makes a daemon's calls
  target_sources(access_tests PRIVATE $<TARGET_OBJECTS:trawl_tsan_grpc>)
endif()
trawl_tests(cluster GTest::gtest_main absl::time OpenSSL::Crypto PRECOMPILES <gmock/gmock.h> <nlohmann/json.hpp>)

# Two tests run at a time, but only one of these: they share the search server, and count its open contexts.
function(trawl_search_test name)
  trawl_test(${ARGV})
  set_tests_properties(${name} PROPERTIES RESOURCE_LOCK search COST 1)
endfunction()

trawl_search_test(sql each-server sql_tests)
foreach(suite Cache Differential LargeIndex)
  trawl_search_test(cluster.${suite} each-server cluster_tests --gtest_filter=${suite}.*)
endforeach()
trawl_search_test(cluster.Locality once cluster_tests --gtest_filter=Locality.*)
trawl_search_test(cluster.rest once cluster_tests --gtest_filter=-Cache.*:Differential.*:LargeIndex.*:Locality.*)
trawl_search_test(faults.search once faults_tests --gtest_filter=*FilesAndArrays)
# Debian's own Python has the drivers. These also share their cluster's ports.
trawl_search_test(clients once /usr/bin/python3 tests/clients/test_clients.py DebianClients)
trawl_search_test(clients.mysql9 once /usr/bin/python3 tests/clients/test_clients.py MySql9)
foreach(subject console docs drivers http packages scripts)
  trawl_search_test(${subject} once /usr/bin/python3 tests/clients/test_${subject}.py)
endforeach()

trawl_test(olap once olap_tests)
trawl_test(faults once faults_tests --gtest_filter=-*FilesAndArrays)
# Both start the two-node search cluster, which has one set of ports and folders.
set_property(TEST faults cluster.Locality APPEND PROPERTY RESOURCE_LOCK search_pair)
trawl_test(access once access_tests)
trawl_test(unit once unit_tests)
set_property(TEST unit APPEND PROPERTY ENVIRONMENT RC_PARAMS=seed=1)
# The public corpus is no part of the project.
set(TRAWL_SQLLOGIC_DIR "$ENV{TRAWL_SQLLOGIC_DIR}" CACHE PATH "Holds sqllogictest's *.test.gz")
if(TRAWL_SQLLOGIC_DIR)
  file(GLOB sqllogic_files ${TRAWL_SQLLOGIC_DIR}/*.test.gz)
endif()
if(sqllogic_files)
  trawl_test(sqllogic once sqllogic_tests 99.5 10 ${sqllogic_files})
endif()
