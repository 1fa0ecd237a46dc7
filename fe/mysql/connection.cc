#include "fe/mysql/connection.h"

#include <algorithm>

#include "fe/mysql/prepared_statement.h"
#include "fe/mysql/reply_writer.h"
#include "fe/session/session.h"
#include "fe/sql/lexer.h"

namespace trawl::fe::mysql {
namespace {

enum class Command : uint8_t {
  kQuit = 0x01,
  kInitDb = 0x02,
  kQuery = 0x03,
  kFieldList = 0x04,
  kStatistics = 0x09,
  kKill = 0x0C,
  kPing = 0x0E,
  kChangeUser = 0x11,
  kPrepare = 0x16,
  kExecute = 0x17,
  kSendLongData = 0x18,
  kCloseStatement = 0x19,
  kResetStatement = 0x1A,
  kSetOption = 0x1B,
  kResetConnection = 0x1F,
};

// Whether the parameters' real values could not mend it.
bool IsAboutNames(const Error& error) {
  using enum ErrorCode;
  return std::ranges::count(std::array{kUnknownTable, kUnknownDatabase, kNoDatabaseSelected, kUnknownColumn,
                                       kUnknownFunction, kTableDenied, kDatabaseDenied, kCancelled},
                            error.code()) > 0;
}

class Connection {
 public:
  Connection(int socket, const Address& client, const Services& services)
      : channel_(socket),
        session_(services, PeerOf(socket, client), {}),
        reply_(channel_, session_.state()),
        authentication_(channel_, client.host, services) {}

  void Serve(const TlsPolicy& tls) {
    try {
      std::optional<Authentication::Outcome> first =
          authentication_.Greet(static_cast<uint32_t>(session_.state().id), tls);
      if (!first) return;
      Admit(std::move(*first));
      while (const std::optional<std::string> packet = channel_.Read(kMaxPacketBytes, reply_.IdleTimeout())) {
        const Command command = packet->empty() ? Command::kQuit : static_cast<Command>((*packet)[0]);
        if (command == Command::kQuit) return;
        const std::string_view argument = std::string_view(*packet).substr(1);
        command == Command::kChangeUser ? Admit(authentication_.Check(ReadChangeUser(argument, capabilities_)))
                                        : Answer(command, argument);
      }
    } catch (const Error& error) {  // these end the connection
      reply_.SendError(error);
      channel_.Flush();
    }
  }

 private:
  void Admit(Authentication::Outcome outcome) {
    capabilities_ = outcome.login.capabilities;
    takes_several_statements_ = (capabilities_ & kMultiStatementsCapability) != 0;
    reply_.AllowFiles((capabilities_ & kLocalFilesCapability) != 0);
    prepared_.Clear();
    session_.Become(std::move(outcome.session));
    if (!outcome.login.database.empty()) session_.UseDatabase(outcome.login.database);
    reply_.SendOk();
    channel_.Flush();
  }

  void Answer(Command command, std::string_view argument) {
    try {
      Dispatch(command, argument);
    } catch (const std::exception& error) {
      reply_.SendError(Error::From(error));
    }
    channel_.Flush();
  }

  void Dispatch(Command command, std::string_view argument) {
    switch (command) {
      case Command::kQuery:
        return Run(argument, ReplyWriter::RowFormat::kText);
      case Command::kPrepare:
        return Prepare(argument);
      case Command::kExecute:
        return Run(prepared_.SqlToExecute(argument), ReplyWriter::RowFormat::kBinary);
      case Command::kSendLongData:
        return prepared_.AddLongData(argument);
      case Command::kCloseStatement:
        return prepared_.Close(argument);
      case Command::kResetStatement:
        prepared_.Reset(argument);
        return reply_.SendOk();
      case Command::kInitDb:
        session_.UseDatabase(std::string(argument));
        return reply_.SendOk();
      case Command::kFieldList:
        return ListFields(std::string(argument.substr(0, argument.find('\0'))));
      case Command::kKill:
        return Run(fmt::format("KILL {}", ByteReader(argument, "id").Read<uint32_t>()), ReplyWriter::RowFormat::kText);
      case Command::kResetConnection:
        session_.Reset();
        prepared_.Clear();
        return reply_.SendOk();
      case Command::kPing:
        return reply_.SendOk();
      case Command::kStatistics:
        return channel_.Send([](std::string& out) { out += "SHOW STATUS has Trawl's statistics"; });
      case Command::kSetOption:
        takes_several_statements_ = ByteReader(argument, "option").Read<uint16_t>() == 0;
        return reply_.SendEof();
      default:
        Fail(ErrorCode::kUnknownCommand, "Unknown command {:#04x}", static_cast<int>(command));
    }
  }

  void Run(std::string_view sql, ReplyWriter::RowFormat format) {
    size_t position = 0;
    for (bool has_more = true; has_more;) {
      reply_.BeginStatement(format);
      session_.ExecuteNext(sql, position, takes_several_statements_ && format == ReplyWriter::RowFormat::kText, reply_);
      has_more = sql::HasStatement(sql, position);
      reply_.EndStatement(has_more);
    }
  }

  // Each execution sends its own columns, so none need be known here.
  void Prepare(std::string_view sql) {
    PreparedStatement statement{std::string(sql)};
    const size_t parameters = statement.parameters();
    std::vector<ColumnDef> columns;
    try {
      columns = session_.Describe(statement.WithStandIns());
    } catch (const Error& error) {
      if (parameters == 0 || IsAboutNames(error)) throw;
    }
    if (columns.size() > UINT16_MAX) columns.clear();
    const uint32_t id = prepared_.Add(std::move(statement));
    channel_.Send([&](std::string& out) { WritePrepared(id, columns.size(), parameters, out); });
    reply_.SendColumns(std::vector(parameters, ColumnDef{"?", kString}));
    reply_.SendColumns(columns);
  }

  void ListFields(const std::string& table) {
    for (const ColumnDef& column : session_.KnownColumns(table)) {
      channel_.Send([&](std::string& out) {
        WriteColumn(column, table, out);
        out += '\xFB';  // it has no default
      });
    }
    reply_.SendEof();
  }

  PacketChannel channel_;
  Session session_;
  ReplyWriter reply_;
  Authentication authentication_;
  PreparedStatements prepared_;
  uint32_t capabilities_ = 0;
  bool takes_several_statements_ = false;
};

}  // namespace

TcpServer::Protocol Protocol(int max_connections, const TlsPolicy& tls, const Services& services) {
  std::string error;
  WriteError({ErrorCode::kTooManyConnections, "Too many connections; the limit is qe_max_connection"}, error);
  std::string refusal;
  AppendBytesOf(static_cast<uint32_t>(error.size()), refusal);  // the header of a first packet
  const auto serve = [tls, &services](int socket, const Address& client) {
    Connection(socket, client, services).Serve(tls);
  };
  return {"query_port", static_cast<size_t>(max_connections), serve, refusal + error};
}

}  // namespace trawl::fe::mysql
