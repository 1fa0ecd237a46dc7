#include "fe/mysql/connection.h"

#include <sys/socket.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/bytes.h"
#include "core/base/text.h"
#include "fe/mysql/messages.h"
#include "fe/mysql/packet_channel.h"
#include "fe/session/session.h"
#include "fe/sql/lexer.h"

namespace trawl::fe::mysql {
namespace {

constexpr size_t kMaxLoginBytes = size_t{64} << 10;
constexpr std::chrono::seconds kLoginTimeout{10};

enum class Command : uint8_t {
  kQuit = 0x01,
  kInitDb = 0x02,
  kQuery = 0x03,
  kFieldList = 0x04,
  kStatistics = 0x09,
  kPing = 0x0E,
  kSendLongData = 0x18,
  kCloseStatement = 0x19,
  kSetOption = 0x1B,
  kResetConnection = 0x1F,
};

class Connection final : ResultWriter {
 public:
  Connection(int socket, const Address& client, const Services& services)
      : channel_(socket),
        host_(client.host),
        session_(services, PeerOf(socket, client), {.user = "root@" + client.host}) {}

  void Serve() {
    try {
      if (!LogIn()) return;
      while (const std::optional<std::string> packet = channel_.Read(kMaxPacketBytes, IdleTimeout())) {
        if (packet->empty() || static_cast<Command>((*packet)[0]) == Command::kQuit) return;
        Answer(static_cast<Command>((*packet)[0]), std::string_view(*packet).substr(1));
      }
    } catch (const Error& error) {  // these end the connection
      SendError(error);
      channel_.Flush();
    }
  }

 private:
  bool LogIn() {
    channel_.Send(
        [&](std::string& out) { WriteGreeting(static_cast<uint32_t>(session_.state().id), ServerVersionText(), out); });
    channel_.Flush();
    const std::optional<std::string> packet = channel_.Read(kMaxLoginBytes, kLoginTimeout);
    if (!packet) return false;
    const Login login = ReadLogin(*packet);
    if (login.user != "root" || login.has_password) {
      Fail(ErrorCode::kAccessDenied, "Access denied for user '{}'@'{}' (using password: {})", Abbreviate(login.user),
           host_, login.has_password ? "YES" : "NO");
    }
    takes_several_statements_ = (login.capabilities & kMultiStatementsCapability) != 0;
    sends_files_ = (login.capabilities & kLocalFilesCapability) != 0;
    if (!login.database.empty()) session_.UseDatabase(login.database, *this);
    SendOk();
    channel_.Flush();
    return true;
  }

  std::chrono::seconds IdleTimeout() const {
    return std::chrono::seconds(static_cast<int64_t>(
        std::clamp<Int128>(session_.state().variables.Number("wait_timeout"), 1, INT32_MAX / 1000)));
  }

  void Answer(Command command, std::string_view argument) {
    try {
      Dispatch(command, argument);
    } catch (const std::exception& error) {
      Retract();
      SendError(Error::From(error));
    }
    result_start_.reset();
    written_ = {};
    channel_.Flush();
  }

  void Dispatch(Command command, std::string_view argument) {
    switch (command) {
      case Command::kQuery:
        return Query(argument);
      case Command::kInitDb:
        session_.UseDatabase(std::string(argument), *this);
        return SendOk();
      case Command::kFieldList:
        return ListFields(std::string(argument.substr(0, argument.find('\0'))));
      case Command::kResetConnection:
        session_.ResetVariables();
        return SendOk();
      case Command::kPing:
        return SendOk();
      case Command::kStatistics:
        return channel_.Send([](std::string& out) { out += "Trawl keeps no statistics for this command"; });
      case Command::kSetOption:
        takes_several_statements_ = ByteReader(argument, "option").Read<uint16_t>() == 0;
        return SendEof();
      case Command::kSendLongData:
      case Command::kCloseStatement:
        return;  // these are never answered
      default:
        Fail(ErrorCode::kUnknownCommand, "Unknown command {:#04x}; prepared statements are not supported",
             static_cast<int>(command));
    }
  }

