#include "call.hpp"

namespace rowcol::python {
namespace {

using nb::handle;

}  // namespace

void bind_windows(nb::module_& module) {
  define(module, "summed_area", [](handle a, handle out, handle device, handle stream) {
    Call call("summed_area", {a}, out, device, stream);
    const auto options = call.with_shared_fields(SummedAreaOptions{});
    return call.run([&] { return summed_area(call.input(), options); });
  });

  define(module, "rectangle_sums",
         [](handle table, handle rectangles, handle check, handle out, handle device, handle stream) {
           Call call("rectangle_sums", {table, rectangles}, out, device, stream);
           const auto options = call.with_shared_fields(RectangleSumsOptions{.check = is_true(check)});
           return call.run([&] { return rectangle_sums(call.input(0), call.input(1), options); });
         });

  define(module, "box_filter",
         [](handle a, handle radius, handle border, handle rounding, handle mask, handle dtype, handle out,
            handle device, handle stream) {
           const char* const name = "box_filter";
           Call call = mask.is_none() ? Call(name, {a}, out, device, stream)
                                      : Call(name, {a, mask}, out, device, stream);
           auto options = call.with_shared_fields(
               BoxFilterOptions{.radius = pair_of(name, "radius", radius),
                                .border = parse_text(name, "border", border, parse_border),
                                .rounding = parse_text(name, "rounding", rounding, parse_rounding)});
           if (!mask.is_none()) options.mask = call.input(1);
           if (!dtype.is_none()) options.dtype = parse_text(name, "dtype", dtype, parse_dtype);
           return call.run([&] { return box_filter(call.input(), options); });
         });

  define(module, "pool",
         [](handle a, handle size, handle stride, handle mode, handle dtype, handle rounding, handle out,
            handle device, handle stream) {
           Call call("pool", {a}, out, device, stream);
           const AxisPair window = pair_of("pool", "size", size);
           auto options = call.with_shared_fields(
               PoolOptions{.mode = parse_text("pool", "mode", mode, parse_pool_mode),
                           .rounding = parse_text("pool", "rounding", rounding, parse_rounding)});
           if (!dtype.is_none()) options.dtype = parse_text("pool", "dtype", dtype, parse_dtype);
           if (!stride.is_none()) options.stride = pair_of("pool", "stride", stride);
           return call.run([&] { return pool(call.input(), window, options); });
         });
}

}  // namespace rowcol::python
