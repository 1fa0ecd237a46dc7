#include "fe/mysql/messages.h"

#include <algorithm>
#include <array>
#include <random>

#include "core/base/bytes.h"
#include "core/base/text.h"
#include "core/column/format.h"

namespace trawl::fe::mysql {
namespace {

constexpr uint32_t kConnectWithDb = 1U << 3;
constexpr uint32_t kProtocol41 = 1U << 9;
constexpr uint32_t kSsl = 1U << 11;
constexpr uint32_t kLengthEncodedToken = 1U << 21;
// Also: long password, found rows, long flag, transactions, secure connection, multiple results (of prepared
// statements too), plugin authentication and connection attributes.
constexpr uint32_t kCapabilities = kConnectWithDb | kProtocol41 | kLocalFilesCapability | kMultiStatementsCapability |
                                   kLengthEncodedToken | 0b111 | 1U << 13 | 1U << 15 | 1U << 17 | 1U << 18 | 1U << 19 |
                                   1U << 20;
constexpr uint8_t kUtf8Collation = 45;
constexpr uint8_t kBinaryCollation = 63;
constexpr uint8_t kNullValue = 0xFB;

void WriteString(std::string_view text, std::string& out) {
  WriteLength(text.size(), out);
  out += text;
}

std::string ReadTerminated(ByteReader& in) {
  const size_t size = std::min(in.rest().find('\0'), in.rest().size());
  std::string text(in.Take(size));
  in.Take(in.rest().empty() ? 0 : 1);
  return text;
}

struct WireType {
  uint8_t code;
  uint32_t width;  // of the longest value as text
};

WireType WireTypeOf(const ColumnDef& column) {
  constexpr uint32_t kLongText = 1'048'576;
  constexpr auto kByTypeId = std::to_array<WireType>({{6, 0},
                                                      {1, 1},
                                                      {1, 4},
                                                      {2, 6},
                                                      {3, 11},
                                                      {8, 20},
                                                      {246, 40},
                                                      {246, 2},
                                                      {4, 12},
                                                      {5, 22},
                                                      {10, 10},
                                                      {12, 19},
                                                      {253, kLongText},
                                                      {245, kLongText},
                                                      {253, kLongText}});
  WireType type = kByTypeId.at(static_cast<size_t>(column.type.id));
  if (column.type.is_decimal()) type.width += column.type.precision - (column.type.scale == 0 ? 1 : 0);
  if (column.type.is_temporal() && column.type.scale > 0) type.width += 1 + column.type.scale;
  if (column.max_length > 0) type.width = 4 * std::min(column.max_length, kLongText);
  return type;
}

}  // namespace

void WriteGreeting(uint32_t connection_id, const std::string& version, std::string& out) {
  std::random_device random;
  std::string nonce(20, '\0');  // printable, as some clients take it for a string
  for (char& c : nonce) c = static_cast<char>('0' + random() % 75);
  out.append(1, '\x0A').append(version).append(1, '\0');
  AppendBytesOf(connection_id, out);
  out.append(nonce, 0, 8).append(1, '\0');
  AppendBytesOf(static_cast<uint16_t>(kCapabilities & 0xFFFF), out);
  AppendBytesOf(kUtf8Collation, out);
  AppendBytesOf(kAutocommitStatus, out);
  AppendBytesOf(static_cast<uint16_t>(kCapabilities >> 16), out);
  out.append(1, static_cast<char>(nonce.size() + 1)).append(10, '\0').append(nonce, 8).append(1, '\0');
  out.append("caching_sha2_password").append(1, '\0');  // MySQL 9's client may lack the native plugin
}

Login ReadLogin(std::string_view payload) {
  ByteReader in(payload, "handshake");
  const auto claimed = in.Read<uint32_t>();
  if ((claimed & kProtocol41) == 0) Fail(ErrorCode::kBadHandshake, "Bad handshake: the client must speak protocol 4.1");
  in.Take(28);  // its packet limit, collation and filler
  if ((claimed & kSsl) != 0 && in.rest().empty())
    Fail(ErrorCode::kBadHandshake, "Bad handshake: this server does not offer TLS");
  Login login{claimed & kCapabilities, ReadTerminated(in)};
  size_t token_bytes = in.Read<uint8_t>();
  if ((login.capabilities & kLengthEncodedToken) != 0 && token_bytes == 0xFC) token_bytes = in.Read<uint16_t>();
  const std::string_view token = in.Take(token_bytes);
  login.has_password = !token.empty() && token != std::string_view("\0", 1);
  if ((login.capabilities & kConnectWithDb) != 0) login.database = ReadTerminated(in);
  return login;
}

void WriteOk(uint16_t status, uint64_t affected_rows, uint64_t warnings, std::string_view info, std::string& out) {
  WriteLength(affected_rows, out += '\0');
  out += '\0';  // no insert id
  AppendBytesOf(status, out);
  AppendBytesOf(static_cast<uint16_t>(std::min<uint64_t>(warnings, UINT16_MAX)), out);
  if (!info.empty()) WriteString(info, out);
}

void WriteEof(uint16_t status, std::string& out) {
  out.append(1, '\xFE').append(2, '\0');
  AppendBytesOf(status, out);
}

void WriteError(const Error& error, std::string& out) {
  out += '\xFF';
  AppendBytesOf(static_cast<uint16_t>(error.code()), out);
  out.append(1, '#').append(error.sql_state()).append(Abbreviate(error.what(), 1000));
}

void WriteLength(uint64_t length, std::string& out) {
  if (length < kNullValue) {
    out += static_cast<char>(length);
    return;
  }
  const size_t bytes = length < (1U << 16) ? 2 : length < (1U << 24) ? 3 : 8;
  out += bytes == 2 ? '\xFC' : bytes == 3 ? '\xFD' : '\xFE';
  out.append(reinterpret_cast<const char*>(&length), bytes);
}

void WriteColumn(const ColumnDef& column, std::string_view table, std::string& out) {
  constexpr uint16_t kNotNullFlag = 1;
  constexpr uint16_t kBinaryFlag = 128;
  constexpr uint8_t kAnyDecimals = 31;
  const bool is_text = column.type.physical() == Physical::kString;
  const WireType type = WireTypeOf(column);
  for (const std::string_view name :
       std::initializer_list<std::string_view>{"def", "", table, table, column.name, column.name})
    WriteString(name, out);
  out += '\x0C';  // the length of what follows
  AppendBytesOf(uint16_t{is_text ? kUtf8Collation : kBinaryCollation}, out);
  AppendBytesOf(type.width, out);
  AppendBytesOf(type.code, out);
  AppendBytesOf(static_cast<uint16_t>((column.nullable ? 0 : kNotNullFlag) | (is_text ? 0 : kBinaryFlag)), out);
  AppendBytesOf(column.type.is_floating() ? kAnyDecimals : is_text ? uint8_t{0} : column.type.scale, out);
  out.append(2, '\0');
}

void WriteTextRow(const Batch& batch, size_t row, std::string& out) {
  for (const Column& column : batch.columns) {
    if (column.IsNull(row)) {
      out += static_cast<char>(kNullValue);
    } else if (column.type().physical() == Physical::kString) {
      WriteString(column.view<StringRef>()[row].view(), out);
    } else {  // no other value is too long for a length of one byte
      const size_t length_at = out.size();
      AppendText(column, row, out += '\0');
      out[length_at] = static_cast<char>(out.size() - length_at - 1);
    }
  }
}

}  // namespace trawl::fe::mysql
