#pragma once

// Factors the spectra as Q R, on the working device so that no stream waits. A pixel then matters only
// through its products with Q's columns.

#include "ops/spectral/pass.hpp"

namespace rowcol::spectral {

/// A spectrum depends on the free ones if they leave less than this share of its squared length.
inline constexpr double dependence = 1e-15;
/// A slope below this share of the terms that it is made of is rounding.
inline constexpr double slope_rounding = 1e-15;
/// Each round of a solver lowers the objective, so only rounding could use up this allowance.
ROWCOL_HOST_DEVICE int allowed_rounds(int count) { return 30 * count; }

/// The problem of minimising a.G a - 2 b.a over a >= 0, and if it is affine over sum(a) = 1 too.
struct Quadratic {
  double* gram;
  double* lengths;  ///< The roots of its diagonal.
  bool is_affine;
};

/// How far a pixel's solution without bounds is from keeping them.
struct Signs {
  int violations = 0;
  double margin = 0;  ///< Positive if the negative abundances are well outweighed, so that little cancels.

  ROWCOL_HOST_DEVICE void add(double abundance) {
    violations += abundance > 0 ? 0 : 1;
    margin += abundance > 0 ? abundance : 2 * abundance;
  }
  ROWCOL_HOST_DEVICE bool allow_dual() const { return margin > 0; }
  /// The work grows with the cube of the number of free variables. The dual's are the spectra held at zero,
  /// which tend to outnumber the violations.
  ROWCOL_HOST_DEVICE bool favour_dual(int count) const { return 3 * violations <= count; }
};

/// All its memory starts as zeros. If a spectrum is not finite, nor is any product.
struct Basis {
  struct Choices {
    int64_t rank;
    int64_t anchor;   ///< If affine, the spectrum that is the origin.
    int64_t typical;  ///< If affine, a spectrum at a middling distance from it.
    bool has_dual;    ///< If the spectra are so far from dependent that the dual problem loses little.
  };

  Cube spectra;
  bool is_bounded;
  /// If the abundances sum to one. Spectra and pixels are then measured from a spectrum of middling
  /// brightness, which changes no solution and sets similar spectra further apart.
  bool is_affine;
  double* origin;
  double* directions;  ///< Q as a panel, times the scale of R. Zeros for a spectrum that depends on others.
  double* triangle;    ///< R, row by row.
  /// If bounded, R^T R. If affine, plus a constant, which changes no solution either and makes it definite.
  double* gram;
  double* lengths;  ///< The roots of its diagonal.
  double* scratch;  ///< A number for each band and two for each spectrum.
  Choices* choices;
  int64_t* independent;  ///< The `rank` spectra that have a direction, in the order that makes R triangular.
  /// Row k is the unbounded abundances' derivative by the product with Q's column k. Null for no dual.
  double* inverse = nullptr;
  /// With H = inverse^T inverse and the unbounded abundances u, the multipliers w of the bounds minimise
  /// w.H w + 2 u.w over w >= 0, and the abundances are u + H w.
  Quadratic dual = {};

  ROWCOL_HOST_DEVICE int64_t count() const { return spectra.pixels; }
  ROWCOL_HOST_DEVICE Quadratic primal() const { return {gram, lengths, is_affine}; }
  ROWCOL_HOST_DEVICE bool has_dual() const { return inverse != nullptr && choices->has_dual; }

  /// `each(n, work)` calls `work(i)` for every i below n on any of a team's threads, and waits for all.
  template <class Each>
  ROWCOL_HOST_DEVICE void prepare(const Each& each) const {
    if (is_affine) choose_anchor(each);
    each(spectra.bands, [&](int64_t band) { centre(band); });
    double largest = 0;
    for (int64_t band = 0; band < spectra.bands; ++band) largest = larger(largest, scratch[band]);
    const double scale = is_finite(largest) ? unit_scale(largest) : not_a_number();
    each(count(), [&](int64_t j) {
      for (int64_t band = 0; band < spectra.bands; ++band) q(j, band) *= scale;
      lengths[j] = sqrt(product(j, j));
      rests()[j] = lengths[j] > 0 ? 1 : 0;
    });
    for (int64_t rank = 0; choose_pivot(rank, each); ++rank) eliminate(rank, each);
    each(count() * spectra.bands, [&](int64_t i) {
      const int64_t j = i / spectra.bands;
      q(j, i % spectra.bands) *= r(j, j) > 0 ? scale : 0 * scale;
    });
    if (is_bounded) fill_gram(each);
    if (inverse != nullptr && choices->rank == count() - (is_affine ? 1 : 0)) fill_dual(each);
  }

