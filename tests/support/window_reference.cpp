#include "support/window_reference.hpp"

#include <array>
#include <numeric>

#include "support/reference.hpp"

namespace rowcol::test {
namespace {

/// What a window holds, in every form that some operation needs.
struct Tally {
  Number sum = 0;
  __int128_t exact = 0;
  long double magnitude = 0;
  long double highest = -INFINITY;
  long double lowest = INFINITY;
  int64_t cells = 0;

  void add(const Tally& other) {
    sum += other.sum;
    exact += other.exact;
    magnitude += other.magnitude;
    if (std::isnan(other.highest) || other.highest > highest) highest = other.highest;
    if (std::isnan(other.lowest) || other.lowest < lowest) lowest = other.lowest;
    cells += other.cells;
  }
};

struct Grid {
  std::array<int64_t, 3> shape;
  std::vector<Tally> tallies = std::vector<Tally>(shape[0] * shape[1] * shape[2]);

  Tally& at(std::array<int64_t, 3> index) {
    return tallies[(index[0] * shape[1] + index[1]) * shape[2] + index[2]];
  }
  std::array<int64_t, 3> index_of(int64_t i) const {
    return {i / shape[2] / shape[1], i / shape[2] % shape[1], i % shape[2]};
  }
};

Grid grid_of(const View& a) {
  Grid grid{{a.shape[0], a.shape[1],
             std::accumulate(a.shape.begin() + 2, a.shape.end(), int64_t{1}, std::multiplies())}};
  const Numbers numbers = numbers_of(a);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const long double real = numbers[i].real();
    grid.tallies[i] = {numbers[i],
                       is_integer(a.dtype) ? static_cast<__int128_t>(real) : 0,
                       finite_size(numbers[i]),
                       real,
                       real,
                       1};
  }
  return grid;
}

struct Slide {
  int64_t outputs;
  int64_t size;
  int64_t stride;
  int64_t before = 0;
  Border border = Border::shrink;
  int64_t cells_in_padding = 1;
};

int64_t source_of(int64_t position, int64_t length, Border border) {
  const auto modulo = [&](int64_t period) { return (position % period + period) % period; };
  if (border == Border::wrap) return modulo(length);
  if (border == Border::reflect) return std::min(modulo(2 * length), 2 * length - 1 - modulo(2 * length));
  if (border == Border::mirror && length > 1)
    return length - 1 - std::abs(length - 1 - modulo(2 * length - 2));
  return std::clamp<int64_t>(position, 0, length - 1);
}

/// The line through `index`, with what the border puts around it, from the first window to the last.
std::vector<Tally> padded_line(Grid& from, std::array<int64_t, 3> index, int axis, const Slide& window) {
  const int64_t length = from.shape[axis];
  std::vector<Tally> line((window.outputs - 1) * window.stride + window.size);
  for (int64_t position = -window.before; Tally & tally : line) {
    index[axis] = source_of(position, length, window.border);
    if (index[axis] == position || (window.border != Border::shrink && window.border != Border::constant)) {
      tally = from.at(index);
    } else if (window.border == Border::constant) {
      tally.cells = window.cells_in_padding;
    }
    ++position;
  }
  return line;
}

Grid slide(Grid from, int axis, const Slide& window) {
  // Long windows add whole groups of cells, since one by one they would take minutes.
  constexpr int64_t group = 32;
  std::array<int64_t, 3> shape = from.shape;
  shape[axis] = window.outputs;
  Grid to{shape};
  for (int64_t i = 0; i < std::ssize(to.tallies); ++i) {
    auto index = to.index_of(i);
    if (index[axis] > 0) continue;
    const std::vector<Tally> line = padded_line(from, index, axis, window);
    std::vector<Tally> groups(line.size() / group + 1);
    for (std::size_t cell = 0; cell < line.size(); ++cell) groups[cell / group].add(line[cell]);
    for (; index[axis] < window.outputs; ++index[axis]) {
      const int64_t end = index[axis] * window.stride + window.size;
      for (int64_t cell = end - window.size; cell < end;) {
        const bool is_whole_group = cell % group == 0 && cell + group <= end;
        to.at(index).add(is_whole_group ? groups[cell / group] : line[cell]);
        cell += is_whole_group ? group : 1;
      }
    }
  }
  return to;
}

/// float32 sums are made in float64, so only their roundings to float32 count.
long double tolerance(DType dtype, long double magnitude, int64_t longest_sum) {
  return magnitude * (1.01L * epsilon_of(dtype) + 0x1p-53L * longest_sum);
}

void add_mean(Expected& expected, const Tally& tally, DType input, DType output, int64_t longest_sum) {
  const Number sum = is_integer(input) ? Number(tally.exact) : tally.sum;
  expected.values.emplace_back(sum.real() / tally.cells, sum.imag() / tally.cells);
  expected.tolerances.push_back(tolerance(output, tally.magnitude / tally.cells, longest_sum));
}

}  // namespace