  void Query(std::string_view sql) {
    size_t position = 0;
    for (bool has_more = true; has_more;) {
      has_read_file_ = false;
      session_.ExecuteNext(sql, position, takes_several_statements_, *this);
      has_more = sql::HasStatement(sql, position);
      const uint16_t more = has_more ? kMoreResultsStatus : 0;
      std::exchange(result_start_, std::nullopt) ? SendEof(more) : SendOk(more);
      channel_.FlushIfFull();
    }
  }

  void ListFields(const std::string& table) {
    for (const ColumnDef& column : session_.KnownColumns(table)) {
      channel_.Send([&](std::string& out) {
        WriteColumn(column, table, out);
        out += '\xFB';  // it has no default
      });
    }
    SendEof();
  }

  void Begin(const std::vector<ColumnDef>& columns) override {
    result_start_ = channel_.mark();
    channel_.Send([&](std::string& out) { WriteLength(columns.size(), out); });
    for (const ColumnDef& column : columns) channel_.Send([&](std::string& out) { WriteColumn(column, "", out); });
    SendEof();
  }

  void Add(const Batch& batch) override {
    for (size_t row = 0; row < batch.rows; ++row) {
      channel_.Send([&](std::string& out) { WriteTextRow(batch, row, out); });
      channel_.FlushIfFull();
    }
  }

  bool Retract() override {
    if (result_start_ && channel_.RewindTo(*result_start_)) result_start_.reset();
    return !result_start_ && !has_read_file_;
  }

  void Wrote(const olap::WriteReport& report) override { written_ = report; }

  // The client sends all of the file, and then an empty packet, whatever becomes of the load.
  void ReadFile(const std::string& name, const FileConsumer& take) override {
    if (!sends_files_) Fail(ErrorCode::kNotSupported, "This client does not send files; start it with --local-infile");
    has_read_file_ = true;
    channel_.Send([&](std::string& out) { out.append(1, '\xFB').append(name); });
    channel_.Flush();
    DeferredFailure failure;
    std::optional<std::string> bytes;
    while ((bytes = channel_.Read(kMaxPacketBytes, IdleTimeout())) && !bytes->empty())
      failure.Try([&] { take(*bytes); });
    if (!bytes) {
      channel_.Close();
      Fail(ErrorCode::kCancelled, "The client stopped before the end of the file");
    }
    failure.Rethrow();
  }

  uint16_t Status(uint16_t more) const {
    return more | (session_.state().variables.Number("autocommit") != 0 ? kAutocommitStatus : 0);
  }
  void SendOk(uint16_t more = 0) {
    const olap::WriteReport written = std::exchange(written_, {});
    const std::string info =
        written.bad_rows > 0 ? fmt::format("Skipped: {}. {}", written.bad_rows, written.first_problem) : "";
    channel_.Send([&](std::string& out) { WriteOk(Status(more), written.rows, written.bad_rows, info, out); });
  }
  void SendEof(uint16_t more = 0) {
    channel_.Send([&](std::string& out) { WriteEof(Status(more), out); });
  }
  void SendError(const Error& error) {
    channel_.Send([&](std::string& out) { WriteError(error, out); });
  }

  PacketChannel channel_;
  const std::string host_;
  Session session_;
  bool takes_several_statements_ = false;
  bool sends_files_ = false;
  bool has_read_file_ = false;                       // for the statement in hand
  olap::WriteReport written_;                        // by the statement in hand
  std::optional<PacketChannel::Mark> result_start_;  // while a result set is open
};

}  // namespace

void ServeConnection(int socket, const Address& client, const Services& services) {
  try {
    Connection(socket, client, services).Serve();
  } catch (const std::exception& error) {
    LogInfo("The connection from {} ended: {}", client.ToString(), error.what());
  }
}

void RefuseConnection(int socket, const Error& reason) {
  PacketChannel channel(socket);
  channel.Send([&](std::string& out) { WriteError(reason, out); });
  try {
    channel.Flush();
  } catch (const Error& error) {
    LogInfo("A refused client left first: {}", error.what());
  }
}

}  // namespace trawl::fe::mysql
