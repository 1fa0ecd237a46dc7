#include "be/storage/database.h"

#include <rocksdb/db.h>
#include <rocksdb/write_batch.h>

#include <array>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/log.h"

namespace trawl::be {
namespace {

// RocksDB's own log file would stop the process when its disk is full.
class WarningLog final : public rocksdb::Logger {
 public:
  WarningLog() : Logger(rocksdb::WARN_LEVEL) {}

  using Logger::Logv;
  void LogHeader(const char*, va_list) override {}
  void Logv(const char* format, va_list arguments) override {
    std::array<char, 1000> line{};
    std::vsnprintf(line.data(), line.size(), format, arguments);
    LogWarning("RocksDB: {}", line.data());
  }
};

void Check(const rocksdb::Status& status) {
  if (!status.ok()) Fail(ErrorCode::kOther, "The tablet store failed: {}", status.ToString());
}

}  // namespace

Database::Database(std::filesystem::path folder) : folder_(std::move(folder)) { Open(); }

void Database::Open() {
  db_.reset();
  OpenFolder(folder_);
  rocksdb::Options options;
  options.create_if_missing = true;
  options.compression = rocksdb::kLZ4Compression;
  options.write_buffer_size = size_t{8} << 20;
  options.allow_fallocate = false;
  options.info_log = std::make_shared<WarningLog>();
  options.max_open_files = 128;
  // By default, damage in the middle of the log would silently drop all that follows it.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  rocksdb::DB* opened = nullptr;
  const rocksdb::Status status = rocksdb::DB::Open(options, folder_, &opened);
  db_.reset(opened);
  if (!status.ok()) Fail(ErrorCode::kOther, "cannot open {}: {}", folder_.string(), status.ToString());
}

// After one failed write, as on a full disk, RocksDB takes no other call until it has been opened again.
template <typename Lock, typename Operation>
void Database::Modify(const Operation& operation) {
  Lock lock(mutex_);
  while (has_failed_) {
    lock.unlock();
    if (const std::lock_guard alone(mutex_); has_failed_) {
      Open();
      has_failed_ = false;
    }
    lock.lock();
  }
  const rocksdb::Status status = operation();
  if (!status.ok()) has_failed_ = true;
  Check(status);
}

Database::~Database() = default;

std::optional<std::string> Database::Get(const std::string& key) const {
  std::string value;
  const rocksdb::Status status = db_->Get({}, key, &value);
  if (status.IsNotFound()) return std::nullopt;
  Check(status);
  return value;
}

void Database::ForEach(std::string_view prefix, const std::function<void(std::string, std::string)>& visit) const {
  const std::unique_ptr<rocksdb::Iterator> entry(db_->NewIterator({}));
  for (entry->Seek(prefix); entry->Valid() && entry->key().starts_with(prefix); entry->Next())
    visit(entry->key().ToString().substr(prefix.size()), entry->value().ToString());
  Check(entry->status());
}

void Database::Write(const std::vector<Change>& changes) {
  rocksdb::WriteBatch batch;
  for (const Change& change : changes)
    Check(change.value ? batch.Put(change.key, *change.value) : batch.Delete(change.key));
  Modify<std::unique_lock<std::shared_mutex>>([&] { return db_->Write({}, &batch); });
}

void Database::Sync() {
  Modify<std::shared_lock<std::shared_mutex>>([&] { return db_->SyncWAL(); });
}

}  // namespace trawl::be
