#include "fe/session/variables.h"

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/column/decimal.h"
#include "core/column/format.h"
#include "core/column/time_zone.h"
#include "core/expr/build.h"

namespace trawl::fe {
namespace {

// The value's own form, or null if the variable cannot have it.
using Check = ExprPtr (*)(const Expr& given, const std::string& text);

struct Definition {
  ExprPtr initial;
  Check check;  // null for a variable that cannot be set
};

ExprPtr AnyText(const Expr& given, const std::string& text) {
  return given.is_null() ? MakeNull(kString) : MakeString(text);
}

ExprPtr Switch(const Expr&, const std::string& text) {
  const std::string word = ToLower(text);
  if (word == "1" || word == "on" || word == "true") return MakeBoolean(true);
  return word == "0" || word == "off" || word == "false" ? MakeBoolean(false) : nullptr;
}

ExprPtr Count(const Expr&, const std::string& text) {
  return ParseInteger<uint64_t>(text) ? MakeNumber(text) : nullptr;
}

ExprPtr Ratio(const Expr&, const std::string& text) {
  const double ratio = ParseFloating<double>(text).value_or(-1);
  return ratio >= 0 && ratio <= 1 ? MakeLiteral(kDouble, Value::Double(ratio)) : nullptr;
}

ExprPtr Zone(const Expr&, const std::string& text) {
  TimeZone::Named(text);
  return MakeString(text);
}

constexpr std::array kReadPaths = {"auto", "source", "docvalues", "packed", "cache"};
constexpr std::array kJoinDistributions = {"auto", "broadcast", "shuffle"};
constexpr std::array kRuntimeFilterUses = {"auto", "always", "never"};

template <const auto& kNames>
ExprPtr OneOf(const Expr&, const std::string& text) {
  const std::string name = ToLower(text);
  return std::ranges::count(kNames, name) > 0 ? MakeString(name) : nullptr;
}

// Modes that would change how statements are read are refused, not ignored.
ExprPtr SqlMode(const Expr&, const std::string& text) {
  const std::string modes = ToUpper(text);
  for (const char* unsupported : {"ANSI", "NO_BACKSLASH_ESCAPES", "PIPES_AS_CONCAT", "HIGH_NOT_PRECEDENCE"}) {
    if (modes.find(unsupported) != std::string::npos) return nullptr;
  }
  return MakeString(modes);
}

const std::map<std::string, Definition>& KnownVariables() {
  static const std::map<std::string, Definition> kDefinitions = {
      {"enable_es_pushdown", {MakeBoolean(true), Switch}},
      {"enable_es_cache", {MakeBoolean(true), Switch}},
      {"es_max_scanned_documents", {MakeInteger(0), Count}},
      {"es_read_path", {MakeString("auto"), OneOf<kReadPaths>}},
      {"enable_local_index", {MakeBoolean(true), Switch}},
      {"insert_max_filter_ratio", {MakeNumber("0e0"), Ratio}},
      {"join_distribution", {MakeString("auto"), OneOf<kJoinDistributions>}},
      {"runtime_filters", {MakeString("auto"), OneOf<kRuntimeFilterUses>}},
      {"query_timeout", {MakeInteger(0), Count}},
      {"max_execution_time", {MakeInteger(0), Count}},
      {"transaction_read_only", {MakeBoolean(false), Switch}},
      {"query_mem_limit", {MakeInteger(int64_t{8} << 30), Count}},
      {"sql_select_limit", {MakeNumber("18446744073709551615"), Count}},
      {"sql_safe_updates", {MakeBoolean(false), Switch}},
      {"autocommit", {MakeBoolean(true), Switch}},
      {"time_zone", {MakeString("UTC"), Zone}},
      {"wait_timeout", {MakeInteger(28'800), Count}},
      // Clients read and set the rest, which change nothing.
      {"auto_increment_increment", {MakeInteger(1), Count}},

      {"character_set_client", {MakeString("utf8mb4"), AnyText}},
      {"character_set_connection", {MakeString("utf8mb4"), AnyText}},
      {"character_set_database", {MakeString("utf8mb4"), nullptr}},
      {"character_set_results", {MakeString("utf8mb4"), AnyText}},
      {"character_set_server", {MakeString("utf8mb4"), nullptr}},
      {"collation_connection", {MakeString("utf8mb4_bin"), AnyText}},
      {"collation_database", {MakeString("utf8mb4_bin"), nullptr}},
      {"collation_server", {MakeString("utf8mb4_bin"), nullptr}},
      {"default_storage_engine", {MakeString("OLAP"), nullptr}},
      {"foreign_key_checks", {MakeBoolean(true), Switch}},
      {"group_concat_max_len", {MakeInteger(int64_t{1} << 30), Count}},
      {"init_connect", {MakeString(""), nullptr}},
      {"interactive_timeout", {MakeInteger(28'800), Count}},
      {"license", {MakeString(""), nullptr}},
      {"local_infile", {MakeBoolean(true), nullptr}},
      {"lower_case_file_system", {MakeBoolean(false), nullptr}},
      {"lower_case_table_names", {MakeInteger(0), nullptr}},
      {"max_allowed_packet", {MakeInteger(kMaxPacketBytes), nullptr}},
      {"max_join_size", {MakeInteger(INT64_MAX), Count}},
      {"net_buffer_length", {MakeInteger(16'384), nullptr}},
      {"net_read_timeout", {MakeInteger(30), Count}},
      {"net_write_timeout", {MakeInteger(60), Count}},
      {"partial_revokes", {MakeBoolean(false), nullptr}},
      {"performance_schema", {MakeBoolean(false), nullptr}},
      {"protocol_version", {MakeInteger(10), nullptr}},
      {"query_cache_size", {MakeInteger(0), nullptr}},
      {"query_cache_type", {MakeString("OFF"), nullptr}},
      {"read_only", {MakeBoolean(false), nullptr}},
      {"sql_auto_is_null", {MakeBoolean(false), Switch}},
      {"sql_mode", {MakeString("ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES"), SqlMode}},
      {"sql_notes", {MakeBoolean(true), Switch}},
      {"sql_quote_show_create", {MakeBoolean(true), Switch}},

      {"system_time_zone", {MakeString("UTC"), nullptr}},
      {"transaction_isolation", {MakeString("REPEATABLE-READ"), AnyText}},
      {"unique_checks", {MakeBoolean(true), Switch}},
      {"version", {MakeString(ServerVersionText()), nullptr}},
      {"version_comment", {MakeString("Trawl"), nullptr}},
      {"version_compile_os", {MakeString("Linux"), nullptr}},
      // These tune StarRocks or Doris, whose users' scripts set them.
      {"enable_profile", {MakeBoolean(true), Switch}},
      {"parallel_fragment_exec_instance_num", {MakeInteger(1), Count}},
      {"pipeline_dop", {MakeInteger(0), Count}},
  };
  return kDefinitions;
}

const std::map<std::string, std::string> kOtherNames = {{"exec_mem_limit", "query_mem_limit"},
                                                        {"tx_isolation", "transaction_isolation"},
                                                        {"tx_read_only", "transaction_read_only"}};

const std::pair<const std::string, Definition>& Find(const std::string& name) {
  const auto found = KnownVariables().find(kOtherNames.contains(name) ? kOtherNames.at(name) : name);
  if (found != KnownVariables().end()) return *found;
  std::vector<std::string> names;
  for (const auto& [known, definition] : KnownVariables()) names.push_back(known);
  Fail(ErrorCode::kUnknownVariable, "Unknown system variable '{}'{}", Abbreviate(name), SuggestNearest(name, names));
}

}  // namespace

std::string ServerVersionText() { return fmt::format("8.0.33-Trawl-{}", kVersion); }

ExprPtr Variables::Get(const std::string& name) const {
  if (constexpr std::string_view kGlobal = "global."; name.starts_with(kGlobal))
    return Find(name.substr(kGlobal.size())).second.initial;
  const auto& [own_name, definition] = Find(name);
  const auto changed = changed_.find(own_name);
  return changed != changed_.end() ? changed->second : definition.initial;
}

void Variables::Set(const std::string& name, const ExprPtr& value) {
  const auto& [own_name, definition] = Find(name);
  if (definition.check == nullptr) Fail(ErrorCode::kReadOnlyVariable, "Variable '{}' is a read only variable", name);
  const std::string text = value ? ToText(value->value, value->type) : "";
  ExprPtr checked = value ? definition.check(*value, text) : definition.initial;
  if (!checked)
    Fail(ErrorCode::kBadVariableValue, "Variable '{}' can't be set to the value of '{}'", name, Abbreviate(text));
  changed_[own_name] = std::move(checked);
}

ExprPtr Variables::GetUser(const std::string& name) const {
  const auto found = user_.find(name);
  return found != user_.end() ? found->second : MakeNull();
}

std::map<std::string, std::string> Variables::AllAsText() const {
  std::map<std::string, std::string> all;
  for (const auto& [name, definition] : KnownVariables()) {
    const ExprPtr value = Get(name);
    all[name] = value->type != kBoolean       ? ToText(value->value, value->type)
                : value->value.integer() != 0 ? "ON"
                                              : "OFF";
  }
  for (const auto& [other, name] : kOtherNames) all[other] = all.at(name);
  return all;
}

std::optional<es::ReadPath> Variables::ForcedReadPath() const {
  const std::string name = Text("es_read_path");
  if (name == "source") return es::ReadPath::kSource;
  if (name == "docvalues") return es::ReadPath::kDocValues;
  return name == "packed" ? std::optional(es::ReadPath::kPacked) : std::nullopt;
}

}  // namespace trawl::fe
