#pragma once

// The C calls for classes, components and detectors, for arrays and for scenes.

#include "capi/spectral.hpp"

namespace rowcol::capi {

/// `operation` takes the C++ options.
template <class Options, class COptions, class Operation>
rowcol_status serve_map(const char* name, const COptions* options, const COptions& defaults,
                        rowcol_array* result, const Operation& operation) {
  return guarded(name, [&] {
    const COptions given = options_or(options, defaults);
    const Options chosen = with_shared_fields(cube_options<Options>(given), given, result);
    hand_over(operation(chosen), result);
  });
}

template <class Operation>
rowcol_status serve_components(const char* name, const rowcol_components_options* options,
                               std::array<rowcol_array*, 4> results, const Operation& operation) {
  return guarded(name, [&] {
    const auto given = options_or(options, ROWCOL_COMPONENTS_OPTIONS_INIT);
    auto chosen = with_shared_fields(cube_options<ComponentsOptions>(given), given, results[0]);
    chosen.out_components = further_out(given.out_components, results[1], "out_components");
    chosen.out_variances = further_out(given.out_variances, results[2], "out_variances");
    chosen.out_mean = further_out(given.out_mean, results[3], "out_mean");
    const Components found = operation(chosen);
    for (std::size_t i = 0; const Array* const array : detail::arrays_in(found))
      hand_over(*array, results[i++]);
  });
}

}  // namespace rowcol::capi
