#include "ops/matmul/shapes.hpp"

#include <algorithm>

#include "core/batches.hpp"
#include "core/error.hpp"

namespace rowcol {
namespace {

template <class AnyView>
void insert_axis(AnyView& view, int position) {
  view.shape.push_back(1);
  view.strides.push_back(0);
  for (int axis = view.rank() - 1; axis > position; --axis) {
    std::swap(view.shape[axis], view.shape[axis - 1]);
    std::swap(view.strides[axis], view.strides[axis - 1]);
  }
}

Dims batch_of(const View& operand) { return {operand.shape.begin(), operand.shape.end() - 2}; }

}  // namespace

View applied(Op op, const View& view) { return op == Op::none || view.rank() < 2 ? view : transposed(view); }

ProductShape::ProductShape(const View& a, Op op_a, const View& b, Op op_b)
    : op_a_(op_a), op_b_(op_b), a_is_vector_(a.rank() == 1), b_is_vector_(b.rank() == 1) {
  const auto reject = [&](const char* cause) {
    fail(ErrorKind::value, "{}: {} times {}", cause, to_string(applied(op_a, a).shape),
         to_string(applied(op_b, b).shape));
  };
  if (a.rank() == 0 || b.rank() == 0) reject("an operand has no axes");
  const View x = left(a);
  const View y = right(b);
  inner_size_ = x.shape[x.rank() - 1];
  if (inner_size_ != y.shape[y.rank() - 2]) reject("inner sizes differ");
  const std::optional<Dims> joint = joint_batch(batch_of(x), batch_of(y));
  if (!joint) reject("batch sizes differ");
  batch_ = joint.value_or(Dims());
  result_ = batch_;
  if (!a_is_vector_) result_.push_back(x.shape[x.rank() - 2]);
  if (!b_is_vector_) result_.push_back(y.shape[y.rank() - 1]);
}

View ProductShape::left(const View& a) const {
  View view = applied(op_a_, a);
  if (a_is_vector_) insert_axis(view, 0);
  return view;
}

View ProductShape::right(const View& b) const {
  View view = applied(op_b_, b);
  if (b_is_vector_) insert_axis(view, 1);
  return view;
}

MutableView ProductShape::matrices(const MutableView& result) const {
  MutableView view = result;
  if (a_is_vector_) insert_axis(view, batch_.size());
  if (b_is_vector_) insert_axis(view, batch_.size() + 1);
  return view;
}

View ProductShape::broadcast(const View& operand) const {
  return rowcol::broadcast(operand, batch_of(operand), batch_);
}

}  // namespace rowcol
