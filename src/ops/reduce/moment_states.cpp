// Variances and norms in a form that can be merged across the blocks of an array.

#include "core/types.hpp"
#include "ops/reduce/axes.hpp"
#include "ops/reduce/moments.hpp"
#include "ops/reduce/run.hpp"
#include "ops/runtime/driver.hpp"
#include "rowcol/detail/blocks.hpp"

namespace rowcol::detail {
namespace {

Reduction parse_moment(std::string_view name) {
  constexpr std::array moments{Reduction::var, Reduction::std, Reduction::norm};
  return moments[parse_choice<std::size_t>("result", name, {"var", "std", "norm"})];
}

int64_t words_in_states(DType dtype) { return words_in_state * (is_complex(dtype) ? 2 : 1); }

struct MomentStates {
  const VarianceOptions& options;
  const View& a;
  std::string_view result;
  ReducedShape reduced{a.shape, options};

  auto inputs() const { return std::array{Operand{&a, "a"}}; }

  Signature<1> describe() const {
    if (a.size() == 0) fail(ErrorKind::value, "a block is empty");
    Dims shape = reduced.of_result();
    shape.push_back(words_in_states(a.dtype));
    return {{{{shape, DType::int64, &options.out}}}};
  }

  void run(Context& context, Results results) const {
    run_reduction(context, a,
                  {.reduction = parse_moment(result),
                   .axes = reduced.axes(),
                   .skip_nan = options.skip_nan,
                   .indices = results[0]});
  }
};

struct MergeStates {
  const VarianceOptions& options;
  const View& states;
  std::string_view result;
  DType dtype;
  bool is_last;

  auto inputs() const { return std::array{Operand{&states, "the states"}}; }
  static Device device() { return "cpu"; }

  Signature<1> describe() const {
    check_dtype(dtype);
    if (states.dtype != DType::int64 || states.rank() < 2 ||
        states.shape[states.rank() - 1] != words_in_states(dtype))
      fail(ErrorKind::value, "these are not the states of {} terms", name_of(dtype));
    const Dims shape(states.shape.begin() + 1, states.shape.end() - (is_last ? 1 : 0));
    return {{{{shape, is_last ? real_type(floating_type(dtype)) : DType::int64, &options.out}}}};
  }

  void run(Context& context, Results results) const {
    const ReduceProblem problem{.reduction = parse_moment(result),
                                .dtype = floating_type(dtype),
                                .values = results[0].data,
                                .indices = is_last ? nullptr : results[0].as<int64_t>(),
                                .skip_nan = options.skip_nan,
                                .ddof = options.ddof};
    const void* const packed = context.packed(states, states.dtype).data;
    const int64_t outputs = results[0].size() / (is_last ? 1 : words_in_states(dtype));
    visit_moments(problem, [&]<class Reducer>(const Reducer& reducer) {
      if constexpr (!std::is_integral_v<typename Reducer::Element>) {
        for (int64_t output = 0; output < outputs; ++output) {
          auto total = Reducer::start_partial();
          for (int64_t block = 0; block < states.shape[0]; ++block)
            Reducer::merge(total, static_cast<const decltype(total)*>(packed)[block * outputs + output]);
          reducer.store(total, output);
        }
      }
    });
  }
};

}  // namespace

Array moment_states(const View& a, std::string_view result, const VarianceOptions& options) {
  return drive<MomentStates>("moment_states", options, a, result);
}

Array merge_states(const View& states, std::string_view result, DType dtype, bool is_last,
                   const VarianceOptions& options) {
  return drive<MergeStates>("merge_states", options, states, result, dtype, is_last);
}

}  // namespace rowcol::detail
