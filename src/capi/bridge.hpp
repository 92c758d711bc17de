#pragma once

// Turns C arguments into C++ ones, and exceptions into status codes.

#include <algorithm>
#include <array>

#include "core/options.hpp"
#include "rowcol/detail/fields.hpp"
#include "rowcol/rowcol.h"

namespace rowcol::capi {

static_assert(ROWCOL_MAX_RANK == max_rank && ROWCOL_COMPLEX128 == static_cast<int>(DType::complex128) &&
              ROWCOL_ERROR_LINALG == static_cast<int>(ErrorKind::linalg));

/// Runs a C function's body. Its errors start with `name`, if the C++ call has not put that there.
template <class Body>
rowcol_status guarded(std::string_view name, const Body& body) noexcept {
  try {
    try {
      body();
      rowcol_set_last_error(nullptr);
      return ROWCOL_OK;
    } catch (const std::exception& thrown) {
      const Error named = current_error(name);
      const bool had_name = std::string_view(thrown.what()).starts_with(fmt::format("{}: ", name));
      rowcol_set_last_error(had_name ? thrown.what() : named.what());
      return static_cast<rowcol_status>(named.kind());
    }
  } catch (const std::bad_alloc&) {
    rowcol_set_last_error("out of host memory");
    return ROWCOL_ERROR_MEMORY;
  } catch (...) {
    rowcol_set_last_error("a callback threw an exception");
    return ROWCOL_ERROR_RUNTIME;
  }
}

template <class T>
T* required(T* pointer, const char* role) {
  if (pointer == nullptr) fail(ErrorKind::value, "{} is null", role);
  return pointer;
}

inline Dims dims_of(int rank, const std::int64_t* values) {
  if (rank < 0 || rank > max_rank)
    fail(ErrorKind::value, "the rank is {}; it must be 0 to {}", rank, max_rank);
  if (rank == 0) return {};
  return {required(values, "shape"), values + rank};
}

inline Place place_of(rowcol_place place) {
  if (place < ROWCOL_HOST)
    fail(ErrorKind::value, "the place {} is neither ROWCOL_HOST nor a GPU's index", place);
  return {place};
}

inline MutableView view_of(const rowcol_array* array, const char* role) {
  required(array, role);
  return {array->data, static_cast<DType>(array->dtype), dims_of(array->rank, array->shape),
          dims_of(array->rank, array->strides), place_of(array->place)};
}

inline std::optional<DType> optional_dtype(rowcol_dtype dtype) {
  return dtype == ROWCOL_DEFAULT_DTYPE ? std::nullopt : std::optional(static_cast<DType>(dtype));
}

/// `out`, or nothing once it is sure that the result has somewhere else to go.
inline Out out_of(const rowcol_array* out, const rowcol_array* result, const char* role = "out") {
  if (out != nullptr) return view_of(out, role);
  if (result == nullptr) fail(ErrorKind::value, "both {} and its result argument are null", role);
  return {};
}

/// The `out` of a result after the first. Afterwards `result` is null if it is that array itself.
inline Out further_out(const rowcol_array* out, rowcol_array*& result, const char* role) {
  Out view = out_of(out, result, role);
  if (result == out) result = nullptr;
  return view;
}

inline void hand_over(const Array& array, rowcol_array* result) {
  if (result == nullptr) return;
  void* owner = array.owner ? new std::shared_ptr<void>(array.owner) : nullptr;
  *result = {array.data, static_cast<int>(array.dtype), array.place.gpu_index, array.rank(), {}, {}, owner};
  std::copy(array.shape.begin(), array.shape.end(), result->shape);
  std::copy(array.strides.begin(), array.strides.end(), result->strides);
}

template <class COptions>
COptions options_or(const COptions* given, const COptions& defaults) {
  return given == nullptr ? defaults : with_defaults(*given, &defaults);
}

inline Allocator allocator_of(const rowcol_allocator* allocator) {
  if (allocator == nullptr || allocator->allocate == nullptr) return {};
  return {[](void* context, DType dtype, const Dims& shape, Place place) {
            const auto* own = static_cast<const rowcol_allocator*>(context);
            return own->allocate(own->context, static_cast<int>(dtype), shape.size(), shape.begin(),
                                 place.gpu_index);
          },
          const_cast<rowcol_allocator*>(allocator)};
}

/// `options` with the fields that every operation has. Afterwards `result` is null if it is `out` itself,
/// which must keep its owner.
template <class Options, class COptions>
Options with_shared_fields(Options options, const COptions& given, rowcol_array*& result) {
  options.out = out_of(given.out, result);
  if (result == given.out) result = nullptr;
  if constexpr (requires { given.device; }) {
    if (given.device != nullptr) options.device = given.device;
  }
  options.stream = given.stream;
  options.allocator = allocator_of(given.allocator);
  return options;
}

/// Each sets a C++ field from the C one. An optional field has one value in C that stands for "not given".
template <class COptions, class Options>
void convert(detail::AxisOrAxes<COptions> given, detail::AxisOrAxes<Options> target) {
  const COptions& from = given.options;
  if (from.axis != ROWCOL_ALL_AXES) target.options.axis = from.axis;
  if (from.axes == nullptr && from.axis_count == 0) return;
  target.options.axes.emplace(required(from.axes, "axes"), from.axes + from.axis_count);
}
inline void convert(rowcol_dtype given, std::optional<DType>& dtype) { dtype = optional_dtype(given); }
inline void convert(const std::int64_t (&given)[2], AxisPair& pair) { pair = {given[0], given[1]}; }
inline void convert(const std::int64_t (&given)[2], std::optional<AxisPair>& pair) {
  if (given[0] != 0 || given[1] != 0) pair.emplace(given[0], given[1]);
}
inline void convert(const int (&given)[2], ImageAxes& axes) {
  if (given[0] != 0 || given[1] != 0) axes = {given[0], given[1]};
}
inline void convert(const double* given, std::optional<double>& number) {
  if (given != nullptr) number = *given;
}
inline void convert(const rowcol_array* given, std::optional<View>& mask) {
  if (given != nullptr) mask = view_of(given, "mask");
}
template <class Given, class Value>
requires std::is_arithmetic_v<Given>
void convert(Given given, Value& value) { value = static_cast<Value>(given); }

/// The C++ options with all the fields of the C ones, but for the `out` of further results.
template <class Options, class COptions>
Options converted(const COptions& given, rowcol_array*& result) {
  Options options;
  detail::for_each_field(detail::fields<Options>,
                         [&](const auto& field) { convert(field.of(given), field.of(options)); });
  if constexpr (requires { given.alpha_imag; }) {
    options.alpha.imag(given.alpha_imag);
    options.beta.imag(given.beta_imag);
  }
  return with_shared_fields(options, given, result);
}

/// The whole of a C function with one result. `operation` takes the C++ options.
template <class Options, class COptions, class Operation>
rowcol_status serve(const char* name, const COptions* given, const COptions& defaults, rowcol_array* result,
                    const Operation& operation) {
  return guarded(name, [&] {
    const auto options = converted<Options>(options_or(given, defaults), result);
    hand_over(operation(options), result);
  });
}

/// The same for several results, which `operation` returns as a struct of arrays.
template <class Options, class COptions, std::size_t N, class Operation>
rowcol_status serve(const char* name, const COptions* given, const COptions& defaults,
                    std::array<rowcol_array*, N> results, const Operation& operation) {
  return guarded(name, [&] {
    const COptions all = options_or(given, defaults);
    auto options = converted<Options>(all, results[0]);
    std::size_t next = 1;
    detail::for_each_field(detail::further_outs<Options>, [&](const auto& field) {
      field.of(options) = further_out(field.of(all), results[next++], field.name);
    });
    const auto found = operation(options);
    const auto arrays = detail::arrays_in(found);
    for (std::size_t i = 0; i < N; ++i) hand_over(*arrays[i], results[i]);
  });
}

}  // namespace rowcol::capi
