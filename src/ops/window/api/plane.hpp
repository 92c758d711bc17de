#pragma once

// Which axes of an array are its images', and what the others become for the kernels. Those after both are
// channels, and the rest count the images of a stack.

#include <optional>

#include "ops/window/image.hpp"
#include "rowcol/window.hpp"

namespace rowcol::window {

/// The caller's two axes, counted from the front.
struct Plane {
  int rows = 0;
  int columns = 1;

  /// The kernels' rows lie along the earlier axis, whichever the caller named first.
  bool is_transposed() const { return rows > columns; }
  int down() const { return min(rows, columns); }
  int across() const { return max(rows, columns); }

  AxisPair extents(const View& view) const { return {view.shape[rows], view.shape[columns]}; }

  /// `view`'s shape with other rows and columns.
  Dims resized(const View& view, AxisPair extents) const {
    Dims shape = view.shape;
    shape[rows] = extents.rows;
    shape[columns] = extents.columns;
    return shape;
  }

  /// The view with its earlier axis moved next to the later. Packed, it is a stack of images.
  template <class AnyView>
  AnyView joined(AnyView view) const {
    for (int axis = down(); axis + 1 < across(); ++axis) view = view.swap_axes(axis, axis + 1);
    return view;
  }
  /// The axes of such a view.
  Plane joined() const { return {across() - 1, across()}; }
};

/// Rejects axes that are not two different ones of the array.
Plane checked_plane(const View& view, ImageAxes axes, const char* role = "the image");

/// Nothing if the rows have gaps, or if the images are not evenly spaced.
std::optional<Image> as_image(const View& view, Plane plane);

}  // namespace rowcol::window
