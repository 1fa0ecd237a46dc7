#include "fe/http/console.h"

#include "core/base/text.h"

namespace trawl::fe {

void ServeConsole(const HttpRequest& request, HttpReply& reply) {
  static const std::map<std::string_view, std::string_view> kTypes = {
      {"css", "text/css"}, {"html", "text/html"}, {"js", "text/javascript"}, {"svg", "image/svg+xml"}};
  if (request.method != "GET" || !request.path.starts_with('/')) return;
  const auto file = EmbeddedFiles().find(request.path == "/" ? "index.html" : std::string_view(request.path).substr(1));
  if (file == EmbeddedFiles().end()) return;
  // No other site's files, no frame round the page, and no text that becomes markup or code.
  reply.AddHeader("Content-Security-Policy",
                  "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                  "require-trusted-types-for 'script'");
  reply.AddHeader("Cross-Origin-Opener-Policy", "same-origin");
  reply.Send(200, fmt::format("{}; charset=utf-8", kTypes.at(Split(file->first, ".").back())), file->second);
}

}  // namespace trawl::fe
