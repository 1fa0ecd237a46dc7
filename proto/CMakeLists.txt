set(out ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT ${out}/catalog.pb.cc
  COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${out} catalog.proto
  DEPENDS catalog.proto)
trawl_generated_library(trawl_proto_catalog ${out}/catalog.pb.cc)
target_link_libraries(trawl_proto_catalog PUBLIC protobuf::libprotobuf)

add_custom_command(OUTPUT ${out}/exchange.pb.cc ${out}/exchange.grpc.pb.cc
  COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${out} --grpc_out=${out}
          --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} exchange.proto
  DEPENDS exchange.proto)
trawl_generated_library(trawl_proto_exchange ${out}/exchange.pb.cc ${out}/exchange.grpc.pb.cc)
target_link_libraries(trawl_proto_exchange PUBLIC protobuf::libprotobuf PkgConfig::grpc)
