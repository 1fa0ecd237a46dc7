#include "core/rpc/task_codec.h"

#include "core/base/error.h"
#include "core/base/overloaded.h"
#include "core/column/wire.h"
#include "core/expr/build.h"
#include "core/rpc/plan_pairs.h"
#include "thrift/plan_types.h"

namespace trawl::rpc {
namespace {

// Trees come children first, and are rebuilt on a stack.
template <typename T>
std::vector<T> Pop(std::vector<T>& stack, size_t count) {
  if (count > stack.size()) Fail(ErrorCode::kOther, "Malformed plan");
  const auto first = stack.end() - static_cast<ptrdiff_t>(count);
  std::vector<T> popped(std::make_move_iterator(first), std::make_move_iterator(stack.end()));
  stack.erase(first, stack.end());
  return popped;
}

template <typename Ours, typename Sent>
std::shared_ptr<const Ours> Shared(const Sent& sent) {
  return std::make_shared<const Ours>(FromWire<Ours>(sent));
}

plan::Step ReadStep(const wire::Step& step) {
  if (step.__isset.es_scan) return plan::EsScan{Shared<es::Scan>(step.es_scan)};
  if (step.__isset.olap_scan) return plan::OlapScan{Shared<olap::Scan>(step.olap_scan)};
  if (step.__isset.text_scan) return FromWire<load::TextScan>(step.text_scan);
  if (step.__isset.values) return plan::Values{DecodeBatch(step.values)};
  if (step.__isset.exchange) return FromWire<plan::Exchange>(step.exchange);
  if (step.__isset.filter) return plan::Filter{FromWire<ExprPtr>(step.filter)};
  if (step.__isset.project) return plan::Project{FromWire<std::vector<ExprList>>(step.project)};
  if (step.__isset.join) return FromWire<JoinSpec>(step.join);
  if (step.__isset.union_all) return plan::Union();
  if (step.__isset.aggregate) return FromWire<AggregateSpec>(step.aggregate);
  if (step.__isset.window) return FromWire<WindowSpec>(step.window);
  if (step.__isset.unnest) return FromWire<UnnestSpec>(step.unnest);
  if (step.__isset.member_read) return FromWire<es::MemberRead>(step.member_read);
  if (step.__isset.sort) return FromWire<plan::Sort>(step.sort);
  if (step.__isset.limit) return FromWire<plan::Limit>(step.limit);
  if (step.__isset.write_rows) return plan::Write{Shared<olap::Write>(step.write_rows)};
  Fail(ErrorCode::kOther, "The plan has a step that this backend does not know");
}

}  // namespace

void Encoder::operator()(const ExprPtr& expr, wire::Expr& sent) const {
  for (const ExprPtr& child : expr->children) (*this)(child, sent);
  wire::ExprNode& node = sent.nodes.emplace_back();
  (*this)(expr->kind, node.kind);
  (*this)(expr->type, node.type);
  (*this)(expr->children.size(), node.children);
  (*this)(expr->column, node.column);
  (*this)(expr->value, node.value);
  node.function_name = expr->function;
}

void Decoder::operator()(ExprPtr& expr, const wire::Expr& sent) const {
  ExprList stack;
  for (const wire::ExprNode& node : sent.nodes) {
    const auto kind = FromWire<ExprKind>(node.kind);
    const auto type = FromWire<Type>(node.type);
    ExprList children = Pop(stack, node.children);
    stack.push_back(kind == ExprKind::kColumn    ? MakeColumn(node.column, type)
                    : kind == ExprKind::kLiteral ? MakeLiteral(type, FromWire<Value>(node.value))
                                                 : MakeTyped(kind, type, node.function_name, std::move(children)));
  }
  expr = Pop(stack, 1)[0];
}

void Encoder::operator()(const plan::Node& node, std::vector<wire::Node>& sent) const {
  for (const plan::Node& input : node.inputs) (*this)(input, sent);
  wire::Node& out = sent.emplace_back();
  out.id = node.id;
  (*this)(node.types, out.types);
  (*this)(node.inputs.size(), out.inputs);
  wire::Step& step = out.step;
  // clang-format off
  Match(node.step,
      [&](const plan::EsScan& scan) { (*this)(*scan.scan, step.es_scan); step.__isset.es_scan = true; },
      [&](const plan::OlapScan& scan) { (*this)(*scan.scan, step.olap_scan); step.__isset.olap_scan = true; },
      [&](const load::TextScan& scan) { (*this)(scan, step.text_scan); step.__isset.text_scan = true; },
      [&](const plan::Values& values) { step.__set_values(EncodeBatch(values.rows)); },
      [&](const plan::Exchange& exchange) { (*this)(exchange, step.exchange); step.__isset.exchange = true; },
      [&](const plan::Filter& filter) { (*this)(filter.predicate, step.filter); step.__isset.filter = true; },
      [&](const plan::Project& project) { (*this)(project.projections, step.project); step.__isset.project = true; },
      [&](const JoinSpec& join) { (*this)(join, step.join); step.__isset.join = true; },
      [&](const plan::Union&) { step.__set_union_all(true); },
      [&](const AggregateSpec& aggregate) { (*this)(aggregate, step.aggregate); step.__isset.aggregate = true; },
      [&](const WindowSpec& window) { (*this)(window, step.window); step.__isset.window = true; },
      [&](const UnnestSpec& unnest) { (*this)(unnest, step.unnest); step.__isset.unnest = true; },
      [&](const es::MemberRead& read) { (*this)(read, step.member_read); step.__isset.member_read = true; },
      [&](const plan::Sort& sort) { (*this)(sort, step.sort); step.__isset.sort = true; },
      [&](const plan::Limit& limit) { (*this)(limit, step.limit); step.__isset.limit = true; },
      [&](const plan::Write& write) { (*this)(*write.write, step.write_rows); step.__isset.write_rows = true; });
  // clang-format on
}

void Decoder::operator()(plan::Node& root, const std::vector<wire::Node>& sent) const {
  std::vector<plan::Node> stack;
  for (const wire::Node& node : sent) {
    std::vector<plan::Node> inputs = Pop(stack, node.inputs);
    stack.push_back({node.id, ReadStep(node.step), FromWire<std::vector<Type>>(node.types), std::move(inputs)});
  }
  root = std::move(Pop(stack, 1)[0]);
}

wire::Task EncodeTask(const plan::Task& task) { return ToWire<wire::Task>(task); }

wire::Assignment EncodeAssignment(const plan::Assignment& assignment) { return ToWire<wire::Assignment>(assignment); }

plan::Task DecodeTask(const wire::Task& task) { return FromWire<plan::Task>(task); }

}  // namespace trawl::rpc
