#include "fe/es/properties.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/column/time_zone.h"
#include "fe/sql/grammar.h"

namespace trawl::fe {
namespace {

constexpr auto kKeys = std::to_array<std::string_view>({"hosts",
                                                        "index",
                                                        "type",
                                                        "es.type",
                                                        "transport",
                                                        "version",
                                                        "user",
                                                        "password",
                                                        "api_key",
                                                        "aws.region",
                                                        "aws.service",
                                                        "aws.access_key",
                                                        "aws.secret_key",
                                                        "aws.session_token",
                                                        "es.net.ssl",
                                                        "ssl.verify",
                                                        "ssl.ca",
                                                        "ssl.certificate",
                                                        "ssl.key",
                                                        "es.nodes.wan.only",
                                                        "enable_docvalue_scan",
                                                        "max_docvalue_fields",
                                                        "enable_keyword_sniff",
                                                        "enable_keyword_vetting",
                                                        "enable_scripts",
                                                        "like_push_down",
                                                        "mapping_es_id",
                                                        "include_hidden_index",
                                                        "time_zone",
                                                        "field_types",
                                                        "http_timeout_ms",
                                                        "keep_alive_seconds"});

constexpr auto kOtherSpellings =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"username", "user"},
                                                                  {"doc_values_mode", "enable_docvalue_scan"},
                                                                  {"doc_value_scan", "enable_docvalue_scan"},
                                                                  {"keyword_sniff", "enable_keyword_sniff"},
                                                                  {"http_ssl_enabled", "es.net.ssl"},
                                                                  {"ssl", "es.net.ssl"},
                                                                  {"nodes_discovery", "es.nodes.wan.only"}});

[[noreturn]] void FailProperty(std::string_view key, std::string_view problem) {
  Fail(ErrorCode::kBadProperty, "Property '{}' {}", key, problem);
}

bool ParseFlag(std::string_view key, std::string_view value) {
  if (!EqualsIgnoringCase(Trim(value), "true") && !EqualsIgnoringCase(Trim(value), "false")) {
    FailProperty(key, fmt::format("is true or false, not '{}'", Abbreviate(value)));
  }
  return EqualsIgnoringCase(Trim(value), "true");
}

std::string OwnSpelling(const std::string& key) {
  std::vector<std::string> known(kKeys.begin(), kKeys.end());
  if (std::ranges::count(known, key) > 0) return key;
  for (const auto& [other, own] : kOtherSpellings) {
    if (key == other) return std::string(own);
    known.emplace_back(other);
  }
  Fail(ErrorCode::kBadProperty, "Unknown property '{}'{}", Abbreviate(key), SuggestNearest(key, known));
}

bool HasControlCharacter(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return static_cast<uint8_t>(c) < ' ' || c == '\x7F'; });
}

std::string BaseUrl(std::string_view host, bool uses_tls) {
  if (host.find('@') != std::string_view::npos)
    FailProperty("hosts", "may not hold credentials; use 'user' and 'password'");
  const size_t scheme_end = host.find("://");
  const std::string scheme = scheme_end != std::string_view::npos ? ToLower(host.substr(0, scheme_end))
                             : uses_tls                           ? "https"
                                                                  : "http";
  std::string_view rest = host.substr(scheme_end != std::string_view::npos ? scheme_end + 3 : 0);
  while (rest.ends_with('/')) rest.remove_suffix(1);
  const std::string authority(rest.substr(0, rest.find('/')));
  if ((scheme != "http" && scheme != "https") || rest.find_first_of("?# ") != std::string_view::npos ||
      HasControlCharacter(rest) || (!Address::Parse(authority) && !Address::Parse(authority + ":1"))) {
    FailProperty("hosts",
                 fmt::format("has '{}', which is not of the form [http[s]://]host[:port][/prefix]", Abbreviate(host)));
  }
  return fmt::format("{}://{}", scheme, rest);
}

