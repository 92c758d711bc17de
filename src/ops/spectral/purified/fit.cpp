#include "ops/spectral/purified/fit.hpp"

#include <algorithm>
#include <numeric>

#include "ops/spectral/purified/starts.hpp"
#include "rowcol/linalg.hpp"

namespace rowcol::spectral::purified {
namespace {

/// With many more, the spectra drift inwards.
constexpr int rounds = 5;
/// A mean reaches so many spreads below the peak share, within these limits.
constexpr double spreads_in_width = 10;
constexpr double least_width = 1e-6;
constexpr double most_width = 0.25;
/// The second start must fit so much better.
constexpr double second_start_margin = 1.2;

Spectrum at_unit_length(const Spectrum& spectrum) {
  Spectrum unit(spectrum.size());
  const double length = std::sqrt(dot(spectrum, spectrum));
  if (length > 0) add_multiple(unit, 1 / length, spectrum);
  return unit;
}

/// Gives the round its tables of the spectra. The host's copy of one is `gram`.
void describe_spectra(Context& context, const std::vector<Spectrum>& spectra, Round& round,
                      std::vector<double>& gram) {
  const int64_t axes = round.z.axes;
  const int64_t padded = round.padded = context.gpu() == nullptr ? round.count : padded_for_gpu(round.count);
  std::vector<double> directions((padded + axes - round.count + direction_group) * axes);
  const auto row = [&](int64_t index) { return std::span(directions).subspan(index * axes, axes); };
  Hull span{Spectrum(axes)};
  for (int64_t j = 0; j < round.count; ++j) {
    std::ranges::copy(at_unit_length(spectra[j]), row(j).begin());
    span.extend(row(j));
  }
  for (int64_t j = padded; const Spectrum& normal : span.normals(axes - round.count))
    std::ranges::copy(normal, row(j++).begin());
  for (int64_t i = 0; i < padded; ++i) {
    for (int64_t j = 0; j < padded; ++j) gram.push_back(i == j ? 1 : dot(row(i), row(j)));
  }
  round.host_gram = gram.data();
  round.gram = placed(context, gram);
  round.directions = placed(context, directions);
}

}  // namespace

Fit::Fit(const Scene& scene, const Coordinates& z, std::vector<Spectrum> spectra)
    : scene_(scene),
      z_(z),
      spectra_(std::move(spectra)),
      shares_(temporary<double>(scene.context(), std::ssize(spectra_) * z.pixels)) {
  // Such bytes make a positive number, so the solver starts with all spectra free.
  scene.context().fill(row_major(scene.context(), shares_, DType::float64, {std::ssize(spectra_) * z.pixels}),
                       0x3f);
}

std::vector<double> Fit::run(Round round) const {
  Context& context = scene_.context();
  const Workspace::Scope scope(context.workspace());
  round.shares = shares_;
  std::vector<double> gram;
  if (round.stage == Stage::means) {
    round.reaches = placed(context, reaches_);
  } else {
    describe_spectra(context, spectra_, round, gram);
  }
  std::vector<double> sums(int64_t{round.weights()} * round.columns());
  if (context.gpu() == nullptr) {
    run_round_on_cpu(round, sums.data());
  } else if constexpr (gpu::is_built) {
    if (round.stage != Stage::means)
      round.rests = temporary<double>(context, max(1, round.features()) * z_.pixels);
    auto* const own_sums = temporary<double>(context, std::ssize(sums));
    run_round_on_gpu(*context.gpu(), round, own_sums);
    download(context, own_sums, sums.data(), std::ssize(sums));
  }
  return sums;
}

/// For each spectrum, the standard deviation of its pixels' rests along the direction in which it is largest.
std::vector<double> Fit::find_spreads() {
  const Round round{Stage::spreads, z_, static_cast<int>(spectra_.size())};
  const std::vector<double> sums = run(round);
  std::vector<double> spreads(spectra_.size());
  const int64_t size = round.features();
  if (size == 0) return spreads;
  const Array moments = empty({round.count, size, size}, DType::float64);
  for (int64_t j = 0; j < round.count; ++j) {
    const Values row = Values(sums).subspan(j * round.columns(), round.columns());
    double* const matrix = moments.as<double>() + j * size * size;
    for (int column = 0; column + 1 < round.columns(); ++column) {
      const auto [u, v] = round.factors_of(column);
      matrix[u * size + v] = matrix[v * size + u] = row.back() > 0 ? row[column] / row.back() : 0;
    }
  }
  const Array values = eigvalsh(moments, {.device = "cpu"});
  for (int64_t j = 0; j < round.count; ++j) spreads[j] = std::sqrt(max(0.0, values.at<double>(j, size - 1)));
  return spreads;
}

std::vector<TileMax> Fit::find_peaks() const {
  constexpr int64_t most_tiles = 512;
  Context& context = scene_.context();
  const Workspace::Scope scope(context.workspace());
  const int64_t tile = round_up(ceil_div(z_.pixels, most_tiles), 256);
  const int64_t tiles = ceil_div(z_.pixels, tile);
  std::vector<TileMax> maxima(tiles * spectra_.size());
  auto* const own_maxima = temporary<TileMax>(context, std::ssize(maxima));
  find_tile_maxima(context.gpu(), std::ssize(maxima), {scene_.cube(), shares_, tile, tiles, own_maxima});
  download(context, own_maxima, maxima.data(), std::ssize(maxima));
  std::vector<TileMax> peaks;
  for (auto first = maxima.begin(); first != maxima.end(); first += tiles)
    peaks.push_back(
        std::accumulate(first, first + tiles, TileMax::none(),
                        [](const TileMax& a, const TileMax& b) { return TileMax::merged(a, b); }));
  return peaks;
}

void Fit::purify_once() {
  const std::vector<double> spreads = find_spreads();
  reaches_.clear();
  positions_.clear();
  for (std::size_t j = 0; const TileMax& peak : find_peaks()) {
    reaches_.push_back(
        {peak.score, 1 / std::clamp(spreads_in_width * spreads[j++], least_width, most_width)});
    positions_.push_back(peak.position);
  }
  spectra_ = means_of(z_.planes, z_.axes);
}

std::vector<Spectrum> Fit::means_of(const double* planes, int count) const {
  const std::vector<double> sums =
      run({Stage::means, {planes, z_.brightness, z_.pixels, count}, static_cast<int>(spectra_.size())});
  std::vector<Spectrum> means(spectra_.size(), Spectrum(count));
  for (std::size_t j = 0; j < means.size(); ++j) {
    const Values row = Values(sums).subspan(j * (count + 1), count + 1);
    add_multiple(means[j], 1 / row.back(), row.first(count));
  }
  return means;
}

double Fit::misfit() const {
  const std::vector<double> sums = run({Stage::misfit, z_, static_cast<int>(spectra_.size())});
  return sums[0] / sums[1];
}

BestFit best_fit(const Subspace& subspace, const Coordinates& z, int64_t count, Progress progress) {
  const std::vector<Start> starts = find_starts(subspace, z, count);
  std::vector<BestFit> fits;
  for (int64_t done = 0; const Start& start : starts) {
    Fit fit(subspace.scene(), z, start);
    for (int round = 0; round < rounds; ++round) {
      fit.purify_once();
      if (progress.report != nullptr) progress.report(progress.context, ++done, rounds * std::ssize(starts));
    }
    fits.push_back({fit, fit.misfit()});
  }
  // Misfits that are rounding alone must not decide.
  return second_start_margin * fits.back().misfit + tie < fits[0].misfit ? fits.back() : fits[0];
}

}  // namespace rowcol::spectral::purified
