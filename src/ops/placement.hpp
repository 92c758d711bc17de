#pragma once

// The cost model behind device="auto" for host data.

#include <cstdint>

#include "gpu/facts.hpp"

namespace rowcol {

struct Arithmetic {
  double flops = 0;
  bool double_precision = false;
  double bytes = 0;  ///< Of all operands and results.
  /// Whether what the GPU path needs, such as cuBLAS, is there. Asked last, since it may load a library.
  bool (*gpu_path_exists)() = nullptr;
};

struct Machine {
  int threads = 1;
  bool counts_gpu_startup = false;
};

double seconds_on_cpu(const Arithmetic& work, const Machine& machine);
/// Transfers included.
double seconds_on_gpu(const Arithmetic& work, const Machine& machine, const gpu::Facts& facts);

/// Depends on the work and the machine, never on earlier calls. For a small job it leaves the driver alone.
bool gpu_finishes_first(const Arithmetic& work);

}  // namespace rowcol
