#pragma once

#include <functional>
#include <string_view>

#include "core/expr/expr.h"

namespace trawl {

// These check types, add the casts that are implied, and fold what is constant.

ExprPtr MakeColumn(size_t column, Type type);
ExprPtr MakeLiteral(Type type, Value value);
ExprPtr MakeNull(Type type = kNullType);
ExprPtr MakeBoolean(bool value);
ExprPtr MakeInteger(int64_t value);
ExprPtr MakeString(std::string text);

// A number as SQL writes it: an integer, an exact decimal, or a double if it has an exponent.
ExprPtr MakeNumber(std::string_view text);

ExprPtr MakeCast(ExprPtr operand, Type type);
ExprPtr MakeCall(std::string_view function, ExprList arguments);
ExprPtr MakeNot(ExprPtr operand);
ExprPtr MakeAnd(const ExprList& operands);
ExprPtr MakeOr(const ExprList& operands);
ExprPtr MakeIn(const ExprPtr& operand, const ExprList& items);
// condition, result, condition, result ..., otherwise
ExprPtr MakeCase(ExprList parts);
ExprPtr MakeCoalesce(ExprList operands);
// Something that is NULL just where any operand is. For one operand, that is itself.
ExprPtr MakeAllPresent(const ExprList& operands);

// A node whose children already have the types that it takes.
ExprPtr MakeTyped(ExprKind kind, Type type, std::string_view function, ExprList children);

// Replaces, from the top down, each node for which `replacement` returns an expression of the same type.
ExprPtr Rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replacement);
ExprPtr ReplaceColumns(const ExprPtr& expr, const std::function<ExprPtr(const Expr& column)>& replacement);
ExprPtr RenumberColumns(const ExprPtr& expr, const std::function<size_t(size_t)>& new_number);

}  // namespace trawl
