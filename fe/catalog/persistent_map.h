#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/column/hash.h"

namespace trawl::fe {

// An ordered map whose copies share their nodes: a copy costs nothing, and a change copies one path. It is a treap,
// with a hash of the key as priority. Copies may be used from different threads.
template <typename T, typename Key = std::string>
class PersistentMap {
 public:
  // Null if there is none. Valid while some copy holds the entry.
  const T* Find(const Key& key) const {
    const Node* node = root_.get();
    while (node != nullptr && node->key != key) node = (key < node->key ? node->left : node->right).get();
    return node != nullptr ? &node->value : nullptr;
  }

  void Put(const Key& key, T value) {
    const auto [before, after] = SplitAround(root_, key);
    root_ = Join(
        Join(before, std::make_shared<const Node>(Node{key, std::move(value), MixBits(std::hash<Key>()(key))})), after);
  }

  void Erase(const Key& key) {
    const auto [before, after] = SplitAround(root_, key);
    root_ = Join(before, after);
  }

  // In order of keys.
  void ForEach(const std::function<void(const Key& key, const T& value)>& visit) const { Visit(root_, visit); }

 private:
  struct Node;
  using NodePtr = std::shared_ptr<const Node>;
  struct Node {
    Key key;
    T value;
    size_t priority;
    NodePtr left;
    NodePtr right;
  };

  static NodePtr With(const Node& node, NodePtr left, NodePtr right) {
    return std::make_shared<const Node>(Node{node.key, node.value, node.priority, std::move(left), std::move(right)});
  }

  static std::pair<NodePtr, NodePtr> SplitAround(const NodePtr& node, const Key& key) {
    if (!node) return {};
    if (node->key == key) return {node->left, node->right};
    const auto [before, after] = SplitAround(key < node->key ? node->left : node->right, key);
    if (key < node->key) return {before, With(*node, after, node->right)};
    return {With(*node, node->left, before), after};
  }

  static NodePtr Join(const NodePtr& before, const NodePtr& after) {
    if (!before || !after) return before ? before : after;
    if (before->priority > after->priority) return With(*before, before->left, Join(before->right, after));
    return With(*after, Join(before, after->left), after->right);
  }

  static void Visit(const NodePtr& node, const std::function<void(const Key&, const T&)>& visit) {
    if (!node) return;
    Visit(node->left, visit);
    visit(node->key, node->value);
    Visit(node->right, visit);
  }

  NodePtr root_;
};

}  // namespace trawl::fe
