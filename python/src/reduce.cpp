#include "call.hpp"

namespace rowcol::python {
namespace {

using nb::handle;

void bind_sum(nb::module_& module, const char* name, decltype(&sum) operation) {
  define(module, name, [=](handle a, handle axis, handle accuracy, handle out, handle device, handle stream) {
    Call call(name, {a}, out, device, stream);
    const auto options = call.with_shared_fields(SumOptions{
        .axis = axis_of(name, axis), .accuracy = parse_text(name, "accuracy", accuracy, parse_accuracy)});
    return call.run([&] { return operation(call.input(), options); });
  });
}

template <class Result>
void bind_extremum(nb::module_& module, const char* name,
                   Result (*operation)(const View&, const ExtremumOptions&)) {
  define(module, name,
         [=](handle a, handle axis, handle magnitude, handle out, handle device, handle stream) {
           Call call(name, {a}, out, device, stream, std::is_same_v<Result, Array> ? 1 : 2);
           const auto options = call.with_shared_fields(ExtremumOptions{
               .axis = axis_of(name, axis), .magnitude = is_true(magnitude), .out_indices = call.out(1)});
           return call.run([&] { return operation(call.input(), options); });
         });
}

}  // namespace

void bind_reductions(nb::module_& module) {
  bind_sum(module, "sum", sum);
  bind_sum(module, "mean", mean);
  bind_extremum(module, "max", max);
  bind_extremum(module, "min", min);
  bind_extremum(module, "argmax", argmax);
  bind_extremum(module, "argmin", argmin);
  bind_extremum(module, "max_with_index", max_with_index);
  bind_extremum(module, "min_with_index", min_with_index);
}

}  // namespace rowcol::python
