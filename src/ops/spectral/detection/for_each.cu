#include "gpu/device/for_each.cuh"
#include "ops/spectral/detection/functors.hpp"

namespace rowcol::gpu {

template void launch_for_each(const Queue&, int64_t, const spectral::MarkPairs&);
template void launch_for_each(const Queue&, int64_t, const spectral::WriteScores&);
template void launch_for_each(const Queue&, int64_t, const spectral::WriteClasses&);

}  // namespace rowcol::gpu
