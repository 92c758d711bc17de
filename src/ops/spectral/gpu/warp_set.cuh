#pragma once

// The method of unmix/active_set.hpp for a whole warp. A lane has the free spectrum whose rank is its number,
// and examines every 32nd of the others.

#include "gpu/device/kernel.cuh"
#include "ops/spectral/gpu/plan.hpp"
#include "ops/spectral/unmix/basis.hpp"

namespace rowcol::spectral {

__device__ __forceinline__ double sum_of_lanes(double value) {
  return gpu::fold_lanes<gpu::warp_size>(value, [](double a, double b) { return a + b; });
}

__device__ __forceinline__ uint32_t largest_of_lanes(uint32_t word) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_max_sync(0xffffffffU, word);
#else
  return gpu::fold_lanes<gpu::warp_size>(word, [](uint32_t a, uint32_t b) { return a > b ? a : b; });
#endif
}

/// The sign, the exponent and the leading bits. As integers, those of positive numbers are in order.
__device__ __forceinline__ uint32_t upper_word(double value) {
  return static_cast<uint32_t>(bit_cast<uint64_t>(value) >> 32);
}

class WarpSet {
 public:
  /// `room` is the warp's own shared memory, of `warp_solver_bytes`.
  __device__ __forceinline__ WarpSet(const Basis& basis, char* room)
      : basis_(basis),
        count_(static_cast<int>(basis.count())),
        ranks_(reinterpret_cast<WarpRanks*>(room)),
        factor_(reinterpret_cast<double*>(ranks_ + 1)),
        b_(factor_ + warp_factor_words(count_)) {}

  /// For the pixel's products with Q, before `solve`.
  __device__ __forceinline__ double* products() const { return factor_; }
  /// After `solve`.
  __device__ __forceinline__ const double* abundances() const { return b_; }

  /// False if the pixel needs more free variables than the warp has lanes. A second try takes the problem,
  /// primal or dual, that looked the larger.
  __device__ __forceinline__ bool solve(bool is_second_try) {
    double size = 0;
    ROWCOL_KEEP_LOOP
    for (int j = lane_; j < count_; j += gpu::warp_size) size += fabs(products()[j]);
    pixel_size_ = sum_of_lanes(size);
    const bool is_dual = basis_.has_dual() && start_dual(is_second_try);
    if (!is_dual) multiply(basis_.triangle);
    gpu::sync_warp();
    form_ = is_dual ? basis_.dual : basis_.primal();
    if (lane_ == 0) ranks_->totals[0] = {1, 0};
    if (form_.is_affine) start_at_nearest_vertex();
    for (int rounds = allowed_rounds(count_); rounds > 0; --rounds) {
      const Search found = free_steepest();
      if (found == Search::crowded) return false;
      if (found == Search::optimal) break;
      settle();
    }
    is_dual ? finish_dual() : finish_primal();
    gpu::sync_warp();
    return true;
  }

 private:
  enum class Search { freed, optimal, crowded };

  static __device__ __forceinline__ int row_start(int rank) { return rank * (rank + 1) / 2; }
  static __device__ __forceinline__ int lowest_lane(uint32_t lanes) {
    return gpu::count_bits(~lanes & (lanes - 1));
  }
  /// The spectrum's bit in a mask of the lane that examines it, and 0 in the other lanes.
  __device__ __forceinline__ uint32_t bit_of(int spectrum) const {
    return (spectrum & (gpu::warp_size - 1)) == lane_ ? 1U << spectrum / gpu::warp_size : 0;
  }

  /// b becomes the sum of the matrix's rows, each times a product with Q.
  __device__ __forceinline__ void multiply(const double* matrix) {
    ROWCOL_KEEP_LOOP
    for (int j = lane_; j < count_; j += gpu::warp_size) {
      double sum = 0;
      for (int k = 0; k < count_; ++k)
        sum = fma(gpu::load_constant(matrix + (k * count_ + j)), products()[k], sum);
      b_[j] = sum;
    }
  }

