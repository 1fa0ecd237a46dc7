#pragma once

#include <fcntl.h>

#include <atomic>
#include <memory>

#include "core/base/file.h"

namespace trawl::be {

// Immutable bytes, under an id that is the same on every backend that has them. They are a file, or else they are held
// in memory and stored in the database with the manifest that first names them. Thread-safe.
class Blob {
 public:
  Blob(std::string id, std::filesystem::path file, size_t size)
      : id_(std::move(id)), file_(std::move(file)), size_(size) {}
  Blob(std::string id, std::string bytes) : id_(std::move(id)), size_(bytes.size()), bytes_(std::move(bytes)) {}

  const std::string& id() const { return id_; }
  size_t size() const { return size_; }
  bool is_file() const { return !file_.empty(); }
  std::string name() const { return is_file() ? file_.string() : id_; }

  std::string Read(size_t offset, size_t size) const;

  // Whoever finds its bytes wrong calls this. The failure is one after which a query tries another replica.
  [[noreturn]] void FailDamaged(std::string_view problem) const;
  // Until it has been copied here again.
  bool is_damaged() const { return is_damaged_; }

 private:
  friend class BlobStore;

  const std::string id_;
  const std::filesystem::path file_;
  const size_t size_;
  const std::string bytes_;
  mutable std::atomic<bool> is_in_database_ = false;
  mutable std::atomic<bool> is_damaged_ = false;
};

using BlobPtr = std::shared_ptr<const Blob>;

}  // namespace trawl::be
