#include "fe/journal/file_journal.h"

#include <fcntl.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/log.h"
#include "fe/journal/record_file.h"

namespace trawl::fe {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kImageMagic = "TRAWLIMG";
constexpr std::string_view kLogMagic = "TRAWLLOG";

std::string ReadAll(const fs::path& path) { return File(path, O_RDONLY).Read(0, fs::file_size(path)); }

void WriteAndSync(const File& file, std::string_view bytes) {
  file.Write(bytes);
  file.Sync();
}

}  // namespace

FileJournal::FileJournal(const fs::path& folder)
    : image_path_(folder / "image"),
      log_path_(folder / "edits.log"),
      folder_(LockFolder(folder, "frontend", "meta_dir")) {}

void FileJournal::Replay(const Reader& apply) {
  if (std::exchange(has_replayed_, true)) return;
  const bool has_image = fs::exists(image_path_);
  if (has_image) {
    const std::string bytes = ReadAll(image_path_);
    const RecordFile image = DecodeRecordFile(bytes, kImageMagic, image_path_);
    if (image.records.size() != 1 || image.whole_bytes != bytes.size()) FailDamaged(image_path_, "it is not whole");
    apply(image.records[0], true);
    next_sequence_ = image.first_sequence + 1;
    image_bytes_ = bytes.size();
  }
  if (!fs::exists(log_path_)) {
    if (has_image) FailDamaged(log_path_, "it is missing");
    StartLog();
  }

  const std::string bytes = ReadAll(log_path_);
  const RecordFile log = DecodeRecordFile(bytes, kLogMagic, log_path_);
  if (log.first_sequence > next_sequence_) FailDamaged(image_path_, "it is missing, or older than the edit log");
  if (log.first_sequence + log.records.size() < next_sequence_) FailDamaged(log_path_, "it is older than the image");
  for (size_t i = next_sequence_ - log.first_sequence; i < log.records.size(); ++i, ++next_sequence_)
    apply(log.records[i], false);
  if (log.whole_bytes < bytes.size()) {
    LogWarning("Dropping a torn last record of {} bytes from {}", bytes.size() - log.whole_bytes, log_path_.string());
  }
  OpenLog(log.whole_bytes);
  // With an image always there, a missing log is never taken for a new cluster.
  if (!has_image) WriteWhole(image_path_, EncodeFileHeader(kImageMagic, 0) + EncodeRecord(0, ""));
}

void FileJournal::Append(std::string_view record) {
  if (!log_) Fail(ErrorCode::kOther, "{} could not be written earlier; restart the frontend", log_path_.string());
  const std::string bytes = EncodeRecord(next_sequence_, record);
  try {
    WriteAndSync(*log_, bytes);
  } catch (const Error&) {
    OpenLog(log_bytes_);
    throw;
  }
  log_bytes_ += bytes.size();
  ++next_sequence_;
}

void FileJournal::Checkpoint(std::string_view image) {
  const uint64_t last = next_sequence_ - 1;
  WriteWhole(image_path_, EncodeFileHeader(kImageMagic, last) + EncodeRecord(last, image));
  image_bytes_ = image.size();
  StartLog();
}

void FileJournal::WriteWhole(const fs::path& path, std::string_view bytes) {
  const fs::path draft = path.string() + ".new";
  try {
    WriteAndSync(File(draft, O_WRONLY | O_CREAT | O_TRUNC), bytes);
  } catch (const Error&) {
    fs::remove(draft);  // it may be what has filled the disk
    throw;
  }
  if (path == log_path_) log_.reset();  // after the rename it would be a file that no one will read
  fs::rename(draft, path);
  folder_.Sync();
}

void FileJournal::StartLog() {
  const std::string header = EncodeFileHeader(kLogMagic, next_sequence_);
  WriteWhole(log_path_, header);
  OpenLog(header.size());
}

void FileJournal::OpenLog(size_t whole_bytes) {
  log_.reset();
  File log(log_path_, O_WRONLY | O_APPEND);
  if (ftruncate(log.descriptor(), static_cast<off_t>(whole_bytes)) != 0)
    FailWithErrno("truncate " + log_path_.string());
  log.Sync();
  log_ = std::move(log);
  log_bytes_ = whole_bytes;
}

}  // namespace trawl::fe
