#include "ops/spectral/purified/subspace.hpp"

#include <algorithm>
#include <numeric>

#include "ops/spectral/tiled.hpp"
#include "rowcol/linalg.hpp"

namespace rowcol::spectral::purified {
namespace {

/// A pixel with more leverage has a direction to itself, and so is a fault and no material.
constexpr double most_leverage = 0.5;
/// With fewer pixels for each band, ordinary ones have such leverage too.
constexpr int64_t pixels_for_band = 10;
constexpr double ridge_share = 1e-12;

}  // namespace

Subspace::Subspace(const Scene& scene, int axes)
    : scene_(scene),
      lengths_(temporary<double>(scene.context(), scene.cube().pixels)),
      brightness_(temporary<double>(scene.context(), scene.cube().pixels)) {
  decompose();
  coordinates(axes);
  const std::vector<int64_t> faults = find_faults();
  if (faults.empty()) return;
  // Subtracting them from the moments would lose the other pixels beside a huge one.
  scene_->leave_out(faults);
  decompose();
  find_suspects(nullptr);
}

double Subspace::noise_edge() const {
  return std::pow(1 + std::sqrt(static_cast<double>(bands()) / static_cast<double>(pixels_)), 2);
}

void Subspace::decompose() {
  const ValuesAndVectors pairs = eigh(moments_of(scene()).correlation(), {.device = "cpu"});
  const std::vector<int64_t>& used = scene().used_bands();
  values_.clear();
  axes_.clear();
  for (int64_t j = std::ssize(used) - 1; j >= 0; --j) {
    values_.push_back(max(0.0, pairs.values.as<double>()[j]) * static_cast<double>(scene().kept_pixels()));
    Spectrum& axis = axes_.emplace_back(scene().zeros());
    for (int64_t i = 0; i < std::ssize(used); ++i)
      axis[used[i]] = pairs.vectors.as<double>()[i * std::ssize(used) + j];
  }
  ridge_ = ridge_share * std::accumulate(values_.begin(), values_.end(), 0.0);
  projected_ = 0;
  run(Yield::length, 0, 0, lengths_);
}

void Subspace::run(Yield yield, int64_t first_axis, int64_t count, double* planes) const {
  Context& context = scene().context();
  const Workspace::Scope scope(context.workspace());
  const Cube& cube = scene().cube();
  const int64_t padded = cube.padded_bands();
  std::vector<double> panel((pass_directions + 1) * padded);  // The origin comes first.
  for (int64_t j = 0; j < count; ++j) {
    for (int64_t band = 0; band < cube.bands; ++band)
      panel[padded + panel_entry(j, band, padded)] = axes_[first_axis + j][band];
  }
  const double* const origin = placed(context, panel);
  const Pass pass{scene().frame_around(origin), yield, origin + padded, max(1, static_cast<int>(count)),
                  planes};
  context.streaming() != nullptr ? run_pass_in_tiles(context, pass) : run_pass(context.gpu(), pass);
}

Coordinates Subspace::coordinates(int axes) {
  Context& context = scene().context();
  const int64_t pixels = scene().cube().pixels;
  if (axes > room_) {
    planes_ = temporary<double>(context, axes * pixels);
    room_ = axes;
    projected_ = 0;
  }
  while (projected_ < axes) {
    const int count = min(pass_directions, axes - projected_);
    run(Yield::products, projected_, count, planes_ + projected_ * pixels);
    projected_ += count;
  }
  for_each_index(context.gpu(), pixels, axes,
                 MeasureBrightness{lengths_, pixels, axes, planes_, brightness_});
  return {planes_, brightness_, pixels, axes};
}

/// A leverage is the sum of the squared coordinates over the eigenvalues, which on all axes would take a pass
/// for each eight. The bound takes the middle axes together, as if all had the least of their eigenvalues.
const double* Subspace::bound_leverages() const {
  // Few pixels can exceed the mean bound by so much.
  const double allowed_sum = most_leverage / 64 * static_cast<double>(scene().kept_pixels());
  int64_t end = bands();
  for (; end > projected_; end = max<int64_t>(projected_, end - pass_directions)) {
    const double middle = std::accumulate(values_.begin() + projected_, values_.begin() + end, 0.0);
    if (middle * inverse_value(end - 1) + static_cast<double>(projected_ + bands() - end) <= allowed_sum)
      break;
  }
  const double middle_weight = end > projected_ ? inverse_value(end - 1) : 0;
  std::vector<double> weights;
  for (int64_t j = 0; j < bands(); ++j) weights.push_back(inverse_value(j) - middle_weight);

  Context& context = scene().context();
  const int64_t pixels = scene().cube().pixels;
  const double* const own_weights = placed(context, weights);
  auto* const bounds = temporary<double>(context, pixels);
  for_each_index(context.gpu(), pixels, projected_,
                 AddSquares{lengths_, middle_weight, planes_, pixels, own_weights, projected_, bounds});
  double* const planes = end < bands() ? temporary<double>(context, pass_directions * pixels) : nullptr;
  for (int64_t first = end; first < bands(); first += pass_directions) {
    const int64_t count = min<int64_t>(pass_directions, bands() - first);
    run(Yield::products, first, count, planes);
    for_each_index(context.gpu(), pixels, count,
                   AddSquares{bounds, 1, planes, pixels, own_weights + first, count, bounds});
  }
  return bounds;
}

std::vector<int64_t> Subspace::find_suspects(const double* bounds) {
  Context& context = scene().context();
  const Workspace::Scope scope(context.workspace());
  const Cube& cube = scene().cube();
  auto* const own_marks = temporary<Mark>(context, cube.pixels);
  // The bound is a difference, which the ridge keeps accurate to a few thousandths.
  for_each_index(context.gpu(), cube.pixels, 1, MarkPixels{lengths_, bounds, 0.9 * most_leverage, own_marks});
  std::vector<Mark> marks(cube.pixels);
  download(context, own_marks, marks.data(), cube.pixels);
  pixels_ = cube.pixels - std::ranges::count(marks, Mark::left_out);
  std::vector<int64_t> positions;
  for (auto mark = marks.begin(); (mark = std::find(mark, marks.end(), Mark::suspect)) != marks.end(); ++mark)
    positions.push_back(cube.position_of(mark - marks.begin()));
  return positions;
}

std::vector<int64_t> Subspace::find_faults() {
  const Workspace::Scope scope(scene().context().workspace());
  const bool may_have_faults = ridge_ > 0 && scene().kept_pixels() >= pixels_for_band * bands();
  const std::vector<int64_t> suspects = find_suspects(may_have_faults ? bound_leverages() : nullptr);
  if (pixels_ < pixels_for_band * bands()) return {};

  constexpr int64_t suspects_at_once = 1024;
  std::vector<int64_t> faults;
  for (int64_t first = 0; first < std::ssize(suspects); first += suspects_at_once) {
    const std::vector<Pixel> pixels = scene().gather(
        {suspects.begin() + first, suspects.begin() + min(first + suspects_at_once, std::ssize(suspects))});
    std::vector<double> leverages(pixels.size());
    parallel_ranges(std::ssize(pixels), 8, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        for (int64_t j = 0; j < bands(); ++j)
          leverages[i] += std::pow(dot(axes_[j], pixels[i].spectrum), 2) * inverse_value(j);
      }
    });
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      if (leverages[i] > most_leverage) faults.push_back(pixels[i].position);
    }
  }
  return faults;
}

}  // namespace rowcol::spectral::purified
