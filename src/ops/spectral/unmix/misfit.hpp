#pragma once

// What a mixture leaves of a pixel. The difference is taken band by band, since the expanded square would
// lose half the digits of a good fit.

#include "ops/spectral/pass.hpp"

namespace rowcol::spectral {

struct Misfit {
  Cube cube;
  Cube abundances;        ///< With the spectra as its bands.
  Cube mask;              ///< Without data if there is none.
  const double* spectra;  ///< Row-major.
  double unit;            ///< What the root of a sum of squares is multiplied by.
  void* result;
  bool is_double;

  /// `Lanes` threads share a pixel, and each takes `Run` of its bands at a time. `total` adds their sums.
  template <int Lanes, int Run, class Total>
  ROWCOL_HOST_DEVICE void write(int64_t stored_at, int lane, const Total& total) const {
    const int64_t position = cube.position_of(stored_at);
    double length = not_a_number();
    if (mask.data == nullptr || mask.value(mask.pixel(mask.storage_index_of(position)), 0) != 0) {
      const char* const shares = abundances.pixel(abundances.storage_index_of(position));
      // A sum near either end of the range is taken again, scaled.
      for (double scale = 1;;) {
        const double sum = total(squares<Lanes, Run>(cube.pixel(stored_at), shares, lane, scale));
        length = sqrt(sum) * unit / scale;
        if (scale != 1 || !(sum < 0x1p-900 || sum > 0x1p900)) break;
        scale = sum < 1 ? 0x1p600 : 0x1p-600;
      }
    }
    if (lane == 0) store_real(result, is_double, position, length);
  }

 private:
  /// A GPU keeps a run in registers, which needs a loop of fixed length.
  template <int Lanes, int Run, class Work>
  static ROWCOL_HOST_DEVICE void each_of(int length, const Work& work) {
    if constexpr (Lanes == 1) {
      for (int k = 0; k < length; ++k) work(k);
    } else {
      ROWCOL_UNROLL
      for (int k = 0; k < Run; ++k) {
        if (k < length) work(k);
      }
    }
  }

  template <int Lanes, int Run>
  ROWCOL_HOST_DEVICE double squares(const char* pixel, const char* shares, int lane, double scale) const {
    double sum = 0;
    for (int64_t first = lane; first < cube.bands; first += int64_t{Lanes} * Run) {
      const int length = static_cast<int>(min<int64_t>(Run, ceil_div(cube.bands - first, int64_t{Lanes})));
      const auto band_of = [&](int64_t k) { return first + k * Lanes; };
      double rests[Run];
      visit(cube.dtype, [&]<class T>(Tag<T>) {
        each_of<Lanes, Run>(length, [&](int k) {
          const void* const element = pixel + band_of(k) * cube.band_stride;
          const auto value = static_cast<double>(*static_cast<const RealOf<T>*>(element));
          rests[k] = is_finite(value) && value != cube.ignored ? value : not_a_number();
        });
      });
      for (int64_t j = 0; j < abundances.bands; ++j) {
        const double share = abundances.value(shares, j);
        if (share == 0) continue;
        const double* const spectrum = spectra + j * cube.bands;
        each_of<Lanes, Run>(length, [&](int k) { rests[k] -= share * spectrum[band_of(k)]; });
      }
      each_of<Lanes, Run>(length, [&](int k) {
        if (cube.uses(band_of(k))) sum += rests[k] * scale * (rests[k] * scale);
      });
    }
    return sum;
  }
};

void write_misfits_on_gpu(const gpu::Queue& queue, const Misfit& misfit);

}  // namespace rowcol::spectral
