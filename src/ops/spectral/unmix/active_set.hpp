#pragma once

// Lawson and Hanson's active-set method for one pixel's `Quadratic`: the primal, or the dual if few
// abundances are zero. The Cholesky factor of the free spectra's part of G grows a row at a time.

#include "ops/spectral/unmix/basis.hpp"
#include "rowcol/detail/interrupt.hpp"

namespace rowcol::spectral {

/// One pixel's numbers. On the GPU they alternate with those of a warp's other threads.
template <int Stride>
struct Words {
  double* first;

  ROWCOL_HOST_DEVICE double& operator[](int64_t index) const { return first[index * Stride]; }
  ROWCOL_HOST_DEVICE Words operator+(int64_t offset) const { return {first + offset * Stride}; }
};

ROWCOL_HOST_DEVICE int64_t solver_words(int64_t count) { return 6 * count + count * (count + 1) / 2; }

/// `IsCrowded` is for pixels that are known to hold many spectra.
template <int Stride, bool IsCrowded = false>
class ActiveSet {
 public:
  /// The first of `words` hold the pixel's products with Q. After `solve` they hold its abundances.
  ROWCOL_HOST_DEVICE ActiveSet(const Basis& basis, Words<Stride> words)
      : basis_(basis),
        form_(basis.primal()),
        count_(static_cast<int>(basis.count())),
        b_(words),
        order_(b_ + count_),
        current_(order_ + count_),
        trial_(current_ + count_),
        reduced_b_(trial_ + count_),
        reduced_ones_(reduced_b_ + count_),
        factor_(reduced_ones_ + count_) {}

  ROWCOL_HOST_DEVICE void solve() {
    // Of a large library, a pixel holds few spectra, and freeing them one by one is quicker.
    const bool has_guess = count_ <= 32;
    // With few spectra, a GPU's threads would only wait for each other if some took the dual.
    const bool has_dual = (Stride == 1 || IsCrowded) && basis_.has_dual();
    bool is_dual = false;
    if (has_guess || has_dual) {
      const Signs signs = solve_unbounded();
      if (signs.violations == 0) {
        for (int j = 0; j < count_; ++j) b_[j] = trial_[j];
        return;
      }
      is_dual = has_dual && signs.allow_dual() &&
                (IsCrowded ? 2 * signs.violations <= count_ : signs.favour_dual(count_));
    }
    start(is_dual, has_guess || is_dual);
    for (int rounds = allowed_rounds(count_); rounds > 0 && free_steepest(); --rounds) settle();
    if (is_dual) find_falls(0);
    double sum = 0;
    const int first = is_dual ? free_ : 0;
    const int last = is_dual ? count_ : free_;
    for (int i = first; i < last; ++i)
      sum += is_dual ? current_[i] = max(0.0, -fall_along(i, 0)) : current_[i];
    for (int i = 0; i < count_; ++i)
      b_[spectrum(i)] = i < first || i >= last ? 0 : current_[i] / (basis_.is_affine ? sum : 1);
  }

 private:
  /// The free spectra come first in this order, which `current_` and the factor follow.
  ROWCOL_HOST_DEVICE int spectrum(int rank) const {
    return static_cast<int>(bit_cast<int64_t>(order_[rank]));
  }
  ROWCOL_HOST_DEVICE const double* gram_row(int rank) const {
    return form_.gram + int64_t{spectrum(rank)} * count_;
  }
  /// Its diagonal entry holds the reciprocal.
  ROWCOL_HOST_DEVICE Words<Stride> factor_row(int rank) const {
    return factor_ + int64_t{rank} * (rank + 1) / 2;
  }

  ROWCOL_HOST_DEVICE void exchange(int one, int other) {
    const double kept = order_[one];
    order_[one] = order_[other];
    order_[other] = kept;
  }

  /// Reaches a point that is optimal for its free spectra, all of them positive.
  ROWCOL_HOST_DEVICE void start(bool is_dual, bool has_guess) {
    for (int j = 0; j < count_; ++j) {
      pixel_size_ += fabs(current_[j] = b_[j]);
      order_[j] = bit_cast<double>(int64_t{j});
    }
    if (is_dual) {
      form_ = basis_.dual;
      for (int j = 0; j < count_; ++j) b_[j] = trial_[j] = -trial_[j];
    } else {
      basis_.multiply(current_, b_);
    }
    if (has_guess) keep_positive();
    if (free_ == 0 && form_.is_affine) start_at_nearest_vertex();
  }

  /// The trial becomes the solution without bounds.
  ROWCOL_HOST_DEVICE Signs solve_unbounded() {
    for (int j = 0; j < count_; ++j) trial_[j] = b_[j];
    basis_.substitute(trial_);
    Signs signs;
    for (int j = 0; j < count_; ++j) signs.add(trial_[j]);
    return signs;
  }

  /// Frees the spectra that are positive in the trial, and solves for them, until all stay so.
  ROWCOL_HOST_DEVICE void keep_positive() {
    for (int candidates = count_, factored = 0; candidates > 0; candidates = factored = free_) {
      free_ = 0;
      for (int i = 0; i < candidates; ++i) {
        if (!(trial_[i] > 0)) continue;
        exchange(free_, i);
        if ((free_ == i && i < factored) || factor(free_)) current_[free_++] = trial_[i];
      }
      if (free_ == 0 || free_ == factored) return;
      solve_free(free_);
    }
  }

  ROWCOL_HOST_DEVICE void start_at_nearest_vertex() {
    const auto objective = [&](int rank) { return gram_row(rank)[spectrum(rank)] - 2 * b_[spectrum(rank)]; };
    for (int rank = 1; rank < count_; ++rank) {
      if (objective(rank) < objective(0)) exchange(0, rank);
    }
    factor(0);
    solve_free(free_ = 1);
    current_[0] = 1;
  }