View upright(const View& view, ImageAxes axes) {
  std::vector order{(axes.rows + view.rank()) % view.rank(), (axes.columns + view.rank()) % view.rank()};
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (axis != order[0] && axis != order[1]) order.push_back(axis);
  }
  View result = view;
  for (int axis = 0; axis < view.rank(); ++axis) {
    result.shape[axis] = view.shape[order[axis]];
    result.strides[axis] = view.strides[order[axis]];
  }
  return result;
}

Expected reference_box_filter(const View& a, const BoxFilterOptions& options) {
  const Grid image = grid_of(a);
  const Numbers mask = options.mask ? numbers_of(*options.mask) : Numbers(a.shape[0] * a.shape[1], 1);
  const auto is_hole = [&](std::size_t i) { return mask[i / image.shape[2]] == Number(0); };
  Grid grid = image;
  for (std::size_t i = 0; i < grid.tallies.size(); ++i) {
    if (is_hole(i)) grid.tallies[i] = {};
  }
  const auto [down, across] =
      options.size.value_or(AxisPair{2 * options.radius.rows + 1, 2 * options.radius.columns + 1});
  grid = slide(grid, 0, {a.shape[0], down, 1, down / 2, options.border});
  grid = slide(grid, 1, {a.shape[1], across, 1, across / 2, options.border, down});

  const DType dtype = options.dtype.value_or(a.dtype);
  Expected expected;
  for (std::size_t i = 0; i < grid.tallies.size(); ++i) {
    const Tally& tally = is_hole(i) ? image.tallies[i] : grid.tallies[i];
    if (!is_integer(dtype)) {
      add_mean(expected, tally, a.dtype, dtype, down + across - 2);
      continue;
    }
    const __int128_t twice_remainder = 2 * (tally.exact % tally.cells);
    const __int128_t step = options.rounding == Rounding::nearest ? twice_remainder / tally.cells : 0;
    expected.values.emplace_back(tally.exact / tally.cells + step);
  }
  return expected;
}

Expected reference_pool(const View& a, AxisPair size, AxisPair stride, PoolMode mode) {
  Grid grid = slide(grid_of(a), 0, {(a.shape[0] - size.rows) / stride.rows + 1, size.rows, stride.rows});
  grid = slide(grid, 1, {(a.shape[1] - size.columns) / stride.columns + 1, size.columns, stride.columns});
  Expected expected;
  for (const Tally& tally : grid.tallies) {
    if (mode == PoolMode::max || mode == PoolMode::min) {
      expected.values.emplace_back(mode == PoolMode::max ? tally.highest : tally.lowest);
    } else if (mode == PoolMode::mean) {
      add_mean(expected, tally, a.dtype, a.dtype, size.rows + size.columns);
    } else if (!is_integer(a.dtype)) {
      expected.values.push_back(tally.sum);
      expected.tolerances.push_back(tolerance(a.dtype, tally.magnitude, size.rows + size.columns));
    } else if (is_signed_integer(a.dtype)) {
      expected.values.emplace_back(static_cast<int64_t>(tally.exact));
    } else {
      expected.values.emplace_back(static_cast<std::uint64_t>(tally.exact));
    }
  }
  return expected;
}

Expected reference_summed_area(const View& a) {
  Grid image = grid_of(a);
  Grid table{{image.shape[0] + 1, image.shape[1] + 1, image.shape[2]}};
  for (int64_t channel = 0; channel < image.shape[2]; ++channel) {
    for (int64_t row = 0; row < image.shape[0]; ++row) {
      Tally left;
      for (int64_t column = 0; column < image.shape[1]; ++column) {
        left.add(image.at({row, column, channel}));
        (table.at({row + 1, column + 1, channel}) = table.at({row, column + 1, channel})).add(left);
      }
    }
  }
  Expected expected;
  for (const Tally& tally : table.tallies) {
    expected.values.push_back(is_integer(a.dtype) ? Number(static_cast<int64_t>(tally.exact)) : tally.sum);
    if (!is_integer(a.dtype))
      expected.tolerances.push_back(tolerance(DType::float64, tally.magnitude, a.shape[0] + a.shape[1]));
  }
  return expected;
}

}  // namespace rowcol::test
