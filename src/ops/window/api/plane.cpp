#include "ops/window/api/plane.hpp"

#include "core/error.hpp"
#include "core/layout.hpp"
#include "core/types.hpp"

namespace rowcol::window {

Plane checked_plane(const View& view, ImageAxes axes, const char* role) {
  if (view.rank() < 2)
    fail(ErrorKind::value, "{} must have rows and columns, and its shape is {}", role, to_string(view.shape));
  const Plane plane{checked_axis(axes.rows, view.shape), checked_axis(axes.columns, view.shape)};
  if (plane.rows == plane.columns)
    fail(ErrorKind::value, "the axes are {} and {}; they must be two different ones", axes.rows,
         axes.columns);
  return plane;
}

std::optional<Image> as_image(const View& view, Plane plane) {
  const DType real = real_type(view.dtype);
  Image image{.data = static_cast<char*>(const_cast<void*>(view.data)),
              .dtype = real,
              .element_bytes = static_cast<int>(size_of(real)),
              .rows = view.shape[plane.down()],
              .columns = view.shape[plane.across()],
              .channels = is_complex(view.dtype) ? 2 : 1,
              .pitch = view.shape[plane.down()] == 1 ? 0 : view.strides[plane.down()]};
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    if (axis == plane.down() || view.shape[axis] == 1) continue;
    if (axis >= plane.across()) {
      if (view.strides[axis] != image.channels * image.element_bytes) return std::nullopt;
      if (axis > plane.across()) image.channels *= view.shape[axis];
    } else {
      if (image.images == 1) image.image_pitch = view.strides[axis];
      if (view.strides[axis] != image.images * image.image_pitch) return std::nullopt;
      image.images *= view.shape[axis];
    }
  }
  return image;
}

}  // namespace rowcol::window