// "tags*: ARRAY<STRING>, price: DECIMAL(10,2)"
std::vector<std::pair<std::string, Type>> ParsePinnedTypes(std::string_view text) {
  std::vector<std::pair<std::string, Type>> pins;
  while (!Trim(text).empty()) {
    const size_t colon = text.find(':');
    if (colon == std::string_view::npos)
      FailProperty("field_types", "is a list of 'pattern: TYPE', with commas between");
    size_t end = colon;
    for (bool is_in_sizes = false; end < text.size() && (text[end] != ',' || is_in_sizes); ++end) {
      is_in_sizes = text[end] == '(' || (is_in_sizes && text[end] != ')');
    }
    const std::string_view type_text = text.substr(colon + 1, end - colon - 1);
    try {
      size_t position = 0;
      sql::TokenCursor tokens(type_text, sql::LexStatement(type_text, position));
      pins.emplace_back(Trim(text.substr(0, colon)), sql::ParseType(tokens).type);
      if (!tokens.Is(sql::TokenKind::kEnd)) tokens.FailExpecting("a comma");
    } catch (const Error& error) {
      FailProperty("field_types", fmt::format("has a bad type: {}", error.what()));
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pins;
}

class PropertyReader {
 public:
  explicit PropertyReader(const Properties& properties) : properties_(properties) {}

  std::string Text(const std::string& key) const {
    const auto found = properties_.find(key);
    return found != properties_.end() ? found->second : "";
  }

  // These go into headers, where a line break would begin another.
  std::string Line(const std::string& key) const {
    if (HasControlCharacter(Text(key))) FailProperty(key, "may not hold line breaks or other control characters");
    return Text(key);
  }

  std::string Required(const std::string& key) const {
    if (Trim(Text(key)).empty()) FailProperty(key, "is required");
    return std::string(Trim(Text(key)));
  }

  bool Flag(const std::string& key, bool otherwise) const {
    return properties_.contains(key) ? ParseFlag(key, Text(key)) : otherwise;
  }

  int64_t Count(const std::string& key, int64_t otherwise, int minimum) const {
    if (!properties_.contains(key)) return otherwise;
    const int value = ParseInteger<int>(Trim(Text(key))).value_or(-1);
    if (value < minimum)
      FailProperty(key, fmt::format("is a whole number from {} up, not '{}'", minimum, Abbreviate(Text(key))));
    return value;
  }

 private:
  const Properties& properties_;
};

es::Connection ReadConnection(const PropertyReader& in, int64_t default_timeout_ms) {
  es::Connection connection;
  const std::string hosts = in.Required("hosts");
  for (const std::string_view host : Split(hosts, ",")) {
    if (!Trim(host).empty()) connection.hosts.push_back(BaseUrl(Trim(host), in.Flag("es.net.ssl", false)));
  }
  if (connection.hosts.empty()) FailProperty("hosts", "names no host");
  connection.user = in.Line("user");
  connection.password = in.Line("password");
  connection.api_key = in.Line("api_key");
  connection.aws_access_key = in.Line("aws.access_key");
  connection.aws_secret_key = in.Line("aws.secret_key");
  connection.aws_session_token = in.Line("aws.session_token");
  connection.aws_region = in.Line("aws.region");
  connection.aws_service = in.Line("aws.service").empty() ? "es" : in.Line("aws.service");
  if (!connection.aws_access_key.empty() || !connection.aws_secret_key.empty()) {
    for (const char* key : {"aws.access_key", "aws.secret_key", "aws.region"}) in.Required(key);
  }
  if (!connection.password.empty()) in.Required("user");
  if (!connection.user.empty() + !connection.api_key.empty() + !connection.aws_access_key.empty() > 1) {
    Fail(ErrorCode::kBadProperty, "Give only one of the properties 'user', 'api_key' and 'aws.access_key'");
  }
  connection.verifies_certificate = in.Flag("ssl.verify", true);
  connection.ca_certificate = in.Text("ssl.ca");
  connection.client_certificate = in.Text("ssl.certificate");
  connection.client_key = in.Text("ssl.key");
  connection.timeout_ms = in.Count("http_timeout_ms", default_timeout_ms, 1);
  connection.keep_alive_seconds = in.Count("keep_alive_seconds", connection.keep_alive_seconds, 1);
  return connection;
}

}  // namespace

Properties MergeProperties(Properties properties, const sql::Properties& given, bool is_catalog) {
  constexpr std::string_view kDorisPrefix = "elasticsearch.";
  std::set<std::string> seen;
  for (auto [key, value] : given) {
    key = ToLower(Trim(key));
    if (key.starts_with(kDorisPrefix)) key.erase(0, kDorisPrefix.size());
    if (key == "nodes_discovery") value = ParseFlag(key, value) ? "false" : "true";
    key = OwnSpelling(key);
    if (!seen.insert(key).second) FailProperty(key, "is given twice");
    if (is_catalog && key == "index") FailProperty(key, "is not for a catalog, which has a table for every index");
    properties[key] = value;
  }
  return properties;
}

EsOptions ReadOptions(const Properties& properties, bool is_catalog, int64_t default_timeout_ms) {
  const PropertyReader in(properties);
  EsOptions options{ReadConnection(in, default_timeout_ms)};
  if (!is_catalog) {
    options.index = JoinWith(Split(in.Required("index"), ","), ",", Trim);
    CheckIndexExpression(options.index);
  } else if (const std::string type = ToLower(in.Required("type"));
             type != "es" && type != "elasticsearch" && type != "opensearch") {
    FailProperty("type", fmt::format("is 'es', not '{}'", Abbreviate(type)));
  }
  if (properties.contains("transport") && !EqualsIgnoringCase(in.Text("transport"), "http"))
    FailProperty("transport", "can only be 'http'");
  options.discovers_nodes = !in.Flag("es.nodes.wan.only", false);
  options.reads_doc_values = in.Flag("enable_docvalue_scan", true);
  options.max_doc_value_fields = in.Count("max_docvalue_fields", options.max_doc_value_fields, 0);
  options.uses_keyword_subfields = in.Flag("enable_keyword_sniff", true);
  options.vets_keywords = in.Flag("enable_keyword_vetting", true);
  options.runs_scripts = in.Flag("enable_scripts", true);
  options.pushes_like = in.Flag("like_push_down", true);
  options.shows_id = in.Flag("mapping_es_id", false);
  options.lists_hidden = in.Flag("include_hidden_index", false);
  options.time_zone = in.Text("time_zone");
  if (!options.time_zone.empty() && !TimeZone::Find(options.time_zone)) {
    FailProperty("time_zone", fmt::format("names no known zone: '{}'", Abbreviate(options.time_zone)));
  }
  options.pinned_types = ParsePinnedTypes(in.Text("field_types"));
  return options;
}

bool IsSecretProperty(const std::string& key) {
  return key == "password" || key == "api_key" || key == "aws.secret_key" || key == "aws.session_token" ||
         key == "ssl.key";
}

void CheckIndexExpression(const std::string& expression) {
  for (const std::string_view part : Split(expression, ",")) {
    if (part.empty() || part == "." || part == ".." || (part[0] == '_' && part != "_all") || !IsValidUtf8(part) ||
        HasControlCharacter(part) || (part[0] != '<' && part.find_first_of("/\\?#\" ") != std::string_view::npos)) {
      Fail(ErrorCode::kBadProperty, "'{}' cannot be the name of an index, an alias or a pattern",
           Abbreviate(expression));
    }
  }
}

}  // namespace trawl::fe
