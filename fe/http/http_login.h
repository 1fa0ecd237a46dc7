#pragma once

#include "core/http/http_server.h"
#include "fe/session/login.h"

namespace trawl::fe {

// A new session's state, by HTTP Basic. Fails if the account is refused, or another site may have made the request.
//
// No cookie is set and no challenge is sent, so a browser never adds credentials by itself, and a page of another
// origin may not add them without a consent that is never given.
SessionState LogIn(const HttpRequest& request, const Services& services);

}  // namespace trawl::fe
