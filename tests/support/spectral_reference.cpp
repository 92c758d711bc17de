#include "support/spectral_reference.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace rowcol::test {
namespace {

long double product(const Reals& a, const Reals& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0L);
}

Reals minus(Reals a, const Reals& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] -= b[i];
  return a;
}

/// Inverts a definite matrix in place, and returns the log of its determinant.
long double invert(Spectra& matrix) {
  long double log_determinant = 0;
  for (std::size_t k = 0; k < matrix.size(); ++k) {
    const long double pivot = std::exchange(matrix[k][k], 1);
    log_determinant += std::log(pivot);
    for (long double& entry : matrix[k]) entry /= pivot;
    for (std::size_t i = 0; i < matrix.size(); ++i) {
      if (i == k) continue;
      const long double factor = std::exchange(matrix[i][k], 0);
      for (std::size_t j = 0; j < matrix.size(); ++j) matrix[i][j] -= factor * matrix[k][j];
    }
  }
  return log_determinant;
}

struct Scored {
  long double log_determinant;  ///< Of the edges' Gram matrix. A pixel multiplies it by its factor.
  Reals factors;

  int64_t best() const {
    long double top = 0;
    for (const long double factor : factors) top = std::fmax(top, factor);
    return std::find_if(factors.begin(), factors.end(),
                        [&](auto factor) { return factor >= top * (1 - 1e-10L); }) -
           factors.begin();
  }
};

Scored score(const Spectra& pixels, const Reals& origin, const Positions& vertices) {
  Spectra edges;
  for (const int64_t vertex : vertices) edges.push_back(minus(pixels[vertex], origin));
  const auto products_with = [](const Spectra& rows, const Reals& vector) {
    Reals products;
    for (const Reals& row : rows) products.push_back(product(row, vector));
    return products;
  };
  Spectra gram;
  for (const Reals& edge : edges) gram.push_back(products_with(edges, edge));
  Scored scored{invert(gram), {}};
  for (const Reals& pixel : pixels) {
    const Reals y = minus(pixel, origin);
    const Reals u = products_with(edges, y);
    scored.factors.push_back(product(y, y) - product(u, products_with(gram, u)));
  }
  return scored;
}

Scored score_simplex(const Spectra& pixels, const Positions& vertices) {
  return score(pixels, pixels[vertices[0]], {vertices.begin() + 1, vertices.end()});
}

}  // namespace

Spectra spectra_of(const View& cube) {
  const int64_t bands = cube.shape[cube.rank() - 1];
  Spectra spectra(cube.size() / bands);
  int64_t index = 0;
  for (const Number& number : numbers_of(cube)) spectra[index++ / bands].push_back(number.real());
  return spectra;
}

Positions positions_of(const View& indices) {
  const Reals numbers = spectra_of(indices)[0];
  return {numbers.begin(), numbers.end()};
}

Array mixed_cube(const Dims& shape, DType dtype, int64_t sources, double noise, double brightness) {
  const int64_t bands = shape[shape.size() - 1];
  std::mt19937_64 engine(sources);
  std::uniform_real_distribution<double> uniform;
  std::vector<double> library(sources * bands);
  for (double& value : library) value = 0.1 + 0.9 * uniform(engine);
  std::vector<double> shares(sources);
  return make_array(shape, dtype, [&](int64_t index) {
    if (index % bands == 0) {
      for (double& share : shares) share = std::pow(uniform(engine), 6);
    }
    double value = 0;
    for (int64_t j = 0; j < sources; ++j) value += shares[j] * library[j * bands + index % bands];
    value /= std::accumulate(shares.begin(), shares.end(), 0.0);
    return Number(brightness * (value + noise * uniform(engine)));
  });
}

Simplex reference_simplex(const Spectra& pixels, int64_t count, std::optional<int64_t> first) {
  Reals mean(pixels[0].size());
  long double kept = 0;
  for (const Reals& pixel : pixels) {
    if (std::isnan(product(pixel, pixel))) continue;
    ++kept;
    for (std::size_t band = 0; band < mean.size(); ++band) mean[band] += pixel[band];
  }
  for (long double& sum : mean) sum /= kept;

  Simplex simplex{{first.value_or(score(pixels, mean, {}).best())}, {0}};
  for (int64_t k = 1; k < count; ++k) {
    const Scored scored = score_simplex(pixels, simplex.positions);
    simplex.positions.push_back(scored.best());
    simplex.log_volumes.push_back((scored.log_determinant + std::log(scored.factors[scored.best()])) / 2 -
                                  std::lgamma(k + 1.0L));
  }
  return simplex;
}

Positions reference_targets(const Spectra& pixels, int64_t count) {
  Positions targets;
  while (std::ssize(targets) < count)
    targets.push_back(score(pixels, Reals(pixels[0].size()), targets).best());
  return targets;
}

long double best_swap(const Spectra& pixels, const Positions& vertices) {
  long double best = 0;
  for (int64_t i = 0; i < std::ssize(vertices); ++i) {
    Positions facet = vertices;
    facet.erase(facet.begin() + i);
    const Scored scored = score_simplex(pixels, facet);
    best = std::max(best, scored.factors[scored.best()] / scored.factors[vertices[i]]);
  }
  return best;
}

long double optimality_gap(const Reals& pixel, const Spectra& spectra, const Reals& abundances,
                           Constraint constraint) {
  Reals residual = pixel;
  long double size = std::sqrt(product(pixel, pixel));
  long double longest = 0;
  for (std::size_t j = 0; j < spectra.size(); ++j) {
    const long double length = std::sqrt(product(spectra[j], spectra[j]));
    longest = std::max(longest, length);
    size += std::abs(abundances[j]) * length;
    for (std::size_t band = 0; band < pixel.size(); ++band)
      residual[band] -= abundances[j] * spectra[j][band];
  }
  const bool is_full = constraint == Constraint::full || constraint == Constraint::sum;
  const bool is_bounded = constraint != Constraint::none && constraint != Constraint::sum;
  if (std::isnan(size)) return HUGE_VALL;
  if (is_full) size += longest;
  const auto largest = std::max_element(abundances.begin(), abundances.end()) - abundances.begin();
  const long double multiplier = is_full ? product(residual, spectra[largest]) : 0;
  long double gap = is_full ? std::abs(std::accumulate(abundances.begin(), abundances.end(), -1.0L)) : 0;
  // Without bounds, large abundances may cancel.
  if (!is_bounded && longest > 0) gap *= longest / size;
  for (std::size_t j = 0; j < spectra.size(); ++j) {
    if (is_bounded && abundances[j] < 0) return HUGE_VALL;
    const long double fall = product(residual, spectra[j]) - multiplier;
    const bool is_bound = is_bounded && abundances[j] == 0;
    if (fall != 0) gap = std::max(gap, (is_bound ? fall : std::abs(fall)) / (size * longest));
  }
  return gap;
}

}  // namespace rowcol::test
