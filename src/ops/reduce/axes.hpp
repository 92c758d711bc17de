#pragma once

// What a reduction's `axis`, `axes` and `keepdims` mean for one array.

#include "core/error.hpp"
#include "core/layout.hpp"
#include "ops/reduce/problem.hpp"

namespace rowcol {

class ReducedShape {
 public:
  template <class Options>
  ReducedShape(const Dims& shape, const Options& options) : shape_(shape), keepdims_(options.keepdims) {
    if (options.axis && options.axes) fail(ErrorKind::value, "set axis or axes, not both");
    if (options.axis || options.axes) axes_.mask = 0;
    if (options.axis) add(*options.axis);
    if (!options.axes) return;
    for (const int64_t axis : *options.axes)
      add(static_cast<int>(std::clamp<int64_t>(axis, INT32_MIN, INT32_MAX)));
  }

  ReducedAxes axes() const { return axes_; }

  Dims of_result() const {
    Dims result;
    for (int axis = 0; axis < shape_.size(); ++axis) {
      if (!axes_.has(axis) || keepdims_) result.push_back(axes_.has(axis) ? 1 : shape_[axis]);
    }
    return result;
  }

  /// A result without the axes of `keepdims`.
  MutableView kept_part(const MutableView& result) const {
    if (!keepdims_) return result;
    MutableView part(result.data, result.dtype, {}, {}, result.place);
    for (int axis = 0; axis < shape_.size(); ++axis) {
      if (axes_.has(axis)) continue;
      part.shape.push_back(result.shape[axis]);
      part.strides.push_back(result.strides[axis]);
    }
    return part;
  }

 private:
  void add(int given) {
    const int axis = checked_axis(given, shape_);
    if (axes_.has(axis)) fail(ErrorKind::value, "axis {} is repeated", axis);
    axes_.mask |= 1U << axis;
  }

  const Dims& shape_;
  bool keepdims_;
  ReducedAxes axes_;
};

}  // namespace rowcol
