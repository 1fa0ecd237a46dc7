#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/net/security.h"

namespace grpc {
class Channel;
}

namespace trawl::fe {

// The keys of one Trawl cluster in etcd. Each call blocks, tries each endpoint in turn, and fails if none answers. So
// whatever it is asked may be done twice. Thread-safe.
class EtcdClient {
 public:
  struct Entry {
    std::string key;
    std::string value;
    int64_t create_revision = 0;
    int64_t lease = 0;
  };

  // That the key was created at a revision, or is absent for 0; or that it has a value.
  struct Condition {
    std::string key;
    std::variant<int64_t, std::string> wanted;
  };

  // The keys from `key` up to `end`, or that key alone if `end` is empty.
  struct Get {
    std::string key;
    std::string end;
    int64_t limit = 0;
  };
  struct Erase {
    std::string key;
    std::string end;
  };
  struct Put {
    std::string key;
    std::string value;
    int64_t lease = 0;
  };
  using Operation = std::variant<Get, Erase, Put>;

  struct Result {
    bool conditions_held = false;
    int64_t revision = 0;
    std::vector<std::vector<Entry>> entries;  // for each operation that was done
  };

  // `endpoints` is [https://]host:port, with commas between. Every key is under `prefix`.
  EtcdClient(const std::string& endpoints, const std::string& prefix, const Security& security = {});

  // For messages.
  const std::string& name() const { return name_; }
  // `folder` ends with a slash.
  static Get AllUnder(const std::string& folder) { return {folder, folder.substr(0, folder.size() - 1) + '0'}; }

  // Atomic, and after every change that has been acknowledged.
  Result Transact(const std::vector<Condition>& conditions, const std::vector<Operation>& then,
                  const std::vector<Operation>& otherwise = {});
  // Frees what only earlier revisions hold.
  void Compact(int64_t revision);

  int64_t GrantLease(int seconds);
  // Returns false if it has expired.
  bool RenewLease(int64_t lease);
  void RevokeLease(int64_t lease);

 private:
  template <typename Attempt>
  void Call(const Attempt& attempt);

  const std::string prefix_;
  const std::string name_;
  std::vector<std::shared_ptr<grpc::Channel>> channels_;
  std::atomic<size_t> current_ = 0;  // the endpoint that answered last
};

}  // namespace trawl::fe
