#pragma once

#include <functional>
#include <string_view>

namespace trawl::fe {

// Where the catalog's edits are kept, as opaque records. For one thread at a time.
class Journal {
 public:
  virtual ~Journal() = default;

  // Calls `apply` with the image and then with each later record. Comes first, and once. Fails on damage.
  virtual void Replay(const std::function<void(std::string_view record)>& apply) = 0;
  // Durable when it returns.
  virtual void Append(std::string_view record) = 0;
  // Replaces all records so far by one that has the same effect.
  virtual void Checkpoint(std::string_view image) = 0;
  // Whether enough has been appended for a checkpoint to pay.
  virtual bool WantsCheckpoint() const = 0;
};

}  // namespace trawl::fe
