#pragma once

#include <curl/curl.h>

#include <array>
#include <memory>

#include "core/es/http_client.h"

namespace trawl::es {

// One attempt at a request, against one of its bases, as a libcurl handle. `request` outlives it.
class HttpTransfer {
 public:
  HttpTransfer(const HttpRequest& request, const std::string& base);
  HttpTransfer(const HttpTransfer&) = delete;
  HttpTransfer& operator=(const HttpTransfer&) = delete;
  ~HttpTransfer() = default;

  CURL* handle() const { return handle_.get(); }

  // Whether it failed before the server could have seen the request.
  bool FailedToConnect(CURLcode result) const;
  HttpReply TakeReply(CURLcode result);

 private:
  static size_t Receive(char* bytes, size_t, size_t count, void* self);
  template <typename T>
  void Set(CURLoption option, T value) {
    curl_easy_setopt(handle(), option, value);
  }
  void AddHeader(const std::string& name, const std::string& value);
  void SetPem(CURLoption file_option, CURLoption text_option, const std::string& pem);
  void Authenticate(const Connection& connection);
  void SignForAws(const Connection& connection);

  const HttpRequest& request_;
  HttpReply reply_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace trawl::es
