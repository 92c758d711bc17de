#include "gpu/device/for_each.cuh"
#include "ops/spectral/functors.hpp"
#include "ops/spectral/purified/functors.hpp"
#include "ops/spectral/unmix/angle_functors.hpp"

namespace rowcol::gpu {

using namespace spectral;

template void launch_for_each(const Queue&, int64_t, const WriteWords&);
template void launch_for_each(const Queue&, int64_t, const ReadMask&);
template void launch_for_each(const Queue&, int64_t, const GatherPixels&);
template void launch_for_each(const Queue&, int64_t, const WriteEndmembers&);
template void launch_for_each(const Queue&, int64_t, const MarkRivals&);
template void launch_for_each(const Queue&, int64_t, const purified::MeasureBrightness&);
template void launch_for_each(const Queue&, int64_t, const purified::AddSquares&);
template void launch_for_each(const Queue&, int64_t, const purified::MarkPixels&);
template void launch_for_each(const Queue&, int64_t, const purified::DampCoordinates&);
template void launch_for_each(const Queue&, int64_t, const purified::MeasureHeights&);
template void launch_for_each(const Queue&, int64_t, const purified::ReadBands&);
template void launch_for_each(const Queue&, int64_t, const ListDirections&);
template void launch_for_each(const Queue&, int64_t, const WriteAngles&);

}  // namespace rowcol::gpu
