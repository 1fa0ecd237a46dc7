#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/column/column.h"

namespace trawl {

// JSON and ARRAY values are held as compact JSON text. These take that text apart and put it together.

// Nothing if the text is not JSON.
std::optional<std::string> CompactJson(std::string_view text);

// The contents of a JSON string, the text of any other value, and nothing for null.
std::optional<std::string> UnquoteJson(std::string_view json);

// The members of a compact object or array, in order; none for a scalar. An array's have no key.
struct JsonMember {
  std::string_view key;  // quoted
  std::string_view value;
};
std::vector<JsonMember> JsonMembers(std::string_view json);

// The same, one at a time.
class JsonMemberCursor {
 public:
  explicit JsonMemberCursor(std::string_view json)
      : json_(json), at_(json.starts_with('[') || json.starts_with('{') ? 1 : json.size()) {}

  std::optional<JsonMember> Next();

 private:
  std::string_view NextToken();

  const std::string_view json_;
  size_t at_;
};

// A column of arrays as one column of all their elements, so that ordinary kernels can work on them.
struct ArrayElements {
  struct Span {
    size_t begin;
    size_t end;
  };
  Column elements;
  std::vector<std::optional<Span>> rows;  // nothing for a NULL array
};

// `arrays` may also be JSON, in which any value but an array counts as NULL.
ArrayElements SplitArrays(const Column& arrays, Type element);
Column JoinArrays(const ArrayElements& arrays);

}  // namespace trawl
