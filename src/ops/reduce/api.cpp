#include <cmath>

#include "core/types.hpp"
#include "ops/reduce/axes.hpp"
#include "ops/reduce/run.hpp"
#include "ops/runtime/driver.hpp"
#include "rowcol/reduce.hpp"

namespace rowcol {
namespace {

struct Sum {
  const SumOptions& options;
  const View& a;
  Reduction reduction;
  ReducedShape reduced{a.shape, options};

  auto inputs() const { return std::array{Operand{&a, "a"}}; }

  Signature<1> describe() const {
    check_choice("accuracy", options.accuracy, Accuracy::high);
    const DType dtype = reduction == Reduction::mean ? floating_type(a.dtype) : sum_type(a.dtype);
    return {.results = {{{reduced.of_result(), dtype, &options.out}}}, .may_tile = a.size() > 0};
  }

  void run(Context& context, Results results) const {
    // The mean of nothing is 0/0. Every bit set is a NaN of either width.
    if (a.size() == 0) return context.fill(results[0], reduction == Reduction::mean ? 0xff : 0);
    run_reduction(context, a, request(results));
  }

  void run_in_tiles(Context& context, Results results) const {
    reduce_in_tiles(context, a, request(results));
  }

  ReduceRequest request(Results results) const {
    return {.reduction = reduction,
            .axes = reduced.axes(),
            .skip_nan = options.skip_nan,
            .accuracy = options.accuracy,
            .values = reduced.kept_part(results[0])};
  }
};

double ddof_of(const VarianceOptions& options) { return options.ddof; }
double ddof_of(const NormOptions& /*options*/) { return 0; }

template <class Options>
struct Moment {
  const Options& options;
  const View& a;
  Reduction reduction;
  double ddof = ddof_of(options);
  ReducedShape reduced{a.shape, options};

  auto inputs() const { return std::array{Operand{&a, "a"}}; }

  Signature<1> describe() const {
    if (std::isnan(ddof)) fail(ErrorKind::value, "ddof is NaN");
    return {.results = {{{reduced.of_result(), real_type(floating_type(a.dtype)), &options.out}}},
            .may_tile = a.size() > 0};
  }

  void run(Context& context, Results results) const {
    if (a.size() == 0) return context.fill(results[0], reduction == Reduction::norm || ddof < 0 ? 0 : 0xff);
    run_reduction(context, a, request(results));
  }

  void run_in_tiles(Context& context, Results results) const {
    reduce_in_tiles(context, a, request(results));
  }

  ReduceRequest request(Results results) const {
    return {.reduction = reduction,
            .axes = reduced.axes(),
            .skip_nan = options.skip_nan,
            .ddof = ddof,
            .values = reduced.kept_part(results[0])};
  }
};

enum class Wanted { values, indices, both };

void check_extremum(const View& a, ReducedAxes axes, const ExtremumOptions& options, Wanted wanted) {
  if (options.axes && wanted != Wanted::values)
    fail(ErrorKind::type,
         "positions are counted along one axis or over the whole array, not along a list of axes");
  if (is_complex(a.dtype) && !options.magnitude) {
    fail(ErrorKind::type, "{} values have no order; set magnitude to compare their absolute values",
         name_of(a.dtype));
  }
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (!axes.has(axis) || a.shape[axis] > 0) continue;
    fail(ErrorKind::value, "{} is empty ({}), so there is no element to choose",
         axes.all() ? "the array" : fmt::format("axis {}", axis), to_string(a.shape));
  }
  if (options.out_indices && wanted != Wanted::both) {
    fail(ErrorKind::value, "there is one result, which goes to out; out_indices must not be set");
  }
}

/// `chosen` are the extremes of the elements that are not NaN.
void reject_all_nan(Context& context, const View& chosen) {
  const char* const algorithm = context.trace().algorithm;
  const MutableView largest = context.temporary({}, chosen.dtype);
  run_reduction(context, chosen, {.reduction = Reduction::max, .magnitude = true, .values = largest});
  context.trace().algorithm = algorithm;
  Complex<double> value{};
  context.copy(largest, {&value, DType::complex128, {}, {}, Place::host()});
  if (std::isnan(value.re) || std::isnan(value.im))
    fail(ErrorKind::value, "All-NaN slice encountered, so there is no element to choose");
}

template <Wanted wanted>
struct FindExtremum {
  const ExtremumOptions& options;
  const View& a;
  Reduction reduction;
  ReducedShape reduced{a.shape, options};

