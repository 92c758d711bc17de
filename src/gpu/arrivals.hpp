#pragma once

#include "gpu/gpu.hpp"

namespace rowcol::gpu {

inline constexpr int arrival_counter_count = 512;

/// Counters by which the blocks of a kernel on this queue can tell which of them ends last. They are 0, and
/// the kernel must leave them so. They come with the stream's reserve of scratch, so this is null unless the
/// queue holds that.
std::uint64_t* arrival_counters(Queue& queue);

}  // namespace rowcol::gpu
