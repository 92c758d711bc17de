#include "capi/detection.hpp"

using namespace rowcol;
using namespace rowcol::capi;

rowcol_status rowcol_classify(const rowcol_array* cube, const rowcol_array* spectra,
                              const rowcol_classify_options* options, rowcol_array* result) {
  return serve_map<ClassifyOptions>(
      "classify", options, ROWCOL_CLASSIFY_OPTIONS_INIT, result, [&](const auto& chosen) {
        return classify(view_of(cube, "cube"), view_of(spectra, "spectra"), chosen);
      });
}

rowcol_status rowcol_pca(const rowcol_array* cube, int64_t count, const rowcol_components_options* options,
                         rowcol_array* scores, rowcol_array* components, rowcol_array* variances,
                         rowcol_array* mean) {
  return serve_components("pca", options, {scores, components, variances, mean},
                          [&](const auto& chosen) { return pca(view_of(cube, "cube"), count, chosen); });
}

rowcol_status rowcol_mnf(const rowcol_array* cube, int64_t count, const rowcol_components_options* options,
                         rowcol_array* scores, rowcol_array* components, rowcol_array* variances,
                         rowcol_array* mean) {
  return serve_components("mnf", options, {scores, components, variances, mean},
                          [&](const auto& chosen) { return mnf(view_of(cube, "cube"), count, chosen); });
}

rowcol_status rowcol_detect(const rowcol_array* cube, const rowcol_detect_options* options,
                            rowcol_array* result) {
  return serve_map<DetectOptions>("detect", options, ROWCOL_DETECT_OPTIONS_INIT, result,
                                  [&](const auto& chosen) { return detect(view_of(cube, "cube"), chosen); });
}
