#pragma once

#include <functional>

#include "be/storage/rowset.h"

namespace trawl::be {

// All that a replica stores of itself, besides its blobs.
struct Manifest {
  std::shared_ptr<const olap::Schema> schema;
  VersionPtr newest;
  VersionPtr fallback;  // null once `newest` is known to have been logged

  // A stored.Manifest.
  std::string Encode() const;
  using BlobFinder = std::function<BlobPtr(const std::string& id, size_t size)>;
  static Manifest Decode(const std::string& bytes, const BlobFinder& find_blob);

  std::vector<BlobPtr> Blobs() const;
};

}  // namespace trawl::be
