#pragma once

// NumPy's rules for the shapes in a product.

#include "rowcol/matmul.hpp"

namespace rowcol {

/// A matrix with its `Op`'s transpose applied or, which is the same, undone.
View applied(Op op, const View& view);

class ProductShape {
 public:
  /// Throws if the operands do not fit each other.
  ProductShape(const View& a, Op op_a, const View& b, Op op_b);

  const Dims& result() const { return result_; }
  int64_t inner_size() const { return inner_size_; }

  /// An operand with its `Op`'s transpose applied, and a vector made a matrix.
  View left(const View& a) const;
  View right(const View& b) const;
  /// The result with the axes that vector operands dropped.
  MutableView matrices(const MutableView& result) const;
  /// A `left` or `right` view with all the batch axes.
  View broadcast(const View& operand) const;

 private:
  Op op_a_;
  Op op_b_;
  bool a_is_vector_;
  bool b_is_vector_;
  int64_t inner_size_ = 0;
  Dims batch_;
  Dims result_;
};

}  // namespace rowcol
