// Picks the kernels. What they do not suit goes through matrix products or passes.

#include "ops/spectral/products/products.hpp"

#include "core/error.hpp"
#include "ops/matmul/backends.hpp"
#include "ops/runtime/for_each.hpp"
#include "ops/runtime/scratch.hpp"
#include "ops/spectral/products/plan.hpp"

namespace rowcol::spectral {
namespace {

/// Returns a matrix with one more row and column than there are bands.
View sum_by_gemm(Context& context, const Terms& terms) {
  constexpr int64_t part_elements = 1 << 22;
  const int64_t side = terms.cube.bands + 1;
  const MutableView sums = context.temporary({side, side}, DType::float64);
  context.fill(sums, 0);
  const int64_t most = min(terms.count, ceil_div(part_elements, side));
  auto* const room = temporary<double>(context, most * side);
  for (int64_t first = 0; first < terms.count; first += most) {
    const Terms part = terms.part(first, most);
    const View rows = terms.cube.is_planar()
                          ? row_major(context, room, DType::float64, {side, part.count}).swap_axes(0, 1)
                          : row_major(context, room, DType::float64, {part.count, side});
    const View turned = rows.swap_axes(0, 1);
    for_each_index(context.gpu(), rows.size(), 4, WriteTerms{part, room});
    run_gemm(context, {describe_gemm(turned, as_operand(turned, false).value_or(GemmOperand{}), rows,
                                     as_operand(rows, false).value_or(GemmOperand{}), sums, 1, 1),
                       MatmulAlgorithm::vendor});
  }
  return sums;
}

/// The matrix whose quadratic form is the sum of the squared products, padded with zeros.
std::vector<double> form_of(const View& directions, const Cube& cube) {
  const int64_t padded = cube.padded_bands();
  std::vector<double> form(padded * padded);
  const MutableView whole(form.data(), {padded, padded});
  matmul(directions.swap_axes(0, 1), directions,
         {.out = whole.slice(0, 0, cube.bands).slice(1, 0, cube.bands), .device = "cpu"});
  return form;
}

std::vector<double> in_panels(const View& directions, int64_t width, int64_t length) {
  const int64_t bands = directions.shape[1];
  std::vector<double> panels(round_up(directions.shape[0], width) * length);
  for (int64_t j = 0; j < directions.shape[0]; ++j) {
    double* const first = &panels[j / width * width * length + j % width];
    for (int64_t band = 0; band < bands; ++band)
      first[band * width] = directions.as<double>()[j * bands + band];
  }
  return panels;
}

}  // namespace

std::vector<double> sum_outer_products(Context& context, const Terms& terms,
                                       const std::function<void()>& meanwhile) {
  constexpr int64_t most_bands = 4096;
  constexpr int64_t most_bands_in_cache = 768;
  const int64_t bands = terms.cube.bands;
  if (bands > most_bands && bands > terms.count) {
    fail(ErrorKind::value,
         "{} bands are too many for the covariance of {} pixels; the bands must be the last axis", bands,
         terms.count);
  }
  std::vector<double> sums((bands + 1) * bands);
  if (context.gpu() == nullptr && bands <= most_bands_in_cache) {
    sum_outer_products_on_cpu(terms, sums.data());
    meanwhile();
    return sums;
  }
  const Workspace::Scope scope(context.workspace());
  if constexpr (gpu::is_built) {
    if (context.gpu() != nullptr && suits_triangle_kernels(terms.cube, false, context.gpu()->properties())) {
      auto* const found = temporary<double>(context, std::ssize(sums));
      sum_outer_products_on_gpu(*context.gpu(), terms, found);
      meanwhile();
      download(context, found, sums.data(), std::ssize(sums));
      return sums;
    }
  }
  const View found = sum_by_gemm(context, terms);
  meanwhile();
  context.copy(found.slice(1, 0, bands), MutableView(sums.data(), {bands + 1, bands}));
  return sums;
}

Projector::Projector(Context& context, const Cube& cube, const View& directions, bool gives_lengths)
    : context_(context), count_(directions.shape[0]), gives_products_(!gives_lengths), planes_(count_) {
  std::vector<double> table;
  if (suits_cpu_tiles()) {
    table = in_panels(directions, cpu_panel_width(), cube.bands);
    if (gives_lengths) planes_ = 1;
  } else if (gives_lengths && suits_triangle_kernels(cube, true, context.gpu()->properties())) {
    table = form_of(directions, cube);
    planes_ = plan_triangle(cube, cube.pixels, true, context.gpu()->properties()).groups;
  } else {
    table = in_panels(directions, pass_directions, cube.padded_bands());
    gives_products_ = true;
  }
  table_ = temporary<double>(context, std::ssize(table));
  upload(context, table.data(), table_, std::ssize(table));
}

bool Projector::suits_cpu_tiles() const {
  return context_.gpu() == nullptr && (!gives_products_ || count_ > pass_directions);
}

void Projector::apply(const Frame& frame, double* planes) const {
  if (suits_cpu_tiles()) return project_on_cpu(frame, table_, count_, !gives_products_, planes);
  // Only the CPU is limited to one panel for each pass.
  if (gives_products_)
    return run_pass(context_.gpu(), {frame, Yield::products, table_, static_cast<int>(count_), planes});
  if constexpr (gpu::is_built) evaluate_form_on_gpu(*context_.gpu(), frame, table_, planes);
}

}  // namespace rowcol::spectral