  /// Leaves the negated solution without bounds in b. True if the dual problem is to be solved.
  __device__ __forceinline__ bool start_dual(bool is_second_try) {
    multiply(basis_.inverse);
    Signs signs;
    ROWCOL_KEEP_LOOP
    for (int j = lane_; j < count_; j += gpu::warp_size) {
      const double abundance = b_[j] + (basis_.is_affine && j == basis_.choices->anchor ? 1 : 0);
      signs.add(abundance);
      b_[j] = -abundance;
    }
    signs = {gpu::sum_in_warp(signs.violations), sum_of_lanes(signs.margin)};
    return signs.allow_dual() && signs.favour_dual(count_) != is_second_try;
  }

  __device__ __forceinline__ void start_at_nearest_vertex() {
    double least = HUGE_VAL;
    int nearest = 0;
    ROWCOL_KEEP_LOOP
    for (int j = lane_; j < count_; j += gpu::warp_size) {
      const double objective = gpu::load_constant(form_.gram + j * (count_ + 1)) - 2 * b_[j];
      if (!(objective < least)) continue;
      least = objective;
      nearest = j;
    }
    spectrum_ = gpu::from_lane(nearest, lane_of_least(least, true));
    freed_ = bit_of(spectrum_);
    factor(0, spectrum_);
    solve_free(free_ = 1);
    current_ = 1;
  }

  /// The first such lane among those that take part.
  static __device__ __forceinline__ int lane_of_least(double value, bool takes_part) {
    // As an integer, it falls as the value rises.
    const auto bits = bit_cast<uint64_t>(value);
    const uint64_t key = bits >> 63 != 0 ? bits : bits ^ ~uint64_t{0} >> 1;
    for (const int shift : {32, 0}) {
      const auto word = static_cast<uint32_t>(key >> shift);
      takes_part &= word == largest_of_lanes(takes_part ? word : 0);
    }
    return lowest_lane(gpu::lanes_where(takes_part));
  }

  /// False if the spectrum depends on those before it.
  __device__ __forceinline__ bool factor(int rank, int spectrum) {
    const double* const gram = form_.gram + spectrum * count_;
    const double* const own_row = factor_ + row_start(lane_);
    const double diagonal = gpu::load_constant(gram + spectrum);
    double entry = lane_ < rank ? gpu::load_constant(gram + spectrum_) : 0;
    double rest = diagonal;
    WarpRanks::Reduced reduced{b_[spectrum], 1};
    gpu::sync_warp();
    const int reach = lane_ < rank ? lane_ : 0;
    ROWCOL_KEEP_LOOP
    for (int i = 0; i < rank; ++i) {
      const double value = gpu::from_lane(entry * reciprocal_, i);
      const auto earlier = ranks_->reduced[i];
      if (i < reach) entry = fma(-own_row[i], value, entry);
      rest = fma(-value, value, rest);
      reduced = {fma(-value, earlier.b, reduced.b), fma(-value, earlier.one, reduced.one)};
    }
    const double least = dependence * diagonal;
    const double reciprocal = reciprocal_root(rest > least ? rest : least);
    if (lane_ == rank) {
      entry = rest > least ? rest : least;
      set_row(rank, reciprocal, {reduced.b * reciprocal, reduced.one * reciprocal});
    }
    if (lane_ <= rank) factor_[row_start(rank) + lane_] = entry * reciprocal_;
    gpu::sync_warp();
    return rest > least;
  }

  /// For the lane of that rank.
  __device__ __forceinline__ void set_row(int rank, double reciprocal, WarpRanks::Reduced reduced) {
    reciprocal_ = reciprocal;
    const auto before = ranks_->totals[rank];
    ranks_->reduced[rank] = reduced;
    ranks_->totals[rank + 1] = {fma(-reduced.one, reduced.b, before.shortfall),
                                fma(reduced.one, reduced.one, before.weight)};
  }

