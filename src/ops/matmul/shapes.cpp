#include "ops/matmul/shapes.hpp"

#include <algorithm>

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

View applied(Op op, const View& view) {
  return op == Op::none || view.rank() < 2 ? view : view.swap_axes(view.rank() - 2, view.rank() - 1);
}

/// The size of a batch axis, counted from the matrices outwards.
int64_t batch_size(const View& operand, int distance) {
  const int axis = operand.rank() - 2 - distance;
  return axis < 0 ? 1 : operand.shape[axis];
}

}  // namespace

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
  for (int distance = std::max(x.rank(), y.rank()) - 2; distance > 0; --distance) {
    const int64_t of_a = batch_size(x, distance);
    const int64_t of_b = batch_size(y, distance);
    if (of_a != of_b && of_a != 1 && of_b != 1) reject("batch sizes differ");
    batch_.push_back(of_a == 1 ? of_b : of_a);
  }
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
  View view = operand;
  while (view.rank() < batch_.size() + 2) insert_axis(view, 0);
  for (int axis = 0; axis < batch_.size(); ++axis) {
    if (view.shape[axis] == 1) view.strides[axis] = 0;
    view.shape[axis] = batch_[axis];
  }
  return view;
}

}  // namespace rowcol
