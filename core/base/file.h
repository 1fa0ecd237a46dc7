#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/base/file_descriptor.h"

namespace trawl {

// An open file or folder. Every failure names it.
class File {
 public:
  // `flags` are those of open(2).
  File(std::filesystem::path path, int flags);

  int descriptor() const { return descriptor_.get(); }

  // Fails if the file ends too soon.
  std::string Read(size_t offset, size_t size) const;
  void Write(std::string_view bytes) const;
  void Sync() const;

 private:
  std::filesystem::path path_;
  FileDescriptor descriptor_;
};

// Creates the folder, durably, if it is not there.
File OpenFolder(const std::filesystem::path& path);
// Also closes it to other users, and locks it against any other `daemon`, for as long as the result lives. `setting`
// names it.
File LockFolder(const std::filesystem::path& path, std::string_view daemon, std::string_view setting);

}  // namespace trawl
