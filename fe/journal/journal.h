#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string_view>

#include "core/base/error.h"

namespace trawl::fe {

// Names one unbroken spell in which a frontend leads, and so alone appends; 0 is none.
using Term = int64_t;

// Where the catalog's edits are kept, as opaque records. For one thread at a time.
class Journal {
 public:
  // An image takes the place of all that came before it.
  using Reader = std::function<void(std::string_view record, bool is_image)>;

  virtual ~Journal() = default;

  // Gives, in order, all that has been written and that it has not given or appended yet. Comes first. Fails on damage.
  virtual void Replay(const Reader& apply) = 0;
  // Durable when it returns. If a failure leaves it in doubt whether the record is there, the term is over.
  virtual void Append(std::string_view record) = 0;
  // Replaces all records so far by one that has the same effect.
  virtual void Checkpoint(std::string_view image) = 0;
  // Whether enough has been appended for a checkpoint to pay.
  virtual bool WantsCheckpoint() const = 0;
  // This frontend's, as of the last call.
  virtual Term term() const = 0;
};

inline bool PaysToCheckpoint(size_t log_bytes, size_t image_bytes) {
  return log_bytes > std::max(size_t{256} << 10, image_bytes);
}

[[noreturn]] inline void FailNotLeader() {
  Fail(ErrorCode::kNotLeader,
       "Nothing was changed, as the leader was lost or none has been chosen; see SHOW FRONTENDS");
}

}  // namespace trawl::fe
