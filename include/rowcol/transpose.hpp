#pragma once

#include "rowcol/array.hpp"

namespace rowcol {

struct TransposeOptions {
  std::size_t struct_size = sizeof(TransposeOptions);
  bool conjugate = false;
  Out out = {};
  Device device = {};
  Stream stream = nullptr;
  Allocator allocator = {};
};

/// A new row-major array with the last two axes swapped.
ROWCOL_API Array transpose(const View& a, const TransposeOptions& options = {});

}  // namespace rowcol
