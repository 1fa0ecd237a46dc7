#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <string>
#include <vector>

namespace rocksdb {
class DB;
}

namespace trawl::be {

// The backend's RocksDB. Thread-safe.
class Database {
 public:
  struct Change {
    std::string key;
    std::optional<std::string> value;  // nothing to delete it
  };

  // Creates it if need be.
  explicit Database(std::filesystem::path folder);
  ~Database();

  // These two are for start-up, before any write can have failed.
  std::optional<std::string> Get(const std::string& key) const;

  // `visit` is given the rest of each key.
  void ForEach(std::string_view prefix, const std::function<void(std::string key, std::string value)>& visit) const;

  // All the changes survive a crash, or none. They are sure to only after `Sync`.
  void Write(const std::vector<Change>& changes);
  void Sync();

 private:
  void Open();
  template <typename Lock, typename Operation>
  void Modify(const Operation& operation);

  const std::filesystem::path folder_;
  std::shared_mutex mutex_;  // shared only among syncs
  std::unique_ptr<rocksdb::DB> db_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace trawl::be
