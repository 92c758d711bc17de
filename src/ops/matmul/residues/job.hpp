#pragma once

// What the kernels of one product by residues share.

#include "ops/matmul/real_product.hpp"
#include "ops/matmul/residues/crt.hpp"
#include "ops/matmul/residues/guard.hpp"

namespace rowcol::residues {

/// Planes are padded with zeros to whole strips of lines and runs of terms.
inline constexpr int strip_lines = 256;
inline constexpr int run_terms = 128;
/// A piece is a run of half a strip.
inline constexpr int piece_lines = 128;
inline constexpr int piece_bytes = piece_lines * run_terms;
/// Results lie in groups of a few rows of a strip, and each group has all its planes together.
inline constexpr int group_rows = 4;
inline constexpr int group_bytes = group_rows * strip_lines;
/// The kernels count lines in 32 bits.
inline constexpr int64_t most_lines = 1 << 30;
/// More could overflow an int32 sum.
inline constexpr int most_terms = (1 << 17) - run_terms;
/// The side of the plain float64 kernel's tiles, in real numbers.
inline constexpr int float64_tile = 128;
/// A line's norms are summed in segments of this many terms.
inline constexpr int segment_terms = 512;

inline constexpr int sampled_pairs = 32;

/// A basis that the GPU may choose.
struct Option {
  Basis basis;
  int least_level;
};
inline constexpr int most_options = 7;

/// Lines that no affordable basis suits are repaired: their results are computed without residues.
struct Operand {
  const double* data;
  int64_t lines;
  int64_t line_stride;  ///< In elements.
  int64_t term_stride;
  bool is_conjugate;

  Norms* segments;
  Line* facts;
  int* slots;           ///< For each line, its number among the repaired ones, or -1.
  int* repaired_lines;  ///< For each slot.

  template <class T>
  ROWCOL_HOST_DEVICE const T* at(int64_t line, int64_t term) const {
    return reinterpret_cast<const T*>(data) + line * line_stride + term * term_stride;
  }
};

/// The GPU's decisions.
struct Verdict {
  /// Zero if some line is out of range, or if most of the sampled pairs of lines overlap too little.
  uint64_t may_suit;
  int hopeless_samples[sampled_pairs];
  uint64_t least_evenness[2];  ///< As a float's bits.
  int needs_magnitudes;

  Basis basis;  ///< Without planes if the whole product is computed without residues.
  int repairs[2];

  WideInteger product;  ///< Of the moduli.
  double reciprocal;
  WideInteger weights[most_planes][2];
};

/// What the GPU weighs, in the time that one plane takes.
struct Prices {
  float repairs[2];    ///< Of one line.
  float least_repair;  ///< Of any number of them.
  float plain;         ///< Of the whole product without residues.
};

struct Job {
  Operand operands[2];
  int terms;
  bool is_high;
  RealProduct<double> product;
  Option options[most_options];  ///< By size.
  int option_count;
  double enough_overlap;  ///< For the first option.
  int most_hopeless;      ///< Of the sampled pairs, if residues are to pay.
  Prices prices;
  Verdict* verdict;
};

/// Parts of k, which different blocks of the plain kernel take.
struct Shares {
  int count;
  int terms;
};

/// The planes of some lines of an operand.
struct Block {
  int64_t first;
  int lines;
  int8_t* planes;

  ROWCOL_HOST_DEVICE int strips() const { return (lines + strip_lines - 1) / strip_lines; }
  ROWCOL_HOST_DEVICE int padded_lines() const { return strips() * strip_lines; }
};

/// The part of the result that is in the workspace at one time.
struct Chunk {
  Block blocks[2];
  int runs;
  /// Whether planes lie in swizzled pieces, as wgmma reads them, and not line by line.
  bool is_in_pieces;
  int planes;  ///< That there is room for.
  /// For each plane, a byte for each result.
  uint8_t* products;

  ROWCOL_HOST_DEVICE int64_t plane_bytes(int side) const {
    return int64_t{blocks[side].padded_lines()} * runs * run_terms;
  }
  ROWCOL_HOST_DEVICE int64_t padded_results() const {
    return int64_t{blocks[0].padded_lines()} * blocks[1].padded_lines();
  }

  /// In a plane.
  ROWCOL_HOST_DEVICE int64_t offset_of(int line, int run, int byte) const {
    if (!is_in_pieces) return (int64_t{line} * runs + run) * run_terms + byte;
    return (int64_t{line / piece_lines} * runs + run) * piece_bytes + line % piece_lines * run_terms +
           (byte ^ line % 8 * 16);
  }
  ROWCOL_HOST_DEVICE int group_step() const { return planes * group_bytes; }
  /// Its first plane.
  ROWCOL_HOST_DEVICE uint8_t* result_row(int row, int strip) const {
    const int64_t group = (int64_t{strip} * blocks[0].padded_lines() + row) / group_rows;
    return products + group * group_step() + row % group_rows * strip_lines;
  }
};

/// The column that a byte of a strip's row stands for. In this order, each thread of wgmma holds neighbours.
ROWCOL_HOST_DEVICE int column_of_byte(int byte) {
  return byte / 64 * 64 + byte % 16 / 2 * 8 + byte % 64 / 16 * 2 + byte % 2;
}

/// What the planes hold: one plane of magnitudes, whose products are kept as levels, or residues.
enum class Pass { magnitudes, residues };

// The kernels, in the order in which they run. Each does nothing if the verdict has no use for it.

void measure_lines(gpu::Queue& queue, const Job& job);
/// `sides` has a bit for each operand to split.
void split_lines(gpu::Queue& queue, const Job& job, const Chunk& chunk, Pass pass, int sides);
/// Whether the current GPU can run this build's `multiply_with_wgmma`.
bool has_wgmma(const gpu::DeviceProperties& properties);
void multiply_with_wgmma(gpu::Queue& queue, const Job& job, const Chunk& chunk, Pass pass);
/// Turns cuBLAS's row-major sums for one plane into bytes.
void narrow_sums(gpu::Queue& queue, const Job& job, const Chunk& chunk, Pass pass, int plane,
                 const int* sums);
void blame_lines(gpu::Queue& queue, const Job& job, const Chunk& chunk);
void decide(gpu::Queue& queue, const Job& job);
/// Without a verdict, the product is symmetric, and it takes the tiles from the diagonal down. Each share
/// goes to its own matrix of `job.product`.
void multiply_in_float64(gpu::Queue& queue, const Job& job, const Shares& shares, bool is_on_hopper);
void join_residues(gpu::Queue& queue, const Job& job, const Chunk& chunk);

/// Makes the real, symmetric product `to` of the sum of the lower triangles of `from`.
void add_triangles(gpu::Queue& queue, const RealProduct<double>& to, const RealProduct<double>& from);

}  // namespace rowcol::residues
