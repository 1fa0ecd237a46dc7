#include "fe/es/findings.h"

#include <algorithm>

#include "core/base/utf8.h"
#include "core/column/hash.h"
#include "core/expr/json_text.h"

namespace trawl::fe {
namespace {

// Visits the text of each scalar but the nulls. `path` is where `json` lies, with a dot before each key.
template <typename Visitor>
void VisitScalars(std::string_view json, std::string& path, const Visitor& visit) {
  if (!json.starts_with('{') && !json.starts_with('[')) {
    if (!path.empty() && json != "null") visit(std::string_view(path).substr(1), json);
    return;
  }
  const size_t length = path.size();
  for (const JsonMember& member : JsonMembers(json)) {
    if (!member.key.empty()) path.append(1, '.').append(UnquoteJson(member.key).value());
    VisitScalars(member.value, path, visit);
    path.resize(length);
  }
}

}  // namespace

void Findings::NoteArrays(std::string_view source) {
  // Without an array, only a dotted key beside an object can give a path two values.
  if (source.find('[') == std::string_view::npos && source.find('{', 1) == std::string_view::npos) return;
  std::vector<std::pair<uint64_t, std::string_view>> values;
  std::string path;
  VisitScalars(source, path,
               [&](std::string_view at, std::string_view value) { values.emplace_back(HashBytes(at), value); });
  std::ranges::sort(values);
  for (size_t i = 1; i < values.size(); ++i) {
    if (values[i].first == values[i - 1].first && values[i].second != values[i - 1].second)
      array_paths_.insert(static_cast<uint16_t>(values[i].first));
  }
}

bool Findings::HasArrayAt(std::string_view path) const {
  return array_paths_.contains(static_cast<uint16_t>(HashBytes(path)));
}

void Findings::NoteUnindexed(std::string_view source, std::string_view path, std::string_view fields) {
  std::set<std::string> indexed;
  std::string place;
  VisitScalars(fields, place,
               [&](std::string_view, std::string_view value) { indexed.insert(UnquoteJson(value).value()); });
  VisitScalars(source, place, [&](std::string_view at, std::string_view value) {
    if (at != path) return;
    const std::string text = UnquoteJson(value).value();
    if (indexed.contains(text)) return;
    // A number may have been spelled another way in the document.
    const int64_t length = value.starts_with('"') ? static_cast<int64_t>(CountUtf16Units(text)) : 1;
    shortest_unindexed_ = std::min(shortest_unindexed_, length);
  });
}

void Findings::Merge(const Findings& other) {
  array_paths_.insert(other.array_paths_.begin(), other.array_paths_.end());
  shortest_unindexed_ = std::min(shortest_unindexed_, other.shortest_unindexed_);
}

}  // namespace trawl::fe