  auto inputs() const { return std::array{Operand{&a, "a"}}; }

  auto describe() const {
    check_extremum(a, reduced.axes(), options, wanted);
    const Dims shape = reduced.of_result();
    if constexpr (wanted == Wanted::both) {
      return Signature<2>{
          {{{shape, a.dtype, &options.out}, {shape, DType::int64, &options.out_indices, "out_indices"}}}};
    } else {
      return Signature<1>{{{{shape, wanted == Wanted::values ? a.dtype : DType::int64, &options.out}}}};
    }
  }

  void run(Context& context, Results results) const {
    ReduceRequest request{reduction, reduced.axes(), options.skip_nan, options.magnitude};
    if (wanted != Wanted::indices) request.values = reduced.kept_part(results.front());
    if (wanted != Wanted::values) request.indices = reduced.kept_part(results.back());
    // A position alone cannot show that there was no number to choose.
    const bool checks = wanted == Wanted::indices && options.skip_nan && !is_integer(a.dtype);
    if (checks) {
      context.reject_capture("the check for all-NaN slices", "; use max_with_index or min_with_index");
      request.values = context.temporary(request.indices->shape, a.dtype);
    }
    if (context.streaming() != nullptr) {
      reduce_in_tiles(context, a, request);
    } else {
      run_reduction(context, a, request);
    }
    if (checks) reject_all_nan(context, *request.values);
  }

  void run_in_tiles(Context& context, Results results) const { run(context, results); }
};

}  // namespace

Array sum(const View& a, const SumOptions& options) { return drive<Sum>("sum", options, a, Reduction::sum); }

Array mean(const View& a, const SumOptions& options) {
  return drive<Sum>("mean", options, a, Reduction::mean);
}

Array var(const View& a, const VarianceOptions& options) {
  return drive<Moment<VarianceOptions>>("var", options, a, Reduction::var);
}

Array std(const View& a, const VarianceOptions& options) {
  return drive<Moment<VarianceOptions>>("std", options, a, Reduction::std);
}

Array norm(const View& a, const NormOptions& options) {
  return drive<Moment<NormOptions>>("norm", options, a, Reduction::norm);
}

Array max(const View& a, const ExtremumOptions& options) {
  return drive<FindExtremum<Wanted::values>>("max", options, a, Reduction::max);
}

Array min(const View& a, const ExtremumOptions& options) {
  return drive<FindExtremum<Wanted::values>>("min", options, a, Reduction::min);
}

Array argmax(const View& a, const ExtremumOptions& options) {
  return drive<FindExtremum<Wanted::indices>>("argmax", options, a, Reduction::max);
}

Array argmin(const View& a, const ExtremumOptions& options) {
  return drive<FindExtremum<Wanted::indices>>("argmin", options, a, Reduction::min);
}

ValuesAndIndices max_with_index(const View& a, const ExtremumOptions& options) {
  return as_struct<ValuesAndIndices>(
      drive<FindExtremum<Wanted::both>>("max_with_index", options, a, Reduction::max));
}

ValuesAndIndices min_with_index(const View& a, const ExtremumOptions& options) {
  return as_struct<ValuesAndIndices>(
      drive<FindExtremum<Wanted::both>>("min_with_index", options, a, Reduction::min));
}

}  // namespace rowcol
