// The stages from which rowcol._dask builds its graphs.

#include "rowcol/detail/blocks.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "call.hpp"

namespace rowcol::python {
namespace {

using nb::handle;

/// The arguments of `endmembers` that all stages of one search share.
struct Search {
  std::optional<std::int64_t> count;
  EndmemberMethod method;
  std::uint64_t seed;
  std::optional<std::vector<std::int64_t>> bands;
  std::optional<double> ignore_value;

  explicit Search(handle tuple)
      : count(nb::cast<decltype(count)>(tuple[0])),
        method(parse_text("endmembers", "method", tuple[1], parse_endmember_method)),
        seed(nb::cast<std::uint64_t>(tuple[2])),
        bands(nb::cast<decltype(bands)>(tuple[3])),
        ignore_value(nb::cast<decltype(ignore_value)>(tuple[4])) {}

  EndmembersOptions options(Call& call, std::optional<std::int64_t> first = {}) const {
    EndmembersOptions own{
        .count = count, .method = method, .first = first, .seed = seed, .ignore_value = ignore_value};
    if (bands) own.bands = *bands;
    call.expect_long_work();
    return call.with_shared_fields(own);
  }
};

template <class Result>
void bind_search(nb::module_& module, const char* name,
                 Result (*operation)(const View&, const View&, const EndmembersOptions&)) {
  define(module, name,
         [=](handle pixels, handle summary, handle arguments, std::optional<std::int64_t> first, handle mask,
             handle device) {
           constexpr std::size_t results = std::is_same_v<Result, Array> ? 1 : 3;
           Call call("endmembers", {pixels, mask.is_none() ? pixels : mask}, nb::none(), device, nb::none(),
                     results);
           const Search search(arguments);
           EndmembersOptions options = search.options(call, first);
           if (!mask.is_none()) options.mask = call.mask(1);
           const View whole = view_of_described(summary);
           return call.run([&] { return operation(call.input(), whole, options); });
         });
}

}  // namespace

void bind_blocks(nb::module_& module) {
  define(module, "exact_words", [](handle a, std::optional<int> axis) {
    Call call("sum", {a}, nb::none(), nb::none(), nb::none());
    const auto options = call.with_shared_fields(SumOptions{.axis = axis});
    return call.run([&] { return detail::exact_words(call.input(), options); });
  });
  define(module, "round_words", [](handle words, const std::string& dtype, std::int64_t divisor) {
    Call call("sum", {words}, nb::none(), nb::none(), nb::none());
    const auto options = call.with_shared_fields(SumOptions());
    return call.run([&] { return detail::round_words(call.input(), parse_dtype(dtype), divisor, options); });
  });
  define(module, "moment_states",
         [](const std::string& result, handle a, const std::vector<int>& axes, bool skip_nan, handle device) {
           Call call(result.c_str(), {a}, nb::none(), device, nb::none());
           const auto options = call.with_shared_fields(
               VarianceOptions{.axes = Dims(axes.begin(), axes.end()), .skip_nan = skip_nan});
           return call.run([&] { return detail::moment_states(call.input(), result, options); });
         });
  define(module, "merge_states",
         [](const std::string& result, handle states, const std::string& dtype, double ddof, bool skip_nan,
            bool is_last) {
           Call call(result.c_str(), {states}, nb::none(), nb::none(), nb::none());
           const auto options = call.with_shared_fields(VarianceOptions{.skip_nan = skip_nan, .ddof = ddof});
           return call.run([&] {
             return detail::merge_states(call.input(), result, parse_dtype(dtype), is_last, options);
           });
         });

  define(module, "summarize_cube", [](handle block, handle arguments, handle mask, handle device) {
    Call call("endmembers", {block, mask.is_none() ? block : mask}, nb::none(), device, nb::none());
    const Search search(arguments);
    EndmembersOptions options = search.options(call);
    if (!mask.is_none()) options.mask = call.mask(1);
    return call.run([&] { return detail::summarize_cube(call.input(), options); });
  });
  const auto bind_on_summaries = [&](const char* name, auto operation) {
    define(module, name, [=](handle summaries, handle arguments) {
      Call call("endmembers", {summaries}, nb::none(), nb::none(), nb::none());
      const Search search(arguments);
      const EndmembersOptions options = search.options(call);
      return call.run([&] { return operation(call.input(), options); });
    });
  };
  bind_on_summaries("merge_summaries", detail::merge_summaries);
  bind_on_summaries("count_summarized", detail::count_summarized);
  bind_search(module, "find_contenders", detail::find_contenders);
  bind_search(module, "endmembers_among", detail::endmembers_among);
}

}  // namespace rowcol::python
