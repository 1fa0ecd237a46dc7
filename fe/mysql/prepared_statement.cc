#include "fe/mysql/prepared_statement.h"

#include <absl/cleanup/cleanup.h>

#include <cmath>

#include "core/base/text.h"
#include "core/column/datetime.h"
#include "core/column/decimal.h"
#include "fe/mysql/messages.h"
#include "fe/sql/lexer.h"

namespace trawl::fe::mysql {
namespace {

constexpr size_t kMaxStatements = 16'382;  // as in MySQL, whose limit the drivers' caches are made for
constexpr size_t kMaxHeldBytes = size_t{128} << 20;

enum class WireType : uint8_t {
  kDecimal = 0,
  kTiny = 1,
  kShort = 2,
  kLong = 3,
  kFloat = 4,
  kDouble = 5,
  kNull = 6,
  kTimestamp = 7,
  kLongLong = 8,
  kInt24 = 9,
  kDate = 10,
  kTime = 11,
  kDateTime = 12,
  kYear = 13,
  kNewDecimal = 246
};

template <typename Signed>
std::string IntegerLiteral(ByteReader& in, bool is_unsigned) {
  const auto value = in.Read<Signed>();
  return is_unsigned ? std::to_string(static_cast<std::make_unsigned_t<Signed>>(value)) : std::to_string(value);
}

// JavaScript has no other numbers, so a whole one must serve as a key or a LIMIT.
std::string FloatingLiteral(double value) {
  if (!std::isfinite(value)) Fail(ErrorCode::kBadValue, "A parameter is {}, which no DOUBLE of Trawl's can be", value);
  return value == std::trunc(value) && std::abs(value) <= 0x1p53 ? std::to_string(static_cast<int64_t>(value))
                                                                 : fmt::format("{:.16e}", value);
}

std::string DecimalLiteral(std::string_view text) {
  if (text.find_first_not_of("0123456789.eE+-") != std::string_view::npos || !ParseFloating<double>(text))
    Fail(ErrorCode::kBadValue, "A DECIMAL parameter is '{}', which is no number", Abbreviate(text));
  return std::string(text);
}

// Parts at the end of a time are left out if they are 0.
template <typename T>
unsigned Part(ByteReader& in) {
  return in.rest().empty() ? 0 : in.Read<T>();
}

std::string ClockText(uint64_t days, ByteReader& in) {
  const std::array parts = {Part<uint8_t>(in), Part<uint8_t>(in), Part<uint8_t>(in), Part<uint32_t>(in)};
  return fmt::format("{:02}:{:02}:{:02}{}", 24 * days + parts[0], parts[1], parts[2],
                     parts[3] != 0 ? fmt::format(".{:06}", parts[3]) : "");
}

std::string DateLiteral(ByteReader in, bool has_clock) {
  const std::array parts = {Part<uint16_t>(in), Part<uint8_t>(in), Part<uint8_t>(in)};
  const std::string day = fmt::format("{:04}-{:02}-{:02}", parts[0], parts[1], parts[2]);
  const std::string text = has_clock ? fmt::format("{} {}", day, ClockText(0, in)) : day;
  if (!ParseDateTime(text)) Fail(ErrorCode::kBadValue, "A parameter is '{}', which is no date", text);
  return fmt::format("{} '{}'", has_clock ? "TIMESTAMP" : "DATE", text);
}

std::string TimeLiteral(ByteReader in) {
  const bool is_negative = Part<uint8_t>(in) != 0;
  const uint64_t days = Part<uint32_t>(in);
  return fmt::format("'{}{}'", is_negative ? "-" : "", ClockText(days, in));
}

std::string ReadLiteral(uint16_t type, ByteReader& in) {
  const bool is_unsigned = (type & 0x8000) != 0;
  using enum WireType;
  switch (const auto kind = static_cast<WireType>(type & 0xFF)) {
    case kNull:
      return "NULL";
    case kTiny:
      return IntegerLiteral<int8_t>(in, is_unsigned);
    case kShort:
    case kYear:
      return IntegerLiteral<int16_t>(in, is_unsigned);
    case kLong:
    case kInt24:
      return IntegerLiteral<int32_t>(in, is_unsigned);
    case kLongLong:
      return IntegerLiteral<int64_t>(in, is_unsigned);
    case kFloat:
      return FloatingLiteral(in.Read<float>());
    case kDouble:
      return FloatingLiteral(in.Read<double>());
    case kDecimal:
    case kNewDecimal:
      return DecimalLiteral(ReadString(in));
    case kDate:
    case kDateTime:
    case kTimestamp:
      return DateLiteral({ReadString(in), "date"}, kind != kDate);
    case kTime:
      return TimeLiteral({ReadString(in), "time"});
  }
  return QuoteString(ReadString(in));
}

}  // namespace

PreparedStatement::PreparedStatement(std::string sql) : sql_(std::move(sql)) {
  size_t end = 0;
  const std::vector<sql::Token> tokens = sql::LexStatement(sql_, end);
  if (sql::HasStatement(sql_, end)) sql::FailSyntax(sql_, end, "only one statement can be prepared at a time");
  const auto is_word = [&](size_t at, std::string_view word) {
    return at < tokens.size() && EqualsIgnoringCase(tokens[at].text, word);
  };
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind != sql::TokenKind::kSymbol || tokens[i].text != "?") continue;
    places_.push_back(
        {tokens[i].begin,
         is_word(i - 1, "LIMIT") || is_word(i - 1, "OFFSET") || (is_word(i - 3, "LIMIT") && is_word(i - 1, ",")),
         tokens[i + 1].kind == sql::TokenKind::kString});
  }
  if (places_.size() > UINT16_MAX)
    Fail(ErrorCode::kNotSupported, "A prepared statement has at most {} parameters", UINT16_MAX);
}