  /// Turns a vector's products with Q into those with the spectra.
  template <class Numbers>
  ROWCOL_HOST_DEVICE void multiply(const Numbers& products, const Numbers& result) const {
#ifdef __CUDA_ARCH__
    for (int64_t j = 0; j < count(); ++j) result[j] = product_with(j, [&](int64_t k) { return products[k]; });
#else
    // Whole rows suit a CPU's vectors.
    for (int64_t j = 0; j < count(); ++j) result[j] = 0;
    for (int64_t n = 0; n < choices->rank; ++n) {
      const double* const row = &r(independent[n], 0);
      const double part = products[independent[n]];
      for (int64_t j = 0; j < count(); ++j) result[j] += row[j] * part;
    }
#endif
  }

  /// Turns products with Q into least-squares abundances. Those of dependent spectra are zero, and stay so.
  /// If affine, they sum to `total`.
  template <class Numbers>
  ROWCOL_HOST_DEVICE void substitute(const Numbers& numbers, double total = 1) const {
    for (int64_t n = choices->rank - 1; n >= 0; --n) {
      const int64_t j = independent[n];
      const double value = numbers[j] /= r(j, j);
      for (int64_t m = 0; m < n; ++m) numbers[independent[m]] -= r(independent[m], j) * value;
    }
    if (!is_affine) return;
    for (int64_t j = 0; j < count(); ++j) total -= numbers[j];
    numbers[choices->anchor] = total;
  }

 private:
  static ROWCOL_HOST_DEVICE double larger(double a, double b) { return a != a || a > b ? a : b; }

  /// The share of each spectrum that Q does not yet explain.
  ROWCOL_HOST_DEVICE double* rests() const { return scratch + spectra.bands; }
  ROWCOL_HOST_DEVICE double& r(int64_t row, int64_t column) const { return triangle[row * count() + column]; }
  ROWCOL_HOST_DEVICE double& q(int64_t column, int64_t band) const {
    return directions[panel_entry(column, band, spectra.padded_bands())];
  }

  ROWCOL_HOST_DEVICE double product(int64_t i, int64_t j) const {
    double sum = 0;
    for (int64_t band = 0; band < spectra.bands; ++band) sum += q(i, band) * q(j, band);
    return sum;
  }

  /// Spectrum j's product with a vector, whose product with Q's column k is `part(k)`.
  template <class Part>
  ROWCOL_HOST_DEVICE double product_with(int64_t j, const Part& part) const {
    double sum = 0;
    for (int64_t n = 0; n < choices->rank; ++n) {
      sum += r(independent[n], j) * part(independent[n]);
      if (independent[n] == j) break;
    }
    return sum;
  }

  /// Finds the spectrum with `place` shorter ones before it. As integers, even NaNs have an order.
  template <class Each>
  ROWCOL_HOST_DEVICE void find_by_length(int64_t place, int64_t& found, const Each& each) const {
    each(count(), [&](int64_t j) {
      const auto key = [&](int64_t i) { return bit_cast<uint64_t>(lengths[i]); };
      int64_t before = 0;
      for (int64_t i = 0; i < count(); ++i) before += key(i) < key(j) || (key(i) == key(j) && i < j) ? 1 : 0;
      if (before == place) found = j;
    });
  }

  template <class Each>
  ROWCOL_HOST_DEVICE void choose_anchor(const Each& each) const {
    each(count(), [&](int64_t j) {
      for (int64_t band = 0; band < spectra.bands; ++band)
        lengths[j] += spectra.uses(band) ? fabs(spectra.value(spectra.pixel(j), band)) : 0;
    });
    find_by_length((count() - 1) / 2, choices->anchor, each);
  }

