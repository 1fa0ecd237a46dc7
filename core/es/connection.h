#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace trawl::es {

// How to reach a cluster and prove who is asking.
struct Connection {
  std::vector<std::string> hosts;  // base URLs, each with a scheme, perhaps a path prefix, and no final slash
  std::string user;
  std::string password;
  std::string api_key;
  std::string aws_region;
  std::string aws_service;
  std::string aws_access_key;
  std::string aws_secret_key;
  std::string aws_session_token;
  bool verifies_certificate = true;
  std::string ca_certificate;  // these three are PEM text, or the path of a PEM file on every node
  std::string client_certificate;
  std::string client_key;
  int64_t timeout_ms = 0;
  int64_t keep_alive_seconds = 60;  // of a scroll or a point in time, between two requests

  bool has_credentials() const {
    return !user.empty() || !api_key.empty() || !aws_region.empty() || !client_certificate.empty();
  }
  auto operator<=>(const Connection&) const = default;
};

// What a cluster runs, as far as that changes requests. Unknown if the user may not ask.
struct ServerVersion {
  enum class Product : uint8_t { kUnknown, kElasticsearch, kOpenSearch };
  Product product = Product::kUnknown;
  int major = 0;
  int minor = 0;

  bool IsBefore(Product of, int at_major, int at_minor) const {
    return product == of && (major < at_major || (major == at_major && minor < at_minor));
  }
  std::vector<Product> PossibleProducts() const {
    return product == Product::kUnknown ? std::vector{Product::kOpenSearch, Product::kElasticsearch}
                                        : std::vector{product};
  }
  bool has_fields_api() const { return !IsBefore(Product::kElasticsearch, 7, 10); }
  // Whether `ignore_above` may come from an index setting, which can change while the mapping does not.
  bool may_set_ignore_above() const {
    return product != Product::kOpenSearch && !IsBefore(Product::kElasticsearch, 8, 16);
  }
  bool hides_vectors() const { return product == Product::kElasticsearch && !IsBefore(product, 9, 2); }
  // Whether `epoch_millis` may be negative and yet no whole second. An unknown server is given the chance.
  bool parses_negative_millis() const {
    return !IsBefore(Product::kElasticsearch, 8, 2) && !IsBefore(Product::kOpenSearch, 2, 0);
  }
  // Whether a `terms` aggregation may lose buckets when `terminate_after` ends the search.
  bool may_lose_buckets() const {
    return product == Product::kUnknown || (IsBefore(Product::kOpenSearch, 2, 19) && !IsBefore(product, 2, 10));
  }
  // Whether a point in time that is opened on an alias is known to keep the alias's filter.
  bool filters_points_in_time() const { return product != Product::kUnknown && !IsBefore(Product::kOpenSearch, 2, 19); }
  // Elasticsearch has them from 7.10, but not in its OSS builds, which ended there.
  bool has_points_in_time() const {
    return !IsBefore(Product::kElasticsearch, 7, 11) && !IsBefore(Product::kOpenSearch, 2, 4);
  }
};

}  // namespace trawl::es
