#pragma once

#include "core/http/http_server.h"
#include "fe/session/services.h"

namespace trawl::fe {

// Runs the SQL of the request's body in a session of its own, and streams the rows of its last statement.
void ServeQuery(const HttpRequest& request, HttpReply& reply, const Services& services);

}  // namespace trawl::fe
