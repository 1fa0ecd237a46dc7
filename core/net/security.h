#pragma once

#include <string>
#include <vector>

#include "core/base/daemon.h"

namespace trawl {

struct PemFile {
  std::string path;  // empty if there is none
  std::string text;
};

// How a daemon proves who it is, and knows the others of its cluster.
struct Security {
  bool has_certificate() const { return !certificate.path.empty(); }
  bool encrypts_internally() const { return !authority.path.empty(); }

  std::string pass;  // what daemons show each other: a digest of the cluster token, in hex
  PemFile certificate;
  PemFile key;
  PemFile authority;  // that has signed the certificates of all daemons
};

inline constexpr std::string_view kWrongTokenText =
    "the cluster token is not the same on both daemons; see cluster_token_file";

// The settings that both daemons have for it.
struct SecurityOptions {
  // These, after `others`.
  std::vector<Setting> AddedTo(std::vector<Setting> others);

  // Fails if they do not go together, or would leave a daemon that listens on `host` open to anyone.
  Security Open(const std::string& host) const;

  std::string token_file;
  std::string certificate_file;
  std::string key_file;
  std::string authority_file;
};

}  // namespace trawl
