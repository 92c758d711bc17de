// A tile that holds whole lines gives their results. Any other gives the reducer's partial results, which the
// host merges and rounds once, as the kernels would have.

#include <tuple>

#include "core/host_memory.hpp"
#include "ops/reduce/moments.hpp"
#include "ops/reduce/numbers.hpp"
#include "ops/reduce/run.hpp"
#include "ops/runtime/scratch.hpp"
#include "ops/runtime/streaming/job.hpp"

namespace rowcol {
namespace {

/// The results that are wanted, in order.
std::vector<Out*> wanted_results(ReduceRequest& request) {
  std::vector<Out*> results{&request.values, &request.indices};
  std::erase_if(results, [](const Out* result) { return !*result; });
  return results;
}

/// `request`'s results may have any strides.
void reduce_whole_lines(Context& context, const View& a, ReduceRequest request) {
  ReduceRequest dense = request;
  for (Out* result : wanted_results(dense)) *result = kernel_target(context, {}, {}, result->value(), false);
  run_reduction(context, a, dense);
  for (std::size_t i = 0; const Out* result : wanted_results(dense))
    bring_home(context, result->value(), wanted_results(request)[i++]->value());
}

/// Its boxes have the kept axes first, so that the tiles of the same lines follow each other.
class TiledReduction {
 public:
  TiledReduction(const View& a, const ReduceRequest& request) : request_(request) {
    std::tie(a_, request_.axes) = kept_first(a, request.axes);
    while (kept_ < a.rank() && !request_.axes.has(kept_)) ++kept_;
  }

  std::vector<TileAxis> axes() const {
    std::vector<TileAxis> axes;
    axes.reserve(a_.rank());
    for (int axis = 0; axis < a_.rank(); ++axis) axes.push_back(free_axis(a_, axis));
    // Each partial result crosses the link, and should stand for many terms.
    int64_t terms = request_.axes.all() ? 1 : 512;
    for (int axis = a_.rank() - 1; axis >= kept_ && terms > 1; terms = ceil_div(terms, a_.shape[axis--]))
      axes[axis].grain = max(axes[axis].grain, terms);
    return axes;
  }

  Pieces pieces(const Box& box) const {
    Pieces pieces{{part_of(a_, box)}, {}};
    if (!has_whole_lines(box)) return pieces;
    ReduceRequest part = request_for(box);
    for (const Out* result : wanted_results(part)) pieces.outputs.push_back(result->value());
    return pieces;
  }

  void compute(const Tile& tile) {
    if (has_whole_lines(tile.box)) {
      ReduceRequest part = request_;
      for (std::size_t i = 0; Out * result : wanted_results(part)) *result = tile.outputs[i++];
      return reduce_whole_lines(tile.context, tile.inputs[0], part);
    }
    visit_host_reducer(request_, {}, [&](const auto& reducer) { merge_partials(tile, reducer); });
    if (std::ranges::all_of(reduced_axes(), [&](int axis) { return tile.box[axis].end() == a_.shape[axis]; }))
      store_totals(tile);
  }

 private:
  std::vector<int> reduced_axes() const {
    std::vector<int> axes;
    for (int axis = kept_; axis < a_.rank(); ++axis) axes.push_back(axis);
    return axes;
  }

  bool has_whole_lines(const Box& box) const {
    return std::ranges::all_of(reduced_axes(), [&](int axis) { return box[axis].count == a_.shape[axis]; });
  }

  Box kept_part(const Box& box) const { return {box.begin(), box.begin() + kept_}; }

  int64_t count_outputs(const Box& box) const {
    int64_t count = 1;
    for (const Range& range : kept_part(box)) count *= range.count;
    return count;
  }

  ReduceRequest request_for(const Box& box) const {
    ReduceRequest part = request_;
    for (Out* result : wanted_results(part)) *result = part_of(result->value(), kept_part(box));
    return part;
  }

  template <class Function>
  void visit_host_reducer(const ReduceRequest& request, Doubtful doubtful, const Function& function) const {
    ReduceProblem problem = request.problem(a_.dtype);
    for (const int axis : reduced_axes()) problem.geometry.reduced.size *= a_.shape[axis];
    if (request.is_exact(a_.dtype)) return visit_exact_sum(problem, doubtful, function);
    if (is_moment(problem.reduction)) return visit_moments(problem, function);
    takes_numbers_only(problem) ? visit_numbers(problem, function) : visit_reducer(problem, function);
  }

  /// From a position among a tile's terms.
  int64_t index_in_whole(int64_t index, const Box& box) const {
    int64_t whole = 0;
    int64_t stride = 1;
    for (int axis = a_.rank() - 1; axis >= kept_; index /= box[axis].count, stride *= a_.shape[axis--])
      whole += (box[axis].first + index % box[axis].count) * stride;
    return whole;
  }

  template <class Reducer>
  void merge_partials(const Tile& tile, const Reducer& /*reducer*/) {
    using Partial = typename Reducer::Partial;
    const int64_t count = count_outputs(tile.box);
    if (std::ranges::all_of(reduced_axes(), [&](int axis) { return tile.box[axis].first == 0; })) {
      totals_ = allocate_host(count * int64_t{sizeof(Partial)});
      std::fill_n(static_cast<Partial*>(totals_.get()), count, Reducer::start_partial());
    }
    Context& context = tile.context;
    auto* const on_gpu = temporary<Partial>(context, count);
    const Geometry geometry = run_reduction(context, tile.inputs[0], request_, on_gpu);
    std::vector<Partial> partials(count);
    download(context, on_gpu, partials.data(), count);
    for (int64_t line = 0; line < count; ++line) {
      Partial& partial = partials[line];
      const int64_t position = geometry.all ? 0 : geometry.line(line).position;
      if constexpr (requires { partial.index; })
        partial.index = index_in_whole(partial.index - (geometry.folds_outer ? position : 0), tile.box);
      Reducer::merge(static_cast<Partial*>(totals_.get())[position], partial);
    }
  }

  void store_totals(const Tile& tile) const {
    Workspace host;
    ReduceRequest strided = request_for(tile.box);
    ReduceRequest dense = strided;
    for (Out* result : wanted_results(dense))
      *result = host.temporary(result->value().shape, result->value().dtype, Place::host());
    const int64_t count = count_outputs(tile.box);
    uint64_t doubts = 0;
    std::vector<int64_t> doubtful(count);
    visit_host_reducer(dense, {&doubts, doubtful.data()}, [&]<class Reducer>(const Reducer& reducer) {
      for (int64_t i = 0; i < count; ++i)
        reducer.store(static_cast<typename Reducer::Partial*>(totals_.get())[i], i);
    });
    if (doubts > 0) {
      // Settling an exact sum takes all its terms again, and the CPU has them at hand.
      Context on_cpu(host, Place::host(), tile.context.trace());
      return reduce_whole_lines(on_cpu, part_of(a_, kept_part(tile.box)), strided);
    }
    for (std::size_t i = 0; const Out* result : wanted_results(dense))
      host.copy(result->value(), wanted_results(strided)[i++]->value());
  }

  View a_;
  ReduceRequest request_;
  int kept_ = 0;
  std::shared_ptr<void> totals_;  ///< A partial result for each of the current lines.
};

}  // namespace

void reduce_in_tiles(Context& context, const View& a, const ReduceRequest& request) {
  TiledReduction reduction(a, request);
  run_job(context, {.axes = reduction.axes(),
                    .pieces = [&](const Box& box) { return reduction.pieces(box); },
                    .compute = [&](const Tile& tile) { reduction.compute(tile); },
                    .writes_on_host = true});
}

}  // namespace rowcol
