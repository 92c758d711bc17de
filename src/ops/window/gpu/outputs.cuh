#pragma once

// How a thread finishes and writes a run of neighbouring outputs.
//
// The kernels have time for some 30 instructions a pixel, and a register that spills in their loops waits
// behind the loads in flight. So the usual cases are straight code, and the general one stays out of line.

#include "ops/window/gpu/reducers.cuh"

namespace rowcol::window {

/// Where a run's first output goes, and which way the others follow.
struct RunTarget {
  int64_t row;
  int64_t column;
  int64_t channel;
  bool is_vertical;
  int image;

  ROWCOL_HOST_DEVICE RunTarget moved_by(int64_t outputs) const {
    return {row + (is_vertical ? outputs : 0), column + (is_vertical ? 0 : outputs), channel, is_vertical,
            image};
  }
  ROWCOL_HOST_DEVICE char* in(const Image& target) const {
    return target.from(image).at(row, column * target.channels + channel);
  }
};

/// For the outputs of one row or column whose windows do not shrink along it.
__device__ __forceinline__ RealSum::Scale scale_along(const Pass& pass, RunTarget line) {
  const AxisCount& down = pass.finish.down;
  const AxisCount& across = pass.finish.across;
  return {pass, line.is_vertical ? down.cells * across.at(line.column) : down.at(line.row) * across.cells};
}

/// Hands `take` each output's number and element.
template <class Reducer, class Value, int N, class Take>
__device__ __forceinline__ void scale_run(const Reducer& reducer, const Image& target,
                                          const RealSum::Scale& scale, const Value (&values)[N],
                                          const Take& take) {
  visit_written<Reducer>(target, [&]<class T>(Tag<T>) {
    ROWCOL_UNROLL
    for (int j = 0; j < N; ++j)
      take(j, scaled<T>(finisher_of(reducer), scale, static_cast<FinalValue<Reducer>>(values[j])));
  });
}

template <class Reducer, class Value, int N>
__device__ __forceinline__ void store_scaled(const Reducer& reducer, const Image& target,
                                             const RealSum::Scale& scale, char* to, int64_t step, int count,
                                             const Value (&values)[N]) {
  if (count == N) {
    scale_run(reducer, target, scale, values, [&](int, auto element) {
      gpu::store_whole(to, element);
      to += step;
    });
  } else {
    scale_run(reducer, target, scale, values, [&](int j, auto element) {
      if (j < count) gpu::store_whole(to, element);
      to += step;
    });
  }
}

/// Whether a line's outputs can go through `divide_shrunk`, which counts in 32 bits.
template <class Reducer>
ROWCOL_HOST_DEVICE bool has_simple_counts(const Pass& pass) {
  return can_scale<Finisher<Reducer>>(pass) &&
         fits_32_bits(pass.whole_count() | pass.finish.down.length | pass.finish.across.length);
}

/// Divides the sums of the outputs from `first` on, whose windows shrink `along` the line and have `across`
/// cells across it. Much of the image shrinks a wide window, so this is no rare case.
template <int N>
__device__ __forceinline__ void divide_shrunk(const Pass& pass, const AxisCount& along, int first, int across,
                                              double (&sums)[N]) {
  const auto radius = static_cast<int>(along.shrinking_radius);
  const int radius_after = radius == 0 ? 0 : static_cast<int>(along.cells) - 1 - radius;
  const int after = static_cast<int>(along.length) - 1 - first;
  const bool is_whole = is_integer(pass.target.dtype);
  const int halves = is_whole && pass.finish.rounding == Rounding::nearest ? ~0 : 0;
  const double half = is_whole ? 0.5 : 0;
  const auto divide_each = [&](const auto& divide) {
    ROWCOL_UNROLL
    for (int j = 0; j < N; ++j)
      sums[j] = divide(sums[j], across * (min(first + j, radius) + min(after - j, radius_after) + 1));
  };
  if (pass.target.dtype == DType::float32)
    return divide_each([](double sum, int cells) { return sum * gpu::near_reciprocal(cells); });
  divide_each([&](double sum, int cells) {
    return RealSum::Scale::quotient(sum + std::copysign(half + (cells >> 1 & halves), sum), cells,
                                    gpu::near_reciprocal(cells));
  });
}

template <class Reducer, class Value>
ROWCOL_DEVICE_CALL void finish_each(Reducer reducer, const Pass& pass, RunTarget to, int count,
                                    const Value* values, int stride, char* destination, int64_t step) {
  ROWCOL_KEEP_LOOP
  for (int j = 0; j < count; ++j, to = to.moved_by(1), destination += step) {
    const auto value = finished<Finisher<Reducer>>(pass, static_cast<FinalValue<Reducer>>(values[j * stride]),
                                                   to.row, to.column, to.channel);
    visit_written<Reducer>(pass.target, [&]<class T>(Tag<T>) {
      *reinterpret_cast<T*>(destination) = finisher_of(reducer).template lower<T>(value);
    });
  }
}

/// Finishes and writes `count` consecutive outputs, whose values are `stride` apart, to global or shared
/// memory.
template <class Reducer, class Value>
__device__ __forceinline__ void store_apart(Reducer reducer, const Pass& pass, RunTarget to, int count,
                                            const Value* values, int stride, char* destination,
                                            int64_t step) {
  // The channel only finds the surplus. Letting it stand for the image too spares the call a register.
  to.channel += to.image * pass.finish.surplus.ends.image_pitch / int64_t{sizeof(FinalValue<Reducer>)};
  to.image = 0;
  finish_each(reducer, pass, to, count, values, stride, destination, step);
}

/// A copy for functions that index it. Giving them the run itself would keep it out of registers everywhere.
template <class Value, int N>
struct InMemory {
  Value values[N];

  __device__ __forceinline__ explicit InMemory(const Value (&run)[N]) {
    ROWCOL_UNROLL
    for (int j = 0; j < N; ++j) values[j] = run[j];
  }
};

/// Writes those of the `cells` windows from `start` on that exist and that the stride keeps. `line` is the
/// target of their line's first window.
template <class Reducer, class Value>
__device__ __forceinline__ void store_kept(const Reducer& reducer, const Pass& pass, RunTarget line,
                                           int64_t start, int cells, const Value* values) {
  const AxisWindow& axis = line.is_vertical ? pass.down : pass.across;
  const auto outputs_before = [&](int64_t position) {
    return axis.stride == 1 ? position : ceil_div(position, axis.stride);
  };
  const int64_t first = outputs_before(start);
  const int64_t count = min(outputs_before(start + cells), axis.outputs) - first;
  if (count <= 0) return;
  const Image& target = pass.target;
  const RunTarget to = line.moved_by(first);
  store_apart(reducer, pass, to, static_cast<int>(count), values + (first * axis.stride - start),
              clamped(axis.stride, 1, cells), to.in(target),
              to.is_vertical ? target.pitch : target.channels * target.element_bytes);
}

}  // namespace rowcol::window
