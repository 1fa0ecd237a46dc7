#pragma once

#include <array>
#include <optional>

#include "core/olap/schema.h"
#include "fe/sql/command_ast.h"

namespace trawl::fe {

struct TableProperties {
  std::optional<size_t> replicas;
  olap::Compression compression = olap::Compression::kLz4;
  std::string colocation_group;
};

inline constexpr std::array<std::string_view, 3> kCompressionNames = {"NONE", "LZ4", "ZSTD"};

// Fails on a property that is unknown, or that would change results and is not built.
TableProperties ReadTableProperties(const sql::Properties& given);

}  // namespace trawl::fe
