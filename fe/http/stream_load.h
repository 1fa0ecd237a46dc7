#pragma once

#include <functional>
#include <map>

#include "core/base/address.h"
#include "fe/session/services.h"

namespace trawl::fe {

struct StreamLoadRequest : HttpLoad {
  Address client;
  int socket;
  // Hands over the body, once. Returns whether it came whole.
  std::function<bool(const std::function<void(std::string_view)>& take)> read_body;
};

struct HttpReply {
  int status;
  std::string json;
};

// StarRocks' and Doris' way to load a file. As there, a load that fails is still answered with 200.
HttpReply StreamLoad(const StreamLoadRequest& request, const Services& services);

}  // namespace trawl::fe
