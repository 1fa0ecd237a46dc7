#include "core/rpc/task_codec.h"

#include <map>
#include <optional>

#include "core/base/bytes.h"
#include "core/base/overloaded.h"
#include "core/expr/build.h"
#include "thrift/plan_types.h"

namespace trawl::rpc {
namespace {

// Each struct's members are paired with their wire form once, for both directions. `link` is an Encoder or a Decoder.
template <typename Given, typename Plain>
concept Is = std::is_same_v<std::remove_const_t<Given>, Plain>;

void Pair(auto link, Is<ColumnDef> auto& ours, auto& sent) {
  link(ours.name, sent.name);
  link(ours.type, sent.type);
  link(ours.nullable, sent.nullable);
  link(ours.max_length, sent.max_length);
}

void Pair(auto link, Is<SortKey> auto& ours, auto& sent) {
  link(ours.column, sent.column);
  link(ours.descending, sent.descending);
  link(ours.nulls_first, sent.nulls_first);
}

void Pair(auto link, Is<es::Connection> auto& ours, auto& sent) {
  link(ours.hosts, sent.hosts);
  link(ours.user, sent.user);
  link(ours.password, sent.password);
  link(ours.api_key, sent.api_key);
  link(ours.aws_region, sent.aws_region);
  link(ours.aws_service, sent.aws_service);
  link(ours.aws_access_key, sent.aws_access_key);
  link(ours.aws_secret_key, sent.aws_secret_key);
  link(ours.aws_session_token, sent.aws_session_token);
  link(ours.verifies_certificate, sent.verifies_certificate);
  link(ours.ca_certificate, sent.ca_certificate);
  link(ours.client_certificate, sent.client_certificate);
  link(ours.client_key, sent.client_key);
  link(ours.timeout_ms, sent.timeout_ms);
}

void Pair(auto link, Is<es::ServerVersion> auto& ours, auto& sent) {
  link(ours.product, sent.product);
  link(ours.major, sent.major_number);
  link(ours.minor, sent.minor_number);
}

void Pair(auto link, Is<es::Field> auto& ours, auto& sent) {
  link(ours.name, sent.name);
  link(ours.mapping_type, sent.mapping_type);
  link(ours.kind, sent.kind);
  link(ours.type, sent.type);
  link(ours.source_path, sent.source_path);
  link(ours.constant, sent.constant);
  link(ours.indexed_as, sent.indexed_as);
  link(ours.is_searchable, sent.is_searchable);
  link(ours.has_doc_values, sent.has_doc_values);
  link(ours.ignore_above, sent.ignore_above);
  link(ours.text_parent, sent.text_parent);
  link(ours.date_syntax, sent.date_syntax);
  link(ours.coerces, sent.coerces);
  link(ours.ignores_malformed, sent.ignores_malformed);
  link(ours.is_stored, sent.is_stored);
  link(ours.is_computed, sent.is_computed);
  link(ours.is_complete, sent.is_complete);
  link(ours.is_approximate, sent.is_approximate);
  link(ours.has_added_values, sent.has_added_values);
  link(ours.indexed_length, sent.indexed_length);
  link(ours.may_hide_values, sent.may_hide_values);
  link(ours.is_vetted, sent.is_vetted);
}

void Pair(auto link, Is<es::Summary::Key> auto& ours, auto& sent) {
  link(ours.column, sent.column);
  link(ours.span_ms, sent.span_ms);
  link(ours.origin_ms, sent.origin_ms);
}

void Pair(auto link, Is<es::Summary::Metric> auto& ours, auto& sent) {
  link(ours.kind, sent.kind);
  link(ours.column, sent.column);
}

void Pair(auto link, Is<es::Summary> auto& ours, auto& sent) {
  link(ours.keys, sent.keys);
  link(ours.metrics, sent.metrics);
}

void Pair(auto link, Is<es::IndexScan> auto& ours, auto& sent) {
  link(ours.name, sent.name);
  link(ours.target, sent.target);
  link(ours.alias_filter, sent.alias_filter);
  link(ours.has_unknown_filter, sent.has_unknown_filter);
  link(ours.fields, sent.fields);
  link(ours.max_result_window, sent.max_result_window);
  link(ours.max_terms, sent.max_terms);
  link(ours.shortcut, sent.shortcut);
  link(ours.path, sent.path);
  link(ours.page_rows, sent.page_rows);
  link(ours.pages_in_flight, sent.pages_in_flight);
  link(ours.trims_source, sent.trims_source);
  link(ours.vetted_below, sent.vetted_below);
  link(ours.hides_vectors, sent.hides_vectors);
}

void Pair(auto link, Is<es::Scan> auto& ours, auto& sent) {
  link(ours.table, sent.table);
  link(ours.connection, sent.connection);
  link(ours.server, sent.server);
  link(ours.time_zone, sent.time_zone);
  link(ours.pushes_filters, sent.pushes_filters);
  link(ours.pushes_like, sent.pushes_like);
  link(ours.columns, sent.columns);
  link(ours.conjuncts, sent.conjuncts);
  link(ours.outputs, sent.outputs);
  link(ours.summary, sent.summary);
  link(ours.order, sent.order);
  link(ours.limit, sent.limit);
  link(ours.indices, sent.indices);
  link(ours.has_frozen_index, sent.has_frozen_index);
}

void Pair(auto link, Is<es::Split> auto& ours, auto& sent) {
  link(ours.index, sent.index);
  link(ours.shards, sent.shards);
  link(ours.node_url, sent.node_url);
}

void Pair(auto link, Is<plan::Exchange> auto& ours, auto& sent) {
  link(ours.fragment, sent.fragment);
  link(ours.order, sent.order);
}

void Pair(auto link, Is<AggregateCall> auto& ours, auto& sent) {
  link(ours.kind, sent.kind);
  link(ours.argument, sent.argument);
}

void Pair(auto link, Is<AggregateSpec> auto& ours, auto& sent) {
  link(ours.keys, sent.keys);
  link(ours.calls, sent.calls);
  link(ours.is_partial, sent.is_partial);
}

void Pair(auto link, Is<plan::Sort> auto& ours, auto& sent) {
  link(ours.keys, sent.keys);
  link(ours.limit, sent.limit);
}

void Pair(auto link, Is<plan::Limit> auto& ours, auto& sent) {
  link(ours.offset, sent.offset);
  link(ours.count, sent.count);
}

void Pair(auto link, Is<plan::Fragment> auto& ours, auto& sent) {
  link(ours.id, sent.id);
  link(ours.root, sent.nodes);
  link(ours.output, sent.output);
  link(ours.shuffle_keys, sent.shuffle_keys);
}

void Pair(auto link, Is<Address> auto& ours, auto& sent) {
  link(ours.host, sent.host);
  link(ours.port, sent.port);
}

void Pair(auto link, Is<plan::RemoteStream> auto& ours, auto& sent) {
  link(ours.backend, sent.backend);
  link(ours.fragment, sent.fragment);
  link(ours.stream, sent.stream);
  link(ours.driver, sent.driver);
}

void Pair(auto link, Is<plan::Assignment> auto& ours, auto& sent) {
  link(ours.drivers, sent.drivers);
  link(ours.output_streams, sent.output_streams);
  link(ours.splits, sent.splits);
  link(ours.inputs, sent.inputs);
}

void Pair(auto link, Is<plan::Task> auto& ours, auto& sent) {
  link(ours.query_id, sent.query_id);
  link(ours.memory_limit, sent.memory_limit);
  link(ours.fragment, sent.fragment);
  link(ours.assignment, sent.assignment);
}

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
  template <typename Ours, typename Sent>
  void operator()(const std::map<int, Ours>& ours, std::map<int32_t, Sent>& sent) const {
    for (const auto& [key, item] : ours) (*this)(item, sent[key]);
  }
  void operator()(const Type& type, int32_t& sent) const { sent = type.Pack(); }

