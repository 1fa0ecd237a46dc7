#include "core/base/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "core/base/error.h"

namespace trawl {

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (!descriptor_.valid()) FailWithErrno("open " + path_.string());
}

std::string File::Read(size_t offset, size_t size) const {
  std::string bytes(size, '\0');
  for (size_t done = 0; done < size;) {
    const ssize_t got = pread(descriptor(), &bytes[done], size - done, static_cast<off_t>(offset + done));
    if (got < 0) FailWithErrno("read " + path_.string());
    if (got == 0) Fail(ErrorCode::kOther, "{} is damaged: it has been cut short", path_.string());
    done += got;
  }
  return bytes;
}

void File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor(), bytes.data(), bytes.size());
    if (written < 0) FailWithErrno("write " + path_.string());
    bytes.remove_prefix(written);
  }
}

void File::Sync() const {
  if (fdatasync(descriptor()) != 0) FailWithErrno("sync " + path_.string());
}

File OpenFolder(const std::filesystem::path& path) {
  if (std::filesystem::create_directories(path)) File(path / "..", O_RDONLY).Sync();
  return {path, O_RDONLY | O_DIRECTORY};
}

File LockFolder(const std::filesystem::path& path, std::string_view daemon, std::string_view setting) {
  if (path.empty()) Fail(ErrorCode::kOther, "{} is empty; it must name a folder", setting);
  File folder = OpenFolder(path);
  if (flock(folder.descriptor(), LOCK_EX | LOCK_NB) != 0)
    Fail(ErrorCode::kOther, "{} is in use by another {}; stop that one, or set another {}", path.string(), daemon,
         setting);
  if (fchmod(folder.descriptor(), S_IRWXU) != 0)
    FailWithErrno(fmt::format("make {} private; its owner must run {}", path.string(), daemon));
  return folder;
}

}  // namespace trawl
