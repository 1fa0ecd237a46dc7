#include "fe/olap/table_properties.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "fe/catalog/snapshot.h"

namespace trawl::fe {
namespace {

// StarRocks' and Doris' SHOW CREATE TABLE print these. They tune what Trawl has no knob for.
constexpr auto kWithoutEffect = std::to_array<std::string_view>(
    {"bloom_filter_columns", "bucket_size", "disable_auto_compaction", "enable_persistent_index",
     "enable_single_replica_compaction", "enable_unique_key_merge_on_write", "fast_schema_evolution",
     "group_commit_data_bytes", "group_commit_interval_ms", "in_memory", "inverted_index_storage_format",
     "is_being_synced", "light_schema_change", "min_load_replica_num", "replicated_storage", "storage_cooldown_time",
     "storage_format", "storage_medium", "store_row_column"});

size_t ReadReplicas(const std::string& key, std::string_view value) {
  constexpr std::string_view kTag = "tag.location.default";
  const size_t colon = value.find(':');
  if (colon != std::string_view::npos && Trim(value.substr(0, colon)) == kTag) value.remove_prefix(colon + 1);
  const std::optional<size_t> replicas = ParseInteger<size_t>(Trim(value));
  if (!replicas || *replicas == 0)
    Fail(ErrorCode::kBadProperty, "'{}' is a number from 1 up, not '{}'", key, Abbreviate(value));
  return *replicas;
}

olap::Compression ReadCompression(const std::string& value) {
  const std::string name = ToUpper(value);
  if (name == "LZ4_FRAME" || name == "LZ4F") return olap::Compression::kLz4;
  const auto* found = std::ranges::find(kCompressionNames, name == "NO_COMPRESSION" ? "NONE" : name);
  if (found == kCompressionNames.end())
    Fail(ErrorCode::kBadProperty, "'compression' is LZ4, ZSTD or NONE, not '{}'", Abbreviate(value));
  return static_cast<olap::Compression>(found - kCompressionNames.begin());
}

[[noreturn]] void FailUnknown(const std::string& key) {
  if (key.starts_with("dynamic_partition.") || key.starts_with("function_column."))
    Fail(ErrorCode::kNotSupported, "Trawl does not support the property '{}'", Abbreviate(key));
  std::vector<std::string> known = {"replication_num", "replication_allocation", "compression", "colocate_with"};
  known.insert(known.end(), kWithoutEffect.begin(), kWithoutEffect.end());
  Fail(ErrorCode::kBadProperty, "Unknown property '{}' of an OLAP table{}", Abbreviate(key),
       key == "hosts" || key == "index" ? "; write ENGINE = ELASTICSEARCH" : SuggestNearest(key, known));
}

}  // namespace

TableProperties ReadTableProperties(const sql::Properties& given) {
  TableProperties properties;
  std::set<std::string> seen;
  for (const auto& [written, value] : given) {
    const std::string key = ToLower(written);
    if (!seen.insert(key).second) Fail(ErrorCode::kBadProperty, "Property '{}' is given twice", key);
    if (key == "replication_num" || key == "replication_allocation") {
      properties.replicas = ReadReplicas(key, value);
    } else if (key == "compression") {
      properties.compression = ReadCompression(value);
    } else if (key == "colocate_with") {
      if (!value.empty()) CheckName(value);
      properties.colocation_group = value;
    } else if (std::ranges::count(kWithoutEffect, key) == 0) {
      FailUnknown(key);
    }
  }
  return properties;
}

}  // namespace trawl::fe
