#pragma once

// The leading eigenvectors of a scene's second moments about zero, without its zero pixels and its faults.

#include "ops/spectral/endmembers/methods.hpp"
#include "ops/spectral/purified/functors.hpp"

namespace rowcol::spectral::purified {

class Subspace {
 public:
  /// The coordinates that the first call for them will want, which also help to find the faults.
  Subspace(const Scene& scene, int axes);

  /// Without the faults. All spectra here have its scale.
  const Scene& scene() const { return scene_.value(); }
  int64_t bands() const { return std::ssize(values_); }
  /// Of the pixels that count.
  int64_t pixels() const { return pixels_; }
  /// Of the sum of the pixels' outer products, largest first.
  const std::vector<double>& values() const { return values_; }
  /// With all the cube's bands.
  const Spectrum& axis(int64_t index) const { return axes_[index]; }
  /// An eigenvalue of the sum's inverse, with a ridge that keeps it finite.
  double inverse_value(int64_t index) const { return 1 / (values_[index] + ridge_); }
  /// How far above their mean the eigenvalues of white noise reach (Marchenko and Pastur).
  double noise_edge() const;

  /// On the first `axes` axes. It outdates those that it gave before.
  Coordinates coordinates(int axes);

 private:
  void decompose();
  void run(Yield yield, int64_t first_axis, int64_t count, double* planes) const;
  /// Counts the pixels too.
  std::vector<int64_t> find_suspects(const double* bounds);
  const double* bound_leverages() const;
  std::vector<int64_t> find_faults();

  std::optional<Scene> scene_;
  int64_t pixels_ = 0;
  std::vector<double> values_;
  std::vector<Spectrum> axes_;
  double ridge_ = 0;
  double* lengths_;  ///< Each pixel's squared length in all used bands.
  double* brightness_;
  double* planes_ = nullptr;
  int room_ = 0;       ///< For so many planes.
  int projected_ = 0;  ///< The planes that are filled.
};

/// A copy on the context's device.
template <class T>
const T* placed(Context& context, const std::vector<T>& values) {
  T* const room = temporary<T>(context, std::ssize(values));
  upload(context, values.data(), room, std::ssize(values));
  return room;
}

}  // namespace rowcol::spectral::purified
