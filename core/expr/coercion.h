#pragma once

#include <span>

#include "core/expr/expr.h"

namespace trawl {

// The rules by which operands of different types meet.

// The type that can hold values of both, as the branches of a CASE need.
Type CommonType(Type a, Type b);
Type CommonType(std::span<const ExprPtr> exprs);

// The type in which two operands are compared. A literal bends to the other side.
Type ComparisonType(const Expr& a, const Expr& b);

// The type as which an operand takes part in arithmetic, or in date arithmetic.
Type NumericType(const Expr& operand);
Type TemporalType(const Expr& operand);

// The narrowest DECIMAL with that many digits before and after the point, as far as 38 digits reach.
Type DecimalType(int integer_digits, int scale);

// An implied cast. Unlike CAST, it fails on a string literal that is not a value of the type.
ExprPtr Coerce(const ExprPtr& operand, Type type);

}  // namespace trawl
