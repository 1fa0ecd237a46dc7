#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace trawl {

// The numbers are MySQL's, because clients match on them.
enum class ErrorCode : uint16_t {
  kDatabaseExists = 1007,
  kNoDatabaseToDrop = 1008,
  kOutOfMemory = 1037,
  kTooManyConnections = 1040,
  kBadHandshake = 1043,
  kDatabaseDenied = 1044,
  kAccessDenied = 1045,
  kNoDatabaseSelected = 1046,
  kUnknownCommand = 1047,
  kNullInNotNull = 1048,
  kUnknownDatabase = 1049,
  kTableExists = 1050,
  kNoTableToDrop = 1051,
  kAmbiguousColumn = 1052,
  kUnknownColumn = 1054,
  kNotGrouped = 1055,
  kDuplicateColumn = 1060,
  kDuplicateIndex = 1061,
  kLabelFinished = 1062,
  kSyntax = 1064,
  kEmptyQuery = 1065,
  kDuplicateAlias = 1066,
  kCannotDrop = 1091,
  kUnknownConnection = 1094,
  kKillDenied = 1095,
  kScanTooLarge = 1104,
  kOther = 1105,
  kMisplacedAggregate = 1111,
  kColumnCount = 1136,
  kNoSuchGrant = 1141,
  kTableDenied = 1142,
  kUnknownTable = 1146,
  kPacketTooLarge = 1153,
  kUnsafeUpdate = 1175,
  kOutcomeUnknown = 1180,
  kUnknownVariable = 1193,
  kCannotRollBack = 1196,
  kLabelRunning = 1205,
  kBadArguments = 1210,
  kUnevenSelects = 1222,
  kNeedsAdmin = 1227,
  kBadVariableValue = 1231,
  kNotSupported = 1235,
  kReadOnlyVariable = 1238,
  kOperandColumns = 1241,
  kSeveralValues = 1242,
  kUnknownStatement = 1243,
  kNotLeader = 1290,  // and so nothing was changed
  kBadValue = 1292,
  kBackendLost = 1296,
  kSourceLost = 1297,  // a node, a shard's copy or a context has gone, and another try may find another
  kUnknownTimeZone = 1298,
  kUnknownFunction = 1305,
  kCancelled = 1317,
  kNoDefault = 1364,
  kCannotChangeAccount = 1396,
  kSourceUnreachable = 1429,
  kSourceFailed = 1430,
  kSourceRefused = 1431,  // the server will not take this kind of request, though it may take another
  kBadProperty = 1432,
  kTooManyStatements = 1461,
  kBadPartition = 1493,
  kArgumentCount = 1582,
  kOutOfRange = 1690,
  kUnknownPartition = 1735,
  kReadOnlyTransaction = 1792,
  kTimeout = 3024,
  kTlsRequired = 3159,
};

// The one exception type. Its message is shown to the user, so it names the cause.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message, std::string column = "")
      : std::runtime_error(message), code_(code), column_(std::move(column)) {}

  // Exceptions of libraries keep their message.
  static Error From(const std::exception& exception);

  ErrorCode code() const { return code_; }
  std::string_view sql_state() const;
  // The column whose value could not be read, if that is the cause.
  const std::string& column() const { return column_; }

  // Where in the statement's text its cause is, if that is known.
  std::optional<size_t> position;

 private:
  ErrorCode code_;
  std::string column_;
};

// For work that must go on to its end, as must reading what a client sends, even if part of it has failed.
class DeferredFailure {
 public:
  // Does nothing after a failure.
  template <typename Work>
  void Try(const Work& work) {
    try {
      if (!failure_) work();
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
  }

  void Rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::exception_ptr failure_;
};

// For work that is worth trying, and that no one is the worse without.
template <typename Work>
void IgnoringFailure(const Work& work) {
  DeferredFailure().Try(work);
}

// Does `work`. If that fails at no known place in the statement, the place is `position`.
template <typename Work>
decltype(auto) AtPosition(std::optional<size_t> position, const Work& work) {
  try {
    return work();
  } catch (Error& error) {
    if (!error.position) error.position = position;
    throw;
  }
}

[[noreturn]] void FailWith(ErrorCode code, fmt::string_view format, fmt::format_args arguments);

template <typename... Args>
[[noreturn]] void Fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... arguments) {
  FailWith(code, format, fmt::make_format_args(arguments...));
}

// Fails with "cannot <action>: <what errno says>".
[[noreturn]] void FailWithErrno(std::string_view action);

}  // namespace trawl
