#pragma once

// The work on all pixels in a round of purifying. Each stage ends in weighted sums, added in a fixed order.

#include "gpu/gpu.hpp"
#include "ops/spectral/cube.hpp"

namespace rowcol::spectral::purified {

/// The pixels on the subspace's axes, as planes of a number for each storage index.
struct Coordinates {
  const double* planes;
  const double* brightness;  ///< The coordinates' length. Both are zero for a pixel that is left out.
  int64_t pixels;
  int axes;
};

enum class Stage {
  spreads,  ///< Finds the shares. Sums the rests' pairwise products, weighted by each share's fourth power.
  means,    ///< Sums the coordinates, weighted by each share's nearness to its peak.
  misfit,   ///< Sums the distance from the spectra's cone, weighted by the root of the brightness.
};

/// The shares that have a weight in a spectrum's mean.
struct Reach {
  double peak;
  double inverse_width;
};

/// The share of a pixel that is left out, which has no weight.
inline constexpr double no_share = -1;
/// Directions are applied so many at a time.
inline constexpr int direction_group = 4;

struct Round {
  Stage stage;
  Coordinates z;
  int count;           ///< Of the spectra.
  int padded;          ///< The count, with spectra of zeros that fill a kernel's registers.
  const double* gram;  ///< Padded x padded, of the spectra at unit length. Its diagonal is 1.
  const double* host_gram;
  /// Rows of `z.axes` numbers: the padded spectra, the normals of their span, and a group of zeros.
  const double* directions;
  const Reach* reaches;
  double* shares;  ///< A plane for each spectrum. The solver starts from those that are positive.
  double* rests;   ///< Room for `features()` planes, unless the stage is `means`.

  ROWCOL_HOST_DEVICE int weights() const { return stage == Stage::misfit ? 1 : count; }
  ROWCOL_HOST_DEVICE int features() const {
    return stage == Stage::spreads ? z.axes - count : stage == Stage::means ? z.axes : 1;
  }
  ROWCOL_HOST_DEVICE const double* feature_planes() const { return stage == Stage::means ? z.planes : rests; }

  /// The sums are a matrix of weights x columns. The last column sums the weights alone.
  ROWCOL_HOST_DEVICE int columns() const {
    return (stage == Stage::spreads ? features() * (features() + 1) / 2 : features()) + 1;
  }

  /// The features whose product a column sums. `features()` stands for 1.
  struct Factors {
    int first;
    int second;
  };
  ROWCOL_HOST_DEVICE Factors factors_of(int column) const {
    if (column + 1 >= columns()) return {features(), features()};
    if (stage != Stage::spreads) return {column, features()};
    int first = 0;
    while (column > first) column -= ++first;
    return {first, column};
  }

  /// The numbers that one pixel's solver needs.
  static ROWCOL_HOST_DEVICE constexpr int64_t solver_words(int64_t spectra) {
    return 5 * spectra + spectra * (spectra - 1) / 2;
  }
};

/// What `Round::padded` must be on a GPU.
constexpr int padded_for_gpu(int count) { return count <= 5 ? 5 : count <= 10 ? 10 : max(count, 16); }

/// Both write the sums to memory of their device. The CPU needs no `rests`.
void run_round_on_cpu(const Round& round, double* sums);
void run_round_on_gpu(gpu::Queue& queue, const Round& round, double* sums);

}  // namespace rowcol::spectral::purified
