#pragma once

// Each operation's own options, listed once for the C, Python and command-line front ends. It is no part of
// the public interface. `out`, `device`, `stream` and `allocator` are common to all, and are not listed.

#include <array>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "rowcol/rowcol.hpp"

namespace rowcol::detail {

/// How the command offers a field. One without `help` it does not offer, or it reads by itself.
struct Flag {
  const char* value = "";  ///< What the help calls its value; empty for a switch.
  const char* help = nullptr;
  const char* name = nullptr;  ///< By default the field's, with hyphens.
  std::int64_t lowest = 0;     ///< For a pair of numbers.
};

template <class Member>
struct Field {
  const char* name;
  Member of;  ///< Finds it in the C++ options or in the C ones, where it has the same name.
  Flag flag;
};

template <class Member>
constexpr Field<Member> field(const char* name, Member of, Flag flag) {
  return {name, of, flag};
}

#define ROWCOL_FIELD(name, ...) \
  field(#name, [](auto& options) -> auto& { return options.name; }, {__VA_ARGS__})

/// In the order in which the Python functions pass them.
template <class Options>
inline constexpr std::tuple<> fields{};

/// The `out` of each result after the first.
template <class Options>
inline constexpr std::tuple<> further_outs{};

template <class Tuple, class Function>
void for_each_field(const Tuple& all, const Function& function) {
  std::apply([&](const auto&... each) { (function(each), ...); }, all);
}

/// The members of a struct of two to four results.
template <class Results>
auto arrays_in(const Results& results) {
  if constexpr (sizeof(Results) == 2 * sizeof(Array)) {
    const auto& [first, second] = results;
    return std::array{&first, &second};
  } else if constexpr (sizeof(Results) == 3 * sizeof(Array)) {
    const auto& [first, second, third] = results;
    return std::array{&first, &second, &third};
  } else {
    const auto& [first, second, third, fourth] = results;
    return std::array{&first, &second, &third, &fourth};
  }
}

/// A reduction's `axis` and `axes`, which are one argument in Python and one flag.
template <class Options>
struct AxisOrAxes {
  Options& options;
};

inline constexpr auto axis_field =
    field("axis", []<class Options>(Options& options) { return AxisOrAxes<Options>{options}; },
          {"N[,N...]", "0 gives one result a column, 1 one a row (default: one for all)"});
inline constexpr auto keepdims_field = ROWCOL_FIELD(keepdims, "", "Keep the reduced axes, with length 1");
inline constexpr auto skip_nan_field = ROWCOL_FIELD(skip_nan, "", "Leave out the elements that are NaN");
inline constexpr auto alpha_field =
    ROWCOL_FIELD(alpha, "X", "Scales the product; may be complex, as 1+2j (default: 1)");
inline constexpr auto beta_field = ROWCOL_FIELD(beta, "X", "Scales what the output file holds (default: 0)");
inline constexpr auto rounding_field =
    ROWCOL_FIELD(rounding, "NAME", "For integer means: truncate (the default) or nearest");
inline constexpr auto image_axes_field =
    ROWCOL_FIELD(axes, "R,C", "The axes of the rows and the columns; -2,-1 for a stack (default: 0,1)");
inline constexpr Flag op_flag{"OP", "none, transpose or adjoint"};
inline constexpr auto check_field =
    ROWCOL_FIELD(check, "", "Give NaN for a matrix that fails, and no error", "no-check");
inline constexpr auto upper_field = ROWCOL_FIELD(upper, "", "Use the upper triangle, not the lower");
inline constexpr auto rcond_field =
    ROWCOL_FIELD(rcond, "X", "Singular values up to this share of the largest count as zero");
inline constexpr std::tuple band_fields{ROWCOL_FIELD(bands), ROWCOL_FIELD(ignore_value)};
inline constexpr auto cube_fields = std::tuple_cat(std::tuple{ROWCOL_FIELD(mask)}, band_fields);

template <>
inline constexpr std::tuple fields<SumOptions>{
    axis_field, ROWCOL_FIELD(accuracy, "LEVEL", "standard, or high for the exact result rounded once"),
    keepdims_field, skip_nan_field};

template <>
inline constexpr std::tuple fields<ExtremumOptions>{
    axis_field, ROWCOL_FIELD(magnitude, "", "Compare absolute values; complex input requires it"),
    keepdims_field, skip_nan_field};
template <>
inline constexpr std::tuple further_outs<ExtremumOptions>{ROWCOL_FIELD(out_indices)};

template <>
inline constexpr std::tuple fields<VarianceOptions>{
    axis_field, ROWCOL_FIELD(ddof, "X", "The divisor is the number of terms less this (default: 0)"),
    keepdims_field, skip_nan_field};
template <>
inline constexpr std::tuple fields<NormOptions>{axis_field, keepdims_field, skip_nan_field};

template <>
inline constexpr std::tuple fields<TransposeOptions>{
    ROWCOL_FIELD(conjugate, "", "Also conjugate complex values")};

template <>
inline constexpr std::tuple fields<MatmulOptions>{
    alpha_field,
    beta_field,
    ROWCOL_FIELD(op_a, op_flag),
    ROWCOL_FIELD(op_b, op_flag),
    ROWCOL_FIELD(accuracy, "LEVEL", "standard, or high for twice the precision in the sums"),
    ROWCOL_FIELD(algorithm, "NAME", "auto, or vendor for plain BLAS or cuBLAS arithmetic")};

template <>
inline constexpr std::tuple fields<SpmvOptions>{alpha_field, beta_field, ROWCOL_FIELD(op, op_flag)};

template <>
inline constexpr std::tuple fields<SummedAreaOptions>{image_axes_field};
template <>
inline constexpr std::tuple fields<RectangleSumsOptions>{ROWCOL_FIELD(check), image_axes_field};

template <>
inline constexpr std::tuple fields<BoxFilterOptions>{
    ROWCOL_FIELD(radius, "N|RxC", "Pixels to each side (default: 1)"),
    ROWCOL_FIELD(border, "NAME", "shrink (the default), reflect, nearest, constant, mirror or wrap"),
    rounding_field,
    ROWCOL_FIELD(mask, "FILE", "Pixels that are zero in it join no mean and keep their value"),
    ROWCOL_FIELD(dtype, "TYPE", "The result's element type (default: the image's)", "to"),
    ROWCOL_FIELD(size, .value = "N|RxC", .help = "The window's size, in place of --radius; may be even",
                 .lowest = 1),
    image_axes_field};

template <>
inline constexpr std::tuple fields<PoolOptions>{
    ROWCOL_FIELD(stride, .value = "N|RxC", .help = "From one window to the next (default: the size)",
                 .lowest = 1),
    ROWCOL_FIELD(mode, "NAME", "max (the default), min, mean or sum"),
    ROWCOL_FIELD(dtype, "TYPE", "The element type of means (default: float64 for integers)", "to"),
    rounding_field, image_axes_field};

template <>
inline constexpr std::tuple fields<SolveOptions>{
    ROWCOL_FIELD(check, "", "Give NaN for a singular matrix, and no error", "no-check"),
    ROWCOL_FIELD(op, op_flag)};
template <>
inline constexpr std::tuple further_outs<LuOptions>{ROWCOL_FIELD(out_pivots)};
template <>
inline constexpr std::tuple further_outs<SlogdetOptions>{ROWCOL_FIELD(out_logs)};
template <>
inline constexpr std::tuple further_outs<EighOptions>{ROWCOL_FIELD(out_vectors)};
template <>
inline constexpr std::tuple fields<EighOptions>{upper_field, check_field};
template <>
inline constexpr std::tuple fields<EigvalshOptions>{upper_field, check_field};

template <>
inline constexpr std::tuple fields<CholeskyOptions>{upper_field, check_field};
template <>
inline constexpr std::tuple fields<ChoSolveOptions>{upper_field};
template <>
inline constexpr std::tuple fields<SolveTriangularOptions>{
    ROWCOL_FIELD(lower, "", "Use the lower triangle, not the upper"), ROWCOL_FIELD(op, op_flag),
    ROWCOL_FIELD(unit_diagonal, "", "Take the diagonal as 1"), check_field};
template <>
inline constexpr std::tuple fields<QrOptions>{
    ROWCOL_FIELD(mode, "NAME", "reduced (the default), complete, or r for R alone")};
template <>
inline constexpr std::tuple further_outs<QrOptions>{ROWCOL_FIELD(out_r)};
template <>
inline constexpr std::tuple fields<SvdOptions>{
    ROWCOL_FIELD(full_matrices, "", "Only as many singular vectors as values", "reduced"), check_field};
template <>
inline constexpr std::tuple further_outs<SvdOptions>{ROWCOL_FIELD(out_values), ROWCOL_FIELD(out_vh)};
template <>
inline constexpr std::tuple fields<SvdvalsOptions>{check_field};
template <>
inline constexpr std::tuple fields<LstsqOptions>{rcond_field, check_field};
template <>
inline constexpr std::tuple further_outs<LstsqOptions>{ROWCOL_FIELD(out_residuals), ROWCOL_FIELD(out_rank),
                                                       ROWCOL_FIELD(out_singular_values)};
template <>
inline constexpr std::tuple fields<PinvOptions>{rcond_field, check_field};

template <>
inline constexpr auto fields<EndmembersOptions> = std::tuple_cat(
    std::tuple{ROWCOL_FIELD(count), ROWCOL_FIELD(method), ROWCOL_FIELD(first), ROWCOL_FIELD(seed)},
    cube_fields);
template <>
inline constexpr std::tuple further_outs<EndmembersOptions>{ROWCOL_FIELD(out_spectra),
                                                            ROWCOL_FIELD(out_log_volumes)};
template <>
inline constexpr auto fields<CountEndmembersOptions> = std::tuple_cat(std::tuple{ROWCOL_FIELD(method)},
                                                                      cube_fields);
template <>
inline constexpr auto fields<UnmixOptions> = std::tuple_cat(std::tuple{ROWCOL_FIELD(constraint)},
                                                            cube_fields);
template <>
inline constexpr auto fields<ResidualOptions> = cube_fields;
template <>
inline constexpr auto fields<SpectralAngleOptions> = band_fields;

template <>
inline constexpr auto fields<ClassifyOptions> = std::tuple_cat(std::tuple{ROWCOL_FIELD(max_angle)},
                                                               cube_fields);
template <>
inline constexpr auto fields<ComponentsOptions> = cube_fields;
template <>
inline constexpr std::tuple further_outs<ComponentsOptions>{
    ROWCOL_FIELD(out_components), ROWCOL_FIELD(out_variances), ROWCOL_FIELD(out_mean)};
template <>
inline constexpr auto fields<DetectOptions> =
    std::tuple_cat(std::tuple{ROWCOL_FIELD(target), ROWCOL_FIELD(method)}, cube_fields);

#undef ROWCOL_FIELD

/// The value of an enumeration that has this name in Python and on the command line.
template <class Enum>
Enum parse_name(std::string_view name) {
  const auto parsers = std::make_tuple(
      parse_accuracy, parse_border, parse_constraint, parse_detector, parse_dtype, parse_op, parse_pool_mode,
      parse_rounding, parse_endmember_method, parse_count_method, parse_matmul_algorithm, parse_qr_mode);
  return std::get<Enum (*)(std::string_view)>(parsers)(name);
}

}  // namespace rowcol::detail
