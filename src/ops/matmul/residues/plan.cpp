#include "ops/matmul/residues/plan.hpp"

#include <limits>

#include "ops/matmul/residues/cost.hpp"

namespace rowcol::residues {
namespace {

// From here on, the bound that the guard proves is within the classical one.
constexpr int64_t least_terms = 64;
// Longer slices would save next to nothing, and leave room for fewer lines.
constexpr int64_t usual_slice_terms = 1 << 15;
// With fewer, the error would pass cuBLAS's on any data. The last ones fill four limbs.
constexpr int least_real_moduli = 14;
constexpr int least_complex_moduli = 15;
constexpr int most_standard_moduli = least_real_moduli + most_options - 1;
// The estimates are rough, and cuBLAS is the safe choice.
constexpr double least_gain = 1.18;
// Beside cuBLAS, for data that turns out not to suit residues. cuBLAS's int8 products are lost then too, so
// they must promise more.
constexpr double least_plain_speed = 0.8;
constexpr double least_cublas_gain = 2.5;
// cuBLAS multiplies these further planes whether or not the data needs them.
constexpr int spare_cublas_moduli = 2;

int count_planes(const Gemm& gemm, int moduli) { return basis_of(moduli, is_complex(gemm.dtype)).planes; }

bool pays(const Gemm& gemm, const Plan& plan, const gpu::DeviceProperties& properties) {
  const Costs costs(gemm, plan, properties);
  if (plan.request.is_forced) return true;
  const double budget = costs.without_residues();
  if (!plan.request.uses_wgmma)
    return least_cublas_gain * costs.with_planes(count_planes(gemm, plan.most_moduli)) < budget;
  return least_gain * costs.with_planes(count_planes(gemm, plan.least_moduli)) < budget &&
         least_plain_speed * (costs.measuring() + (plan.request.is_high ? budget : costs.plain())) < budget;
}

/// Evenly, in whole strips.
int64_t lines_per_chunk(int64_t lines, int64_t chunks) {
  return round_up(ceil_div(lines, chunks), strip_lines);
}

}  // namespace

int64_t most_workspace(const gpu::DeviceProperties& properties) {
  return min(int64_t{8} << 30, properties.memory_bytes / 8);
}

std::optional<Plan> plan_within(const Gemm& gemm, Plan plan, int64_t budget,
                                const gpu::DeviceProperties& properties) {
  const int planes = count_planes(gemm, plan.least_moduli);
  const auto bytes_with = [&](int64_t columns) {
    plan.chunk_lines[1] = columns;
    return plan.workspace_bytes = lay_out(gemm, plan, nullptr).workspace_bytes;
  };
  std::optional<Plan> best;
  double least_seconds = 0;
  for (int64_t down = 1; down < 2 * ceil_div(gemm.m, strip_lines); down += 1 + down / 4) {
    plan.chunk_lines[0] = lines_per_chunk(gemm.m, down);
    const bool has_whole_rows = bytes_with(lines_per_chunk(gemm.n, 1)) <= budget;
    if (!has_whole_rows) {
      const int64_t whole = plan.workspace_bytes;
      const int64_t narrowest = bytes_with(strip_lines);
      if (narrowest > budget) continue;
      const int64_t per_strip = ceil_div(whole - narrowest, ceil_div(gemm.n, strip_lines) - 1);
      bytes_with(
          lines_per_chunk(gemm.n, ceil_div(gemm.n, (1 + (budget - narrowest) / per_strip) * strip_lines)));
    }
    const double seconds = Costs(gemm, plan, properties).with_planes(planes);
    if (!best || seconds < least_seconds) {
      best = plan;
      least_seconds = seconds;
    }
    if (has_whole_rows) break;
  }
  return best && pays(gemm, *best, properties) ? best : std::nullopt;
}

std::optional<Plan> plan_product(const Gemm& gemm, Request request, const gpu::DeviceProperties& properties) {
  // Adding up slices rounds in between.
  const int64_t slices = request.is_high ? 1 : ceil_div(gemm.k, usual_slice_terms);
  if (properties.major < 8 || gemm.k < least_terms || gemm.k > slices * most_terms ||
      max(gemm.m, gemm.n) > most_lines)
    return std::nullopt;
  Plan plan{request, static_cast<int>(round_up(ceil_div(gemm.k, slices), run_terms))};
  const bool has_parts = is_complex(gemm.dtype);
  plan.least_moduli = request.is_high ? count_moduli(has_parts)
                      : has_parts     ? least_complex_moduli
                                      : least_real_moduli;
  plan.most_moduli = plan.least_moduli;
  if (!request.is_high && !request.uses_wgmma) plan.most_moduli += spare_cublas_moduli;
  plan.chunk_lines[0] = lines_per_chunk(gemm.m, 1);
  plan.chunk_lines[1] = lines_per_chunk(gemm.n, 1);
  if (!pays(gemm, plan, properties)) return std::nullopt;

  const Costs costs(gemm, plan, properties);
  const int planes = count_planes(gemm, plan.least_moduli);
  const double per_plane = (costs.with_planes(2 * planes) - costs.with_planes(planes)) / planes;
  const auto in_planes = [&](double seconds) { return static_cast<float>(seconds / per_plane); };
  // The guard's time is spent by then, whichever way the choice goes.
  const double plain = planes + (costs.plain() + costs.measuring() - costs.with_planes(planes)) / per_plane;
  const bool may_give_up = request.uses_wgmma && !request.is_forced && !request.is_high;
  plan.prices = {{in_planes(costs.repair(0)), in_planes(costs.repair(1))},
                 in_planes(costs.least_repair()),
                 may_give_up ? static_cast<float>(plain) : std::numeric_limits<float>::infinity()};
  while (plan.most_moduli < most_standard_moduli && (request.uses_wgmma || request.is_forced) &&
         static_cast<float>(count_planes(gemm, plan.most_moduli + 1)) < plan.prices.plain)
    ++plan.most_moduli;
  return plan_within(gemm, plan, most_workspace(properties), properties);
}

}  // namespace rowcol::residues
