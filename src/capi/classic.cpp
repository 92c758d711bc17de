#include "rowcol/classic.h"

#include <cmath>
#include <cstdio>
#include <limits>
#include <vector>

#include "capi/bridge.hpp"
#include "core/settings.hpp"
#include "rowcol/matmul.hpp"
#include "rowcol/reduce.hpp"
#include "rowcol/transpose.hpp"

using namespace rowcol;

namespace {

template <class Body>
void routine(const char* name, const Body& body) {
  if (capi::guarded(name, body) != ROWCOL_OK) std::fprintf(stderr, "%s\n", rowcol_last_error());
}

MutableView host_array(const void* data, DType dtype, const Dims& shape, const char* role) {
  MutableView view(const_cast<void*>(data), dtype, shape);
  if (view.size() > 0) capi::required(data, role);
  if (view.place.is_gpu())
    fail(ErrorKind::value, "{} is in GPU memory; this routine takes host arrays", role);
  return view;
}

struct Maximum {
  float value = std::numeric_limits<float>::quiet_NaN();
  int64_t index = -1;
};

/// For the lines in which the fast search stopped at a NaN. It keeps to the order in memory.
void search_past_nan(const float* in, int64_t rows, int64_t columns, bool by_row,
                     const std::vector<int64_t>& lines, std::vector<Maximum>& maxima) {
  const int64_t outer = by_row ? std::ssize(lines) : rows;
  const int64_t inner = by_row ? columns : std::ssize(lines);
  for (int64_t i = 0; i < outer; ++i) {
    for (int64_t j = 0; j < inner; ++j) {
      const int64_t index = by_row ? lines[i] * columns + j : i * columns + lines[j];
      Maximum& best = maxima[lines[by_row ? i : j]];
      if (!std::isnan(in[index]) && !(in[index] <= best.value)) best = {in[index], index};
    }
  }
}

std::vector<Maximum> maxima_of(const View& matrix, bool by_row) {
  const int64_t columns = matrix.shape[1];
  std::vector<Maximum> maxima(matrix.shape[by_row ? 0 : 1]);
  if (matrix.size() == 0) return maxima;
  const ValuesAndIndices found = max_with_index(matrix, {.axis = by_row ? 1 : 0});
  std::vector<int64_t> lines_with_nan;
  for (int64_t line = 0; line < std::ssize(maxima); ++line) {
    const float value = found.values.as<float>()[line];
    const int64_t position = found.indices.as<int64_t>()[line];
    if (std::isnan(value)) {
      lines_with_nan.push_back(line);
    } else {
      maxima[line] = {value, by_row ? line * columns + position : position * columns + line};
    }
  }
  search_past_nan(matrix.as<float>(), matrix.shape[0], columns, by_row, lines_with_nan, maxima);
  return maxima;
}

void classic_sum(DType dtype, const void* in, int row, int col, void* value, int flag) {
  const View matrix = host_array(in, dtype, {row, col}, "in");
  const std::optional<int> axis = flag == 0 || flag == 1 ? std::optional(1 - flag) : std::nullopt;
  sum(matrix,
      {.axis = axis, .out = host_array(value, dtype, axis ? Dims{matrix.shape[flag]} : Dims{}, "value")});
}

void classic_product(DType dtype, const void* a, const Dims& shape_a, const void* b, const Dims& shape_b,
                     void* c) {
  const View left = host_array(a, dtype, shape_a, "a");
  const View right = host_array(b, dtype, shape_b, "b");
  const MutableView out = host_array(c, dtype, {shape_a[0], shape_b[1]}, "c");
  matmul(left, right,
         {.out = out, .accuracy = environment_flag("ROWCOL_KAHAN") ? Accuracy::high : Accuracy::standard});
}

void classic_transpose(DType dtype, const void* in, int row, int col, void* out) {
  const View matrix = host_array(in, dtype, {row, col}, "in");
  transpose(matrix, {.out = host_array(out, dtype, {col, row}, "out")});
}

}  // namespace

void Matrix_Max(float* in, int row, int col, int* index, float* value, int flag) {
  routine("Matrix_Max", [&] {
    const View matrix = host_array(in, DType::float32, {row, col}, "in");
    host_array(index, DType::int32, {flag == 0 ? row : col}, "index");
    host_array(value, DType::float32, {flag == 0 ? row : col}, "value");
    if (matrix.size() - 1 > std::numeric_limits<int>::max()) {
      fail(ErrorKind::value, "positions in a {} matrix do not fit an int; use rowcol_max_with_index",
           to_string(matrix.shape));
    }
    for (const Maximum& maximum : maxima_of(matrix, flag == 0)) {
      *index++ = static_cast<int>(maximum.index);
      *value++ = maximum.value;
    }
  });
}

void Matrix_Sum(float* in, int row, int col, float* value, int flag) {
  routine("Matrix_Sum", [&] { classic_sum(DType::float32, in, row, col, value, flag); });
}

void Matrix_SumCom(void* in, int row, int col, void* value, int flag) {
  routine("Matrix_SumCom", [&] { classic_sum(DType::complex64, in, row, col, value, flag); });
}

void Matrix_Multi(const float* a, int row_a, int col_a, const float* b, int row_b, int col_b, float* c) {
  routine("Matrix_Multi", [&] { classic_product(DType::float32, a, {row_a, col_a}, b, {row_b, col_b}, c); });
}

void Matrix_MultiCom(const void* a, int row_a, int col_a, const void* b, int row_b, int col_b, void* c) {
  routine("Matrix_MultiCom", [&] {
    classic_product(DType::complex64, a, {row_a, col_a}, b, {row_b, col_b}, c);
  });
}

void Matrix_Transpose(const float* in, int row, int col, float* out) {
  routine("Matrix_Transpose", [&] { classic_transpose(DType::float32, in, row, col, out); });
}

void Matrix_TransposeCom(const void* in, int row, int col, void* out) {
  routine("Matrix_TransposeCom", [&] { classic_transpose(DType::complex64, in, row, col, out); });
}