  /// Leaves the band's largest magnitude in `scratch`.
  ROWCOL_HOST_DEVICE void centre(int64_t band) const {
    if (!spectra.uses(band)) return;
    if (is_affine) origin[band] = spectra.value(spectra.pixel(choices->anchor), band);
    for (int64_t j = 0; j < count(); ++j) {
      q(j, band) = spectra.value(spectra.pixel(j), band) - origin[band];
      scratch[band] = larger(scratch[band], fabs(q(j, band)));
    }
  }

  /// Takes the spectrum of which the largest share is unexplained. Taken in their own order, spectra that
  /// are dependent only together would pass, and give abundances so large that rounding spoils the fit.
  template <class Each>
  ROWCOL_HOST_DEVICE bool choose_pivot(int64_t rank, const Each& each) const {
    each(1, [&](int64_t) {
      double largest = 1e-13;
      for (int64_t j = 0; j < count(); ++j) {
        if (!(rests()[j] > largest)) continue;
        largest = rests()[j];
        independent[rank] = j;
        choices->rank = rank + 1;
      }
    });
    return choices->rank > rank;
  }

  /// Gram-Schmidt. The pivot goes through it twice, which keeps Q orthogonal however close the spectra are.
  template <class Each>
  ROWCOL_HOST_DEVICE void eliminate(int64_t rank, const Each& each) const {
    const int64_t pivot = independent[rank];
    double* const parts = rests() + count();
    each(rank, [&](int64_t n) { r(independent[n], pivot) += parts[n] = product(independent[n], pivot); });
    each(spectra.bands, [&](int64_t band) {
      for (int64_t n = 0; n < rank; ++n) q(pivot, band) -= parts[n] * q(independent[n], band);
    });
    each(1, [&](int64_t) {
      r(pivot, pivot) = sqrt(product(pivot, pivot));
      rests()[pivot] = 0;
    });
    each(spectra.bands, [&](int64_t band) { q(pivot, band) /= r(pivot, pivot); });
    each(count(), [&](int64_t j) {
      if (rests()[j] == 0) return;
      const double part = r(pivot, j) = product(pivot, j);
      for (int64_t band = 0; band < spectra.bands; ++band) q(j, band) -= part * q(pivot, band);
      rests()[j] = sqrt(product(j, j)) / lengths[j];
    });
  }

  template <class Each>
  ROWCOL_HOST_DEVICE void fill_gram(const Each& each) const {
    // Of the size of most entries, so that it swamps none of those.
    if (is_affine) find_by_length(count() / 2, choices->typical, each);
    const double typical = lengths[choices->typical] * lengths[choices->typical];
    const double constant = !is_affine ? 0 : typical > 0 ? typical : 1;
    each(count() * count(), [&](int64_t entry) {
      const int64_t i = entry / count();
      const int64_t j = entry % count();
      if (i <= j)
        gram[entry] = gram[j * count() + i] = constant + product_with(i, [&](int64_t k) { return r(k, j); });
    });
    each(count(), [&](int64_t j) { lengths[j] = sqrt(gram[j * count() + j]); });
  }

  template <class Each>
  ROWCOL_HOST_DEVICE void fill_dual(const Each& each) const {
    each(choices->rank, [&](int64_t n) {
      double* const row = inverse + independent[n] * count();
      row[independent[n]] = 1;
      substitute(row, 0);
    });
    each(count() * count(), [&](int64_t entry) {
      double sum = 0;
      for (const double* row = inverse; row < inverse + count() * count(); row += count())
        sum += row[entry / count()] * row[entry % count()];
      dual.gram[entry] = sum;
      if (entry / count() == entry % count()) dual.lengths[entry / count()] = sqrt(sum);
    });
    each(1, [&](int64_t) {
      // The product is a spectrum's length over its distance from the span of the others.
      constexpr double most = 100;
      bool is_sound = true;
      for (int64_t j = 0; j < count(); ++j) is_sound &= lengths[j] * dual.lengths[j] < most;
      choices->has_dual = is_sound;
    });
  }
};

void prepare_on_gpu(const gpu::Queue& queue, const Basis& basis);

}  // namespace rowcol::spectral
