#include "fe/mysql/messages.h"

#include <algorithm>
#include <array>

#include "core/base/bytes.h"
#include "core/base/text.h"
#include "core/column/datetime.h"
#include "core/column/format.h"

namespace trawl::fe::mysql {
namespace {

constexpr uint32_t kConnectWithDb = 1U << 3;
constexpr uint32_t kProtocol41 = 1U << 9;
constexpr uint32_t kSsl = 1U << 11;
constexpr uint32_t kPluginAuth = 1U << 19;
constexpr uint32_t kLengthEncodedToken = 1U << 21;
// Also: long password, found rows, long flag, transactions, secure connection, multiple results (of prepared
// statements too) and connection attributes.
constexpr uint32_t kCapabilities = kConnectWithDb | kProtocol41 | kLocalFilesCapability | kMultiStatementsCapability |
                                   kLengthEncodedToken | 0b111 | 1U << 13 | 1U << 15 | 1U << 17 | 1U << 18 |
                                   kPluginAuth | 1U << 20;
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

void WriteAsText(const Column& column, size_t row, std::string& out) {
  if (column.type().physical() == Physical::kString) return WriteString(column.view<StringRef>()[row].view(), out);
  const size_t length_at = out.size();  // no other value is too long for a length of one byte
  AppendText(column, row, out += '\0');
  out[length_at] = static_cast<char>(out.size() - length_at - 1);
}

void WriteTime(int64_t micros, bool has_clock, std::string& out) {
  const CivilTime time = CivilTime::FromMicros(micros);
  out += static_cast<char>(!has_clock ? 4 : time.micro == 0 ? 7 : 11);
  AppendBytesOf(static_cast<uint16_t>(time.year), out);
  for (const int part : {time.month, time.day}) out += static_cast<char>(part);
  if (!has_clock) return;
  for (const int part : {time.hour, time.minute, time.second}) out += static_cast<char>(part);
  if (time.micro != 0) AppendBytesOf(static_cast<uint32_t>(time.micro), out);
}

void WriteAsBinary(const Column& column, size_t row, std::string& out) {
  const auto integer = [&] { return column.view<int64_t>()[row]; };
  switch (column.type().id) {
    case TypeId::kBoolean:
      return AppendBytesOf(column.view<uint8_t>()[row], out);
    case TypeId::kTinyInt:
      return AppendBytesOf(static_cast<int8_t>(integer()), out);
    case TypeId::kSmallInt:
      return AppendBytesOf(static_cast<int16_t>(integer()), out);
    case TypeId::kInt:
      return AppendBytesOf(static_cast<int32_t>(integer()), out);
    case TypeId::kBigInt:
      return AppendBytesOf(integer(), out);
    case TypeId::kFloat:
      return AppendBytesOf(static_cast<float>(column.view<double>()[row]), out);
    case TypeId::kDouble:
      return AppendBytesOf(column.view<double>()[row], out);
    case TypeId::kDate:
      return WriteTime(integer() * kMicrosPerDay, false, out);
    case TypeId::kDateTime:
      return WriteTime(integer(), true, out);
    default:
      return WriteAsText(column, row, out);
  }
}

struct WireType {
  uint8_t code;
  uint32_t width;  // of the longest value as text
};

WireType WireTypeOf(const ColumnDef& column) {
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
                                                      {253, kLongTextLength},
                                                      {245, kLongTextLength},
                                                      {253, kLongTextLength}});
  WireType type = kByTypeId.at(static_cast<size_t>(column.type.id));
  if (column.type.is_decimal()) type.width += column.type.precision - (column.type.scale == 0 ? 1 : 0);
  if (column.type.is_temporal() && column.type.scale > 0) type.width += 1 + column.type.scale;
  if (column.max_length > 0) type.width = 4 * std::min(column.max_length, kLongTextLength);
  return type;
}

}  // namespace

void WriteGreeting(uint32_t connection_id, const std::string& version, const std::string& nonce, bool offers_tls,
                   std::string& out) {
  out.append(1, '\x0A').append(version).append(1, '\0');
  AppendBytesOf(connection_id, out);
  out.append(nonce, 0, 8).append(1, '\0');
  AppendBytesOf(static_cast<uint16_t>((kCapabilities & 0xFFFF) | (offers_tls ? kSsl : 0)), out);
  AppendBytesOf(kUtf8Collation, out);
  AppendBytesOf(kAutocommitStatus, out);
  AppendBytesOf(static_cast<uint16_t>(kCapabilities >> 16), out);
  out.append(1, static_cast<char>(nonce.size() + 1)).append(10, '\0').append(nonce, 8).append(1, '\0');
  out.append(kSha2Plugin).append(1, '\0');  // MySQL 9's client may lack the native plugin
}

bool AsksForTls(std::string_view payload) {
  constexpr size_t kRequestBytes = 32;
  return payload.size() == kRequestBytes && (ByteReader(payload, "handshake").Read<uint32_t>() & kSsl) != 0;
}

Login ReadLogin(std::string_view payload) {
  ByteReader in(payload, "handshake");
  const auto claimed = in.Read<uint32_t>();
  if ((claimed & kProtocol41) == 0) Fail(ErrorCode::kBadHandshake, "Bad handshake: the client must speak protocol 4.1");
  in.Take(28);  // its packet limit, collation and filler

  Login login{claimed & kCapabilities, ReadTerminated(in)};
  login.token = (login.capabilities & kLengthEncodedToken) != 0 ? ReadString(in) : in.Take(in.Read<uint8_t>());
  if ((login.capabilities & kConnectWithDb) != 0) login.database = ReadTerminated(in);
  login.plugin = (login.capabilities & kPluginAuth) != 0 ? ReadTerminated(in) : kNativePlugin;
  return login;
}

Login ReadChangeUser(std::string_view payload, uint32_t capabilities) {
  ByteReader in(payload, "change of user");
  Login login{capabilities, ReadTerminated(in)};
  login.token = in.Take(in.Read<uint8_t>());
  login.database = ReadTerminated(in);
  in.Take(std::min<size_t>(in.rest().size(), 2));  // its collation
  login.plugin = ReadTerminated(in);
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

std::string_view ReadString(ByteReader& in) {
  uint64_t length = in.Read<uint8_t>();
  if (length >= kNullValue) {
    const std::string_view bytes = in.Take(length == 0xFC ? 2 : length == 0xFD ? 3 : 8);
    length = 0;
    bytes.copy(reinterpret_cast<char*>(&length), bytes.size());
  }
  return in.Take(length);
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
    } else {
      WriteAsText(column, row, out);
    }
  }
}

void WriteBinaryRow(const Batch& batch, size_t row, std::string& out) {
  constexpr size_t kFirstBit = 8 + 2;  // after the row's header, and two bits that are not used
  const size_t start = out.size();
  out.append((kFirstBit + batch.columns.size() + 7) / 8, '\0');
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    if (batch.columns[i].IsNull(row)) {
      out[start + (kFirstBit + i) / 8] |= static_cast<char>(1 << (kFirstBit + i) % 8);
    } else {
      WriteAsBinary(batch.columns[i], row, out);
    }
  }
}

void WritePrepared(uint32_t id, size_t columns, size_t parameters, std::string& out) {
  AppendBytesOf(id, out += '\0');
  AppendBytesOf(static_cast<uint16_t>(columns), out);
  AppendBytesOf(static_cast<uint16_t>(parameters), out);
  out.append(3, '\0');  // a filler, and no warnings
}

}  // namespace trawl::fe::mysql
