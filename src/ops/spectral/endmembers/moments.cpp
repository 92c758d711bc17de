// The mean and covariance of a scene.

#include "core/error.hpp"
#include "ops/spectral/endmembers/methods.hpp"
#include "ops/spectral/products/products.hpp"

namespace rowcol::spectral {

std::vector<double> covariance_of(const Scene& scene) {
  const Cube& cube = scene.cube();
  const std::vector<double> all = sum_outer_products(scene.context(), {scene.centred()});
  std::vector<double> covariance;
  for (const int64_t row : scene.used_bands()) {
    for (const int64_t column : scene.used_bands())
      covariance.push_back(all[row * cube.bands + column] / static_cast<double>(scene.kept_pixels()));
  }
  return covariance;
}

Moments moments_of(const Summary& summary, const std::vector<int64_t>& used) {
  Moments moments{{}, empty({std::ssize(used), std::ssize(used)}, DType::float64)};
  if (std::ssize(summary.covariance) != moments.covariance.size())
    fail(ErrorKind::value, "the summary has no covariance of these bands");
  std::ranges::copy(summary.covariance, moments.covariance.as<double>());
  for (const int64_t band : used) moments.mean.push_back(summary.mean.at(band));
  return moments;
}

Moments moments_of(const Scene& scene) {
  if (scene.whole() != nullptr) return moments_of(*scene.whole(), scene.used_bands());
  return moments_of({scene.kept_pixels(), scene.scale(), scene.mean(), covariance_of(scene)},
                    scene.used_bands());
}

Array Moments::correlation() const {
  Array result = copy(covariance);
  double* next = result.as<double>();
  for (const double row : mean) {
    for (const double column : mean) *next++ += row * column;
  }
  return result;
}

}  // namespace rowcol::spectral