  /// The later rows move up, and rotations of neighbouring columns make the factor triangular again.
  __device__ __forceinline__ void drop_row(int rank) {
    const double* const own_row = factor_ + row_start(lane_);
    double carried = lane_ > rank && lane_ <= free_ ? own_row[rank] : 0;
    WarpRanks::Reduced reduced = ranks_->reduced[rank];
    gpu::sync_warp();
    ROWCOL_KEEP_LOOP
    for (const bool has_early_column = lane_ < rank; rank < free_; ++rank) {
      if (has_early_column) factor_[row_start(rank) + lane_] = factor_[row_start(rank + 1) + lane_];
      const double left = gpu::from_lane(carried, rank + 1);
      const double right = factor_[row_start(rank + 2) - 1];
      const double reciprocal = reciprocal_root(fma(left, left, right * right));
      const double cosine = left * reciprocal;
      const double sine = right * reciprocal;
      // Returns the entry of this column, and carries that of the next.
      const auto rotate = [&](double& entry, double next) {
        const double settled = fma(cosine, entry, sine * next);
        entry = fma(cosine, next, -sine * entry);
        return settled;
      };
      if (lane_ > rank && lane_ <= free_)
        factor_[row_start(lane_ - 1) + rank] = rotate(carried, own_row[rank + 1]);
      const auto next = ranks_->reduced[rank + 1];
      const WarpRanks::Reduced settled{rotate(reduced.b, next.b), rotate(reduced.one, next.one)};
      if (lane_ == rank) set_row(rank, reciprocal, settled);
      gpu::sync_warp();
    }
  }

  static __device__ __forceinline__ double reciprocal_root(double value) {
#ifdef __CUDA_ARCH__
    return rsqrt(value);
#else
    return 1 / sqrt(value);
#endif
  }

  /// The optimum of the first `size` spectra, whatever its signs.
  __device__ __forceinline__ void solve_free(int size) {
    if (form_.is_affine) {
      const auto totals = ranks_->totals[size];
      multiplier_ = totals.shortfall * gpu::near_reciprocal(totals.weight);
    }
    const auto reduced = lane_ < size ? ranks_->reduced[lane_] : WarpRanks::Reduced{};
    double entry = fma(multiplier_, reduced.one, reduced.b);
    const double* column = factor_ + row_start(size) + lane_;
    ROWCOL_KEEP_LOOP
    for (int i = size - 1; i > 0; --i) {
      column -= i + 1;
      const double value = gpu::from_lane(entry * reciprocal_, i);
      if (lane_ < i) entry = fma(-*column, value, entry);
    }
    trial_ = entry * reciprocal_;
  }

  __device__ __forceinline__ void share_point() {
    gpu::sync_warp();
    if (lane_ < free_) ranks_->terms[lane_] = {current_, form_.gram + spectrum_ * count_};
    gpu::sync_warp();
  }

  /// How fast the objective falls along a spectrum, at the shared point.
  __device__ __forceinline__ double fall_along(int spectrum, double multiplier) const {
    double fall = b_[spectrum] + multiplier;
    ROWCOL_KEEP_LOOP
    for (int i = 0; i < free_; ++i) {
      const auto term = ranks_->terms[i];
      fall = fma(-gpu::load_constant(term.gram_row + spectrum), term.abundance, fall);
    }
    return fall;
  }

