#pragma once

// Operations on images. Two axes of an array are the rows and the columns, by default the first two. Values
// at different positions of the other axes, such as channels or the images of a stack, do not mix.

#include "rowcol/array.hpp"

namespace rowcol {

/// A radius, size or stride: one number for both axes, or {rows, columns}.
struct AxisPair {
  std::int64_t rows;
  std::int64_t columns;

  constexpr AxisPair(std::int64_t both) : rows(both), columns(both) {}
  constexpr AxisPair(std::int64_t down, std::int64_t across) : rows(down), columns(across) {}
};

/// The axes of an array along which its images' rows and columns are counted. Negative ones count from the
/// back, so `{-2, -1}` suits a stack of images.
struct ImageAxes {
  int rows = 0;
  int columns = 1;
};

struct SummedAreaOptions {
  std::size_t struct_size = sizeof(SummedAreaOptions);
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
  ImageAxes axes = {};  ///< The two axes of the image.
};

/// Computes the summed-area table (integral image). It has one more row and column than the image, and cell
/// (i, j) is the sum of all pixels above row i and left of column j. Integers give int64, real floats float64
/// and complex numbers complex128.
/// @param a The image.
/// @throws value `axes` are not two different axes of the array.
ROWCOL_API Array summed_area(const View& a, const SummedAreaOptions& options = {});

struct RectangleSumsOptions {
  std::size_t struct_size = sizeof(RectangleSumsOptions);
  /// Report a rectangle outside the table as an error, which means waiting for the GPU. Without the check,
  /// such a rectangle gives NaN or the lowest int64.
  bool check = true;
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
  ImageAxes axes = {};  ///< Those with which the table was made.
};

/// Looks up the sum of each rectangle of an image in its summed-area table. The result has the table's other
/// axes, and the rectangles' leading axes in place of the later of the image's two.
/// @param table The result of `summed_area`.
/// @param rectangles An array whose last axis holds (top, left, bottom, right). Bottom and right are
///   excluded.
/// @throws value The last axis is not 4 long, or a rectangle is outside the table and `check` is set.
/// @throws type The table is not int64, float64 or complex128.
ROWCOL_API Array rectangle_sums(const View& table, const View& rectangles,
                                const RectangleSumsOptions& options = {});

/// What a window sees outside the image, for the row a b c.
enum class Border : int {
  shrink,    ///< Nothing: the mean is of the cells inside.
  reflect,   ///< c b a | a b c | c b a
  nearest,   ///< a a a | a b c | c c c
  constant,  ///< 0 0 0 | a b c | 0 0 0
  mirror,    ///< c b | a b c | b a
  wrap,      ///< a b c | a b c | a b c
};

/// How an exact mean becomes an integer.
enum class Rounding : int {
  truncate,  ///< Toward zero.
  nearest,   ///< Halves go away from zero.
};

struct BoxFilterOptions {
  std::size_t struct_size = sizeof(BoxFilterOptions);
  AxisPair radius = 1;                     ///< How far the window reaches on each side of the pixel.
  Border border = Border::shrink;          ///< What lies outside the image.
  Rounding rounding = Rounding::truncate;  ///< How a mean becomes an integer.
  /// Rows x columns. Pixels where it is zero join no mean and keep their value.
  std::optional<View> mask = {};
  /// By default the input's. A floating type, or an integer type that holds every value of the input's.
  std::optional<DType> dtype = {};
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
  /// The window's size, in place of `radius`. An even window has one more pixel before its centre than after.
  /// Two numbers take two braces: `{{2, 4}}`.
  std::optional<AxisPair> size = {};
  ImageAxes axes = {};  ///< The two axes of the image.
};

/// Replaces each pixel by the mean of the window around it. Integer means are exact before rounding, and a
/// floating-point result depends only on its own window.
/// @param a The image.
/// @throws value `axes` are not two different axes of the array, the radius is negative, the size is below 1,
///   both are set, or the mask has the wrong shape.
/// @throws type The requested type cannot hold the means.
ROWCOL_API Array box_filter(const View& a, const BoxFilterOptions& options = {});

enum class PoolMode : int { max, min, mean, sum };

struct PoolOptions {
  std::size_t struct_size = sizeof(PoolOptions);
  std::optional<AxisPair> stride = {};     ///< By default the size. Two numbers take two braces: `{{2, 3}}`.
  PoolMode mode = PoolMode::max;           ///< The reduction.
  std::optional<DType> dtype = {};         ///< For means only, as in `BoxFilterOptions`.
  Rounding rounding = Rounding::truncate;  ///< How a mean becomes an integer.
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
  ImageAxes axes = {};  ///< The two axes of the image.
};

/// Reduces each window that fits completely to one value, of the type that the reduction named by `mode`
/// gives.
/// @param a The image.
/// @param size The window's size.
/// @throws value `axes` are not two different axes of the array, the size or stride is below 1, the window is
///   larger than the image, or `dtype` is set for a mode other than the mean.
/// @throws type The maximum or minimum of a complex image is requested.
ROWCOL_API Array pool(const View& a, AxisPair size, const PoolOptions& options = {});

/// Returns the border that `name` spells: "shrink", "reflect", "nearest", "constant", "mirror" or "wrap".
/// @throws value The name is unknown.
ROWCOL_API Border parse_border(std::string_view name);

/// Returns the rounding that `name` spells: "truncate" or "nearest".
/// @throws value The name is unknown.
ROWCOL_API Rounding parse_rounding(std::string_view name);

/// Returns the mode that `name` spells: "max", "min", "mean" or "sum".
/// @throws value The name is unknown.
ROWCOL_API PoolMode parse_pool_mode(std::string_view name);

}  // namespace rowcol
