#pragma once

#include "core/http/http_server.h"
#include "fe/session/load_headers.h"
#include "fe/session/services.h"

namespace trawl::fe {

// StarRocks' and Doris' way to load a file. As there, a load that fails is still answered with 200.
void ServeStreamLoad(HttpLoad load, const HttpRequest& request, HttpReply& response, const Services& services);

}  // namespace trawl::fe
