#include "capi/spectral.hpp"

using namespace rowcol;
using namespace rowcol::capi;

rowcol_status rowcol_endmembers(const rowcol_array* cube, const rowcol_endmembers_options* options,
                                rowcol_array* indices, rowcol_array* spectra, rowcol_array* log_volumes) {
  return serve_endmembers(options, indices, spectra, log_volumes,
                          [&](const auto& chosen) { return endmembers(view_of(cube, "cube"), chosen); });
}

rowcol_status rowcol_count_endmembers(const rowcol_array* cube,
                                      const rowcol_count_endmembers_options* options, int64_t* count) {
  return serve_count(options, count,
                     [&](const auto& chosen) { return count_endmembers(view_of(cube, "cube"), chosen); });
}

rowcol_status rowcol_unmix(const rowcol_array* cube, const rowcol_array* spectra,
                           const rowcol_unmix_options* options, rowcol_array* result) {
  return serve_unmix(options, result, [&](const auto& chosen) {
    return unmix(view_of(cube, "cube"), view_of(spectra, "spectra"), chosen);
  });
}

rowcol_status rowcol_residual(const rowcol_array* cube, const rowcol_array* spectra,
                              const rowcol_array* abundances, const rowcol_residual_options* options,
                              rowcol_array* result) {
  return serve_residual(options, result, [&](const auto& chosen) {
    return residual(view_of(cube, "cube"), view_of(spectra, "spectra"), view_of(abundances, "abundances"),
                    chosen);
  });
}

rowcol_status rowcol_spectral_angle(const rowcol_array* a, const rowcol_array* b,
                                    const rowcol_spectral_angle_options* options, rowcol_array* result) {
  return serve_angles(options, result, [&](const auto& chosen) {
    return spectral_angle(view_of(a, "a"), view_of(b, "b"), chosen);
  });
}
