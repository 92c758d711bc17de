// Triangular, Cholesky and LU systems. Each block solves for a strip of columns. Results in a row that share
// their factors count as one matrix of more columns.

#include "ops/linalg/block/strip.cuh"

namespace rowcol::linalg::block {
namespace {

struct Substitution {
  Problem system;  ///< Its factors have pivots if they are LU's.
  Failures failures;
  int triangle_count;
  Triangle triangles[2];
  int64_t sharing = 0;  ///< The results in a row that have the same factors.
  int64_t strips = 0;   ///< Of those results together.
  int strip_columns = 0;
};

/// Lists the row of b that each row of the factors goes with, by undoing the swaps. Returns whether this
/// thread has seen a wrong pivot.
template <class Work>
__device__ __forceinline__ bool trace_rows(const Problem& system, int64_t matrix, Work& work) {
  const int row = gpu::thread_index();
  int source = row;
  bool is_wrong = false;
  if (system.given_pivots != nullptr) {
    const int64_t pivot =
        row < system.n ? gpu::load_constant(system.given_pivots + matrix * system.n + row) : 0;
    is_wrong = row < system.n && system.is_wrong_pivot(pivot, row);
    work.swaps[row] = static_cast<uint8_t>(is_wrong ? row : pivot);
    gpu::sync_block();
    ROWCOL_UNROLL_BY(4)
    for (int k = min(row, static_cast<int>(system.n) - 1); k >= 0; --k) {
      const int other = work.swaps[k];
      source = source == k ? other : source == other ? k : source;
    }
  }
  work.sources[row] = static_cast<uint8_t>(source);
  return is_wrong;
}

template <class T>
__global__ void __launch_bounds__(largest_triangle_in_blocks)
    substitute_strips(const __grid_constant__ Substitution problem, const __grid_constant__ Layout layout) {
  auto& work = shared_work<SubstitutionWork<T>>();
  const Problem& system = problem.system;
  const int n = static_cast<int>(system.n);
  const int64_t width = system.width;
  const int64_t first_result = gpu::block_index() / problem.strips * problem.sharing;
  const int64_t first_column = gpu::block_index() % problem.strips * problem.strip_columns;
  const int columns =
      static_cast<int>(min<int64_t>(problem.strip_columns, problem.sharing * width - first_column));
  const int64_t matrix = system.a.index_for(first_result);
  const int thread = gpu::thread_index();
  if (thread < columns) {
    const int64_t result = first_result + (first_column + thread) / width;
    const int64_t column = (first_column + thread) % width;
    work.b_offsets[thread] = system.b.index_for(result) * n * width + column;
    work.x_offsets[thread] = result * n * width + column;
  }
  constexpr int wrong_pivot = 1;
  constexpr int singular = 2;
  int faults = trace_rows(system, matrix, work) ? wrong_pivot : 0;
  gpu::sync_block();

  // Threads run along the side that has no gaps in memory.
  const auto move_entries = [&](const auto& read, const auto& write) {
    const bool runs_down = width == 1;
    move_elements(
        layout.threads, runs_down ? columns : n, runs_down ? n : columns,
        [&](int i, int j) { return read(runs_down ? j : i, runs_down ? i : j); },
        [&](int i, int j, const auto& held) { write(runs_down ? j : i, runs_down ? i : j, held); });
  };
  const Strip<T> x(layout, work, static_cast<const T*>(system.a.data) + matrix * n * n, n, columns);
  move_entries([&](int i, int j) { return work.b_offsets[j] + work.sources[i] * width; },
               [&](int i, int j, int64_t offset) {
                 gpu::start_copy_to_shared<sizeof(T)>(&x[i][j],
                                                      static_cast<const T*>(system.b.data) + offset);
               });
  ROWCOL_KEEP_LOOP
  for (int i = 0; i < problem.triangle_count; ++i) faults |= x.solve(problem.triangles[i]) ? singular : 0;

  faults = fold_block(layout.threads, faults, work.partials, [](int a, int b) { return a | b; });
  if (faults != 0 && thread == 0) {
    system.report(matrix, (faults & wrong_pivot) != 0 ? Fault::wrong_pivot : Fault::singular);
    problem.failures.report(matrix, Failure::singular);
  }
  struct Entry {
    T value;
    int64_t offset;
  };
  move_entries(
      [&](int i, int j) {
        return Entry{x[i][j], work.x_offsets[j] + i * width};
      },
      [&](int /*i*/, int /*j*/, const Entry& entry) {
        gpu::store_whole(static_cast<T*>(system.values) + entry.offset,
                         faults == 0 ? entry.value : not_a_number<T>());
      });
}

bool launch_strips(gpu::Queue& queue, Substitution problem) {
  const Problem& system = problem.system;
  return launch_for(system.dtype, [&]<class T>(Tag<T>) {
    problem.sharing = system.a.count == 1 ? system.results : system.a.repeats;
    const int64_t columns = problem.sharing * system.width;
    const int64_t matrices = system.results / problem.sharing;
    problem.strip_columns = strip_columns(matrices, columns, sizeof(T), strip_width<T>, queue.properties());
    problem.strips = ceil_div(columns, problem.strip_columns);
    return launch_on_matrices<T, SubstitutionWork<T>, Storage::whole>(
        queue, substitute_strips<T>, problem,
        {matrices * problem.strips, system.n, system.n,
         Strip<T>::margin + min<int64_t>(columns, problem.strip_columns)});
  });
}

}  // namespace

void launch_substitution(gpu::Queue& queue, const Problem& problem) {
  const bool transposes = problem.is_column_major;
  launch_strips(queue,
                {problem, {}, 2, {{false, transposes, false, true}, {true, transposes, false, false}}});
}

bool launch(gpu::Queue& queue, const TriangularSolveProblem& problem) {
  const Problem system{.job = Job::solve,
                       .dtype = problem.dtype,
                       .rows = problem.n,
                       .n = problem.n,
                       .results = problem.results,
                       .a = problem.a,
                       .b = problem.b,
                       .width = problem.width,
                       .values = problem.x};
  const auto triangle = [&](Op op) {
    return Triangle{problem.is_upper == (op == Op::none), op != Op::none, op == Op::adjoint,
                    problem.has_unit_diagonal};
  };
  if (!problem.is_cholesky_factor)
    return launch_strips(queue, {system, problem.failures, 1, {triangle(problem.op)}});
  const Op first = problem.is_upper ? Op::adjoint : Op::none;
  const Op second = problem.is_upper ? Op::none : Op::adjoint;
  return launch_strips(queue, {system, problem.failures, 2, {triangle(first), triangle(second)}});
}

}  // namespace rowcol::linalg::block
