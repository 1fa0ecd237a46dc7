#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/build.h"
#include "core/expr/function.h"
#include "fe/binder/context.h"
#include "fe/binder/expr_binder.h"
#include "fe/binder/subqueries.h"
#include "fe/binder/window_functions.h"

namespace trawl::fe {
namespace {

using logical::MakeNode;
using Kind = sql::Expr::Kind;

// Views and named queries nest further than the text of one statement shows.
constexpr int kMaxQueryDepth = 300;

// Binds one SELECT, clause by clause, in the order in which they are evaluated.
class SelectBinder {
 public:
  SelectBinder(BoundTables tables, const sql::Select& select, const Context& context)
      : select_(select),
        context_(context),
        columns_(context.columns),
        scope_(std::move(tables.scope)),
        has_outer_join_(tables.has_outer_join),
        grouping_(columns_, outer_columns_),
        subqueries_(context),
        windows_(columns_),
        root_(std::move(tables.root)) {}

  BoundQuery Bind() {
    if (select_.where)
      subqueries_.Filter(Conjuncts(BindExpr(*select_.where, InputResolver("where clause"), nullptr)), root_);
    for (const sql::SelectItem& item : select_.items) {
      AtPosition(item.expr.position, [&] { AddItem(item); });
      item_positions_.resize(items_.size(), item.expr.position);
    }
    AddGroupKeys();
    if (select_.having) having_ = BindExpr(*select_.having, OutputResolver("having clause"), &grouping_);
    for (const sql::OrderItem& item : select_.order_by)
      order_.push_back(AtPosition(item.expr.position, [&] { return BindOrderKey(item.expr); }));
    if (select_.qualify) qualify_ = BindExpr(*select_.qualify, LateResolver("qualify clause"), &grouping_);
    if (having_) windows_.RefuseIn(*having_, "HAVING");

    if (grouping_.is_used()) AddAggregate(grouping_);
    const auto lift = [&](const ExprPtr& expr) {
      return grouping_.is_used() ? Lift(grouping_, expr, "subquery") : expr;
    };
    subqueries_.Join(Results(), root_, lift);
    if (having_) root_ = MakeNode(logical::Filter{Conjuncts(std::exchange(having_, nullptr))}, std::move(root_));
    windows_.AddTo(root_);
    if (qualify_) root_ = MakeNode(logical::Filter{Conjuncts(std::exchange(qualify_, nullptr))}, std::move(root_));
    if (select_.is_distinct) {
      Grouping distinct(columns_, outer_columns_);
      for (const ExprPtr& item : items_) distinct.AddKey(item);
      AddAggregate(distinct);
    }
    if (!order_.empty()) AddSort(select_.order_by);
    if (select_.limit) root_ = MakeNode(logical::Limit{select_.offset, *select_.limit}, std::move(root_));
    return Finish();
  }

 private:
  static ExprList Conjuncts(const ExprPtr& predicate) { return SplitConjuncts(MakeCast(predicate, kBoolean)); }

  ExprPtr BindExpr(const sql::Expr& expr, ExprBinder::ColumnResolver resolve, Grouping* grouping) {
    const auto find = [this](const sql::Name& name) {
      const ExprPtr input = FindInput(name);
      return input ? input : FindOuter(name);
    };
    const auto bind_subquery = [&](const sql::Expr& subquery, const ExprList& operands) {
      for (const ExprPtr& operand : operands) windows_.RefuseIn(*operand, "a comparison with a subquery's rows");
      return subqueries_.BinderWith(find)(subquery, operands);
    };
    ExprBinder::WindowBinder bind_window;
    if (grouping != nullptr) {
      bind_window = [&](const sql::Expr& call, ExprBinder& binder) {
        // A named window could otherwise hold a call that names it.
        if (std::exchange(is_inside_window_, true))
          Fail(ErrorCode::kMisplacedAggregate, "A window function cannot stand in another window function");
        ExprPtr value = BindWindowFunction(call, select_, binder, windows_);
        is_inside_window_ = false;
        return value;
      };
    }
    return ExprBinder(context_.environment, std::move(resolve), grouping, bind_subquery, bind_window).Bind(expr);
  }

  ExprPtr FindInput(const sql::Name& name) {
    const std::optional<NamedColumn> column = scope_.Find(name);
    return column ? column->value : nullptr;
  }

  ExprPtr FindOuter(const sql::Name& name) {
    ExprPtr found = context_.find_outer ? context_.find_outer(name) : nullptr;
    if (found) CollectColumns(*found, outer_columns_);
    return found;
  }

