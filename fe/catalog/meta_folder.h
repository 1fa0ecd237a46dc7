#pragma once

#include <filesystem>

#include "fe/journal/etcd_journal.h"

namespace trawl::fe {

// The two ways to start from a meta folder. It remembers when its catalog is in etcd, so that a frontend never starts
// with an old or an empty catalog because a setting is missing.

std::unique_ptr<Journal> OpenInFolder(const std::filesystem::path& folder);
// If etcd has no catalog yet, it gets the folder's.
std::unique_ptr<Journal> OpenInEtcd(const std::filesystem::path& folder, EtcdClient& etcd, Election& election);

}  // namespace trawl::fe
