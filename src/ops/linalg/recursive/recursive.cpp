#include "ops/linalg/recursive/recursive.hpp"

#include <algorithm>

#include "ops/linalg/decompose/dispatch.hpp"
#include "ops/linalg/decompose/vendor/screened.hpp"
#include "ops/linalg/line_functors.hpp"
#include "ops/linalg/recursive/functors.hpp"
#include "ops/linalg/recursive/leaf.hpp"
#include "ops/linalg/recursive/plan.hpp"
#include "ops/matmul/backends.hpp"
#include "ops/runtime/scratch.hpp"

namespace rowcol::linalg {
namespace {

/// Cuts after a whole number of leaves, which keeps the products' operands aligned.
int64_t first_leaves(int64_t size, int64_t leaf) { return ceil_div(ceil_div(size, leaf), 2) * leaf; }

Submatrix whole(const Matrices& a) {
  return {a.data, a.dtype, a.rows,  a.columns,         static_cast<int>(a.rows),
          false,  false,   a.count, a.rows * a.columns};
}

class Recursions {
 public:
  Recursions(Context& context, const RecursionPlan& plan) : context_(context), plan_(plan) {}

  /// Replaces `x` by the triangle's inverse times `x`. With `is_identity`, `x` holds the last rows of the
  /// identity, less whatever earlier rows added, and its zeros to the right are skipped.
  void substitute(const Submatrix& a, Triangle triangle, const Submatrix& x, bool is_identity = false) {
    const int64_t n = x.rows;
    const int64_t leaf = leaf_rows(size_of(x.dtype));
    if (n <= leaf) {
      if constexpr (gpu::is_built) substitute_in_leaf(*context_.gpu(), a, triangle, x);
      return;
    }
    const int64_t half = first_leaves(n, leaf);
    const int64_t early = triangle.is_lower ? 0 : half;
    const int64_t late = half - early;
    const int64_t early_rows = triangle.is_lower ? half : n - half;
    const int64_t late_rows = n - early_rows;
    const Submatrix solved = x.part(early, 0, early_rows, x.columns - (is_identity ? late_rows : 0));
    substitute(a.part(early, early, early_rows, early_rows), triangle, solved, is_identity);
    subtract(a.part(late, early, late_rows, early_rows), solved, x.part(late, 0, late_rows, solved.columns));
    substitute(a.part(late, late, late_rows, late_rows), triangle, x.part(late, 0, late_rows, x.columns),
               is_identity);
  }

  /// Of the lower trapezoid of some columns, from their diagonal down. A failure leaves NaN in the last
  /// entry.
  void cholesky(const Submatrix& a) {
    const int64_t width = a.columns;
    if (width <= plan_.cholesky_leaf) {
      Submatrix corner = a.part(0, 0, width, width);
      cholesky_of_leaf(corner);
      // The rows below solve the transposed system with the corner's conjugate.
      corner.is_conjugated = is_complex(a.dtype);
      if (a.rows > width) substitute(corner, {true, false}, a.part(width, 0, a.rows - width, width).turned());
      return;
    }
    const int64_t half = first_leaves(width, plan_.cholesky_leaf);
    const Submatrix rest = a.part(half, half, a.rows - half, width - half);
    cholesky(a.part(0, 0, a.rows, half));
    subtract_gram(a.part(half, 0, rest.rows, half), rest);
    cholesky(rest);
  }

  /// Takes the room that `lu` and `reorder` copy some of a's columns to. Returns whether there is any.
  bool reserve(const Matrices& a, int64_t least_columns) {
    const int64_t column_bytes = a.rows * size_of(a.dtype);
    spare_ = context_.gpu()->try_scratch(std::clamp(reordered_bytes, least_columns * column_bytes,
                                                    max(least_columns, a.count * a.columns) * column_bytes));
    if (spare_ == nullptr) context_.note_replanning();
    return spare_ != nullptr;
  }

  /// Of a column-major matrix that is not wide. The pivots count from 0.
  void lu(const Submatrix& a, int64_t* pivots) {
    if (a.columns <= plan_.lu_leaf) return lu_of_leaf(a, pivots);
    const int64_t half = first_leaves(a.columns, plan_.lu_leaf);
    const Submatrix rest = a.part(half, half, a.rows - half, a.columns - half);
    lu(a.part(0, 0, a.rows, half), pivots);
    swap_rows(a.part(0, half, a.rows, rest.columns), pivots, half);
    eliminate(a, half);
    lu(rest, pivots + half);
    swap_rows(a.part(half, 0, rest.rows, half), pivots + half, rest.columns);
    shift_pivots(pivots + half, rest.columns, half);
  }

  /// Of a batch, for the columns from `first` to `end`. Its leaves swap whole rows.
  void lu_in_panels(const Matrices& batch, int64_t first, int64_t end, int64_t* pivots) {
    if (end - first <= plan_.lu_leaf) {
      if constexpr (gpu::is_built) factor_panels(*context_.gpu(), batch, first, end - first, pivots);
      return;
    }
    const int64_t middle = first + first_leaves(end - first, plan_.lu_leaf);
    lu_in_panels(batch, first, middle, pivots);
    eliminate(whole(batch).part(first, first, batch.rows - first, end - first), middle - first);
    lu_in_panels(batch, middle, end, pivots);
  }

