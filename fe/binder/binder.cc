#include "fe/binder/binder.h"

#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/build.h"
#include "core/expr/evaluate.h"
#include "fe/binder/expr_binder.h"
#include "fe/binder/scope.h"

namespace trawl::fe {
namespace {

using logical::MakeNode;
using Kind = sql::Expr::Kind;

struct BoundSelect {
  logical::NodePtr root;
  std::vector<NamedColumn> outputs;
};

// Binds one SELECT, clause by clause, in the order in which they are evaluated.
class SelectBinder {
 public:
  SelectBinder(Environment& environment, logical::Columns& columns)
      : environment_(environment), columns_(columns), scope_(columns), grouping_(columns) {}

  void FromRows(const std::vector<ColumnDef>& columns, Batch rows) {
    logical::Values values{{}, std::move(rows)};
    std::vector<NamedColumn> named;
    for (const ColumnDef& column : columns) {
      values.outputs.push_back(columns_.Add(column));
      named.push_back({column.name, values.outputs.back()});
    }
    root_ = MakeNode(std::move(values));
    if (!named.empty()) scope_.AddSubquery("", std::move(named));
  }

  BoundSelect Bind(const sql::Select& select, std::shared_ptr<const Table> table = nullptr) {
    if (select.from) From(*select.from, std::move(table));
    if (!root_) FromRows({}, {{}, 1});
    if (select.where) AddFilter(ExprBinder(environment_, InputResolver("where clause")).Bind(*select.where));
    for (const sql::SelectItem& item : select.items) AddItem(item);
    for (const sql::Expr& key : select.group_by) AddGroupKey(key);
    ExprPtr having = select.having
                         ? ExprBinder(environment_, OutputResolver("having clause"), &grouping_).Bind(*select.having)
                         : nullptr;
    for (const sql::OrderItem& item : select.order_by) order_.push_back(BindOrderKey(item.expr));

    if (grouping_.is_used()) {
      if (having) having = grouping_.Lift(having, "having clause");
      AddAggregate(grouping_);
    }
    if (having) AddFilter(having);
    if (select.is_distinct) {
      Grouping distinct(columns_);
      for (const ExprPtr& item : items_) distinct.AddKey(item);
      AddAggregate(distinct);
    }
    if (!order_.empty()) AddSort(select.order_by);
    if (select.limit) root_ = MakeNode(logical::Limit{select.offset, *select.limit}, std::move(root_));
    return Finish();
  }

 private:
  void From(const sql::TableReference& from, std::shared_ptr<const Table> table) {
    if (!from.subquery) {
      root_ = MakeNode(logical::Scan{table ? std::move(table) : environment_.OpenTable(from.name)});
      sql::Name name = from.alias.empty() ? from.name : sql::Name{from.alias};
      if (from.alias.empty() && name.size() == 1) name.insert(name.begin(), environment_.facts().database);
      return scope_.AddTable(std::move(name), *root_->As<logical::Scan>());
    }
    BoundSelect inner = SelectBinder(environment_, columns_).Bind(*from.subquery);
    if (!from.column_aliases.empty() && from.column_aliases.size() != inner.outputs.size()) {
      Fail(ErrorCode::kSyntax, "{} names {} columns, but has {}", from.alias, from.column_aliases.size(),
           inner.outputs.size());
    }
    for (size_t i = 0; i < from.column_aliases.size(); ++i) inner.outputs[i].name = from.column_aliases[i];
    root_ = std::move(inner.root);
    scope_.AddSubquery(from.alias, std::move(inner.outputs));
  }

  ExprPtr FindInput(const sql::Name& name) {
    const std::optional<NamedColumn> column = scope_.Find(name);
    return column ? columns_.Reference(column->id) : nullptr;
  }

  ExprPtr FindAlias(const sql::Name& name) const {
    ExprPtr found;
    for (size_t i = 0; name.size() == 1 && i < items_.size(); ++i) {
      if (names_[i] == name[0]) return items_[i];
      if (!found && EqualsIgnoringCase(names_[i], name[0])) found = items_[i];
    }
    return found;
  }

  ExprBinder::ColumnResolver InputResolver(std::string_view clause, bool allows_alias = false) {
    return [=, this](const sql::Name& name, bool) {
      ExprPtr found = FindInput(name);
      if (!found && allows_alias) found = FindAlias(name);
      if (!found) scope_.FailUnknown(name, clause);
      return found;
    };
  }

  // As in MySQL, an alias hides a column of the same name, unless that is grouped by or inside an aggregate.
  ExprBinder::ColumnResolver OutputResolver(std::string_view clause) {
    return [=, this](const sql::Name& name, bool is_inside_aggregate) {
      const ExprPtr alias = is_inside_aggregate ? nullptr : FindAlias(name);
      const ExprPtr input = FindInput(name);
      if (!alias && !input) scope_.FailUnknown(name, clause);
      return input && (!alias || grouping_.IsKey(*input)) ? input : alias;
    };
  }

  void AddItem(const sql::SelectItem& item) {
    if (item.expr.kind == Kind::kStar) {
      for (const NamedColumn& column : scope_.Star(item.expr.name)) {
        items_.push_back(columns_.Reference(column.id));
        names_.push_back(column.name);
      }
      return;
    }
    items_.push_back(ExprBinder(environment_, InputResolver("field list"), &grouping_).Bind(item.expr));
    names_.push_back(item.name.empty() && item.expr.kind == Kind::kName ? scope_.Find(item.expr.name)->name
                                                                        : item.name);
  }

