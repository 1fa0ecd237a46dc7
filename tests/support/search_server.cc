#include "tests/support/search_server.h"

#include <httplib.h>
#include <nlohmann/json.hpp>

#include <utility>

#include "core/base/error.h"

namespace trawl::test {

SearchServer::SearchServer() {
  const char* url = std::getenv("TRAWL_TEST_ES");
  if (url == nullptr) Fail(ErrorCode::kOther, "TRAWL_TEST_ES names no OpenSearch; run the tests with bin/test.sh");
  url_ = url;
}

es::Json SearchServer::Call(const std::string& method, const std::string& path, const std::string& body) const {
  httplib::Client client(url_);
  client.set_read_timeout(std::chrono::minutes(2));
  client.set_tcp_nodelay(true);
  httplib::Request request;
  request.method = method;
  request.path = path;
  request.body = body;
  request.set_header("Content-Type", "application/json");
  const httplib::Result reply = client.send(request);
  if (!reply || reply->status / 100 != 2)
    Fail(ErrorCode::kOther, "{} {}: {}", method, path, reply ? reply->body : to_string(reply.error()));
  return es::Json::parse(reply->body, nullptr, false);
}

void SearchServer::DropAll(const std::string& prefix) const {
  Call("DELETE", fmt::format("/_data_stream/{}*", prefix));
  Call("DELETE", fmt::format("/{}*?expand_wildcards=all", prefix));
}

void SearchServer::Create(const std::string& index, int shards, const std::string& properties) const {
  Call("DELETE", fmt::format("/{}?ignore_unavailable=true", index));
  Call("PUT", "/" + index,
       fmt::format(R"({{"settings":{{"number_of_shards":{},"number_of_replicas":0}},"mappings":{{"properties":{}}}}})",
                   shards, properties));
}

void SearchServer::Load(const std::string& index, int first, int last,
                        const std::function<std::string(int)>& document) const {
  constexpr size_t kBulkBytes = size_t{4} << 20;
  std::string lines;
  for (int number = first; number <= last; ++number) {
    lines += fmt::format("{{\"index\":{{\"_id\":\"{}\"}}}}\n{}\n", number, document(number));
    if (lines.size() < kBulkBytes && number < last) continue;
    const es::Json reply =
        Call("POST", fmt::format("/{}/_bulk?filter_path=items.*.error&refresh={}", index, number == last),
             std::exchange(lines, ""));
    if (!reply.empty()) Fail(ErrorCode::kOther, "{} refused a document: {}", index, reply["items"][0].dump());
  }
}

int SearchServer::OpenContexts() const {
  const es::Json stats = Call("GET", "/_nodes/stats/indices/search");
  int open = 0;
  for (const es::Json& node : stats["nodes"]) open += node["indices"]["search"]["open_contexts"].get<int>();
  return open;
}

}  // namespace trawl::test
