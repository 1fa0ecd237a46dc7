#include "be/es/server_context.h"

#include <nlohmann/json.hpp>

#include "core/base/log.h"

namespace trawl::be {
namespace {

// Servers write the id first, which lets the next page be asked for before this one is parsed.
std::string IdIn(const es::HttpReply& reply, const std::string& member) {
  if (reply.status / 100 != 2) return "";
  const std::string opening = fmt::format(R"({{"{}":")", member);
  if (reply.text().starts_with(opening)) {
    const std::string_view rest = reply.text().substr(opening.size());
    const size_t end = rest.find_first_of("\"\\");
    if (end != std::string_view::npos && rest[end] == '"') return std::string(rest.substr(0, end));
  }
  const es::Json body = es::Json::parse(reply.text(), nullptr, false);
  return body.is_object() && body.contains(member) && body[member].is_string() ? body[member].get<std::string>() : "";
}

}  // namespace

ServerContext::ServerContext(const es::Client& client, ContextLimiter::Permit permit, std::string id_member,
                             MakeClose make_close)
    : client_(client.Uncharged()),
      permit_(std::move(permit)),
      id_member_(std::move(id_member)),
      make_close_(std::move(make_close)) {}

void ServerContext::Received(const es::HttpReply& reply) {
  expected_.reset();
  UpdateId(IdIn(reply, id_member_));
}

ServerContext::~ServerContext() {
  const auto close = [client = client_, permit = permit_, make_close = make_close_](const std::string& id) {
    if (id.empty()) return;
    // The permit is held until the server has let go.
    client.Send(make_close(id)).Then([permit](const es::HttpReply& reply) {
      if (reply.status / 100 != 2 && reply.status != 404) {
        LogWarning("Could not release a search context on {} (HTTP {}); it will expire", reply.base, reply.status);
      }
    });
  };
  if (!expected_) {
    close(id_);
    return;
  }
  expected_->Then([close, known = id_, member = id_member_](const es::HttpReply& reply) {
    const std::string newest = IdIn(reply, member);
    close(newest.empty() ? known : newest);
  });
}

}  // namespace trawl::be