  ExprPtr FindAlias(const sql::Name& name) const {
    ExprPtr found;
    for (size_t i = 0; name.size() == 1 && i < items_.size(); ++i) {
      if (names_[i] == name[0]) return items_[i];
      if (!found && EqualsIgnoringCase(names_[i], name[0])) found = items_[i];
    }
    return found;
  }

  ExprPtr RequireOuter(const sql::Name& name, std::string_view clause) {
    ExprPtr found = FindOuter(name);
    if (!found) scope_.FailUnknown(name, clause);
    return found;
  }

  ExprBinder::ColumnResolver InputResolver(std::string_view clause, bool allows_alias = false) {
    return [=, this](const sql::Name& name, bool) {
      ExprPtr found = FindInput(name);
      if (!found && allows_alias) found = FindAlias(name);
      return found ? found : RequireOuter(name, clause);
    };
  }

  // As in MySQL, an alias hides a column of the same name, unless that is grouped by or inside an aggregate.
  ExprBinder::ColumnResolver OutputResolver(std::string_view clause) {
    return [=, this](const sql::Name& name, bool is_inside_aggregate) {
      const ExprPtr alias = is_inside_aggregate ? nullptr : FindAlias(name);
      const ExprPtr input = alias && scope_.IsAmbiguous(name) ? nullptr : FindInput(name);
      if (!alias && !input) return RequireOuter(name, clause);
      return input && (!alias || grouping_.IsKey(*input)) ? input : alias;
    };
  }

  ExprBinder::ColumnResolver LateResolver(std::string_view clause) {
    return grouping_.is_used() ? OutputResolver(clause) : InputResolver(clause, true);
  }

