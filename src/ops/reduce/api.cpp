#include "core/options.hpp"
#include "core/types.hpp"
#include "ops/reduce/run.hpp"
#include "rowcol/reduce.hpp"

namespace rowcol {
namespace {

std::optional<int> checked(std::optional<int> axis, const View& a) {
  if (axis) axis = checked_axis(*axis, a.shape);
  return axis;
}

Dims reduced_shape(const View& a, std::optional<int> axis) {
  Dims shape;
  for (int level = 0; axis && level < a.rank(); ++level) {
    if (level != *axis) shape.push_back(a.shape[level]);
  }
  return shape;
}

int64_t terms_in_each_result(const View& a, std::optional<int> axis) {
  return axis ? a.shape[*axis] : a.size();
}

void reduce(Call& call, const View& a, const ReduceRequest& request) {
  if (call.is_tiled()) return reduce_in_tiles(call, a, request);
  run_reduction(call, a, request);
}

Array add_up(const char* name, Reduction reduction, const View& a, const SumOptions& given) {
  return naming_errors(name, [&] {
    const SumOptions options = with_defaults(given);
    Call call(name, {{&a, "a"}}, options);
    const std::optional<int> axis = checked(options.axis, a);
    check_choice("accuracy", options.accuracy, Accuracy::high);
    call.choose_device();
    if (a.size() > 0) call.allow_tiles();
    const MutableView result =
        call.result({reduced_shape(a, axis),
                     reduction == Reduction::mean ? floating_type(a.dtype) : sum_type(a.dtype), options.out});
    if (a.size() > 0) {
      reduce(call, a, {reduction, axis, false, options.accuracy, result});
    } else if (result.size() > 0) {
      // The mean of nothing is 0/0. Every bit set is a NaN of either width.
      call.fill(result, reduction == Reduction::mean ? 0xff : 0);
    }
    call.finish();
    return call.take_result();
  });
}

enum class Wanted { values, indices, both };

void check_extremum(const View& a, std::optional<int> axis, const ExtremumOptions& options, Wanted wanted) {
  if (is_complex(a.dtype) && !options.magnitude) {
    fail(ErrorKind::type, "{} values have no order; set magnitude to compare their absolute values",
         name_of(a.dtype));
  }
  if (terms_in_each_result(a, axis) == 0) {
    fail(ErrorKind::value, "{} is empty ({}), so there is no element to choose",
         axis ? fmt::format("axis {}", *axis) : "the array", to_string(a.shape));
  }
  if (options.out_indices && wanted != Wanted::both) {
    fail(ErrorKind::value, "there is one result, which goes to out; out_indices must not be set");
  }
}

ValuesAndIndices choose(const char* name, Reduction reduction, Wanted wanted, const View& a,
                        const ExtremumOptions& given) {
  return naming_errors(name, [&] {
    const ExtremumOptions options = with_defaults(given);
    Call call(name, {{&a, "a"}}, options);
    const std::optional<int> axis = checked(options.axis, a);
    check_extremum(a, axis, options, wanted);
    call.choose_device();
    call.allow_tiles();
    const Dims shape = reduced_shape(a, axis);
    ReduceRequest request{reduction, axis, options.magnitude};
    if (wanted != Wanted::indices) request.values = call.result({shape, a.dtype, options.out});
    if (wanted == Wanted::indices) request.indices = call.result({shape, DType::int64, options.out});
    if (wanted == Wanted::both)
      request.indices = call.result({shape, DType::int64, options.out_indices, "out_indices"});
    if (a.size() > 0) reduce(call, a, request);
    call.finish();
    return ValuesAndIndices{
        wanted == Wanted::indices ? Array() : call.take_result(),
        wanted == Wanted::values ? Array() : call.take_result(wanted == Wanted::both ? 1 : 0)};
  });
}

}  // namespace

Array sum(const View& a, const SumOptions& options) { return add_up("sum", Reduction::sum, a, options); }

Array mean(const View& a, const SumOptions& options) { return add_up("mean", Reduction::mean, a, options); }

Array max(const View& a, const ExtremumOptions& options) {
  return choose("max", Reduction::max, Wanted::values, a, options).values;
}

Array min(const View& a, const ExtremumOptions& options) {
  return choose("min", Reduction::min, Wanted::values, a, options).values;
}

Array argmax(const View& a, const ExtremumOptions& options) {
  return choose("argmax", Reduction::max, Wanted::indices, a, options).indices;
}

Array argmin(const View& a, const ExtremumOptions& options) {
  return choose("argmin", Reduction::min, Wanted::indices, a, options).indices;
}

ValuesAndIndices max_with_index(const View& a, const ExtremumOptions& options) {
  return choose("max_with_index", Reduction::max, Wanted::both, a, options);
}

ValuesAndIndices min_with_index(const View& a, const ExtremumOptions& options) {
  return choose("min_with_index", Reduction::min, Wanted::both, a, options);
}

}  // namespace rowcol
