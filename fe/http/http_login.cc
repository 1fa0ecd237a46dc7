#include "fe/http/http_login.h"

#include <absl/strings/escaping.h>

#include "core/base/secrets.h"
#include "core/base/text.h"

namespace trawl::fe {
namespace {

// A site can point its own name at 127.0.0.1, and a proxy on this machine speaks for others.
bool IsLocal(const HttpRequest& request) {
  const std::string host = request.Header("host");
  const std::optional<Address> named =
      Address::Parse(host.ends_with(']') || host.find(':') == std::string::npos ? host + ":80" : host);
  const bool is_forwarded = request.headers.contains("forwarded") || request.headers.contains("x-forwarded-for") ||
                            request.headers.contains("x-real-ip");
  return IsLoopback(request.client.host) && named && IsLoopback(named->host) && !is_forwarded;
}

// Browsers send the first header only over HTTPS and to loopback. Where they do, it also holds behind a proxy.
bool IsFromAnotherSite(const HttpRequest& request) {
  if (request.headers.contains("sec-fetch-site")) return request.Header("sec-fetch-site") != "same-origin";
  return request.headers.contains("origin") &&
         Split(request.headers.at("origin"), "://").back() != request.Header("host");
}

}  // namespace

SessionState LogIn(const HttpRequest& request, const Services& services) {
  if (IsFromAnotherSite(request))
    Fail(ErrorCode::kAccessDenied, "Access denied: the request comes from a page of another site");
  constexpr std::string_view kScheme = "basic ";
  const std::string header = request.Header("authorization");
  std::string both;
  if (!ToLower(header).starts_with(kScheme) || !absl::Base64Unescape(header.substr(kScheme.size()), &both) ||
      both.find(':') == std::string::npos)
    Fail(ErrorCode::kAccessDenied, "Access denied: name an account by HTTP Basic, as `curl -u user:password` does");
  const Password given = Password::Of(both.substr(both.find(':') + 1));
  LoginAttempt attempt{both.substr(0, both.find(':')), request.client.host, IsLocal(request)};
  if (!given.empty())
    attempt.proves = [&](const Password& stored) { return IsSameSecret(given.sha256_twice, stored.sha256_twice); };
  return LogIn(attempt, services);
}

}  // namespace trawl::fe
