#include "fe/binder/session_functions.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/column/datetime.h"
#include "core/column/time_zone.h"
#include "core/expr/build.h"

namespace trawl::fe {
namespace {

ExprPtr Timestamp(int64_t wall_clock, const ExprList& arguments) {
  int digits = 0;
  if (!arguments.empty()) {
    const Expr& given = *arguments[0];
    if (!given.is_literal() || given.type != kInt || given.is_null() || given.value.integer() < 0 ||
        given.value.integer() > kMaxFractionDigits) {
      Fail(ErrorCode::kBadArguments, "The precision of a time is a number from 0 to {}", kMaxFractionDigits);
    }
    digits = static_cast<int>(given.value.integer());
  }
  return MakeLiteral(Type::DateTime(digits), Value::Integer(TruncateFraction(wall_clock, digits)));
}

}  // namespace

const std::map<std::string, SessionFunction>& SessionFunctions() {
  static const std::map<std::string, SessionFunction> kFunctions = [] {
    std::map<std::string, SessionFunction> all;
    const auto add = [&](std::initializer_list<const char*> names, auto value) {
      for (const char* name : names)
        all.insert({name, {{0}, [value](const ExprList&, const SessionFacts& facts) { return value(facts); }}});
    };
    const auto local_now = [](const ExprList& digits, const SessionFacts& facts) {
      return Timestamp(TimeZone::Named(facts.time_zone).ToWallClock(facts.now), digits);
    };
    for (const char* name : {"now", "current_timestamp", "localtime", "localtimestamp", "sysdate"})
      all.insert({name, {{0, 1}, local_now}});
    all.insert({"utc_timestamp", {{0, 1}, [](const ExprList& digits, const SessionFacts& facts) {
                                    return Timestamp(facts.now, digits);
                                  }}});
    add({"curdate", "current_date"}, [=](const SessionFacts& facts) { return MakeCast(local_now({}, facts), kDate); });
    add({"utc_date"}, [](const SessionFacts& facts) { return MakeCast(Timestamp(facts.now, {}), kDate); });
    add({"unix_timestamp"},
        [](const SessionFacts& facts) { return MakeLiteral(kBigInt, Value::Integer(facts.now / kMicrosPerSecond)); });
    add({"database", "schema"}, [](const SessionFacts& facts) {
      return facts.database.empty() ? MakeNull(kString) : MakeString(facts.database);
    });
    add({"catalog", "current_catalog"}, [](const SessionFacts& facts) { return MakeString(facts.catalog); });
    add({"current_user"}, [](const SessionFacts& facts) { return MakeString(facts.account); });
    add({"user", "session_user", "system_user"}, [](const SessionFacts& facts) { return MakeString(facts.user); });
    add({"version"}, [](const SessionFacts& facts) { return MakeString(facts.version); });
    add({"connection_id"},
        [](const SessionFacts& facts) { return MakeLiteral(kBigInt, Value::Integer(facts.connection_id)); });
    return all;
  }();
  return kFunctions;
}

ExprPtr BindSessionFunction(const std::string& function, const ExprList& arguments, const SessionFacts& facts) {
  const auto found = SessionFunctions().find(function);
  if (found == SessionFunctions().end()) return nullptr;
  if (found->second.arity.Allows(arguments.size())) return found->second.value(arguments, facts);
  if (!BuiltInFunctions().functions().contains(function)) FailArgumentCount(function);
  return nullptr;
}

}  // namespace trawl::fe
