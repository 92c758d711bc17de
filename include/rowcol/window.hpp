#pragma once

// Operations on images: rows x columns, or rows x columns x channels. Channels do not mix.

#include "rowcol/array.hpp"

namespace rowcol {

/// A radius, size or stride: one number for both axes, or {rows, columns}.
struct AxisPair {
  std::int64_t rows;
  std::int64_t columns;

  constexpr AxisPair(std::int64_t both) : rows(both), columns(both) {}
  constexpr AxisPair(std::int64_t down, std::int64_t across) : rows(down), columns(across) {}
};

struct SummedAreaOptions {
  std::size_t struct_size = sizeof(SummedAreaOptions);
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
};

/// One row and one column larger than `a`: cell (i, j) is the sum of all above row i and left of column j.
/// Integers give int64, real floats float64 and complex numbers complex128.
ROWCOL_API Array summed_area(const View& a, const SummedAreaOptions& options = {});

struct RectangleSumsOptions {
  std::size_t struct_size = sizeof(RectangleSumsOptions);
  /// Without it, a call on GPU data does not wait, and a wrong rectangle gives NaN or the lowest int64.
  bool check = true;
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
};

/// One sum for each (top, left, bottom, right) along the last axis of `rectangles`, bottom and right
/// excluded. A table with channels gives a sum for each channel.
ROWCOL_API Array rectangle_sums(const View& table, const View& rectangles,
                                const RectangleSumsOptions& options = {});

/// What a window sees outside the image, for the row a b c.
enum class Border : int {
  shrink,    ///< Nothing: the mean is of the cells inside.
  reflect,   ///< c b a | a b c | c b a
  nearest,   ///< a a a | a b c | c c c
  constant,  ///< 0 0 0 | a b c | 0 0 0
};

/// How an exact mean becomes an integer.
enum class Rounding : int {
  truncate,  ///< Toward zero.
  nearest,   ///< Halves go away from zero.
};

struct BoxFilterOptions {
  std::size_t struct_size = sizeof(BoxFilterOptions);
  AxisPair radius = 1;
  Border border = Border::shrink;
  Rounding rounding = Rounding::truncate;
  /// Rows x columns. Pixels where it is zero join no mean and keep their value.
  std::optional<View> mask = {};
  /// By default the input's. A floating type, or an integer type that holds every value of the input's.
  std::optional<DType> dtype = {};
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
};

/// The mean of the window around each pixel. Integers are exact, and a float depends on its own window alone.
ROWCOL_API Array box_filter(const View& a, const BoxFilterOptions& options = {});

enum class PoolMode : int { max, min, mean, sum };

struct PoolOptions {
  std::size_t struct_size = sizeof(PoolOptions);
  std::optional<AxisPair> stride = {};  ///< By default the size. Two numbers take two braces: `{{2, 3}}`.
  PoolMode mode = PoolMode::max;
  std::optional<DType> dtype = {};  ///< For means only, as in `BoxFilterOptions`.
  Rounding rounding = Rounding::truncate;
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
};

/// One result for each window that fits whole, of the type that the reduction of that name gives.
ROWCOL_API Array pool(const View& a, AxisPair size, const PoolOptions& options = {});

ROWCOL_API Border parse_border(std::string_view name);
ROWCOL_API Rounding parse_rounding(std::string_view name);
ROWCOL_API PoolMode parse_pool_mode(std::string_view name);

}  // namespace rowcol
