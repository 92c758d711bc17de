#include "ops/call.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/options.hpp"
#include "core/settings.hpp"

namespace rowcol {

Call::Call(const char* operation, std::initializer_list<Operand> inputs, Device device, Stream stream,
           Allocator allocator)
    : operation_(operation),
      device_(device.kind == Device::Kind::unset ? settings().device : device),
      stream_(stream),
      allocator_(allocator),
      home_(inputs.begin()->view->place) {
  check_choice("device kind", device.kind, Device::Kind::gpu);
  std::size_t count = 0;
  for (const auto& [view, role] : inputs) {
    check_view(*view, role);
    if (view->place != home_) {
      fail(ErrorKind::value, "the inputs are in different places: {} is on {} and {} on {}; copy one over",
           inputs.begin()->role, to_string(home_), role, to_string(view->place));
    }
    inputs_.at(count++) = view;
  }
}

void Call::choose_device(const Arithmetic& arithmetic) {
  if (home_.is_gpu()) {
    if (device_.gpu_index >= 0 && device_.gpu_index != home_.gpu_index) {
      fail(ErrorKind::value, "the data is on {}, but device is gpu:{}", to_string(home_), device_.gpu_index);
    }
    workspace_.open_gpu(home_.gpu_index, stream_, false);
    if (device_.kind != Device::Kind::cpu) place_ = home_;
  } else if (device_.kind == Device::Kind::gpu ||
             (device_.kind == Device::Kind::automatic && gpu_finishes_first(arithmetic))) {
    place_ = Place::gpu(device_.gpu_index >= 0 ? device_.gpu_index : gpu::current_index());
    workspace_.open_gpu(place_.gpu_index, stream_, true);
  }
}

bool Call::overlaps_an_input(const View& view) const {
  return std::any_of(inputs_.begin(), inputs_.end(),
                     [&](const View* input) { return input != nullptr && may_overlap(*input, view); });
}

MutableView Call::result(const ResultSpec& spec) {
  if (spec.out) check_out(*spec.out, spec.role, spec.shape, spec.dtype, home_);
  for (const Result& earlier : results()) {
    if (spec.out && may_share_bytes(earlier.array, *spec.out)) {
      fail(ErrorKind::value, "{} shares memory with another result", spec.role);
    }
  }
  Result& result = results_.at(result_count_++);
  result.array =
      spec.out ? Array(*spec.out, nullptr) : workspace_.new_array(spec.shape, spec.dtype, home_, allocator_);
  const View target = result.array;
  const bool suits =
      is_aligned(target) &&
      (!spec.out || ((spec.is_writable ? spec.is_writable(result.array) : is_row_major(target)) &&
                     !overlaps_an_input(target)));
  if (place_ == home_ && suits) return result.array;
  const MutableView& stand_in = result.stand_in.emplace(workspace_.temporary(spec.shape, spec.dtype, place_));
  if (spec.reads_old_values) workspace_.copy(target, stand_in);
  return stand_in;
}

View Call::readable(const View& input) {
  if (input.place == place_ && is_aligned(input)) return input;
  return workspace_.copy_to(place_, input);
}

MutableView Call::packed(const View& view, DType dtype, bool conjugate) {
  MutableView result = temporary(view.shape, dtype);
  workspace_.copy(view, result, conjugate);
  return result;
}

View Call::zeros(const Dims& shape, DType dtype) {
  const MutableView result = temporary(shape, dtype);
  fill(result, 0);
  return result;
}

void Call::start_timer() {
  timing_ = profiling_ && (gpu() == nullptr || !gpu()->is_capturing());
  if (!timing_) return;
  if (gpu() != nullptr) return gpu()->start_timer();
  kernel_seconds_ -= now_seconds();
}

void Call::stop_timer() {
  if (timing_) kernel_seconds_ += gpu() != nullptr ? gpu()->stop_timer() : now_seconds();
}

void Call::finish() {
  for (const Result& result : results()) {
    if (result.stand_in) workspace_.copy(*result.stand_in, result.array);
  }
  if (home_.is_gpu()) {
    for (const Result& result : results()) workspace_.protect(result.array);
    for (const View* input : inputs_) {
      if (input != nullptr) workspace_.protect(*input);
    }
  }
  if (!profiling_) return;
  const gpu::Queue* queue = workspace_.queue();
  publish({operation_, place_.is_gpu() ? to_string(place_) : "cpu", algorithm_, now_seconds() - started_,
           kernel_seconds_, workspace_.transfer_seconds(), queue == nullptr ? 0 : queue->bytes_taken()});
}

}  // namespace rowcol
