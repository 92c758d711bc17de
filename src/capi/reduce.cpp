#include "rowcol/reduce.hpp"

#include "capi/bridge.hpp"

using namespace rowcol;
using namespace rowcol::capi;

namespace {

template <class Result>
rowcol_status call_extremum(const char* name, Result (*operation)(const View&, const ExtremumOptions&),
                            const rowcol_array* a, const rowcol_extremum_options* options,
                            rowcol_array* result, rowcol_array* indices = nullptr) {
  return guarded(name, [&] {
    const auto given = options_or(options, ROWCOL_EXTREMUM_OPTIONS_INIT);
    auto chosen = converted<ExtremumOptions>(given, result);
    constexpr bool has_two_results = std::is_same_v<Result, ValuesAndIndices>;
    if (has_two_results || given.out_indices != nullptr)
      chosen.out_indices = further_out(given.out_indices, indices, "out_indices");
    const Result found = operation(view_of(a, "a"), chosen);
    if constexpr (has_two_results) {
      hand_over(found.values, result);
      hand_over(found.indices, indices);
    } else {
      hand_over(found, result);
    }
  });
}

}  // namespace

rowcol_status rowcol_sum(const rowcol_array* a, const rowcol_sum_options* options, rowcol_array* result) {
  return serve<SumOptions>("sum", options, ROWCOL_SUM_OPTIONS_INIT, result,
                           [&](const auto& chosen) { return sum(view_of(a, "a"), chosen); });
}

rowcol_status rowcol_mean(const rowcol_array* a, const rowcol_sum_options* options, rowcol_array* result) {
  return serve<SumOptions>("mean", options, ROWCOL_SUM_OPTIONS_INIT, result,
                           [&](const auto& chosen) { return mean(view_of(a, "a"), chosen); });
}

rowcol_status rowcol_max(const rowcol_array* a, const rowcol_extremum_options* options,
                         rowcol_array* result) {
  return call_extremum<Array>("max", max, a, options, result);
}

rowcol_status rowcol_min(const rowcol_array* a, const rowcol_extremum_options* options,
                         rowcol_array* result) {
  return call_extremum<Array>("min", min, a, options, result);
}

rowcol_status rowcol_argmax(const rowcol_array* a, const rowcol_extremum_options* options,
                            rowcol_array* result) {
  return call_extremum("argmax", argmax, a, options, result);
}

rowcol_status rowcol_argmin(const rowcol_array* a, const rowcol_extremum_options* options,
                            rowcol_array* result) {
  return call_extremum("argmin", argmin, a, options, result);
}

rowcol_status rowcol_max_with_index(const rowcol_array* a, const rowcol_extremum_options* options,
                                    rowcol_array* values, rowcol_array* indices) {
  return call_extremum("max_with_index", max_with_index, a, options, values, indices);
}

rowcol_status rowcol_min_with_index(const rowcol_array* a, const rowcol_extremum_options* options,
                                    rowcol_array* values, rowcol_array* indices) {
  return call_extremum("min_with_index", min_with_index, a, options, values, indices);
}

rowcol_status rowcol_var(const rowcol_array* a, const rowcol_variance_options* options,
                         rowcol_array* result) {
  return serve<VarianceOptions>("var", options, ROWCOL_VARIANCE_OPTIONS_INIT, result,
                                [&](const auto& chosen) { return var(view_of(a, "a"), chosen); });
}

rowcol_status rowcol_std(const rowcol_array* a, const rowcol_variance_options* options,
                         rowcol_array* result) {
  return serve<VarianceOptions>("std", options, ROWCOL_VARIANCE_OPTIONS_INIT, result,
                                [&](const auto& chosen) { return rowcol::std(view_of(a, "a"), chosen); });
}

rowcol_status rowcol_norm(const rowcol_array* a, const rowcol_norm_options* options, rowcol_array* result) {
  return serve<NormOptions>("norm", options, ROWCOL_NORM_OPTIONS_INIT, result,
                            [&](const auto& chosen) { return norm(view_of(a, "a"), chosen); });
}
