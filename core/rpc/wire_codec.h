#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/plan/fragment.h"

namespace trawl::wire {
class Expr;
class Node;
}  // namespace trawl::wire

namespace trawl::rpc {

// Between our structs and Thrift's. A struct's members are paired with their wire form once, for both directions, by
// an overload of `Pair(link, ours, sent)` in this namespace, where `link` is an Encoder or a Decoder.

template <typename Given, typename Plain>
concept Is = std::is_same_v<std::remove_const_t<Given>, Plain>;

template <typename T>
constexpr bool kIsPlain = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::string>;

struct Encoder {
  template <typename Ours, typename Sent>
  void operator()(const Ours& ours, Sent& sent) const {
    if constexpr (kIsPlain<Ours>) {
      sent = static_cast<Sent>(ours);
    } else {
      Pair(*this, ours, sent);
    }
  }

  template <typename Ours, typename Sent>
  void operator()(const std::vector<Ours>& ours, std::vector<Sent>& sent) const {
    for (const Ours& item : ours) (*this)(item, sent.emplace_back());
  }

  template <typename Ours, typename Sent>
  void operator()(const std::optional<Ours>& ours, std::vector<Sent>& sent) const {
    if (ours) (*this)(*ours, sent.emplace_back());
  }

  template <typename Key, typename Ours, typename Order, typename Sent>
  void operator()(const std::map<Key, Ours, Order>& ours, std::map<Key, Sent>& sent) const {
    for (const auto& [key, item] : ours) (*this)(item, sent[key]);
  }

  void operator()(const Type& type, int32_t& sent) const { sent = type.Pack(); }
  void operator()(const Value& value, std::string& sent) const { sent = value.ToBytes(); }
  void operator()(const olap::Schema& schema, std::string& sent) const { sent = schema.Encode(); }
  void operator()(const ExprPtr& expr, wire::Expr& sent) const;
  void operator()(const plan::Node& node, std::vector<wire::Node>& sent) const;
};

struct Decoder {
  template <typename Ours, typename Sent>
  void operator()(Ours& ours, const Sent& sent) const {
    if constexpr (kIsPlain<Ours>) {
      ours = static_cast<Ours>(sent);
    } else {
      Pair(*this, ours, sent);
    }
  }

  template <typename Ours, typename Sent>
  void operator()(std::vector<Ours>& ours, const std::vector<Sent>& sent) const {
    for (const Sent& item : sent) (*this)(ours.emplace_back(), item);
  }

  template <typename Ours, typename Sent>
  void operator()(std::optional<Ours>& ours, const std::vector<Sent>& sent) const {
    if (!sent.empty()) (*this)(ours.emplace(Ours{}), sent[0]);
  }

  template <typename Key, typename Ours, typename Order, typename Sent>
  void operator()(std::map<Key, Ours, Order>& ours, const std::map<Key, Sent>& sent) const {
    for (const auto& [key, item] : sent) (*this)(ours[key], item);
  }

  void operator()(Type& type, const int32_t& sent) const { type = Type::Unpack(sent); }
  void operator()(Value& value, const std::string& sent) const { value = Value::FromBytes(sent); }
  void operator()(olap::Schema& schema, const std::string& sent) const { schema = olap::Schema::Decode(sent); }
  void operator()(ExprPtr& expr, const wire::Expr& sent) const;
  void operator()(plan::Node& root, const std::vector<wire::Node>& sent) const;
};

template <typename Sent, typename Ours>
Sent ToWire(const Ours& ours) {
  Sent sent;
  Encoder()(ours, sent);
  return sent;
}

// Fails on what is malformed.
template <typename Ours, typename Sent>
Ours FromWire(const Sent& sent) {
  Ours ours{};
  Decoder()(ours, sent);
  return ours;
}

void Pair(auto link, Is<Address> auto& ours, auto& sent) {
  link(ours.host, sent.host);
  link(ours.port, sent.port);
}

void Pair(auto link, Is<plan::EarlyResult> auto& ours, auto& sent) {
  link(ours.streams, sent.streams);
  link(ours.profile, sent.profile);
}

}  // namespace trawl::rpc
