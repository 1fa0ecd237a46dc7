#include "be/storage/blob.h"

#include <fcntl.h>

#include "core/base/error.h"
#include "core/base/log.h"

namespace trawl::be {

std::string Blob::Read(size_t offset, size_t size) const {
  if (!is_file()) return bytes_.substr(offset, size);
  try {
    return File(file_, O_RDONLY).Read(offset, size);
  } catch (const Error& error) {
    FailDamaged(error.what());
  }
}

void Blob::FailDamaged(std::string_view problem) const {
  const std::string message = fmt::format("Segment {} is damaged: {}", name(), problem);
  if (!is_damaged_.exchange(true)) LogWarning("{}", message);
  throw Error(ErrorCode::kBackendLost, message);
}

}  // namespace trawl::be
