#include "be/es/source_walker.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace trawl::be {

SourceWalker::Node& SourceWalker::NodeAt(const std::string& path, bool takes_json) {
  std::vector<std::pair<Node*, size_t>> ancestors = {{&nodes_.front(), 0}};  // and where the path goes on from each
  for (size_t end = 0; end < path.size();) {
    end = std::min(path.find('.', end + 1), path.size());
    const auto known = nodes_.front().below.find(path.substr(0, end));
    Node* node = known != nodes_.front().below.end() ? known->second : &nodes_.emplace_back();
    for (const auto& [ancestor, start] : ancestors) {
      ancestor->below[path.substr(start, end - start)] = node;
      ancestor->has_json_below |= takes_json;
    }
    ancestors.emplace_back(node, end + 1);
  }
  return *ancestors.back().first;
}

void SourceWalker::Write(const std::string& path, FieldWriter& writer) {
  Node& node = NodeAt(path, writer.takes_json());
  (writer.takes_json() ? node.json_writers : node.token_writers).push_back(&writer);
}

void SourceWalker::Watch(const std::string& path, bool* is_present) {
  NodeAt(path, false).watchers.push_back(is_present);
}

// An On-Demand value can be read only once, so one that is wanted both whole and in parts is parsed again.
template <typename Visitor>
void SourceWalker::Reparse(const std::string& json, Visitor visit) {
  if (parsers_in_use_ == spare_parsers_.size()) spare_parsers_.emplace_back();
  const simdjson::padded_string wrapped(fmt::format("[{}]", json));
  ondemand::document document = spare_parsers_[parsers_in_use_++].iterate(wrapped);
  for (ondemand::value value : document.get_array()) visit(value);
  --parsers_in_use_;
}

void SourceWalker::Visit(ondemand::value& value, Node& node, bool is_fragment) {
  if (node.json_writers.empty()) return VisitParts(value, node);
  const std::string json = CompactText(value);
  for (FieldWriter* writer : node.json_writers) writer->AddJson(json, is_fragment);
  if (node.below.empty() && node.token_writers.empty() && node.watchers.empty()) return;
  Reparse(json, [&](ondemand::value& again) { VisitParts(again, node); });
}

void SourceWalker::VisitParts(ondemand::value& value, Node& node) {
  constexpr int kMaxArrayDepth = 1000;
  switch (value.type()) {
    case ondemand::json_type::null:
      return;
    case ondemand::json_type::object:
      if (!node.below.empty()) VisitObject(value.get_object(), node);
      return;
    case ondemand::json_type::array:
      if (++depth_ > kMaxArrayDepth) Fail(ErrorCode::kBadValue, "Arrays are nested over {} deep", kMaxArrayDepth);
      for (ondemand::value element : value.get_array()) VisitParts(element, node);
      --depth_;
      return;
    default:
      const Token token = TokenOf(value, scratch_);
      for (FieldWriter* writer : node.token_writers) writer->AddToken(token.text, token.is_quoted);
      for (bool* is_present : node.watchers) *is_present = true;
  }
}

void SourceWalker::VisitObject(ondemand::object object, Node& node) {
  size_t position = 0;
  for (ondemand::field member : object) {
    const Node::Guess* guess = position < node.guesses.size() ? &node.guesses[position] : nullptr;
    // The input is padded by more than a guess is long.
    if (guess == nullptr ||
        std::memcmp(member.key().raw(), guess->quoted_tail.data(), guess->quoted_tail.size()) != 0) {
      VisitUnguessed(member, node, position);
    } else if (guess->node != nullptr) {
      Visit(member.value(), *guess->node, false);
    }
    ++position;
  }
}

void SourceWalker::VisitUnguessed(ondemand::field& member, Node& node, size_t position) {
  const std::string_view key = KeyOf(member, scratch_);
  const size_t dot = node.has_json_below ? key.find('.') : std::string_view::npos;
  const std::string_view step = key.substr(0, dot);
  const auto found = node.below.find(absl::string_view(step.data(), step.size()));
  Node* child = found != node.below.end() ? found->second : nullptr;
  if (dot != std::string_view::npos && child != nullptr) {  // "a.b": 1 is a piece of the object "a"
    std::string fragment = "{";
    AppendJsonString(key.substr(dot + 1), fragment);
    fragment += fmt::format(":{}}}", CompactText(member.value()));
    return Reparse(fragment, [&](ondemand::value& value) { Visit(value, *child, true); });
  }
  const bool is_guessable = key.data() == member.key().raw() && key.size() < simdjson::SIMDJSON_PADDING;
  if (is_guessable && position <= node.guesses.size()) {
    if (position == node.guesses.size()) node.guesses.emplace_back();
    node.guesses[position].quoted_tail.assign(key.data(), key.size() + 1);
    node.guesses[position].node = child;
  }
  if (child != nullptr) Visit(member.value(), *child, false);
}

}  // namespace trawl::be
