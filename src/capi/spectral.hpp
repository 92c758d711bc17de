#pragma once

// The C calls on cubes, for arrays and for scenes. Each `operation` takes the C++ options.

#include "capi/bridge.hpp"
#include "rowcol/spectral.hpp"

namespace rowcol::capi {

/// `given` must outlive it.
template <class COptions>
Progress progress_of(const COptions& given) {
  if (given.progress == nullptr) return {};
  return {[](void* context, std::int64_t done, std::int64_t total) {
            const auto* own = static_cast<const COptions*>(context);
            if (own->progress(own->progress_context, done, total) != 0)
              fail(ErrorKind::runtime, "the progress callback ended it");
          },
          const_cast<COptions*>(&given)};
}

/// The C++ options without those for results. `given` must outlive them.
template <class Options, class COptions>
Options cube_options(const COptions& given) {
  Options options;
  detail::for_each_field(detail::fields<Options>, [&](const auto& field) {
    if constexpr (!std::is_same_v<decltype(field.of(options)), Bands&>) {
      convert(field.of(given), field.of(options));
    } else if (given.bands != nullptr || given.band_count > 0) {
      options.bands.emplace(required(given.bands, "bands"), given.band_count);
    }
  });
  if (given.bands_axis != nullptr) options.bands_axis = *given.bands_axis;
  if constexpr (requires { given.progress; }) options.progress = progress_of(given);
  return options;
}

template <class Operation>
rowcol_status serve_endmembers(const rowcol_endmembers_options* options, rowcol_array* indices,
                               rowcol_array* spectra, rowcol_array* log_volumes, const Operation& operation) {
  return guarded("endmembers", [&] {
    const auto given = options_or(options, ROWCOL_ENDMEMBERS_OPTIONS_INIT);
    auto own = cube_options<EndmembersOptions>(given);
    if (given.count == 0) own.count.reset();
    if (given.first == -1) own.first.reset();
    own.out_spectra = further_out(given.out_spectra, spectra, "out_spectra");
    own.out_log_volumes = further_out(given.out_log_volumes, log_volumes, "out_log_volumes");
    const Endmembers found = operation(with_shared_fields(own, given, indices));
    hand_over(found.indices, indices);
    hand_over(found.spectra, spectra);
    hand_over(found.log_volumes, log_volumes);
  });
}

template <class Operation>
rowcol_status serve_count(const rowcol_count_endmembers_options* options, int64_t* count,
                          const Operation& operation) {
  return guarded("count_endmembers", [&] {
    const auto given = options_or(options, ROWCOL_COUNT_ENDMEMBERS_OPTIONS_INIT);
    auto chosen = cube_options<CountEndmembersOptions>(given);
    chosen.stream = given.stream;
    if (given.device != nullptr) chosen.device = given.device;
    required(count, "count");
    *count = operation(chosen);
  });
}

template <class Operation>
rowcol_status serve_unmix(const rowcol_unmix_options* options, rowcol_array* result,
                          const Operation& operation) {
  return guarded("unmix", [&] {
    const auto given = options_or(options, ROWCOL_UNMIX_OPTIONS_INIT);
    const auto chosen = with_shared_fields(cube_options<UnmixOptions>(given), given, result);
    hand_over(operation(chosen), result);
  });
}

template <class Operation>
rowcol_status serve_residual(const rowcol_residual_options* options, rowcol_array* result,
                             const Operation& operation) {
  return guarded("residual", [&] {
    const auto given = options_or(options, ROWCOL_RESIDUAL_OPTIONS_INIT);
    hand_over(operation(with_shared_fields(cube_options<ResidualOptions>(given), given, result)), result);
  });
}

template <class Operation>
rowcol_status serve_angles(const rowcol_spectral_angle_options* options, rowcol_array* result,
                           const Operation& operation) {
  return guarded("spectral_angle", [&] {
    const auto given = options_or(options, ROWCOL_SPECTRAL_ANGLE_OPTIONS_INIT);
    const auto chosen = with_shared_fields(cube_options<SpectralAngleOptions>(given), given, result);
    hand_over(operation(chosen), result);
  });
}

}  // namespace rowcol::capi
