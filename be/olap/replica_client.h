#pragma once

#include <memory>
#include <optional>

#include "be/storage/tablet_store.h"
#include "core/base/address.h"
#include "core/base/future.h"
#include "core/net/security.h"
#include "core/olap/scan.h"

namespace trawl::rpc {
class Channels;
}

namespace trawl::be {

// The calls of proto/replica.proto. Thread-safe.
class ReplicaClient {
 public:
  struct Segment {
    std::string query_id;
    int64_t tablet;
    bool deletes;
    std::string blob;
    std::string bytes;
  };

  struct Reply {
    std::string data;
    std::optional<Error> failure;
  };

  explicit ReplicaClient(const Security& security);
  ~ReplicaClient();

  Future<Reply> Stage(const Address& backend, const Segment& segment);

  // Brings the store's replica to that version, with the blobs that it lacks. Blocks.
  olap::CopyResult Copy(const Address& source, const olap::TabletVersion& wanted, TabletStore& store);

 private:
  std::unique_ptr<rpc::Channels> channels_;
};

}  // namespace trawl::be
