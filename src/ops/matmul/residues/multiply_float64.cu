// The results that residues do not give, in plain float64: those of the repaired lines, or all. It also
// has the products of gram.hpp.
//
// cuBLAS cannot do this, since only the GPU knows what is needed, and its kernels take their full time even
// when alpha is 0. Persistent blocks take tiles of `RealProduct`'s result, whose lines pass through a ring of
// stages in shared memory. A warp takes 64 x 32 results, on Hopper with the float64 tensor cores.

#include "ops/matmul/hopper.cuh"
#include "ops/matmul/residues/store.cuh"

namespace rowcol::residues {
namespace {

constexpr int warp_rows = float64_tile / 2;
constexpr int warp_columns = float64_tile / 4;
constexpr int row_groups = warp_rows / 16;
constexpr int step_depth = 8;
constexpr int float64_stages = 3;

/// Sum e of [i][j] is row 16 i + 8 (e / 2) + lane / 4, column 8 j + 2 (lane % 4) + e % 2.
using WarpSums = double[row_groups][warp_columns / 8][4];

/// Some of an operand's lines.
struct Selection {
  const int* listed;  ///< Null for neighbouring lines.
  int first;
  int count;

  __device__ __forceinline__ int operator[](int i) const {
    return listed == nullptr ? first + i : listed[first + i];
  }
  __device__ __forceinline__ Selection part(int start, int most) const {
    return {listed, first + start, min(most, count - start)};
  }
};

/// One operand's part of a stage. It keeps the operand's layout, padded against bank conflicts.
template <class T, int Depth, int Side, bool IsAlong, int Length>
struct Panel {
  static constexpr int shift = is_complex_v<T> ? 1 : 0;
  static constexpr int line_shift = Side * shift;
  static constexpr int lines = float64_tile >> line_shift;
  static constexpr int terms = Depth >> shift;
  static constexpr int pitch = IsAlong ? Depth + 4 : (lines + 4) << shift;
  static constexpr int size = pitch * (IsAlong ? lines : terms);

  /// Of a real number, in the terms of `Factor`.
  ROWCOL_HOST_DEVICE static int index(int row, int depth) {
    const int line = row >> line_shift;
    const int term = depth >> shift;
    return (IsAlong ? line * pitch + (term << shift) : term * pitch + (line << shift)) +
           (((row & line_shift) ^ depth) & shift);
  }

  static constexpr int width = (IsAlong ? terms : lines) / Length;
  static constexpr int at_once = threads / width;
  static_assert(at_once * width == threads);

  /// Which of a tile's `count` lines stands in for `line`.
  __device__ __forceinline__ static int clamped(int line, int count) {
    return min(line, count - (IsAlong ? 1 : Length));  // NOLINT(bugprone-branch-clone): Length may be 1.
  }

  /// Where lines lie side by side, a thread keeps to its own, and this is their first element.
  __device__ __forceinline__ static const T* cursor(const Job& job, const T* const* starts) {
    return starts[thread_index() % width * Length] + thread_index() / width * job.operands[Side].term_stride;
  }

  /// Starts the copies of one of the panel's `Parts`, which must come in order.
  template <int Parts>
  __device__ __forceinline__ static void fetch(const Job& job, const T* const* starts, const T*& next,
                                               int first_term, int end_term, int part, double* to) {
    constexpr int all = lines * terms / Length / threads;
    constexpr int copies = (all + Parts - 1) / Parts;
    constexpr int spacing = Parts * copies / all;
    if (part % spacing != Side % spacing) return;
    const int inner = thread_index() % width * Length;
    const int outer = thread_index() / width + part / spacing * copies * at_once;
    const int term = first_term + (IsAlong ? inner : outer);
    const T* from[copies];
    ROWCOL_UNROLL
    for (int i = 0; i < copies; ++i) {
      from[i] = IsAlong ? starts[outer + i * at_once] + term : next;
      if (!IsAlong) next += at_once * job.operands[Side].term_stride;
    }
    to += outer * pitch + (inner << shift);
    ROWCOL_UNROLL
    for (int i = 0; i < copies; ++i)
      start_copy_or_zeros<Length * sizeof(T)>((IsAlong ? 0 : i * at_once) < end_term - term,
                                              to + i * at_once * pitch, from[i]);
  }
};

/// A copy takes `Length` elements.
template <class Element, bool IsOnHopper, bool IsLeftAlong, bool IsRightAlong, int Length = 1>
struct Tiling {
  using T = Element;
  using InVectors = Tiling<T, IsOnHopper, IsLeftAlong, IsRightAlong, IsOnHopper ? vector_length<T> : 1>;
  /// Other cards have less shared memory, and take their one step without tensor cores.
  static constexpr int steps = IsOnHopper ? 4 : 1;
  using Left = Panel<T, steps * step_depth, 0, IsLeftAlong, Length>;
  using Right = Panel<T, steps * step_depth, 1, IsRightAlong, Length>;

