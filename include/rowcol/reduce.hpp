#pragma once

#include "rowcol/accuracy.hpp"
#include "rowcol/array.hpp"

namespace rowcol {

struct SumOptions {
  std::size_t struct_size = sizeof(SumOptions);
  std::optional<int> axis = {};  ///< NumPy's: 0 gives one result a column, -1 one a row, none one for all.
  Accuracy accuracy = Accuracy::standard;
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
};

/// Integers give int64 or uint64. float32 accumulates in float64, and float64 with compensation.
ROWCOL_API Array sum(const View& a, const SumOptions& options = {});
/// Integers give float64; an empty axis gives NaN.
ROWCOL_API Array mean(const View& a, const SumOptions& options = {});

struct ExtremumOptions {
  std::size_t struct_size = sizeof(ExtremumOptions);
  std::optional<int> axis = {};
  bool magnitude = false;  ///< Compare absolute values. Complex input requires it.
  Out out = {};            ///< For `*_with_index`, the values.
  Out out_indices = {};    ///< For `*_with_index` only.
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
};

struct ValuesAndIndices {
  Array values;
  Array indices;
};

// All six pick the first NaN, else the first of equals. An empty axis is an error. Indices are int64
// positions along the axis, or flat row-major positions when there is no axis.
ROWCOL_API Array max(const View& a, const ExtremumOptions& options = {});
ROWCOL_API Array min(const View& a, const ExtremumOptions& options = {});
ROWCOL_API Array argmax(const View& a, const ExtremumOptions& options = {});
ROWCOL_API Array argmin(const View& a, const ExtremumOptions& options = {});
ROWCOL_API ValuesAndIndices max_with_index(const View& a, const ExtremumOptions& options = {});
ROWCOL_API ValuesAndIndices min_with_index(const View& a, const ExtremumOptions& options = {});

}  // namespace rowcol
