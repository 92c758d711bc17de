#pragma once

// Distances computed directly, on the host. Every choice of a pixel rests on them, so it is the same for all
// devices, types and layouts.

#include <span>
#include <vector>

namespace rowcol::spectral {

using Spectrum = std::vector<double>;
using Values = std::span<const double>;

double dot(Values a, Values b);
/// `to += factor * values`
void add_multiple(Spectrum& to, double factor, Values values);
Spectrum difference(Values a, Values b);

/// The flat through some points: one of them, and orthonormal directions.
class Hull {
 public:
  explicit Hull(Values origin) : origin_(origin.begin(), origin.end()) {}

  const Spectrum& origin() const { return origin_; }
  const std::vector<Spectrum>& directions() const { return directions_; }

  /// From the nearest point of the hull to `point`.
  Spectrum residual(Values point) const;
  double squared_distance(Values point) const;

  /// So many orthonormal directions across the hull, which must leave room for them.
  std::vector<Spectrum> normals(std::size_t count) const;

  /// Adds the direction toward `point`, or zeros if there is none, and returns its squared distance.
  double extend(Values point);

 private:
  void remove_directions(Spectrum& vector) const;

  Spectrum origin_;
  std::vector<Spectrum> directions_;
};

}  // namespace rowcol::spectral