  struct Shared {
    double left[float64_stages][Left::size];
    double right[float64_stages][Right::size];
    const T* starts[2][float64_tile];
  };
};

/// `negated` is a `Factor`'s, for both factors together.
template <class T>
__device__ __forceinline__ double with_sign(double value, int negated, int column, int depth) {
  const auto flips = static_cast<uint64_t>(is_complex_v<T> ? negated >> (column % 2 * 2 + depth % 2) : 0);
  return bit_cast<double>(bit_cast<uint64_t>(value) ^ flips << 63);
}

/// What a lane gives the tensor cores for 16 rows of a step.
template <class Tiles>
struct RowTerms {
  double values[step_depth / 2];

  __device__ __forceinline__ void load(const double* left, int group, int step) {
    left += Tiles::Left::index(lane_index() / 4, lane_index() % 4);
    ROWCOL_UNROLL
    for (int e = 0; e < step_depth / 2; ++e)
      values[e] = left[Tiles::Left::index(16 * group + e % 2 * 8, step * step_depth + e / 2 * 4)];
  }
};

/// The same for all of its warp's columns.
template <class Tiles>
struct ColumnTerms {
  double values[warp_columns / 8][step_depth / 4];

  __device__ __forceinline__ void load(const double* right, int step, int negated) {
    const int line = lane_index() / 4;
    const int depth = lane_index() % 4;
    right += Tiles::Right::index(line, depth);
    ROWCOL_UNROLL
    for (int i = 0; i < warp_columns / 4; ++i) {
      const double value = right[Tiles::Right::index(i / 2 * 8, step * step_depth + i % 2 * 4)];
      values[i / 2][i % 2] = with_sign<typename Tiles::T>(value, negated, line, depth);
    }
  }
};

/// A tile's ring of stages.
template <class Tiles>
class Stages {
 public:
  using T = typename Tiles::T;
  /// A stage is fetched in these, between the multiplications.
  static constexpr int parts = Tiles::steps == 1 ? 1 : Tiles::steps * row_groups;

  /// Starts to fetch all stages but the last.
  __device__ __forceinline__ Stages(const Job& job, const Selection& rows, const Selection& columns,
                                    int first_term, int terms)
      : job_(job), shared_(*reinterpret_cast<typename Tiles::Shared*>(shared_memory())), terms_(terms) {
    const int side = thread_index() / float64_tile;
    const int line = thread_index() % float64_tile;
    const Selection own = side == 0 ? rows : columns;
    const int stand_in =
        side == 0 ? Tiles::Left::clamped(line, own.count) : Tiles::Right::clamped(line, own.count);
    sync_block();  // The last tile has been read.
    shared_.starts[side][line] = job.operands[side].template at<T>(own[stand_in], first_term);
    sync_block();
    next_left_ = Tiles::Left::cursor(job, shared_.starts[0]);
    next_right_ = Tiles::Right::cursor(job, shared_.starts[1]);
    ROWCOL_KEEP_LOOP
    for (; filled_ < float64_stages - 1; ++filled_, fetched_terms_ += Tiles::Left::terms) {
      ROWCOL_UNROLL
      for (int part = 0; part < parts; ++part) fetch(part);
      end_batch_of_copies();
    }
    wait_for_own_copies<float64_stages - 2>();
    sync_block();
  }

  __device__ __forceinline__ bool has_terms() const {
    return fetched_terms_ - (float64_stages - 1) * Tiles::Left::terms < terms_;
  }
  __device__ __forceinline__ const double* left(int row) const {
    return shared_.left[read_] + Tiles::Left::index(row, 0);
  }
  __device__ __forceinline__ const double* right(int row) const {
    return shared_.right[read_] + Tiles::Right::index(row, 0);
  }

