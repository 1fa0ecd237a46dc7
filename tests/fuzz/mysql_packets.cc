// The input comes over a socket. Each packet of it is read as a login, and as each command of a prepared statement.

#include <sys/socket.h>

#include <array>

#include "core/base/error.h"
#include "core/base/file_descriptor.h"
#include "fe/mysql/messages.h"
#include "fe/mysql/packet_channel.h"
#include "fe/mysql/prepared_statement.h"
#include "fe/sql/lexer.h"
#include "tests/fuzz/target.h"

namespace trawl::test {

namespace {

// Whatever a parameter holds, it stays one value.
void RequireThreeValues(const std::string& sql) {
  size_t end = 0;
  std::vector<sql::Token> tokens;
  IgnoringFailure([&] { tokens = sql::LexStatement(sql, end); });
  const auto is_comma = [](const sql::Token& token) {
    return token.kind == sql::TokenKind::kSymbol && token.text == ",";
  };
  Require(end == sql.size() && std::ranges::count_if(tokens, is_comma) == 2 && tokens.size() <= 10);
}

}  // namespace

void Fuzz(std::string_view input) {
  constexpr size_t kMaxPacketBytes = 1000;
  std::array<int, 2> ends{};
  Require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  const FileDescriptor server(ends[0]);
  send(FileDescriptor(ends[1]).get(), input.data(), input.size(), MSG_DONTWAIT);
  fe::mysql::PacketChannel channel(server.get());
  fe::mysql::PreparedStatements prepared;
  prepared.Add(fe::mysql::PreparedStatement("SELECT ?,?,?"));
  while (const std::optional<std::string> packet = channel.Read(kMaxPacketBytes, std::chrono::seconds(1))) {
    Require(packet->size() <= kMaxPacketBytes);
    IgnoringFailure([&] {
      const fe::mysql::Login login = fe::mysql::ReadLogin(*packet);
      Require(login.user.size() + login.database.size() < packet->size());
    });
    IgnoringFailure([&] { fe::mysql::ReadChangeUser(*packet, 0); });
    IgnoringFailure([&] { fe::mysql::PreparedStatement(*packet).WithStandIns(); });
    IgnoringFailure([&] { RequireThreeValues(prepared.SqlToExecute(*packet)); });
    prepared.AddLongData(*packet);
  }
}

}  // namespace trawl::test
