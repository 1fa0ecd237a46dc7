#include "core/base/error.h"

#include <cerrno>
#include <system_error>

namespace trawl {

Error Error::From(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) return {ErrorCode::kOutOfMemory, "Out of memory"};
  return {ErrorCode::kOther, exception.what()};
}

std::string_view Error::sql_state() const {
  using enum ErrorCode;
  switch (code_) {
    case kOutOfMemory:
      return "HY001";
    case kTooManyConnections:
      return "08004";
    case kBadHandshake:
    case kUnknownCommand:
    case kPacketTooLarge:
      return "08S01";
    case kAccessDenied:
      return "28000";
    case kNoDatabaseSelected:
      return "3D000";
    case kNullInNotNull:
    case kAmbiguousColumn:
      return "23000";
    case kTableExists:
      return "42S01";
    case kNoTableToDrop:
    case kUnknownTable:
      return "42S02";
    case kDuplicateColumn:
      return "42S21";
    case kUnknownColumn:
      return "42S22";
    case kDatabaseDenied:
    case kTableDenied:
    case kNoSuchGrant:
    case kNeedsAdmin:
    case kUnknownDatabase:
    case kNotGrouped:
    case kSyntax:
    case kEmptyQuery:
    case kBadVariableValue:
    case kNotSupported:
    case kUnknownFunction:
    case kArgumentCount:
      return "42000";
    case kReadOnlyTransaction:
      return "25006";
    case kBadValue:
      return "22007";
    case kOutOfRange:
      return "22003";
    case kCancelled:
      return "70100";
    default:
      return "HY000";
  }
}

void FailWith(ErrorCode code, fmt::string_view format, fmt::format_args arguments) {
  throw Error(code, fmt::vformat(format, arguments));
}

void FailWithErrno(std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  Fail(ErrorCode::kOther, "cannot {}: {}", action, cause);
}

}  // namespace trawl