  void shift_pivots(int64_t* pivots, int64_t count, int64_t shift) {
    for_each_line(context_.gpu(), DType::float32, count, 1,
                  WidenPivots{pivots, DType::int64, static_cast<int>(-shift), 1, 0, pivots});
  }

  /// Applies `Reorder` to column-major matrices, a few columns at a time so that their copy stays in the
  /// cache. Several matrices must be whole.
  void reorder(const Submatrix& a, const int* sources, bool is_back) {
    const int64_t total = a.count * a.columns;
    const int64_t step = std::clamp<int64_t>(reordered_bytes / (a.rows * size_of(a.dtype)), 1, total);
    Matrices old{spare_, a.dtype, 1, a.rows, step};
    for (int64_t first = 0; first < total; first += step) {
      old.columns = min(step, total - first);
      const Submatrix columns = a.part(0, first, a.rows, old.columns);
      context_.copy(view_of(columns).slice(0, 0, 1), old.view(context_.place()));
      for_each_stretch<Reorder>(context_.gpu(), old, sources, is_back, columns.data, int64_t{a.leading},
                                first, a.columns);
    }
  }

 private:
  MutableView view_of(const Submatrix& a) const {
    if (a.is_row_major) return view_of(a.turned()).swap_axes(1, 2);
    const int64_t element = size_of(a.dtype);
    return {a.data,
            a.dtype,
            {a.count, a.rows, a.columns},
            {a.stride * element, element, a.leading * element},
            context_.place()};
  }

  /// c -= a * b
  void subtract(const Submatrix& a, const Submatrix& b, const Submatrix& c) {
    poll_interrupt();
    Gemm gemm = subtraction_of_product(a, b, c);
    const auto bytes = [](const Submatrix& x) { return x.stride * size_of(x.dtype); };
    gemm.batch.add(c.count, {bytes(c), bytes(c.is_row_major ? a : b), bytes(c.is_row_major ? b : a)});
    run_gemm(context_, {gemm, MatmulAlgorithm::automatic});
  }

  /// Applies the first `done` columns, which hold LU factors, to the others.
  void eliminate(const Submatrix& a, int64_t done) {
    const Submatrix upper = a.part(0, done, done, a.columns - done);
    substitute(a, l_of_lu, upper);
    subtract(a.part(done, 0, a.rows - done, done), upper, a.part(done, done, a.rows - done, upper.columns));
  }

  /// Subtracts `a` times its adjoint from the lower trapezoid `c`. Some of what is above it is overwritten.
  void subtract_gram(const Submatrix& a, const Submatrix& c) {
    // The triangle wastes little beside a long rectangle, which saves splitting the operands again.
    const bool is_whole = c.columns <= plan_.cholesky_leaf || 8 * c.columns <= c.rows;
    const int64_t half = is_whole ? c.columns : first_leaves(c.columns, plan_.cholesky_leaf);
    const auto subtract_part = [&](int64_t first_row) {
      Submatrix left = a.part(first_row, 0, a.rows - first_row, a.columns);
      Submatrix right = a.part(0, 0, half, a.columns).turned();
      right.is_conjugated = is_complex(a.dtype);
      subtract(left, right, c.part(first_row, 0, left.rows, half));
    };
    if (is_whole) return subtract_part(0);
    subtract_gram(a.part(0, 0, half, a.columns), c.part(0, 0, half, half));
    subtract_part(half);
    subtract_gram(a.part(half, 0, a.rows - half, a.columns),
                  c.part(half, half, c.rows - half, c.columns - half));
  }

  void cholesky_of_leaf(const Submatrix& a) {
    const Workspace::Scope scope(context_.workspace());
    // An upper row-major factor is the lower column-major one that the vendors like.
    const Matrices both = new_matrices(context_, context_.place(), a.dtype, 2 * a.count, a.rows, a.rows);
    const MutableView packed = both.view(context_.place());
    context_.copy(view_of(a), packed.slice(0, 0, a.count));
    dispatch(context_, CholeskyProblem{a.dtype, a.count, a.rows, both.at(0), true, both.at(a.count), {}});
    context_.copy(packed.slice(0, a.count, a.count), view_of(a));
  }

  void lu_of_leaf(const Submatrix& a, int64_t* pivots) {
    const Workspace::Scope scope(context_.workspace());
    const bool is_packed = a.rows == a.leading;
    const Matrices panel{is_packed ? a.data : spare_, a.dtype, 1, a.rows, a.columns};
    if (!is_packed) context_.copy(view_of(a), panel.view(context_.place()));
    const Factored outcome = vendor_for(context_.place()).factor(context_, panel);
    for_each_line(context_.gpu(), a.dtype, 1, a.columns,
                  WidenPivots{outcome.pivots, outcome.dtype, 1, a.columns, a.rows, pivots});
    if (!is_packed) context_.copy(panel.view(context_.place()), view_of(a));
  }