  __device__ __forceinline__ void fetch(int part) {
    Tiles::Left::template fetch<parts>(job_, shared_.starts[0], next_left_, fetched_terms_, terms_, part,
                                       shared_.left[filled_]);
    Tiles::Right::template fetch<parts>(job_, shared_.starts[1], next_right_, fetched_terms_, terms_, part,
                                        shared_.right[filled_]);
  }

  /// After all parts have been fetched, and the stage has been read.
  __device__ __forceinline__ void advance() {
    end_batch_of_copies();
    wait_for_own_copies<float64_stages - 2>();
    if constexpr (Tiles::steps > 1) {
      hopper::named_barrier_sync(1);  // Warps with and without work come from different loops.
    } else {
      sync_block();
    }
    fetched_terms_ += Tiles::Left::terms;
    filled_ = read_;
    read_ = read_ == float64_stages - 1 ? 0 : read_ + 1;
  }

 private:
  const Job& job_;
  typename Tiles::Shared& shared_;
  int terms_;
  const T* next_left_;
  const T* next_right_;
  int fetched_terms_ = 0;
  int filled_ = 0;
  int read_ = 0;
};

// These add all terms of a warp's results, from these of the tile's rows and columns on. A warp without any
// only fetches.

/// The next terms are read while the last are multiplied, also across the barrier, so that the tensor cores
/// seldom wait for shared memory.
template <class Tiles>
__device__ __forceinline__ void add_on_tensor_cores(Stages<Tiles>& stages, bool has_work, int row, int column,
                                                    int negated, WarpSums& sums) {
  constexpr int parts = Stages<Tiles>::parts;
  RowTerms<Tiles> rows[2];
  ColumnTerms<Tiles> columns[2];
  const auto read = [&](int part) {
    const int step = part / row_groups;
    rows[part % 2].load(stages.left(row), part % row_groups, step);
    if (part % row_groups == 0) columns[step % 2].load(stages.right(column), step, negated);
  };
  const auto take_stages = [&](bool multiplies) {
    ROWCOL_KEEP_LOOP
    while (stages.has_terms()) {
      ROWCOL_UNROLL
      for (int part = 0; part < parts; ++part) {
        stages.fetch(part);
        if (part == parts - 1) stages.advance();
        if (!multiplies) continue;
        read((part + 1) % parts);
        ROWCOL_UNROLL
        for (int j = 0; j < warp_columns / 8; ++j)
          hopper::mma_float64(sums[part % row_groups][j], rows[part % 2].values,
                              columns[part / row_groups % 2].values[j]);
      }
    }
  };
  // A branch inside the loop would cost registers.
  if (has_work) {
    read(0);
    take_stages(true);
  } else {
    take_stages(false);
  }
}

template <class Tiles>
__device__ __forceinline__ void add_in_lanes(Stages<Tiles>& stages, bool has_work, int row, int column,
                                             int negated, WarpSums& sums) {
  ROWCOL_KEEP_LOOP
  for (; stages.has_terms(); stages.advance()) {
    stages.fetch(0);
    if (!has_work) continue;
    const double* const left = stages.left(row);
    const double* const right = stages.right(column);
    ROWCOL_UNROLL_BY(2)
    for (int depth = 0; depth < step_depth; ++depth) {
      ROWCOL_UNROLL
      for (int j = 0; j < warp_columns / 4; ++j) {
        const double value = right[Tiles::Right::index(j / 2 * 8 + lane_index() % 4 * 2 + j % 2, depth)];
        const double factor = with_sign<typename Tiles::T>(value, negated, j, depth);
        ROWCOL_UNROLL
        for (int i = 0; i < warp_rows / 8; ++i) {
          double& sum = sums[i / 2][j / 2][i % 2 * 2 + j % 2];
          sum = std::fma(left[Tiles::Left::index(8 * i + lane_index() / 4, depth)], factor, sum);
        }
      }
    }
  }
}

template <class T>
__device__ __forceinline__ void write_sums(const Job& job, const Selection& rows, const Selection& columns,
                                           int share, const WarpSums& sums) {
  ROWCOL_UNROLL
  for (int i = 0; i < warp_rows / 8; ++i) {
    const int row = 8 * i + lane_index() / 4;
    // Where a repaired row meets a repaired column, the row's tile has the result.
    if (row >= rows.count || (columns.listed != nullptr && job.operands[0].slots[rows[row]] >= 0)) continue;
    T* const results = reinterpret_cast<T*>(job.product.result_row(share, rows[row]));
    ROWCOL_UNROLL
    for (int j = 0; j < warp_columns / 8; ++j) {
      const int column = (8 * j + lane_index() % 4 * 2) / parts_of<T>;
      if (column >= columns.count) continue;
      const Complex<double> pair{sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]};
      const bool has_second = !is_complex_v<T> && column + 1 < columns.count;
      store_pair(job.product, pair, results + columns[column],
                 has_second ? results + columns[column + 1] : nullptr);
    }
  }
}

/// Whether each pair of real numbers that lie side by side is an aligned vector.
__device__ __forceinline__ bool lies_in_vectors(const Job& job, int side, const Selection& lines) {
  const Operand& operand = job.operands[side];
  return misalignment(operand.data, vector_bytes) == 0 &&
         (operand.term_stride == 1 ? (operand.line_stride | job.terms) % 2 == 0
                                   : lines.listed == nullptr && (operand.term_stride | lines.count) % 2 == 0);
}

template <class Tiles>
__device__ __forceinline__ void multiply_tile(const Job& job, const Selection& rows, const Selection& columns,
                                              int share, int share_terms) {
  using T = typename Tiles::T;
  // Warps that share a scheduler differ in rows and in columns, so a thin tile leaves each one less to do.
  const int warp = thread_index() / warp_size;
  const int row = warp / 4 * warp_rows;
  const int column = (warp + warp / 4 * 2) % 4 * warp_columns;
  const Selection own_rows = rows.part(row, warp_rows);
  const Selection own_columns = columns.part(column / parts_of<T>, warp_columns / parts_of<T>);
  const int first_term = share * share_terms;
  const int terms = min(share_terms, job.terms - first_term);
  WarpSums sums = {};
  const auto add = [&](auto stages) {
    const bool has_work = own_rows.count > 0 && own_columns.count > 0;
    const int negated = job.product.left.negated ^ job.product.right.negated;
    if constexpr (Tiles::steps > 1) {
      add_on_tensor_cores(stages, has_work, row, column, negated, sums);
    } else {
      add_in_lanes(stages, has_work, row, column, negated, sums);
    }
  };
  // NOLINTNEXTLINE(bugprone-branch-clone): for some tilings the two types are one.
  if (!std::is_same_v<Tiles, typename Tiles::InVectors> && lies_in_vectors(job, 0, rows) &&
      lies_in_vectors(job, 1, columns)) {
    add(Stages<typename Tiles::InVectors>(job, rows, columns, first_term, terms));
  } else {
    add(Stages<Tiles>(job, rows, columns, first_term, terms));
  }
  wait_for_own_copies();
  write_sums<T>(job, own_rows, own_columns, share, sums);
}

template <class Tiles>
__device__ __forceinline__ void multiply_tiles(const Job& job, const Shares& shares, int blocks) {
  constexpr int tile_columns = Tiles::Right::lines;
  const bool is_triangle = job.verdict == nullptr;
  const bool is_whole = is_triangle || job.verdict->basis.planes == 0;
  const auto all = [&](int side) {
    return Selection{nullptr, 0, static_cast<int>(job.operands[side].lines)};
  };
  const auto repaired = [&](int side) {
    return Selection{job.operands[side].repaired_lines, 0, is_whole ? 0 : job.verdict->repairs[side]};
  };
  const Selection first_rows = is_whole ? all(0) : repaired(0);
  const auto count = [](const Selection& lines, int per_tile) {
    return (lines.count + per_tile - 1) / per_tile;
  };
  const int down = count(first_rows, float64_tile);
  const int first_tiles = is_triangle ? down * (down + 1) / 2 : down * count(all(1), tile_columns);
  const int share_tiles = first_tiles + count(all(0), float64_tile) * count(repaired(1), tile_columns);
  const int tiles = shares.count * share_tiles;
  // A last wave that would leave most blocks idle takes half tiles.
  const int halved = 2 * (tiles % blocks) <= blocks ? tiles % blocks : 0;
  ROWCOL_KEEP_LOOP
  for (auto task = static_cast<int>(block_index()); task < tiles + halved; task += blocks) {
    const int half = task - (tiles - halved);
    int tile = half < 0 ? task : task - half + half / 2;
    const int share = tile / share_tiles;
    tile -= share * share_tiles;
    const bool is_first = tile < first_tiles;
    tile -= is_first ? 0 : first_tiles;
    Selection rows = is_first ? first_rows : all(0);
    const Selection columns = is_first ? all(1) : repaired(1);
    BandedTile place(tile, count(rows, float64_tile), count(columns, tile_columns));
    if (is_triangle) {
      place.row = static_cast<int>((std::sqrt(8.0 * tile + 1) - 1) / 2);
      place.column = tile - place.row * (place.row + 1) / 2;
    }
    rows = rows.part(place.row * float64_tile, float64_tile);
    if (half >= 0) rows = rows.part(half % 2 * warp_rows, warp_rows);
    if (rows.count > 0)
      multiply_tile<Tiles>(job, rows, columns.part(place.column * tile_columns, tile_columns), share,
                           shares.terms);
  }
}

template <class Tiles>
__global__ void __launch_bounds__(threads, 1)
    multiply_float64_tiles([[maybe_unused]] const __grid_constant__ Job job, [[maybe_unused]] Shares shares,
                           [[maybe_unused]] int blocks) {
  if constexpr (hopper::compiles_for_hopper || Tiles::steps == 1) multiply_tiles<Tiles>(job, shares, blocks);
}

template <class Tiles>
void launch_float64_tiles(Queue& queue, const Job& job, const Shares& shares) {
  const int blocks = queue.properties().multiprocessors;
  launch(queue, multiply_float64_tiles<Tiles>, {blocks, threads, sizeof(typename Tiles::Shared)}, job, shares,
         blocks);
}

template <class T, bool IsOnHopper>
void launch_for_layout(Queue& queue, const Job& job, const Shares& shares) {
  const bool left = job.operands[0].term_stride == 1;
  const bool right = job.operands[1].term_stride == 1;
  (left ? (right ? launch_float64_tiles<Tiling<T, IsOnHopper, true, true>>
                 : launch_float64_tiles<Tiling<T, IsOnHopper, true, false>>)
        : (right ? launch_float64_tiles<Tiling<T, IsOnHopper, false, true>>
                 : launch_float64_tiles<Tiling<T, IsOnHopper, false, false>>))(queue, job, shares);
}

/// A thread adds up one result's shares, in their order.
__global__ void __launch_bounds__(threads) add_up_shares(const __grid_constant__ RealProduct<double> to,
                                                         const __grid_constant__ RealProduct<double> from) {
  const int64_t index = int64_t{block_index()} * threads + thread_index();
  const int64_t row = index / to.right.rows;
  const int64_t column = index - row * to.right.rows;
  if (row >= to.left.rows) return;
  const double* const first =
      column > row ? from.result_row(0, column) + row : from.result_row(0, row) + column;
  double sum = load_constant(first);
  ROWCOL_UNROLL_BY(8)
  for (int64_t share = 1; share < from.matrices; ++share)
    sum += load_constant(first + share * from.c_batch_stride);
  double* const result = to.result_row(0, row) + column;
  *result = finished(to, sum, result);
}

}  // namespace

void multiply_in_float64(Queue& queue, const Job& job, const Shares& shares, bool is_on_hopper) {
  if (job.product.is_complex) {
    (is_on_hopper ? launch_for_layout<Complex<double>, true>
                  : launch_for_layout<Complex<double>, false>)(queue, job, shares);
  } else {
    (is_on_hopper ? launch_for_layout<double, true> : launch_for_layout<double, false>)(queue, job, shares);
  }
}

void add_triangles(Queue& queue, const RealProduct<double>& to, const RealProduct<double>& from) {
  launch(queue, add_up_shares, {ceil_div(to.left.rows * to.right.rows, threads), threads, 0}, to, from);
}

}  // namespace rowcol::residues
