#pragma once

#include <filesystem>
#include <optional>

#include "core/base/file.h"
#include "fe/journal/journal.h"

namespace trawl::fe {

// A journal in two files of a folder: `image` and `edits.log`.
class FileJournal final : public Journal {
 public:
  // Creates the folder if need be, and locks it. Fails if another process has.
  explicit FileJournal(const std::filesystem::path& folder);

  void Replay(const Reader& apply) override;
  void Append(std::string_view record) override;
  void Checkpoint(std::string_view image) override;
  bool WantsCheckpoint() const override { return PaysToCheckpoint(log_bytes_, image_bytes_); }
  Term term() const override { return log_ ? 1 : 0; }

 private:
  void WriteWhole(const std::filesystem::path& path, std::string_view bytes);
  void StartLog();
  void OpenLog(size_t whole_bytes);

  const std::filesystem::path image_path_;
  const std::filesystem::path log_path_;
  const File folder_;
  std::optional<File> log_;  // closed after a failure that leaves the file's end in doubt
  size_t log_bytes_ = 0;
  size_t image_bytes_ = 0;
  uint64_t next_sequence_ = 1;
  bool has_replayed_ = false;
};

}  // namespace trawl::fe
