#pragma once

#include "core/http/http_server.h"
#include "fe/session/services.h"

namespace trawl::fe {

// All that the frontend serves on its HTTP port. `services` outlives it.
HttpHandler HttpRoutes(const Services& services);

}  // namespace trawl::fe
