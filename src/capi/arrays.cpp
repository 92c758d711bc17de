#include "capi/bridge.hpp"
#include "core/layout.hpp"

using namespace rowcol;
using namespace rowcol::capi;

namespace {

bool is_dtype(rowcol_dtype dtype) { return dtype >= ROWCOL_INT8 && dtype <= ROWCOL_COMPLEX128; }

DType checked(rowcol_dtype dtype) {
  check_dtype(static_cast<DType>(dtype));
  return static_cast<DType>(dtype);
}

}  // namespace

rowcol_status rowcol_wrap(const void* data, rowcol_dtype dtype, int rank, const int64_t* shape,
                          const int64_t* strides, rowcol_array* result) {
  return guarded("wrap", [&] {
    MutableView view(const_cast<void*>(data), checked(dtype), dims_of(rank, shape));
    if (strides != nullptr) view.strides = dims_of(rank, strides);
    check_view(view, "the array");
    hand_over({view, nullptr}, required(result, "result"));
  });
}

rowcol_status rowcol_empty(rowcol_dtype dtype, int rank, const int64_t* shape, rowcol_place place,
                           rowcol_array* result) {
  return guarded("empty", [&] {
    hand_over(empty(dims_of(rank, shape), checked(dtype), place_of(place)), required(result, "result"));
  });
}

void rowcol_free(rowcol_array* array) {
  if (array == nullptr) return;
  delete static_cast<std::shared_ptr<void>*>(array->owner);
  *array = {};
}

const char* rowcol_dtype_name(rowcol_dtype dtype) {
  return is_dtype(dtype) ? name_of(static_cast<DType>(dtype)) : nullptr;
}

int64_t rowcol_dtype_size(rowcol_dtype dtype) {
  return is_dtype(dtype) ? size_of(static_cast<DType>(dtype)) : 0;
}

rowcol_status rowcol_parse_dtype(const char* name, rowcol_dtype* result) {
  return guarded("parse_dtype", [&] {
    *required(result, "result") = static_cast<int>(parse_dtype(required(name, "name")));
  });
}

rowcol_status rowcol_promote(rowcol_dtype a, rowcol_dtype b, rowcol_dtype* result) {
  return guarded("promote",
                 [&] { *required(result, "result") = static_cast<int>(promote(checked(a), checked(b))); });
}

rowcol_status rowcol_copy(const rowcol_array* source, const rowcol_copy_options* options,
                          rowcol_array* result) {
  return guarded("copy", [&] {
    const auto given = options_or(options, ROWCOL_COPY_OPTIONS_INIT);
    auto chosen = with_shared_fields(CopyOptions{.dtype = optional_dtype(given.dtype)}, given, result);
    if (given.place != ROWCOL_DEFAULT_PLACE) chosen.place = place_of(given.place);
    hand_over(copy(view_of(source, "source"), chosen), result);
  });
}

rowcol_status rowcol_random(int rank, const int64_t* shape, const rowcol_random_options* options,
                            rowcol_array* result) {
  return guarded("random", [&] {
    const auto given = options_or(options, ROWCOL_RANDOM_OPTIONS_INIT);
    const RandomOptions chosen{.dtype = optional_dtype(given.dtype).value_or(DType::float64),
                               .distribution = static_cast<Distribution>(given.distribution),
                               .seed = given.seed};
    hand_over(random(dims_of(rank, shape), chosen), required(result, "result"));
  });
}
