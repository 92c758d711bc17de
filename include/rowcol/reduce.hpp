#pragma once

#include "rowcol/accuracy.hpp"
#include "rowcol/array.hpp"

namespace rowcol {

struct SumOptions {
  std::size_t struct_size = sizeof(SumOptions);
  std::optional<int> axis = {};            ///< The axis to reduce, as in NumPy; by default all.
  Accuracy accuracy = Accuracy::standard;  ///< High gives the exact result, rounded once.
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
  std::optional<Dims> axes = {};  ///< Several axes to reduce, in place of `axis`.
  bool keepdims = false;          ///< Keep the reduced axes, with length 1.
  bool skip_nan = false;          ///< Leave out the elements that are NaN.
};

/// Sums the elements along an axis, or all of them. Integers give int64 or uint64. float32 is accumulated in
/// float64, and float64 with compensated summation.
/// @param a The array to reduce.
/// @throws value An axis is out of range or repeated.
ROWCOL_API Array sum(const View& a, const SumOptions& options = {});

/// Averages the elements along an axis, or all of them. Integers give float64, and an empty axis gives NaN.
/// @param a The array to reduce.
/// @throws value An axis is out of range or repeated.
ROWCOL_API Array mean(const View& a, const SumOptions& options = {});

struct ExtremumOptions {
  std::size_t struct_size = sizeof(ExtremumOptions);
  std::optional<int> axis = {};  ///< The axis to reduce, as in NumPy; by default all.
  bool magnitude = false;        ///< Compare absolute values. Complex input requires it.
  Out out = {};                  ///< For `*_with_index`, the values.
  Out out_indices = {};          ///< For `*_with_index` only.
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
  std::optional<Dims> axes = {};  ///< Several axes to reduce, in place of `axis`; not for positions.
  bool keepdims = false;          ///< Keep the reduced axes, with length 1.
  bool skip_nan = false;          ///< Choose a NaN only where there is nothing else.
};

struct ValuesAndIndices {
  Array values;   ///< The chosen elements.
  Array indices;  ///< Their int64 positions.
};

/// Finds the largest element along an axis, or of the whole array. A NaN wins over every number.
/// @param a The array to reduce.
/// @throws value An axis is out of range, is repeated or has no elements.
/// @throws type The input is complex and `magnitude` is not set.
ROWCOL_API Array max(const View& a, const ExtremumOptions& options = {});

/// Finds the smallest element along an axis, or of the whole array. A NaN wins over every number.
/// @param a The array to reduce.
/// @throws value An axis is out of range, is repeated or has no elements.
/// @throws type The input is complex and `magnitude` is not set.
ROWCOL_API Array min(const View& a, const ExtremumOptions& options = {});

/// Finds the int64 position of the first NaN, or else of the first largest element. Without an axis it is the
/// flat row-major position.
/// @param a The array to reduce.
/// @throws value The axis is out of range or has no elements, or `skip_nan` leaves none. To tell that, the
/// call waits for the GPU.
/// @throws type The input is complex and `magnitude` is not set, or `axes` is set.
ROWCOL_API Array argmax(const View& a, const ExtremumOptions& options = {});

/// Finds the int64 position of the first NaN, or else of the first smallest element. Without an axis it is
/// the flat row-major position.
/// @param a The array to reduce.
/// @throws value The axis is out of range or has no elements, or `skip_nan` leaves none. To tell that, the
/// call waits for the GPU.
/// @throws type The input is complex and `magnitude` is not set, or `axes` is set.
ROWCOL_API Array argmin(const View& a, const ExtremumOptions& options = {});

/// Computes `max` and `argmax` together, in one pass over the data.
/// @param a The array to reduce.
/// @throws value The axis is out of range or has no elements.
/// @throws type The input is complex and `magnitude` is not set, or `axes` is set.
ROWCOL_API ValuesAndIndices max_with_index(const View& a, const ExtremumOptions& options = {});

/// Computes `min` and `argmin` together, in one pass over the data.
/// @param a The array to reduce.
/// @throws value The axis is out of range or has no elements.
/// @throws type The input is complex and `magnitude` is not set, or `axes` is set.
ROWCOL_API ValuesAndIndices min_with_index(const View& a, const ExtremumOptions& options = {});

struct VarianceOptions {
  std::size_t struct_size = sizeof(VarianceOptions);
  std::optional<int> axis = {};   ///< The axis to reduce, as in NumPy; by default all.
  std::optional<Dims> axes = {};  ///< Several axes to reduce, in place of `axis`.
  bool keepdims = false;          ///< Keep the reduced axes, with length 1.
  bool skip_nan = false;          ///< Leave out the elements that are NaN.
  double ddof = 0;                ///< The divisor is the number of terms less this.
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
};

/// Computes the variance along an axis, or of the whole array, in one pass without cancellation. The result
/// is real, and float64 for integers.
/// @param a The array to reduce.
/// @throws value An axis is out of range or repeated, or `ddof` is NaN.
ROWCOL_API Array var(const View& a, const VarianceOptions& options = {});

/// Computes the standard deviation, the root of `var`. It overflows or underflows only if the result does.
/// Write `rowcol::std`, since `std` alone also names the namespace.
/// @param a The array to reduce.
/// @throws value An axis is out of range or repeated, or `ddof` is NaN.
ROWCOL_API Array std(const View& a, const VarianceOptions& options = {});

struct NormOptions {
  std::size_t struct_size = sizeof(NormOptions);
  std::optional<int> axis = {};   ///< The axis to reduce, as in NumPy; by default all.
  std::optional<Dims> axes = {};  ///< Several axes to reduce, in place of `axis`.
  bool keepdims = false;          ///< Keep the reduced axes, with length 1.
  bool skip_nan = false;          ///< Leave out the elements that are NaN.
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
};

/// Computes the Euclidean norm along an axis, or of all elements. It overflows or underflows only if the
/// result does. The result is real, and float64 for integers.
/// @param a The array to reduce.
/// @throws value An axis is out of range or repeated.
ROWCOL_API Array norm(const View& a, const NormOptions& options = {});

}  // namespace rowcol
