#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trawl {

struct Address {
  std::string host;  // a name or an IP address, without brackets
  int port = 0;

  // Reads `host:port` or `[::1]:port`.
  static std::optional<Address> Parse(std::string_view text);
  std::string ToString() const;

  bool operator==(const Address&) const = default;
};

// The IP addresses of a host, as text; none if it cannot be resolved. Blocks on DNS.
std::vector<std::string> ResolveHost(const std::string& host);

// Whether it is `localhost`, or an IP address of the loopback interface. No name is looked up.
bool IsLoopback(const std::string& host);

}  // namespace trawl
