#include "ops/window/api/halo.hpp"

namespace rowcol::window {
namespace {

template <class AnyView>
AnyView pixels_of(const AnyView& view, Plane plane, Range rows, Range columns) {
  return part_of(part_of(view, plane.rows, rows), plane.columns, columns);
}

}  // namespace

Halo::Axis::Axis(Range tile, int64_t length, int64_t reach, bool wraps) : read{}, placed{}, own{} {
  const int64_t first = max<int64_t>(0, tile.first - reach);
  read[0] = {first, min(length, tile.end() + reach) - first};
  if (wraps && tile.count + 2 * reach >= length) {
    read[0] = {0, length};
  } else if (wraps) {
    const int64_t missing = tile.count + 2 * reach - read[0].count;
    read[1] = {first == 0 ? length - missing : 0, missing};
  }
  const bool leads = read[0].first == 0;
  placed = {Range{leads ? read[1].count : 0, read[0].count}, Range{leads ? 0 : read[0].count, read[1].count}};
  own = {placed[0].first + tile.first - read[0].first, tile.count};
}

Halo::Halo(Range rows, Range columns, AxisPair image, AxisPair reach, bool wraps)
    : rows_(rows, image.rows, reach.rows, wraps),
      columns_(columns, image.columns, reach.columns, wraps),
      wraps_(wraps) {}

void Halo::add_pieces(const View& whole, Plane plane, std::vector<View>& to) const {
  for (std::size_t i = 0; i < pieces(); ++i)
    to.push_back(pixels_of(whole, plane, rows_.read.at(i / 2), columns_.read.at(i % 2)));
}

View Halo::assembled(Context& context, std::span<const View> given, Plane plane) const {
  const Dims shape = plane.resized(given[0], {rows_.length(), columns_.length()});
  if (shape == given[0].shape) return given[0];
  const MutableView whole = context.temporary(shape, given[0].dtype);
  for (std::size_t i = 0; i < given.size(); ++i)
    context.copy(given[i], pixels_of(whole, plane, rows_.placed.at(i / 2), columns_.placed.at(i % 2)));
  return whole;
}

View Halo::cropped(const View& view, Plane plane) const {
  return pixels_of(view, plane, rows_.own, columns_.own);
}

}  // namespace rowcol::window