  void swap_rows(const Submatrix& a, const int64_t* pivots, int64_t steps) {
    const Workspace::Scope scope(context_.workspace());
    int* const sources = temporary<int>(context_, a.rows);
    for_each_line(context_.gpu(), a.dtype, ceil_div(a.rows, TraceRows::rows), 4 * steps,
                  TraceRows{pivots, static_cast<int>(a.rows), sources, static_cast<int>(steps)});
    reorder(a, sources, false);
  }

  static constexpr int64_t reordered_bytes = 16 << 20;

  Context& context_;
  RecursionPlan plan_;
  void* spare_ = nullptr;
};

RecursionPlan plan_for(const Context& context, const Matrices& a) {
  return context.gpu() == nullptr ? RecursionPlan{} : plan_recursion(a, context.gpu()->properties());
}

}  // namespace

Factored factor_large(Context& context, const Matrices& a) {
  const RecursionPlan plan = plan_for(context, a);
  Recursions recursions(context, plan);
  if (plan.lu_leaf == 0 || !(plan.has_panels || recursions.reserve(a, plan.lu_leaf)))
    return vendor_for(context.place()).factor(context, a);
  auto* const pivots = temporary<int64_t>(context, a.count * a.columns);
  if (plan.has_panels) {
    recursions.lu_in_panels(a, 0, a.columns, pivots);
  } else {
    for (int64_t i = 0; i < a.count; ++i) recursions.lu(whole(a.some(i, 1)), pivots + i * a.columns);
    recursions.shift_pivots(pivots, a.count * a.columns, 1);
  }
  return {pivots, DType::int64, "recursive LU"};
}

bool substitutes_recursively(const Context& context, const Matrices& factors, int64_t width) {
  const int64_t least_width = plan_for(context, factors).least_width;
  return least_width != 0 && width >= least_width;
}

const char* substitute_recursively(Context& context, const Matrices& factors,
                                   std::span<const Substitution> steps, const Matrices& x, bool is_turned) {
  Recursions recursions(context, plan_for(context, factors));
  for (int64_t i = 0; i < x.count; i += factors.count) {
    const Submatrix sides = whole(x.some(i, factors.count));
    for (const Substitution& step : steps) {
      Submatrix a = step.op == Op::none ? whole(factors) : whole(factors).turned();
      a.is_conjugated = step.op == Op::adjoint;
      recursions.substitute(a, {step.is_lower != a.is_row_major, step.has_unit_diagonal},
                            is_turned ? sides.turned() : sides);
    }
  }
  return "recursive substitution";
}

const char* substitute_large(Context& context, const Matrices& factors, std::span<const Substitution> steps,
                             const Matrices& x) {
  return substitutes_recursively(context, factors, x.columns)
             ? substitute_recursively(context, factors, steps, x, false)
             : vendor_for(context.place()).substitute(context, factors, steps, x);
}

const char* try_recursively(Context& context, const CholeskyProblem& problem) {
  const int64_t n = problem.n;
  const Matrices a{problem.factor, problem.dtype, problem.count, n, n};
  const RecursionPlan plan = plan_for(context, a);
  Recursions recursions(context, plan);
  if (plan.cholesky_leaf == 0) return nullptr;
  auto* const headroom = temporary<uint64_t>(context, a.count);
  context.fill(bytes_at(context, headroom, a.count * int64_t{sizeof(uint64_t)}), 0xff);
  for_each_stretch<KeepTriangle>(context.gpu(), a, problem.is_upper, problem.a, headroom);
  // The transpose of an upper factor is the lower factor of the transpose.
  recursions.cholesky(problem.is_upper ? whole(a) : whole(a).turned());
  for_each_stretch<KeepTriangle>(context.gpu(), a, problem.is_upper);
  bool* const is_sound = temporary<bool>(context, a.count);
  for_each_line(context.gpu(), a.dtype, a.count, 1,
                Judge{headroom, zeroed<int>(context, a.count), Failure::not_positive_definite, a.data, n * n,
                      problem.failures, is_sound});
  for_each_stretch<Finish>(context.gpu(), a, is_sound, Stack{.count = a.count});
  return "recursive Cholesky";
}

const char* try_invert_recursively(Context& context, const Matrices& factors, const int* sources,
                                   const bool* is_sound, void* row_major_inverses) {
  const int64_t n = factors.rows;
  const RecursionPlan plan = plan_for(context, factors);
  Recursions recursions(context, plan);
  if (!plan.inverts || !recursions.reserve(factors, 1)) return nullptr;
  const Matrices inverses{row_major_inverses, factors.dtype, factors.count, n, n};
  for_each_stretch<WriteIdentity>(context.gpu(), inverses, is_sound);
  recursions.substitute(whole(factors), l_of_lu, whole(inverses).turned(), true);
  recursions.substitute(whole(factors), u_of_lu, whole(inverses).turned());
  // The rows' swaps apply to the inverse's columns.
  recursions.reorder(whole(inverses), sources, true);
  return "recursive substitution";
}

}  // namespace rowcol::linalg