  // The select item that a bare number stands for; null if the expression is something else.
  ExprPtr ItemAt(const sql::Expr& expr, std::string_view clause) const {
    const std::optional<size_t> position = expr.kind == Kind::kNumber ? ParseInteger<size_t>(expr.text) : std::nullopt;
    if (!position) return nullptr;
    if (*position == 0 || *position > items_.size())
      Fail(ErrorCode::kUnknownColumn, "Unknown column '{}' in '{}'", *position, clause);
    return items_[*position - 1];
  }

  void AddGroupKey(const sql::Expr& expr) {
    ExprPtr key = ItemAt(expr, "group statement");
    if (!key) key = ExprBinder(environment_, InputResolver("group statement", true)).Bind(expr);
    if (grouping_.UsesCall(*key))
      Fail(ErrorCode::kMisplacedAggregate, "Cannot group on the aggregate {}", columns_.ToSql(*key));
    grouping_.AddKey(key);
  }

  ExprPtr BindOrderKey(const sql::Expr& expr) {
    constexpr std::string_view kClause = "order clause";
    ExprPtr key = expr.kind == Kind::kName ? FindAlias(expr.name) : ItemAt(expr, kClause);
    if (!key) {
      key = ExprBinder(environment_, grouping_.is_used() ? OutputResolver(kClause) : InputResolver(kClause, true),
                       &grouping_)
                .Bind(expr);
    }
    if (key->type.is_json_text())
      Fail(ErrorCode::kBadArguments, "Values of type {} have no order", key->type.ToString());
    return key;
  }

  void AddFilter(const ExprPtr& predicate) {
    root_ = MakeNode(logical::Filter{SplitConjuncts(MakeCast(predicate, kBoolean))}, std::move(root_));
  }

  void AddAggregate(const Grouping& grouping) {
    for (ExprPtr& item : items_) item = grouping.Lift(item, "field list");
    for (ExprPtr& key : order_) key = grouping.Lift(key, "order clause");
    root_ = MakeNode(grouping.Build(), std::move(root_));
  }

  // Sort keys are columns, so the keys and the items are computed first.
  void AddSort(const std::vector<sql::OrderItem>& order_by) {
    logical::Project project{{}, {{}}};
    const auto column_for = [&](const ExprPtr& expr) {
      const size_t position = FindOrAppend(project.projections[0], expr);
      if (position == project.outputs.size())
        project.outputs.push_back(expr->is_column() ? expr->column : columns_.AddFor(*expr));
      return project.outputs[position];
    };
    logical::Sort sort;
    for (size_t i = 0; i < order_.size(); ++i)
      sort.keys.push_back({column_for(order_[i]), order_by[i].descending, order_by[i].nulls_first});
    for (ExprPtr& item : items_) item = columns_.Reference(column_for(item));
    root_ = MakeNode(std::move(sort), MakeNode(std::move(project), std::move(root_)));
  }

  BoundSelect Finish() {
    logical::Project project{{}, {items_}};
    std::vector<NamedColumn> outputs;
    for (size_t i = 0; i < items_.size(); ++i) {
      ColumnDef column = items_[i]->is_column() ? columns_[items_[i]->column] : ColumnDef{"", items_[i]->type};
      column.name = names_[i];
      project.outputs.push_back(columns_.Add(std::move(column)));
      outputs.push_back({names_[i], project.outputs.back()});
    }
    return {MakeNode(std::move(project), std::move(root_)), std::move(outputs)};
  }

  Environment& environment_;
  logical::Columns& columns_;
  Scope scope_;
  Grouping grouping_;
  logical::NodePtr root_;
  ExprList items_;  // these and the sort keys are always over root_'s outputs
  std::vector<std::string> names_;
  ExprList order_;
};

void Conclude(BoundSelect bound, logical::Plan& plan) {
  plan.root = std::move(bound.root);
  for (const NamedColumn& output : bound.outputs) plan.result.push_back(plan.columns[output.id]);
}

}  // namespace

logical::Plan BindSelect(const sql::Select& select, Environment& environment, std::shared_ptr<const Table> table) {
  logical::Plan plan;
  Conclude(SelectBinder(environment, plan.columns).Bind(select, std::move(table)), plan);
  return plan;
}

logical::Plan BindRows(const std::vector<ColumnDef>& columns, Batch rows, sql::Select clauses,
                       Environment& environment) {
  logical::Plan plan;
  SelectBinder binder(environment, plan.columns);
  binder.FromRows(columns, std::move(rows));
  clauses.items = {{sql::Expr{Kind::kStar}}};
  Conclude(binder.Bind(clauses), plan);
  return plan;
}

ExprPtr BindConstant(const sql::Expr& expr, const Environment& environment) {
  logical::Columns none;
  const Scope scope(none);
  const ExprPtr bound = ExprBinder(environment, [&](const sql::Name& name, bool) -> ExprPtr {
                          scope.FailUnknown(name, "field list");
                        }).Bind(expr);
  return MakeLiteral(bound->type, Evaluate(*bound, {{}, 1}).ValueAt(0));
}

}  // namespace trawl::fe
