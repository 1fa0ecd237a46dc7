// The input comes over a socket, and each packet of it is read as a login.

#include <sys/socket.h>

#include <array>

#include "core/base/error.h"
#include "core/base/file_descriptor.h"
#include "fe/mysql/messages.h"
#include "fe/mysql/packet_channel.h"
#include "tests/fuzz/target.h"

namespace trawl::test {

void Fuzz(std::string_view input) {
  constexpr size_t kMaxPacketBytes = 1000;
  std::array<int, 2> ends{};
  Require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  const FileDescriptor server(ends[0]);
  send(FileDescriptor(ends[1]).get(), input.data(), input.size(), MSG_DONTWAIT);
  fe::mysql::PacketChannel channel(server.get());
  while (const std::optional<std::string> packet = channel.Read(kMaxPacketBytes, std::chrono::seconds(1))) {
    Require(packet->size() <= kMaxPacketBytes);
    const fe::mysql::Login login = fe::mysql::ReadLogin(*packet);
    Require(login.user.size() + login.database.size() < packet->size());
  }
}

}  // namespace trawl::test
