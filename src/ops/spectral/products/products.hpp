#pragma once

// The work on a cube that grows with the square of its bands. All of it is in float64. The frames' bases mark
// the pixels that are left out, and the others are finite.

#include <functional>
#include <vector>

#include "ops/runtime/context.hpp"
#include "ops/spectral/products/terms.hpp"

namespace rowcol::spectral {

/// On the host: the sum of y y' over the pixels, bands x bands, and then one more row with the sum of y.
/// `meanwhile` is work for the host, which it does before it waits for the GPU.
std::vector<double> sum_outer_products(
    Context& context, const Terms& terms, const std::function<void()>& meanwhile = [] {});

/// Some directions on the context's device, in the form that its kernels take.
class Projector {
 public:
  /// `directions` is a row-major float64 matrix on the host, with the cube's bands in each row. With
  /// `gives_lengths`, the planes add up to the sum of the squared products. Otherwise each holds one product.
  Projector(Context& context, const Cube& cube, const View& directions, bool gives_lengths);

  int64_t planes() const { return planes_; }
  /// Whether the planes are yet to be squared.
  bool gives_products() const { return gives_products_; }
  /// What it writes for the pixels that are left out means nothing.
  void apply(const Frame& frame, double* planes) const;

 private:
  bool suits_cpu_tiles() const;

  Context& context_;
  int64_t count_;
  bool gives_products_;
  int64_t planes_;
  double* table_;
};

/// `sums` is as `sum_outer_products` returns it.
void sum_outer_products_on_cpu(const Terms& terms, double* sums);
void sum_outer_products_on_gpu(gpu::Queue& queue, const Terms& terms, double* sums);

/// `directions` is bands x count, in panels that are this wide.
int64_t cpu_panel_width();
void project_on_cpu(const Frame& frame, const double* directions, int64_t count, bool sums_squares,
                    double* planes);

/// Writes a plane for each of the plan's groups, whose sum is y' form y. `form` is symmetric, with the padded
/// bands on each side.
void evaluate_form_on_gpu(const gpu::Queue& queue, const Frame& frame, const double* form, double* planes);

}  // namespace rowcol::spectral
