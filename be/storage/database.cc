#include "be/storage/database.h"

#include <rocksdb/db.h>
#include <rocksdb/write_batch.h>

#include "core/base/error.h"

namespace trawl::be {
namespace {

void Check(const rocksdb::Status& status) {
  if (!status.ok()) Fail(ErrorCode::kOther, "The tablet store failed: {}", status.ToString());
}

}  // namespace

Database::Database(const std::filesystem::path& folder) {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.compression = rocksdb::kLZ4Compression;
  options.write_buffer_size = size_t{8} << 20;
  options.allow_fallocate = false;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 2;
  // By default, damage in the middle of the log would silently drop all that follows it.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  rocksdb::DB* opened = nullptr;
  const rocksdb::Status status = rocksdb::DB::Open(options, folder, &opened);
  db_.reset(opened);
  if (!status.ok()) {
    Fail(ErrorCode::kOther, "cannot open {} ({}); each backend needs a storage_root_path of its own", folder.string(),
         status.ToString());
  }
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
  Check(db_->Write({}, &batch));
}

void Database::Sync() { Check(db_->SyncWAL()); }

}  // namespace trawl::be