  __device__ __forceinline__ Search free_steepest() {
    share_point();
    const double own_size = lane_ < free_ ? current_ * gpu::load_constant(form_.lengths + spectrum_) : 0;
    const auto largest = bit_cast<double>(uint64_t{largest_of_lanes(upper_word(own_size))} << 32);
    const double least_slope = slope_rounding * fma(largest, static_cast<double>(free_), pixel_size_);
    const double multiplier = multiplier_;
    for (uint32_t closed = freed_;;) {
      // Any steep spectrum serves, so the slope's leading bits and the spectrum make one word to compare.
      constexpr uint32_t spectrum_bits = most_spectra_of_warp - 1;
      uint32_t key = 0;
      uint32_t bit = 1;
      ROWCOL_KEEP_LOOP
      for (int j = lane_; j < count_; j += gpu::warp_size, bit <<= 1) {
        const double length = gpu::load_constant(form_.lengths + j);
        const double fall = fall_along(j, multiplier);
        if ((closed & bit) != 0 || !(fall > least_slope * length && length > 0)) continue;
        const uint32_t slope = upper_word(fall * gpu::near_reciprocal(length));
        key = max<uint32_t>(key, (slope | spectrum_bits) + 1 + static_cast<uint32_t>(j));
      }
      key = largest_of_lanes(key);
      if (key == 0) return Search::optimal;
      if (free_ == gpu::warp_size) return Search::crowded;
      const auto steepest = static_cast<int>(key & spectrum_bits);
      closed |= bit_of(steepest);
      if (lane_ == free_) {
        spectrum_ = steepest;
        current_ = 0;
      }
      if (!factor(free_, steepest)) continue;
      solve_free(free_ + 1);
      if (gpu::lanes_where(lane_ == free_ && trial_ > 0) == 0) continue;
      freed_ |= bit_of(steepest);
      ++free_;
      return Search::freed;
    }
  }

  /// Moves toward the trial, and binds each spectrum that reaches zero on the way.
  __device__ __forceinline__ void settle() {
    for (;;) {
      const bool blocks = lane_ < free_ && !(trial_ > 0);
      if (gpu::lanes_where(blocks) == 0) break;
      const double room = blocks && current_ > 0 ? current_ / (current_ - trial_) : 0;
      const int blocker = lane_of_least(room, blocks);
      const double step = gpu::from_lane(room, blocker);
      const double moved = fma(step, trial_ - current_, current_);
      freed_ &= ~bit_of(gpu::from_lane(spectrum_, blocker));
      --free_;
      const int source = lane_ >= blocker && lane_ < free_ ? lane_ + 1 : lane_;
      spectrum_ = gpu::from_lane(spectrum_, source);
      current_ = gpu::from_lane(moved > 0 ? moved : 0, source);
      drop_row(blocker);
      solve_free(free_);
      // For a pixel far from all spectra, rounding could bind the last one too.
      if (form_.is_affine && free_ == 1) trial_ = 1;
    }
    current_ = trial_;
  }

  __device__ __forceinline__ void finish_primal() {
    gpu::sync_warp();
    ROWCOL_KEEP_LOOP
    for (int j = lane_; j < count_; j += gpu::warp_size) b_[j] = 0;
    gpu::sync_warp();
    if (lane_ < free_) b_[spectrum_] = current_;
  }

  __device__ __forceinline__ void finish_dual() {
    share_point();
    uint32_t bit = 1;
    ROWCOL_KEEP_LOOP
    for (int j = lane_; j < count_; j += gpu::warp_size, bit <<= 1) {
      const double abundance = -fall_along(j, 0);
      b_[j] = (freed_ & bit) == 0 && abundance > 0 ? abundance : 0;
    }
  }

  const Basis& basis_;
  int count_;
  int lane_ = gpu::lane_index();
  WarpRanks* ranks_;
  double* factor_;  ///< Row by row.
  double* b_;
  Quadratic form_ = {};
  int free_ = 0;
  double pixel_size_ = 0;
  double multiplier_ = 0;  ///< Of the sum's constraint.
  uint32_t freed_ = 0;     ///< Of the spectra that the lane examines.

  // Of the lane's free spectrum.
  int spectrum_ = 0;
  double current_ = 0;
  double trial_ = 0;
  double reciprocal_ = 0;  ///< Of the factor's diagonal entry.
};

}  // namespace rowcol::spectral
