#pragma once

#include "core/http/http_server.h"

namespace trawl::fe {

// The files of the folder `console`, by name. The build writes this function.
const std::map<std::string_view, std::string_view>& EmbeddedFiles();

// Answers a request for one of them, and leaves any other. They hold no data: the pages get that from /api/query.
void ServeConsole(const HttpRequest& request, HttpReply& reply);

}  // namespace trawl::fe
