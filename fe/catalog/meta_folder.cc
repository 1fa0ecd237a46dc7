#include "fe/catalog/meta_folder.h"

#include <fcntl.h>

#include "fe/catalog/catalog_store.h"
#include "fe/catalog/edits.h"
#include "fe/journal/file_journal.h"

namespace trawl::fe {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMark = "in_etcd";

}  // namespace

std::unique_ptr<Journal> OpenInFolder(const fs::path& folder) {
  if (!folder.empty() && fs::exists(folder / kMark))
    Fail(ErrorCode::kOther, "The catalog of {} is in etcd; set etcd_endpoints", folder.string());
  return std::make_unique<FileJournal>(folder);
}

std::unique_ptr<Journal> OpenInEtcd(const fs::path& folder, EtcdClient& etcd, Election& election) {
  auto journal = std::make_unique<EtcdJournal>(etcd, election);
  if (!folder.empty() && fs::exists(folder / kMark)) {
    if (journal->Exists()) return journal;
    Fail(ErrorCode::kOther, "The catalog of {} is not in {}; check etcd_endpoints and etcd_prefix, or restore etcd",
         folder.string(), etcd.name());
  }
  const CatalogStore local(std::make_unique<FileJournal>(folder));
  const std::string image = ImageOf(*local.snapshot()).SerializeAsString();
  if (!journal->Create(image) && image != ImageOf({}).SerializeAsString()) {
    Fail(ErrorCode::kOther,
         "{} has a catalog, and {} has another. To move this one there, set another etcd_prefix; to join that cluster, "
         "set an empty meta_dir",
         folder.string(), etcd.name());
  }
  File(folder / kMark, O_WRONLY | O_CREAT).Sync();
  OpenFolder(folder).Sync();
  return journal;
}

}  // namespace trawl::fe
