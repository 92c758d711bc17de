#include "ops/spectral/endmembers/scene.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "ops/spectral/functors.hpp"

namespace rowcol::spectral {
namespace {

constexpr int64_t gathered_elements = 1 << 16;

std::vector<BandTotal> totals_of(Context& context, const Frame& frame) {
  auto* const totals = mapped_buffer<BandTotal>(context, frame.cube.bands);
  if (context.gpu() == nullptr) {
    total_bands_on_cpu(frame, totals);
  } else if constexpr (gpu::is_built) {
    total_bands_on_gpu(*context.gpu(), frame, totals);
  }
  await_device(context);
  return {totals, totals + frame.cube.bands};
}

}  // namespace

int64_t count_kept_in(Context& context, const double* base, int64_t pixels) {
  // As a cube of one band, measured from -1, each of those pixels is 1.
  const Workspace::Scope scope(context.workspace());
  const double minus_one = -1;
  auto* const origin = temporary<double>(context, 1);
  upload(context, &minus_one, origin, 1);
  const Cube bases =
      as_cube(row_major(context, base, DType::float64, {pixels, 1}), place_bands(context, {0}, 1));
  return static_cast<int64_t>(totals_of(context, {bases, 0, pixels, 1, origin, base})[0].sum);
}

Scene::Scene(Context& context, const View& cube, const std::optional<View>& mask, std::vector<int64_t> used,
             std::optional<double> ignore_value)
    : context_(context), used_(std::move(used)) {
  context.reject_capture("studying a cube");
  const Cube described = as_cube(cube, place_bands(context, used_, bands_of(cube)), ignore_value);
  const auto* const origin = context.zeros({described.padded_bands()}, DType::float64).as<double>();
  frame_ = {described, 0, described.pixels, 1, origin, nullptr};
  kept_pixels_ = described.pixels;
  most_gathered_ = min(described.pixels, ceil_div(gathered_elements, described.bands));
  positions_ = mapped_buffer<int64_t>(context, most_gathered_);
  rows_ = mapped_buffer<double>(context, most_gathered_ * described.bands);

  if (mask) {
    for_each_index(context.gpu(), described.pixels, 1,
                   ReadMask{described, as_mask(context.readable(*mask)), 0, own_base()});
    count_kept();
  }
  double magnitude = find_mean();
  if (!is_finite(magnitude)) {
    // Times zero, a pixel's length is 0 unless it is to be left out.
    Pass screen{frame_, Yield::length, nullptr, 1};
    screen.scale = 0;
    screen.planes = own_base();
    run_pass(context.gpu(), screen);
    count_kept();
    magnitude = find_mean();
  }
  choose_scale(magnitude);
}

void Scene::choose_scale(double magnitude) {
  if (!is_finite(magnitude))
    fail(ErrorKind::value, "the cube's values are so large that their sum overflows");
  frame_.scale = unit_scale(magnitude / static_cast<double>(kept_pixels_));
  for (double& part : mean_) part *= frame_.scale;
}

void Scene::leave_out(const std::vector<int64_t>& positions) {
  const int64_t bytes = cube().pixels * int64_t{sizeof(double)};
  base_ = zeroed<double>(context_, cube().pixels);
  if (frame_.base != nullptr)
    context_.copy(bytes_at(context_, frame_.base, bytes), bytes_at(context_, base_, bytes));
  // A number whose bits are all set is NaN.
  for (const int64_t position : positions)
    context_.fill(bytes_at(context_, base_ + cube().storage_index_of(position), sizeof(double)), 0xff);
  frame_.base = base_;
  frame_.scale = 1;
  kept_pixels_ -= std::ssize(positions);
  choose_scale(find_mean());
}

void Scene::adopt(const Summary& whole) {
  if (whole.mean.size() != mean_.size()) fail(ErrorKind::value, "the summary is of another cube");
  whole_ = &whole;
  frame_.scale = whole.scale;
  mean_ = whole.mean;
}

double* Scene::own_base() {
  if (base_ == nullptr) base_ = temporary<double>(context_, cube().pixels);
  return base_;
}

void Scene::count_kept() {
  frame_.base = base_;
  kept_pixels_ = count_kept_in(context_, base_, cube().pixels);
  if (kept_pixels_ == 0) {
    throw NoPixelLeft(
        ErrorKind::value,
        "no pixel is left: each is masked, or holds NaN, infinity or the ignore value in a used band");
  }
}

Frame Scene::centred() const {
  auto* const origin = temporary<double>(context_, cube().bands);
  upload(context_, mean_.data(), origin, cube().bands);
  return frame_around(origin);
}

Spectrum Scene::refined_mean() const {
  Spectrum refined = mean_;
  if (whole_ != nullptr) return refined;
  for (std::size_t band = 0; const BandTotal& total : totals_of(context_, centred()))
    refined[band++] += total.sum / static_cast<double>(kept_pixels_);
  return refined;
}

double Scene::find_mean() {
  mean_.clear();
  double magnitude = 0;
  for (const BandTotal& total : totals_of(context_, frame_)) {
    mean_.push_back(total.sum / static_cast<double>(kept_pixels_));
    magnitude += total.magnitudes;
  }
  return magnitude;
}

bool Scene::keeps(int64_t position) const {
  return base_ == nullptr || download(context_, base_ + cube().storage_index_of(position)) == 0;
}

Frame Scene::frame_around(const double* origin) const {
  Frame frame = frame_;
  frame.origin = origin;
  frame.cube.ignored = not_a_number();  // The base has seen to that.
  return frame;
}

std::vector<Pixel> Scene::gather(const std::vector<int64_t>& positions) const {
  const int64_t bands = cube().bands;
  std::vector<Pixel> pixels;
  pixels.reserve(positions.size());
  for (int64_t first = 0; first < std::ssize(positions); first += most_gathered_) {
    const int64_t count = min(most_gathered_, std::ssize(positions) - first);
    std::copy_n(&positions[first], count, positions_);
    for_each_index(context_.gpu(), count * bands, 4, GatherPixels{cube(), scale(), positions_, rows_});
    await_device(context_);
    for (int64_t i = 0; i < count; ++i)
      pixels.push_back({positions_[i], {rows_ + i * bands, rows_ + (i + 1) * bands}});
  }
  return pixels;
}

}  // namespace rowcol::spectral