std::string PreparedStatement::With(const std::function<std::string(size_t)>& literal_of) const {
  std::string sql;
  size_t copied = 0;
  for (size_t i = 0; i < places_.size(); ++i) {
    const Place& place = places_[i];
    sql.append(sql_, copied, place.offset - copied);
    sql.append(place.precedes_text ? " (" : " ").append(literal_of(i)).append(place.precedes_text ? ") " : " ");
    copied = place.offset + 1;
  }
  return sql.append(sql_, copied);
}

std::string PreparedStatement::WithStandIns() const {
  return With([&](size_t i) { return places_[i].takes_count ? "0" : "NULL"; });
}

std::string PreparedStatement::WithValues(ByteReader in) {
  const absl::Cleanup used = [&] { DropLongData(); };
  long_failure_.Rethrow();
  in.Take(5);  // a wish for a cursor, which a server may pass over, and a count that is always 1
  if (places_.empty()) return sql_;
  const std::string_view nulls = in.Take((places_.size() + 7) / 8);
  if (in.Read<uint8_t>() != 0) {
    types_.resize(places_.size());
    for (uint16_t& type : types_) type = in.Read<uint16_t>();
  }
  if (types_.empty()) in.FailMalformed();
  return With([&](size_t i) {
    if (long_data_.contains(i)) return QuoteString(long_data_.at(i));
    return (nulls[i / 8] >> i % 8 & 1) != 0 ? "NULL" : ReadLiteral(types_[i], in);
  });
}

void PreparedStatement::AddLongData(ByteReader in, bool fits) {
  long_failure_.Try([&] {
    const size_t parameter = in.Read<uint16_t>();
    if (parameter >= places_.size()) in.FailMalformed();
    if (!fits)
      Fail(ErrorCode::kPacketTooLarge, "The prepared statements of a connection hold at most {} bytes", kMaxHeldBytes);
    long_data_[parameter] += in.rest();
    long_bytes_ += in.rest().size();
  });
}

void PreparedStatement::DropLongData() {
  long_data_.clear();
  long_bytes_ = 0;
  long_failure_ = {};
}

uint32_t PreparedStatements::Add(PreparedStatement statement) {
  if (by_id_.size() >= kMaxStatements || bytes_ + statement.bytes() > kMaxHeldBytes)
    Fail(ErrorCode::kTooManyStatements, "A connection has at most {} prepared statements, of {} bytes; close some",
         kMaxStatements, kMaxHeldBytes);
  do {
    ++last_id_;
  } while (last_id_ == 0 || by_id_.contains(last_id_));
  bytes_ += statement.bytes();
  by_id_.emplace(last_id_, std::move(statement));
  return last_id_;
}

void PreparedStatements::Use(std::string_view payload, const std::function<void(PreparedStatement&, ByteReader)>& use) {
  ByteReader in(payload, "command for a prepared statement");
  const auto id = in.Read<uint32_t>();
  if (!by_id_.contains(id)) Fail(ErrorCode::kUnknownStatement, "Unknown prepared statement handler ({})", id);
  PreparedStatement& statement = by_id_.at(id);
  const absl::Cleanup recount = [&, before = statement.bytes()] { bytes_ = bytes_ - before + statement.bytes(); };
  use(statement, in);
}

std::string PreparedStatements::SqlToExecute(std::string_view payload) {
  std::string sql;
  Use(payload, [&](PreparedStatement& statement, ByteReader rest) { sql = statement.WithValues(rest); });
  return sql;
}

void PreparedStatements::Reset(std::string_view payload) {
  Use(payload, [](PreparedStatement& statement, ByteReader) { statement.DropLongData(); });
}

void PreparedStatements::AddLongData(std::string_view payload) {
  const auto add = [&](PreparedStatement& statement, ByteReader rest) {
    statement.AddLongData(rest, bytes_ + payload.size() <= kMaxHeldBytes);
  };
  IgnoringFailure([&] { Use(payload, add); });
}

void PreparedStatements::Close(std::string_view payload) {
  IgnoringFailure([&] {
    if (const auto closed = by_id_.extract(ByteReader(payload, "id").Read<uint32_t>()))
      bytes_ -= closed.mapped().bytes();
  });
}

}  // namespace trawl::fe::mysql
