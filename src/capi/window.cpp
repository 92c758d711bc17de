#include "rowcol/window.hpp"

#include "capi/bridge.hpp"

using namespace rowcol;
using namespace rowcol::capi;

rowcol_status rowcol_summed_area(const rowcol_array* a, const rowcol_summed_area_options* options,
                                 rowcol_array* result) {
  return guarded("summed_area", [&] {
    const auto given = options_or(options, ROWCOL_SUMMED_AREA_OPTIONS_INIT);
    const auto chosen = with_shared_fields(SummedAreaOptions{}, given, result);
    hand_over(summed_area(view_of(a, "a"), chosen), result);
  });
}

rowcol_status rowcol_rectangle_sums(const rowcol_array* table, const rowcol_array* rectangles,
                                    const rowcol_rectangle_sums_options* options, rowcol_array* result) {
  return guarded("rectangle_sums", [&] {
    const auto given = options_or(options, ROWCOL_RECTANGLE_SUMS_OPTIONS_INIT);
    const auto chosen = with_shared_fields(RectangleSumsOptions{.check = given.check != 0}, given, result);
    hand_over(rectangle_sums(view_of(table, "table"), view_of(rectangles, "rectangles"), chosen), result);
  });
}

rowcol_status rowcol_box_filter(const rowcol_array* a, const rowcol_box_filter_options* options,
                                rowcol_array* result) {
  return guarded("box_filter", [&] {
    const auto given = options_or(options, ROWCOL_BOX_FILTER_OPTIONS_INIT);
    BoxFilterOptions own{.radius = {given.radius[0], given.radius[1]},
                         .border = static_cast<Border>(given.border),
                         .rounding = static_cast<Rounding>(given.rounding),
                         .dtype = optional_dtype(given.dtype)};
    if (given.mask != nullptr) own.mask = view_of(given.mask, "mask");
    const auto chosen = with_shared_fields(own, given, result);
    hand_over(box_filter(view_of(a, "a"), chosen), result);
  });
}

rowcol_status rowcol_pool(const rowcol_array* a, int64_t size_rows, int64_t size_columns,
                          const rowcol_pool_options* options, rowcol_array* result) {
  return guarded("pool", [&] {
    const auto given = options_or(options, ROWCOL_POOL_OPTIONS_INIT);
    PoolOptions own{.mode = static_cast<PoolMode>(given.mode),
                    .dtype = optional_dtype(given.dtype),
                    .rounding = static_cast<Rounding>(given.rounding)};
    if (given.stride[0] != 0 || given.stride[1] != 0) own.stride = AxisPair(given.stride[0], given.stride[1]);
    const auto chosen = with_shared_fields(own, given, result);
    hand_over(pool(view_of(a, "a"), {size_rows, size_columns}, chosen), result);
  });
}
