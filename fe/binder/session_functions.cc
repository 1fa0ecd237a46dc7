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
    if (arguments.size() > 1 || !given.is_literal() || given.type != kInt || given.is_null() ||
        given.value.integer() < 0 || given.value.integer() > kMaxFractionDigits) {
      Fail(ErrorCode::kBadArguments, "The precision of a time is a number from 0 to {}", kMaxFractionDigits);
    }
    digits = static_cast<int>(given.value.integer());
  }
  return MakeLiteral(Type::DateTime(digits), Value::Integer(TruncateFraction(wall_clock, digits)));
}

}  // namespace

ExprPtr BindSessionFunction(const std::string& function, const ExprList& arguments, const SessionFacts& facts) {
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, function) > 0;
  };
  const auto local_now = [&] { return Timestamp(TimeZone::Named(facts.time_zone).ToWallClock(facts.now), arguments); };
  if (is_any({"now", "current_timestamp", "localtime", "localtimestamp", "sysdate"})) return local_now();
  if (function == "utc_timestamp") return Timestamp(facts.now, arguments);
  if (!arguments.empty()) return nullptr;
  if (is_any({"curdate", "current_date"})) return MakeCast(local_now(), kDate);
  if (function == "utc_date") return MakeCast(Timestamp(facts.now, arguments), kDate);
  if (function == "unix_timestamp") return MakeLiteral(kBigInt, Value::Integer(facts.now / kMicrosPerSecond));
  if (is_any({"database", "schema"})) return facts.database.empty() ? MakeNull(kString) : MakeString(facts.database);
  if (is_any({"catalog", "current_catalog"})) return MakeString(facts.catalog);
  if (is_any({"user", "current_user", "session_user", "system_user"})) return MakeString(facts.user);
  if (function == "version") return MakeString(facts.version);
  if (function == "connection_id") return MakeLiteral(kBigInt, Value::Integer(facts.connection_id));
  return nullptr;
}

}  // namespace trawl::fe
