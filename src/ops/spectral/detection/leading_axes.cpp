#include "ops/spectral/detection/leading_axes.hpp"

#include <algorithm>

#include "core/portable.hpp"
#include "ops/runtime/openblas.hpp"
#include "rowcol/linalg.hpp"

namespace rowcol::spectral {
namespace {

/// The largest eigenvalues, ascending, of a tridiagonal matrix whose norm is at most 1. `beside` starts with
/// a zero. LAPACK's stebz bisects for one after the other, and waits for each division; here they overlap.
Spectrum largest_by_bisection(Values diagonal, Values beside, int count) {
  constexpr double least_pivot = 1e-290;
  Spectrum values(count);
  Spectrum pivots(count);
  Spectrum above(count);
  for (int bit = 1; bit <= 62; ++bit) {
    std::ranges::fill(pivots, 1);
    std::ranges::fill(above, 0);
    for (std::size_t i = 0; i < diagonal.size(); ++i) {
      const double entry = diagonal[i];
      const double square = beside[i] * beside[i];
      for (int j = 0; j < count; ++j) {
        const double pivot = entry - values[j] - square / pivots[j];
        const double sign = std::copysign(1.0, pivot);
        pivots[j] = pivot + sign * least_pivot;
        above[j] += (1 + sign) / 2;
      }
    }
    for (int j = 0; j < count; ++j) values[j] += std::ldexp(above[j] >= count - j ? 1.0 : -1.0, -bit);
  }
  return values;
}

template <class Routine>
Routine* lapack_routine(const char* name) {
  const OpenBlas& blas = usable_openblas();
  return reinterpret_cast<Routine*>(
      dlsym(blas.library->handle(), blas.fortran_name(DType::float64, name).c_str()));
}

/// By inverse iteration on the tridiagonal form, and shaped as `eigh`'s results. Nothing if that fails, or if
/// some of the eigenvalues are too close for it.
std::optional<ValuesAndVectors> largest_eigenpairs(const Array& matrix, int count) {
  using Letter = OpenBlas::Fortran::Letter;
  using Size = OpenBlas::Fortran::Size;
  auto* const sytrd =
      lapack_routine<void(Letter half, Size n, double* a, Size lda, double* diagonal, double* beside,
                          double* tau, double* work, Size, int* info, std::size_t)>("sytrd");
  auto* const stein =
      lapack_routine<void(Size n, const double* diagonal, const double* beside, Size count,
                          const double* values, const int* blocks, const int* block_ends, double* vectors,
                          Size, double* work, int* integers, int* failures, int* info)>("stein");
  auto* const ormtr = lapack_routine<void(Letter side, Letter half, Letter op, Size m, Size n, double* a,
                                          Size lda, const double* tau, double* c, Size ldc, double* work,
                                          Size, int* info, std::size_t, std::size_t, std::size_t)>("ormtr");
  if (sytrd == nullptr || stein == nullptr || ormtr == nullptr) return {};

  // No eigenvalue of a covariance exceeds its trace.
  const int n = static_cast<int>(matrix.shape[0]);
  const Values entries(matrix.as<double>(), matrix.size());
  double trace = 0;
  for (int64_t i = 0; i < n; ++i) trace += std::abs(entries[i * (n + 1)]);
  if (!(trace > 1e-290 && trace < 1e290)) return {};
  const double scale = std::ldexp(0.25, -std::ilogb(trace));
  Spectrum a(entries.begin(), entries.end());
  for (double& entry : a) entry *= scale;

  const int work_size = 16 * n;
  Spectrum work(work_size);
  Spectrum diagonal(n);
  Spectrum beside(n);
  Spectrum tau(n);
  int info = 0;
  inside_openblas([&] {
    sytrd("L", &n, a.data(), &n, diagonal.data(), &beside[1], tau.data(), work.data(), &work_size, &info, 1);
  });
  const Spectrum values = largest_by_bisection(diagonal, beside, count);
  constexpr double least_gap = 1e-13;
  if (std::ranges::adjacent_find(values, [](double low, double high) { return high - low < least_gap; }) !=
      values.end())
    return {};
  const std::vector<int> blocks(n, 1);
  std::vector<int> integers(n + count);
  const Array rows = empty({count, n}, DType::float64);
  auto* const vectors = rows.as<double>();
  inside_openblas([&] {
    stein(&n, diagonal.data(), &beside[1], &count, values.data(), blocks.data(), &n, vectors, &n, work.data(),
          integers.data(), &integers[n], &info);
    if (info != 0) return;
    ormtr("L", "L", "N", &n, &count, a.data(), &n, tau.data(), vectors, &n, work.data(), &count, &info, 1, 1,
          1);
  });
  if (info != 0) return {};
  const Array unscaled = empty({count}, DType::float64);
  std::ranges::transform(values, unscaled.as<double>(), [&](double value) { return value / scale; });
  return ValuesAndVectors{unscaled, {rows.swap_axes(0, 1), rows.owner}};
}

}  // namespace

Axes leading_axes(const Array& covariance, int64_t count) {
  // A few vectors take a third of the time of all. A large matrix is better shared among the threads.
  constexpr int64_t largest_for_one_thread = 512;
  const int64_t size = covariance.shape[0];
  std::optional<ValuesAndVectors> pairs;
  if (8 * count <= size && size <= largest_for_one_thread)
    pairs = largest_eigenpairs(covariance, static_cast<int>(count));
  if (!pairs) pairs = eigh(covariance, {.device = "cpu"});
  Axes axes{empty({count, size}, DType::float64), {}};
  double* next = axes.directions.as<double>();
  for (int64_t j = pairs->values.size() - 1; std::ssize(axes.variances) < count; --j) {
    axes.variances.push_back(max(0.0, pairs->values.as<double>()[j]));
    for (int64_t i = 0; i < size; ++i) *next++ = pairs->vectors.at<double>(i, j);
  }
  return axes;
}

}  // namespace rowcol::spectral
