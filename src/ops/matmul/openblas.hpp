#pragma once

// OpenBLAS, opened on first use: loading it starts its threads, which a program that only reduces never
// needs.

#include <shared_mutex>
#include <string>

namespace rowcol {

/// CBLAS with 32-bit sizes.
struct OpenBlas {
  static constexpr int row_major = 101;
  static constexpr int no_transpose = 111;  ///< Transpose and adjoint follow, as in `Op`.

  /// `Scalar` is the real type itself, or a pointer to the complex one.
  template <class Scalar>
  struct Routines {
    void (*gemm)(int order, int op_a, int op_b, int m, int n, int k, Scalar alpha, const void* a, int lda,
                 const void* b, int ldb, Scalar beta, void* c, int ldc);
    void (*gemv)(int order, int op, int rows, int columns, Scalar alpha, const void* a, int lda,
                 const void* x, int x_step, Scalar beta, void* y, int y_step);
  };

  Routines<float> float32;
  Routines<double> float64;
  Routines<const void*> complex64;
  Routines<const void*> complex128;
  std::string description;
  std::string problem;  ///< Empty if the library loaded.
};

const OpenBlas& openblas();

/// Hold it around every call: `fork()` hangs while another thread is inside OpenBLAS.
std::shared_lock<std::shared_mutex> hold_off_fork();

}  // namespace rowcol
