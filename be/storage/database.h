#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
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

  // Creates it if need be. Fails if another process has it open.
  explicit Database(const std::filesystem::path& folder);
  ~Database();

  std::optional<std::string> Get(const std::string& key) const;

  // `visit` is given the rest of each key.
  void ForEach(std::string_view prefix, const std::function<void(std::string key, std::string value)>& visit) const;

  // All the changes survive a crash, or none. They are sure to only after `Sync`.
  void Write(const std::vector<Change>& changes);
  void Sync();

 private:
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace trawl::be
