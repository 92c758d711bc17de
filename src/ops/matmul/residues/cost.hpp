#pragma once

#include "ops/matmul/residues/plan.hpp"

namespace rowcol::residues {

/// How many whole waves our plain kernel takes, whose last one may have half tiles.
double plain_waves(double tiles, int multiprocessors);

/// Estimates of the seconds for one matrix.
class Costs {
 public:
  Costs(const Gemm& gemm, const Plan& plan, const gpu::DeviceProperties& properties);

  /// By cuBLAS or, for high accuracy, by the compensated kernel.
  double without_residues() const;
  double with_planes(int planes) const;
  /// What is spent in vain if the data does not suit residues.
  double measuring() const;
  /// What follows then: the whole product by our plain kernel.
  double plain() const;
  /// Of one line.
  double repair(int side) const;
  /// A wave of that kernel's half tiles.
  double least_repair() const;

 private:
  /// Splitting and multiplying, and reading the products.
  double pass(int planes) const;
  double plain_wave() const;
  double flops(double results) const;

  const Plan& plan_;
  double lines_[2];
  double terms_;
  double element_bytes_;
  double slices_;
  int multiprocessors_;
  double float64_flops_;
  double vendor_flops_;
  double plain_flops_;
  double int8_operations_;
  double bytes_per_second_;
};

}  // namespace rowcol::residues
