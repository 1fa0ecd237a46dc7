#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

#include "be/storage/blob.h"
#include "be/storage/database.h"

namespace trawl::be {

// Makes blobs, and deletes each when the last pointer to it goes. So whatever a stored manifest names must be held.
// Thread-safe; outlives its blobs.
class BlobStore {
 public:
  // Bytes on their way to being a blob. For one thread.
  class Writer {
   public:
    // Unless `is_file`, its size decides.
    Writer(BlobStore& store, std::string id, bool is_file = false)
        : store_(store), id_(std::move(id)), is_file_(is_file) {}
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer();

    void Append(std::string_view bytes);

    // A file is durable when this returns.
    BlobPtr Finish();

   private:
    BlobStore& store_;
    const std::string id_;
    const bool is_file_;
    std::string bytes_;  // until they are enough for a file
    std::filesystem::path draft_;
    std::optional<File> file_;
    size_t size_ = 0;
  };

  BlobStore(Database& database, std::filesystem::path folder);

  static std::string NewId();

  // One that is held in memory, whatever its size.
  BlobPtr Hold(const std::string& id, std::string bytes);

  // Null unless someone holds it.
  BlobPtr Find(const std::string& id);

  // Writes a manifest together with those of its blobs that are not yet stored.
  void Store(Database::Change manifest, const std::vector<BlobPtr>& blobs);

  // At start-up, each blob that a manifest names is opened, and then all others are deleted. Only between that and
  // `StopDeleting` does letting go of a blob delete it.
  BlobPtr Open(const std::string& id, size_t size);
  void DeleteUnopened();
  void StopDeleting() { deletes_ = false; }

 private:
  // Gives the one that is already held, if there is one. `put_in_place` runs otherwise, or to mend its file.
  BlobPtr Register(
      std::unique_ptr<Blob> blob, const std::function<void()>& put_in_place = [] {});
  void Delete(const Blob& blob) noexcept;

  Database& database_;
  const std::filesystem::path folder_;
  const File open_folder_;
  std::atomic<bool> deletes_ = false;

  std::mutex mutex_;
  std::unordered_map<std::string, std::weak_ptr<const Blob>> held_;  // guarded by mutex_
};

}  // namespace trawl::be
