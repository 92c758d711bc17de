// The operations on arrays, with the names of the parameters that come before their options.

#include "operation.hpp"

namespace rowcol::python {

void bind_operations(nb::module_& module) {
  module.attr("PARAMETERS") = nb::dict();

  define_operation(module, "sum", sum, {"a"});
  define_operation(module, "mean", mean, {"a"});
  define_operation(module, "var", var, {"a"});
  define_operation(module, "std", rowcol::std, {"a"});
  define_operation(module, "norm", norm, {"a"});
  define_operation(module, "max", max, {"a"});
  define_operation(module, "min", min, {"a"});
  define_operation(module, "argmax", argmax, {"a"});
  define_operation(module, "argmin", argmin, {"a"});
  define_operation(module, "max_with_index", max_with_index, {"a"});
  define_operation(module, "min_with_index", min_with_index, {"a"});

  define_operation(module, "transpose", transpose, {"a"});
  define_operation(module, "matmul", matmul, {"a", "b"});
  define_operation(module, "spmv", spmv, {"s", "x"}, Duration::long_work);

  define_operation(module, "summed_area", summed_area, {"a"});
  define_operation(module, "rectangle_sums", rectangle_sums, {"table", "rectangles"});
  define_operation(module, "box_filter", box_filter, {"a"});
  define_operation(module, "pool", pool, {"a", "size"});

  using SolveFromFactors = Array (*)(const View&, const View&, const View&, const SolveOptions&);
  define_operation(module, "lu", lu, {"a"});
  define_operation(module, "lu_solve", SolveFromFactors{lu_solve}, {"packed", "pivots", "b"});
  define_operation(module, "det", det, {"a"});
  define_operation(module, "slogdet", slogdet, {"a"});
  define_operation(module, "inv", inv, {"a"});
  define_operation(module, "solve", solve, {"a", "b"});
  define_operation(module, "eigvals", eigvals, {"a"});
  define_operation(module, "eigh", eigh, {"a"});
  define_operation(module, "eigvalsh", eigvalsh, {"a"});

  define_operation(module, "cholesky", cholesky, {"a"});
  define_operation(module, "cho_solve", cho_solve, {"factor", "b"});
  define_operation(module, "solve_triangular", solve_triangular, {"a", "b"});
  define_operation(module, "qr", qr, {"a"});
  define_operation(module, "svd", svd, {"a"});
  define_operation(module, "svdvals", svdvals, {"a"});
  define_operation(module, "lstsq", lstsq, {"a", "b"});
  define_operation(module, "pinv", pinv, {"a"});
  define_operation(module, "cond", cond, {"a"});

  define_operation(module, "endmembers", endmembers, {"cube"}, Duration::long_work);
  define_operation(module, "count_endmembers", count_endmembers, {"cube"}, Duration::long_work);
  define_operation(module, "unmix", unmix, {"cube", "spectra"}, Duration::long_work);
  define_operation(module, "residual", residual, {"cube", "spectra", "abundances"}, Duration::long_work);
  define_operation(module, "spectral_angle", spectral_angle, {"a", "b"}, Duration::long_work);

  define_operation(module, "classify", classify, {"cube", "spectra"}, Duration::long_work);
  define_operation(module, "pca", pca, {"cube", "count"}, Duration::long_work);
  define_operation(module, "mnf", mnf, {"cube", "count"}, Duration::long_work);
  define_operation(module, "detect", detect, {"cube"}, Duration::long_work);
}

}  // namespace rowcol::python