  void AddItem(const sql::SelectItem& item) {
    if (item.expr.kind == Kind::kStar) {
      for (const NamedColumn& column : scope_.Star(item.expr.name)) {
        items_.push_back(column.value);
        names_.push_back(column.name);
      }
      return;
    }
    items_.push_back(BindExpr(item.expr, InputResolver("field list"), &grouping_));
    const bool is_unnamed = item.name.empty() && item.expr.kind == Kind::kName;
    names_.push_back(is_unnamed ? scope_.Find(item.expr.name).value_or(NamedColumn{item.expr.name.back()}).name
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

  void AddGroupKeys() {
    std::vector<size_t> positions(select_.group_by.size());
    std::ranges::transform(select_.group_by, positions.begin(), [&](const sql::Expr& key) {
      return AtPosition(key.position, [&] { return AddGroupKey(key); });
    });
    for (const std::vector<size_t>& written : select_.grouping_sets) {
      std::set<size_t> set;
      for (const size_t key : written) set.insert(positions[key]);
      grouping_.AddSet(std::move(set));
    }
  }

  size_t AddGroupKey(const sql::Expr& expr) {
    ExprPtr key = ItemAt(expr, "group statement");
    if (!key && expr.kind == Kind::kName && scope_.IsAmbiguous(expr.name)) key = FindAlias(expr.name);
    if (!key) key = BindExpr(expr, InputResolver("group statement", true), nullptr);
    if (grouping_.UsesCall(*key))
      Fail(ErrorCode::kMisplacedAggregate, "Cannot group on the aggregate {}", columns_.ToSql(*key));
    return grouping_.AddKey(key);
  }

  ExprPtr BindOrderKey(const sql::Expr& expr) {
    constexpr std::string_view kClause = "order clause";
    ExprPtr key = expr.kind == Kind::kName ? FindAlias(expr.name) : ItemAt(expr, kClause);
    if (!key) key = BindExpr(expr, LateResolver(kClause), &grouping_);
    CheckHasOrder(key->type);
    return key;
  }

  // All that is computed after the aggregate.
  std::vector<ExprPtr*> Results() {
    std::vector<ExprPtr*> results;
    for (ExprList* list : {&items_, &order_, &windows_.inputs()}) {
      for (ExprPtr& expr : *list) results.push_back(&expr);
    }
    if (having_) results.push_back(&having_);
    if (qualify_) results.push_back(&qualify_);
    return results;
  }

  ExprPtr Lift(const Grouping& grouping, const ExprPtr& expr, std::string_view clause) const {
    return grouping.Lift(expr, clause,
                         [&](logical::ColumnId id) { return subqueries_.IsPlaceholder(id) || windows_.IsResult(id); });
  }

  void AddAggregate(const Grouping& grouping) {
    const auto lift = [&](ExprPtr& expr, std::optional<size_t> position, std::string_view clause) {
      expr = AtPosition(position, [&] { return Lift(grouping, expr, clause); });
    };
    if (having_) lift(having_, select_.having->position, "having clause");
    if (qualify_) lift(qualify_, select_.qualify->position, "qualify clause");
    for (size_t i = 0; i < items_.size(); ++i) lift(items_[i], item_positions_[i], "field list");
    for (size_t i = 0; i < order_.size(); ++i) lift(order_[i], select_.order_by[i].expr.position, "order clause");
    for (ExprPtr& input : windows_.inputs()) input = Lift(grouping, input, "window");
    logical::NodePtr aggregate = MakeNode(grouping.Build());
    for (const ExprPtr* expr : logical::ExprsOf(*aggregate)) windows_.RefuseIn(**expr, "GROUP BY or an aggregate");
    subqueries_.Join(logical::ExprsOf(*aggregate), root_);
    aggregate->inputs.push_back(std::move(root_));
    root_ = grouping.BySets(std::move(aggregate));
  }

  // Sort keys are columns, so the keys and the items are computed first.
  void AddSort(const std::vector<sql::OrderItem>& order_by) {
    logical::Project project{{}, {{}}};
    const logical::ColumnSet inputs = root_->output_set();
    const auto column_for = [&](const ExprPtr& expr) {
      const size_t position = FindOrAppend(project.projections[0], expr);
      RefuseIfTooMany(project.projections[0].size(), "items and keys of ORDER BY");
      if (position == project.outputs.size())
        project.outputs.push_back(expr->is_column() && inputs.contains(expr->column) ? expr->column
                                                                                     : columns_.AddFor(*expr));
      return project.outputs[position];
    };
    logical::Sort sort;
    for (size_t i = 0; i < order_.size(); ++i)
      sort.keys.push_back({column_for(order_[i]), order_by[i].descending, order_by[i].nulls_first});
    for (ExprPtr& item : items_) item = columns_.Reference(column_for(item));
    root_ = MakeNode(std::move(sort), MakeNode(std::move(project), std::move(root_)));
  }

  BoundQuery Finish() {
    logical::Project project{{}, {items_}};
    std::vector<NamedColumn> outputs;
    for (size_t i = 0; i < items_.size(); ++i) {
      ColumnDef column = items_[i]->is_column() ? columns_[items_[i]->column] : ColumnDef{"", items_[i]->type};
      column.name = names_[i];
      column.nullable |= has_outer_join_ || !subqueries_.empty();
      outputs.push_back({names_[i], columns_.Reference(project.outputs.emplace_back(
                                        columns_.Add(std::move(column), columns_.OriginOf(*items_[i]))))});
    }
    logical::CheckDepth(*root_);
    return {MakeNode(std::move(project), std::move(root_)), std::move(outputs)};
  }

  const sql::Select& select_;
  const Context& context_;
  logical::Columns& columns_;
  Scope scope_;
  const bool has_outer_join_;
  logical::ColumnSet outer_columns_;  // those of enclosing queries that have been named here
  Grouping grouping_;
  Subqueries subqueries_;
  Windows windows_;
  bool is_inside_window_ = false;
  logical::NodePtr root_;
  ExprList items_;  // these four are always over root_'s outputs
  ExprPtr having_;
  ExprPtr qualify_;
  ExprList order_;
  std::vector<std::string> names_;
  std::vector<std::optional<size_t>> item_positions_;
};

}  // namespace

BoundQuery BindQueryOver(BoundTables tables, const sql::Select& select, const Context& context) {
  return SelectBinder(std::move(tables), select, context).Bind();
}

BoundQuery BindQuery(const sql::Select& select, Context context, std::shared_ptr<const Table> table) {
  context.columns.CountSteps(1);
  if (++context.depth > kMaxQueryDepth)
    Fail(ErrorCode::kNotSupported, "Queries are nested more than {} deep; does a view name itself?", kMaxQueryDepth);
  for (const sql::TableReference& named : select.with)
    context.named_queries = std::make_shared<const NamedQuery>(
        NamedQuery{&named, context.named_queries, context.find_outer, context.columns.SharedId()});
  BoundTables tables = select.from ? BindFrom(*select.from, context, std::move(table))
                                   : BoundTables{logical::MakeOneRow(), Scope(context.columns)};
  return BindQueryOver(std::move(tables), select, context);
}

}  // namespace trawl::fe