  void operator()(const ExprPtr& expr, wire::Expr& sent) const {
    for (const ExprPtr& child : expr->children) (*this)(child, sent);
    wire::ExprNode& node = sent.nodes.emplace_back();
    (*this)(expr->kind, node.kind);
    (*this)(expr->type, node.type);
    (*this)(expr->children.size(), node.children);
    (*this)(expr->column, node.column);
    node.function_name = expr->function;
    node.__isset.value = !expr->value.is_null();
    if (expr->value.is_null()) return;
    if (expr->type.physical() == Physical::kString) {
      node.value = expr->value.text();
    } else if (expr->type.is_floating()) {
      AppendBytesOf(expr->value.floating(), node.value);
    } else {
      AppendBytesOf(expr->value.integer(), node.value);
    }
  }

  void operator()(const plan::Node& node, std::vector<wire::Node>& sent) const {
    for (const plan::Node& input : node.inputs) (*this)(input, sent);
    wire::Node& out = sent.emplace_back();
    out.id = node.id;
    (*this)(node.types, out.types);
    (*this)(node.inputs.size(), out.inputs);
    wire::Step& step = out.step;
    // clang-format off
    Match(node.step,
        [&](const plan::EsScan& scan) { (*this)(*scan.scan, step.es_scan); step.__isset.es_scan = true; },
        [&](const plan::Exchange& exchange) { (*this)(exchange, step.exchange); step.__isset.exchange = true; },
        [&](const plan::Filter& filter) { (*this)(filter.predicate, step.filter); step.__isset.filter = true; },
        [&](const plan::Project& project) { (*this)(project.projections, step.project); step.__isset.project = true; },
        [&](const AggregateSpec& aggregate) { (*this)(aggregate, step.aggregate); step.__isset.aggregate = true; },
        [&](const plan::Sort& sort) { (*this)(sort, step.sort); step.__isset.sort = true; },
        [&](const plan::Limit& limit) { (*this)(limit, step.limit); step.__isset.limit = true; },
        [](const plan::Values&) { Fail(ErrorCode::kOther, "Constant rows cannot be sent to a backend"); });
    // clang-format on
  }
};

// Trees come children first, and are rebuilt on a stack.
template <typename T>
std::vector<T> Pop(std::vector<T>& stack, size_t count) {
  if (count > stack.size()) Fail(ErrorCode::kOther, "Malformed plan");
  const auto first = stack.end() - static_cast<ptrdiff_t>(count);
  std::vector<T> popped(std::make_move_iterator(first), std::make_move_iterator(stack.end()));
  stack.erase(first, stack.end());
  return popped;
}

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
    for (const Sent& item : sent) ours.push_back(Read<Ours>(item));
  }
  template <typename Ours, typename Sent>
  void operator()(std::optional<Ours>& ours, const std::vector<Sent>& sent) const {
    if (!sent.empty()) ours = Read<Ours>(sent[0]);
  }
  template <typename Ours, typename Sent>
  void operator()(std::map<int, Ours>& ours, const std::map<int32_t, Sent>& sent) const {
    for (const auto& [key, item] : sent) (*this)(ours[key], item);
  }
  void operator()(Type& type, const int32_t& sent) const { type = Type::Unpack(sent); }

  void operator()(ExprPtr& expr, const wire::Expr& sent) const {
    ExprList stack;
    for (const wire::ExprNode& node : sent.nodes) {
      const auto kind = Read<ExprKind>(node.kind);
      const auto type = Read<Type>(node.type);
      ExprList children = Pop(stack, node.children);
      stack.push_back(kind == ExprKind::kColumn    ? MakeColumn(node.column, type)
                      : kind == ExprKind::kLiteral ? MakeLiteral(type, LiteralValue(node, type))
                                                   : MakeTyped(kind, type, node.function_name, std::move(children)));
    }
    expr = Pop(stack, 1)[0];
  }

  void operator()(plan::Node& root, const std::vector<wire::Node>& sent) const {
    std::vector<plan::Node> stack;
    for (const wire::Node& node : sent) {
      std::vector<plan::Node> inputs = Pop(stack, node.inputs);
      stack.push_back({node.id, ReadStep(node.step), Read<std::vector<Type>>(node.types), std::move(inputs)});
    }
    root = std::move(Pop(stack, 1)[0]);
  }

  template <typename Ours, typename Sent>
  Ours Read(const Sent& sent) const {
    Ours ours{};
    (*this)(ours, sent);
    return ours;
  }

  static Value LiteralValue(const wire::ExprNode& node, Type type) {
    if (!node.__isset.value) return {};
    if (type.physical() == Physical::kString) return Value::Text(node.value);
    ByteReader bytes(node.value, "literal");
    return type.is_floating() ? Value::Double(bytes.Read<double>()) : Value::Integer(bytes.Read<Int128>());
  }

  decltype(plan::Node::step) ReadStep(const wire::Step& step) const {
    if (step.__isset.es_scan) return plan::EsScan{std::make_shared<const es::Scan>(Read<es::Scan>(step.es_scan))};
    if (step.__isset.exchange) return Read<plan::Exchange>(step.exchange);
    if (step.__isset.filter) return plan::Filter{Read<ExprPtr>(step.filter)};
    if (step.__isset.project) return plan::Project{Read<std::vector<ExprList>>(step.project)};
    if (step.__isset.aggregate) return Read<AggregateSpec>(step.aggregate);
    if (step.__isset.sort) return Read<plan::Sort>(step.sort);
    if (step.__isset.limit) return Read<plan::Limit>(step.limit);
    Fail(ErrorCode::kOther, "The plan has a step that this backend does not know");
  }
};

}  // namespace

wire::Task EncodeTask(const plan::Task& task) {
  wire::Task sent;
  Encoder()(task, sent);
  return sent;
}

plan::Task DecodeTask(const wire::Task& task) { return Decoder().Read<plan::Task>(task); }

}  // namespace trawl::rpc