  /// False if the spectrum depends on those before it.
  ROWCOL_HOST_DEVICE bool factor(int rank) {
#ifndef __CUDACC__
    // With hundreds of free spectra, one pixel takes seconds.
    if (rank >= 64) detail::InterruptCheck::poll();
#endif
    const double* const gram = gram_row(rank);
    const Words<Stride> row = factor_row(rank);
    const double diagonal = gram[spectrum(rank)];
    double rest = diagonal;
    double b = b_[spectrum(rank)];
    double one = 1;
    for (int i = 0; i < rank; ++i) {
      const Words<Stride> earlier = factor_row(i);
      double entry = gram[spectrum(i)];
      for (int j = 0; j < i; ++j) entry -= earlier[j] * row[j];
      row[i] = entry *= earlier[i];
      rest -= entry * entry;
      b -= entry * reduced_b_[i];
      one -= entry * reduced_ones_[i];
    }
    const double reciprocal = row[rank] = 1 / sqrt(max(rest, dependence * diagonal));
    reduced_b_[rank] = b * reciprocal;
    reduced_ones_[rank] = one * reciprocal;
    return rest > dependence * diagonal;
  }

  /// The optimum of the first `size` spectra, whatever its signs.
  ROWCOL_HOST_DEVICE void solve_free(int size) {
    if (form_.is_affine) {
      double shortfall = 1;
      double weight = 0;
      for (int i = 0; i < size; ++i) {
        shortfall -= reduced_ones_[i] * reduced_b_[i];
        weight += reduced_ones_[i] * reduced_ones_[i];
      }
      multiplier_ = shortfall / weight;
    }
    for (int i = 0; i < size; ++i) trial_[i] = reduced_b_[i] + multiplier_ * reduced_ones_[i];
    for (int i = size - 1; i >= 0; --i) {
      const Words<Stride> row = factor_row(i);
      const double value = trial_[i] *= row[i];
      for (int j = 0; j < i; ++j) trial_[j] -= row[j] * value;
    }
  }

  /// On the CPU, whose vectors suit whole rows, it puts each spectrum's `fall_along` in place of the trial.
  ROWCOL_HOST_DEVICE void find_falls([[maybe_unused]] double multiplier) {
    if constexpr (Stride == 1) {
      for (int j = 0; j < count_; ++j) trial_[j] = b_[j] + multiplier;
      for (int i = 0; i < free_; ++i) {
        const double* const gram = gram_row(i);
        const double abundance = current_[i];
        for (int j = 0; j < count_; ++j) trial_[j] -= gram[j] * abundance;
      }
    }
  }

  /// How fast the objective falls along a spectrum that is not free.
  ROWCOL_HOST_DEVICE double fall_along(int rank, [[maybe_unused]] double multiplier) const {
    if constexpr (Stride == 1) {
      return trial_[spectrum(rank)];
    } else {
      const double* const gram = gram_row(rank);
      double fall = b_[spectrum(rank)] + multiplier;
      for (int i = 0; i < free_; ++i) fall -= gram[spectrum(i)] * current_[i];
      return fall;
    }
  }

  /// Frees the spectrum along which the objective falls fastest. False at the optimum.
  ROWCOL_HOST_DEVICE bool free_steepest() {
    double size = pixel_size_;
    for (int i = 0; i < free_; ++i) size += current_[i] * form_.lengths[spectrum(i)];
    const double multiplier = multiplier_;
    for (int open = count_; open > free_; exchange(free_, --open)) {
      find_falls(multiplier);
      int steepest = -1;
      double slope = slope_rounding * size;
      for (int rank = free_; rank < open; ++rank) {
        const double fall = fall_along(rank, multiplier);
        if (const double length = form_.lengths[spectrum(rank)]; fall > slope * length && length > 0) {
          slope = fall / length;
          steepest = rank;
        }
      }
      if (steepest < 0) break;
      exchange(free_, steepest);
      if (!factor(free_)) continue;
      solve_free(free_ + 1);
      if (trial_[free_] <= 0) continue;
      current_[free_++] = 0;
      return true;
    }
    return false;
  }

  /// Moves toward the trial, and binds each spectrum that reaches zero on the way.
  ROWCOL_HOST_DEVICE void settle() {
    for (;;) {
      int blocker = -1;
      double step = HUGE_VAL;
      for (int i = 0; i < free_; ++i) {
        if (trial_[i] > 0) continue;
        if (const double room = current_[i] / (current_[i] - trial_[i]); !(room >= step)) {
          step = room;
          blocker = i;
        }
      }
      for (int i = 0; i < free_; ++i)
        current_[i] = blocker < 0 ? trial_[i] : max(0.0, current_[i] + step * (trial_[i] - current_[i]));
      if (blocker < 0) return;
      --free_;
      for (int i = blocker; i < free_; ++i) {
        exchange(i, i + 1);
        current_[i] = current_[i + 1];
        factor(i);
      }
      solve_free(free_);
    }
  }

  const Basis& basis_;
  Quadratic form_;
  int count_;
  int free_ = 0;
  double pixel_size_ = 0;
  double multiplier_ = 0;  ///< Of the sum's constraint.
  Words<Stride> b_;
  Words<Stride> order_;
  Words<Stride> current_;
  Words<Stride> trial_;
  Words<Stride> reduced_b_;     ///< The factor's inverse times b.
  Words<Stride> reduced_ones_;  ///< The factor's inverse times ones.
  Words<Stride> factor_;
};

}  // namespace rowcol::spectral
