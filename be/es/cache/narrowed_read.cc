#include "be/es/cache/narrowed_read.h"

#include "core/es/dsl.h"
#include "core/expr/build.h"

namespace trawl::be {
namespace {

es::Json QueryFor(std::span<const es::Block> blocks, int64_t block_width, es::SeqNoPage within) {
  std::vector<es::Json> runs;
  for (size_t first = 0, last = 0; last < blocks.size(); ++last) {
    const int64_t end = blocks[last].begin + block_width;
    if (last + 1 < blocks.size() && blocks[last + 1].begin == end) continue;
    runs.push_back(es::SeqNoRange(std::max(blocks[std::exchange(first, last + 1)].begin, within.begin),
                                  std::min(end, within.end)));
  }
  return es::AnyOf(std::move(runs));
}

es::Scan Narrow(const es::IndexRead& whole, const es::Json& query, const std::vector<size_t>* columns) {
  const es::Scan& given = whole.scan();
  es::Scan scan{given.table,       given.connection, given.server,    given.time_zone, given.pushes_filters,
                given.pushes_like, given.columns,    given.conjuncts, given.outputs};
  es::IndexScan& index = scan.indices.emplace_back(whole.index());
  index.alias_filter =
      es::AllOf({query, index.alias_filter.empty() ? es::MatchAll() : es::Json::parse(index.alias_filter)}).dump();
  index.pages_in_flight = 2;
  if (columns == nullptr) return scan;
  scan.conjuncts.clear();
  scan.outputs.clear();
  for (const size_t column : *columns) scan.outputs.push_back(MakeColumn(column, scan.columns[column].type));
  scan.outputs.push_back(MakeColumn(scan.columns.size(), kBigInt));
  scan.columns.push_back({"_seq_no", kBigInt});
  index.fields.push_back({.name = "_seq_no",
                          .mapping_type = "long",
                          .kind = es::FieldKind::kInteger,
                          .type = kBigInt,
                          .indexed_as = "_seq_no",
                          .has_doc_values = true,
                          .is_complete = true});
  return scan;
}

}  // namespace

NarrowedRead::NarrowedRead(const SplitReader& whole, std::span<const es::Block> blocks, int64_t block_width,
                           es::SeqNoPage within, QueryState& query, const std::vector<size_t>* columns)
    : scan_(Narrow(whole.read, QueryFor(blocks, block_width, within), columns)),
      split_(whole.requests.split()),
      read_(scan_, scan_.indices[0]),
      reader_{read_, {read_, split_}, whole.client, whole.contexts, whole.keeper, query, whole.node} {}

}  // namespace trawl::be
