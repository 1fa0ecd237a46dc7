#include "core/es/http_transfer.h"

#include <absl/strings/escaping.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/text.h"

namespace trawl::es {
namespace {

constexpr long kConnectTimeoutMs = 3000;
constexpr size_t kMaxReplyBytes = size_t{1} << 30;

}  // namespace

HttpTransfer::HttpTransfer(const HttpRequest& request, const std::string& base) : request_(request) {
  const Connection& connection = *request.connection;
  reply_.base = base;
  Set(CURLOPT_URL, (base + request.target).c_str());
  Set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (request.method != "GET") {
    Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    Set(CURLOPT_POSTFIELDS, request.body.c_str());
    AddHeader("Content-Type", "application/json");
  }
  AddHeader("X-Opaque-Id", request.opaque_id);
  AddHeader("Expect", "");
  Set(CURLOPT_NOSIGNAL, 1L);
  Set(CURLOPT_TCP_KEEPALIVE, 1L);
  Set(CURLOPT_CONNECTTIMEOUT_MS, kConnectTimeoutMs);
  Set(CURLOPT_TIMEOUT_MS, static_cast<long>(connection.timeout_ms));
  Set(CURLOPT_BUFFERSIZE, 256L << 10);
  Set(CURLOPT_ERRORBUFFER, error_.data());
  Set(CURLOPT_WRITEFUNCTION, &HttpTransfer::Receive);
  Set(CURLOPT_WRITEDATA, this);
  Authenticate(connection);
  Set(CURLOPT_HTTPHEADER, headers_.get());
}

void HttpTransfer::AddHeader(const std::string& name, const std::string& value) {
  headers_.reset(curl_slist_append(headers_.release(), fmt::format("{}: {}", name, value).c_str()));
}

void HttpTransfer::SetPem(CURLoption file_option, CURLoption text_option, const std::string& pem) {
  if (pem.find("-----BEGIN") != std::string::npos) {
    curl_blob blob{const_cast<char*>(pem.data()), pem.size(), CURL_BLOB_NOCOPY};
    Set(text_option, &blob);
  } else if (!pem.empty()) {
    Set(file_option, pem.c_str());
  }
}

void HttpTransfer::Authenticate(const Connection& connection) {
  Set(CURLOPT_SSL_VERIFYPEER, connection.verifies_certificate ? 1L : 0L);
  Set(CURLOPT_SSL_VERIFYHOST, connection.verifies_certificate ? 2L : 0L);
  SetPem(CURLOPT_CAINFO, CURLOPT_CAINFO_BLOB, connection.ca_certificate);
  SetPem(CURLOPT_SSLCERT, CURLOPT_SSLCERT_BLOB, connection.client_certificate);
  SetPem(CURLOPT_SSLKEY, CURLOPT_SSLKEY_BLOB, connection.client_key);
  Set(CURLOPT_KEYPASSWD, "");  // or an encrypted key would prompt on the terminal
  if (!connection.aws_access_key.empty()) {
    SignForAws(connection);
  } else if (!connection.api_key.empty()) {
    AddHeader("Authorization", "ApiKey " + connection.api_key);
  } else if (!connection.user.empty()) {
    Set(CURLOPT_USERNAME, connection.user.c_str());
    Set(CURLOPT_PASSWORD, connection.password.c_str());
  }
}

void HttpTransfer::SignForAws(const Connection& connection) {
  Set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:{}", connection.aws_region, connection.aws_service).c_str());
  Set(CURLOPT_USERNAME, connection.aws_access_key.c_str());
  Set(CURLOPT_PASSWORD, connection.aws_secret_key.c_str());
  AddHeader("x-amz-content-sha256", absl::BytesToHexString(Sha256(request_.body)));
  if (!connection.aws_session_token.empty()) AddHeader("x-amz-security-token", connection.aws_session_token);
  // AWS signs the path encoded a second time. Older libcurl signs the path of its URL as it stands, so it gets that
  // form as its URL, and the real one as what to send.
  constexpr unsigned kFirstToEncodeAgain = 0x080E00;
  if (curl_version_info(CURLVERSION_NOW)->version_num >= kFirstToEncodeAgain) return;
  const std::string url = reply_.base + request_.target;
  const size_t path = url.find('/', url.find("//") + 2);
  const size_t query = std::min(url.find('?'), url.size());
  const std::string twice = JoinWith(Split(std::string_view(url).substr(path, query - path), "/"), "/", UrlEncode);
  Set(CURLOPT_URL, (url.substr(0, path) + twice + url.substr(query)).c_str());
  Set(CURLOPT_REQUEST_TARGET, url.substr(path).c_str());
}

size_t HttpTransfer::Receive(char* bytes, size_t, size_t count, void* self) {
  auto& transfer = *static_cast<HttpTransfer*>(self);
  Buffer<char>& body = transfer.reply_.body;
  try {
    curl_off_t announced = 0;
    curl_easy_getinfo(transfer.handle(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    const size_t size = std::max(body.size() + count, static_cast<size_t>(std::max<curl_off_t>(announced, 0)));
    if (size > kMaxReplyBytes)
      Fail(ErrorCode::kSourceFailed, "A search server's reply is longer than {} bytes", kMaxReplyBytes);
    const MemoryScope scope(transfer.request_.memory);
    body.reserve(size + HttpReply::kPadding);
    body.append({bytes, count});
    return count;
  } catch (const std::exception& error) {
    transfer.reply_.failure = Error::From(error);
    return 0;
  }
}

bool HttpTransfer::FailedToConnect(CURLcode result) const {
  long bytes_sent = 0;
  curl_easy_getinfo(handle(), CURLINFO_REQUEST_SIZE, &bytes_sent);
  return result == CURLE_COULDNT_CONNECT || (result != CURLE_OK && bytes_sent == 0);
}

HttpReply HttpTransfer::TakeReply(CURLcode result) {
  long status = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
  if (result == CURLE_OK) {
    reply_.status = static_cast<int>(status);
    reply_.body.reserve(reply_.body.size() + HttpReply::kPadding);
  } else if (!reply_.failure) {
    const char* cause = error_[0] != '\0' ? error_.data() : curl_easy_strerror(result);
    reply_.failure.emplace(ErrorCode::kSourceUnreachable, fmt::format("No answer from {}: {}", reply_.base, cause));
  }
  return std::move(reply_);
}

}  // namespace trawl::es
