#include "be/storage/blob_store.h"

#include <optional>

#include "core/base/error.h"
#include "core/base/log.h"
#include "core/base/random.h"

namespace trawl::be {
namespace {

namespace fs = std::filesystem;

// A file for anything smaller would cost more than its bytes.
constexpr size_t kMinFileBytes = size_t{32} << 10;
constexpr std::string_view kKeyPrefix = "blob/";
constexpr size_t kIdDigits = 32;

std::string KeyOf(const std::string& id) { return std::string(kKeyPrefix) + id; }

// An id may come from another process, and becomes a file's name.
bool IsId(std::string_view text) {
  return text.size() == kIdDigits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

BlobStore::Writer::~Writer() {
  std::error_code ignored;
  if (file_) fs::remove(draft_, ignored);
}

void BlobStore::Writer::Append(std::string_view bytes) {
  size_ += bytes.size();
  if (size_ < kMinFileBytes && !is_file_) return static_cast<void>(bytes_ += bytes);
  if (!file_) {
    draft_ = store_.folder_ / NewId();
    file_.emplace(draft_, O_WRONLY | O_CREAT | O_EXCL).Write(bytes_);
  }
  file_->Write(bytes);
}

BlobPtr BlobStore::Writer::Finish() {
  if (!IsId(id_)) Fail(ErrorCode::kOther, "Malformed blob id");
  if (!file_) return store_.Hold(id_, std::move(bytes_));
  file_->Sync();
  const fs::path path = store_.folder_ / id_;
  BlobPtr blob = store_.Register(std::make_unique<Blob>(id_, path, size_), [&] { fs::rename(draft_, path); });
  store_.open_folder_.Sync();
  return blob;
}

BlobStore::BlobStore(Database& database, fs::path folder)
    : database_(database), folder_(std::move(folder)), open_folder_(OpenFolder(folder_)) {}

std::string BlobStore::NewId() { return fmt::format("{:016x}{:016x}", RandomBits(), RandomBits()); }

BlobPtr BlobStore::Hold(const std::string& id, std::string bytes) {
  return Register(std::make_unique<Blob>(id, std::move(bytes)));
}

BlobPtr BlobStore::Find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = held_.find(id);
  return found != held_.end() ? found->second.lock() : nullptr;
}

BlobPtr BlobStore::Register(std::unique_ptr<Blob> blob, const std::function<void()>& put_in_place) {
  const std::lock_guard lock(mutex_);
  std::weak_ptr<const Blob>& place = held_[blob->id()];
  if (BlobPtr held = place.lock()) {
    if (!held->is_damaged_ || !held->is_file()) return held;
    put_in_place();
    held->is_damaged_ = false;
    return held;
  }
  put_in_place();
  BlobPtr held(blob.release(), [this](const Blob* unused) { Delete(*std::unique_ptr<const Blob>(unused)); });
  place = held;
  return held;
}

void BlobStore::Delete(const Blob& blob) noexcept {
  const std::lock_guard lock(mutex_);
  const auto place = held_.find(blob.id());
  if (place == held_.end() || !place->second.expired()) return;  // it has been copied here again
  held_.erase(place);
  try {
    if (deletes_ && blob.is_file()) fs::remove(blob.file_);
    if (deletes_ && blob.is_in_database_) database_.Write({{KeyOf(blob.id())}});
  } catch (const std::exception& error) {
    LogWarning("{} is left until the next start: {}", blob.name(), error.what());
  }
}

void BlobStore::Store(Database::Change manifest, const std::vector<BlobPtr>& blobs) {
  std::vector<Database::Change> changes = {std::move(manifest)};
  for (const BlobPtr& blob : blobs) {
    if (!blob->is_file() && !blob->is_in_database_) changes.push_back({KeyOf(blob->id()), blob->bytes_});
  }
  database_.Write(changes);
  for (const BlobPtr& blob : blobs) blob->is_in_database_ = !blob->is_file();
}

BlobPtr BlobStore::Open(const std::string& id, size_t size) {
  std::optional<std::string> bytes = database_.Get(KeyOf(id));
  if (!bytes) return Register(std::make_unique<Blob>(id, folder_ / id, size));
  BlobPtr blob = Hold(id, std::move(*bytes));
  blob->is_in_database_ = true;
  return blob;
}

void BlobStore::DeleteUnopened() {
  for (const fs::path& path : fs::directory_iterator(folder_)) {
    if (IsId(path.filename().string()) && !Find(path.filename())) fs::remove(path);
  }
  database_.ForEach(kKeyPrefix, [&](const std::string& id, const std::string&) {
    if (!Find(id)) database_.Write({{KeyOf(id)}});
  });
  deletes_ = true;
}

}  // namespace trawl::be
