#pragma once

// A cube after a first look at all of it: which pixels count, their mean, and a scale.

#include "ops/spectral/api/operands.hpp"
#include "ops/spectral/endmembers/hull.hpp"
#include "ops/spectral/endmembers/summary.hpp"
#include "ops/spectral/pass.hpp"

namespace rowcol::spectral {

struct Pixel {
  int64_t position;
  Spectrum spectrum;
};

struct NoPixelLeft : Error {
  using Error::Error;
};

/// How many of the bases, which are 0 or NaN, are 0.
int64_t count_kept_in(Context& context, const double* base, int64_t pixels);

/// All its spectra are multiplied by `scale()`, and are zero in the unused bands.
class Scene {
 public:
  /// `cube` is readable and not empty. Throws if every pixel is left out.
  Scene(Context& context, const View& cube, const std::optional<View>& mask, std::vector<int64_t> used,
        std::optional<double> ignore_value);

  /// Leaves out these pixels too, which must be among those kept. A copy of the scene stays as it was.
  void leave_out(const std::vector<int64_t>& positions);

  /// Takes the mean, scale and moments of a cube of which this is a part.
  void adopt(const Summary& whole);
  /// Null unless one was adopted.
  const Summary* whole() const { return whole_; }

  Context& context() const { return context_; }
  const Cube& cube() const { return frame_.cube; }
  const std::vector<int64_t>& used_bands() const { return used_; }
  double scale() const { return frame_.scale; }
  const Spectrum& mean() const { return mean_; }
  /// Without the rounding that depends on the order of the pixels, for one more read.
  Spectrum refined_mean() const;
  Spectrum zeros() const { return Spectrum(mean_.size()); }
  int64_t kept_pixels() const { return kept_pixels_; }
  bool keeps(int64_t position) const;

  /// Of all pixels, with `origin` already on the device. Its base marks the pixels left out.
  Frame frame_around(const double* origin) const;
  Frame centred() const;

  std::vector<Pixel> gather(const std::vector<int64_t>& positions) const;
  Pixel pixel(int64_t position) const { return gather({position})[0]; }

 private:
  double* own_base();
  /// The totals' magnitude.
  double find_mean();
  void count_kept();
  void choose_scale(double magnitude);

  Context& context_;
  std::vector<int64_t> used_;
  Frame frame_;
  double* base_ = nullptr;
  int64_t kept_pixels_;
  Spectrum mean_;
  const Summary* whole_ = nullptr;
  int64_t most_gathered_;
  int64_t* positions_;
  double* rows_;
};

}  // namespace rowcol::spectral
