#include "ops/spectral/detection/leading_axes.hpp"

#include "core/portable.hpp"
#include "ops/runtime/openblas.hpp"
#include "rowcol/linalg.hpp"

namespace rowcol::spectral {
namespace {

/// LAPACK's syevr, in the form of `eigh`'s results. Nothing if it fails, as it may amid equal eigenvalues.
std::optional<ValuesAndVectors> largest_eigenpairs(const Array& matrix, int count) {
  using Letter = OpenBlas::Fortran::Letter;
  using Size = OpenBlas::Fortran::Size;
  using Routine = void(Letter job, Letter range, Letter half, Size n, double* a, Size lda, const double* low,
                       const double* high, Size first, Size last, const double* tolerance, int* found,
                       double* values, double* vectors, Size, int* supports, double* work, Size,
                       int* integers, Size, int* info, std::size_t, std::size_t, std::size_t);
  const OpenBlas& blas = usable_openblas();
  auto* const syevr = reinterpret_cast<Routine*>(
      dlsym(blas.library->handle(), blas.fortran_name(DType::float64, "syevr").c_str()));
  if (syevr == nullptr) return {};
  const int n = static_cast<int>(matrix.shape[0]);
  const int first = n - count + 1;
  const int work_size = 70 * n;
  const int integers_size = 10 * n;
  const double zero = 0;
  const Array a = copy(matrix);
  const Array values = empty({n}, DType::float64);
  const Array rows = empty({n, n}, DType::float64);
  std::vector<double> work(work_size);
  std::vector<int> integers(integers_size + 2 * n);
  int found = 0;
  int info = 0;
  inside_openblas([&] {
    syevr("V", "I", "L", &n, a.as<double>(), &n, &zero, &zero, &first, &n, &zero, &found, values.as<double>(),
          rows.as<double>(), &n, &integers[integers_size], work.data(), &work_size, integers.data(),
          &integers_size, &info, 1, 1, 1);
  });
  if (info != 0 || found != count) return {};
  return ValuesAndVectors{values.slice(0, 0, count), {rows.slice(0, 0, count).swap_axes(0, 1), rows.owner}};
}

}  // namespace

Axes leading_axes(const Array& covariance, int64_t count) {
  // A few vectors take half the time of all. A large matrix is better shared among the threads.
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
