# trawl_proto(name [SERVICE]): the library trawl_proto_<name>.
function(trawl_proto name)
  set(out ${CMAKE_CURRENT_BINARY_DIR})
  set(sources ${out}/${name}.pb.cc)
  set(libraries protobuf::libprotobuf)
  if(ARGN)
    list(APPEND sources ${out}/${name}.grpc.pb.cc)
    list(APPEND libraries PkgConfig::grpc)
    set(service_options --grpc_out=${out} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN})
  endif()
  add_custom_command(OUTPUT ${sources}
    COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${out} ${service_options} ${name}.proto
    DEPENDS ${name}.proto)
  trawl_generated_library(trawl_proto_${name} ${sources})
  target_link_libraries(trawl_proto_${name} PUBLIC ${libraries})
endfunction()

trawl_proto(catalog)
trawl_proto(journal)
trawl_proto(olap)
trawl_proto(etcd SERVICE)
trawl_proto(exchange SERVICE)
trawl_proto(leader SERVICE)
trawl_proto(replica SERVICE)
