// The tables of a stack of narrow images. A warp walks down one image. Each lane keeps the sums of a few
// columns of elements, and a scan across the lanes turns them into a row of the table.

#include "ops/window/gpu/reducers.cuh"
#include "ops/window/summed_area/table.hpp"

namespace rowcol::window {
namespace {

constexpr int images_in_block = 4;

/// A lane has element `lane` of each of a row's `Chunks` chunks.
template <class Reducer, int Chunks>
__global__ void __launch_bounds__(images_in_block* gpu::warp_size)
    scan_narrow_images(const __grid_constant__ Image stack, const __grid_constant__ Image tables, int chunk) {
  using Value = typename Reducer::Value;
  constexpr int rows_at_once = Chunks > 2 ? 4 : 8;
  const int64_t image = int64_t{gpu::block_index()} * images_in_block + gpu::thread_index() / gpu::warp_size;
  if (image >= stack.images) return;
  const Image source = stack.from(image);
  const Image table = tables.from(image);
  const int lane = gpu::lane_index();
  const auto channels = static_cast<int>(source.channels);
  const auto width = static_cast<int>(source.width());
  const int last_of_channel = chunk - channels + lane % channels;
  const auto exists = [&](int k) { return lane < chunk && k * chunk + lane < width; };
  for (int i = lane; i < width + channels; i += gpu::warp_size) gpu::store_whole(table.at(0, i), Value{0});

  Value down[Chunks] = {};
  ROWCOL_KEEP_LOOP
  for (int64_t top = 0; top < source.rows; top += rows_at_once) {
    Value cells[rows_at_once][Chunks];
    visit_source<Reducer>(source, [&]<class T>(Tag<T>) {
      ROWCOL_UNROLL
      for (int j = 0; j < rows_at_once; ++j) {
        const T* const from = reinterpret_cast<const T*>(source.at(top + j, lane));
        ROWCOL_UNROLL
        for (int k = 0; k < Chunks; ++k)
          cells[j][k] =
              Reducer::lift(exists(k) && top + j < source.rows ? gpu::load_constant(from + k * chunk) : T{0});
      }
    });
    ROWCOL_UNROLL
    for (int j = 0; j < rows_at_once; ++j) {
      if (top + j >= source.rows) break;
      Value* const to = reinterpret_cast<Value*>(table.at(top + j + 1, lane));
      if (lane < channels) gpu::store_whole(to, Value{0});
      Value left = 0;
      ROWCOL_UNROLL
      for (int k = 0; k < Chunks; ++k) {
        if (k * chunk >= width) break;
        Value sum = down[k] += cells[j][k];
        for (int distance = channels; distance < min(chunk, width); distance *= 2) {
          const Value earlier = gpu::from_earlier_lane(sum, distance);
          if (lane >= distance) sum += earlier;
        }
        sum += left;
        if (exists(k)) gpu::store_whole(to + channels + k * chunk, sum);
        if (k + 1 < Chunks) left = gpu::from_lane(sum, last_of_channel);
      }
    }
  }
}

}  // namespace

void run_tables_in_warps(gpu::Queue& queue, const Image& source, const Image& table) {
  const int chunk = warp_chunk(source);
  const auto launch = [&]<class Reducer>(Tag<Reducer>) {
    gpu::launch(queue,
                source.width() <= chunk ? scan_narrow_images<Reducer, 1>
                                        : scan_narrow_images<Reducer, most_warp_chunks>,
                {ceil_div(source.images, images_in_block), images_in_block * gpu::warp_size}, source, table,
                chunk);
  };
  is_integer(source.dtype) ? launch(Tag<WrappingSum>{}) : launch(Tag<RealSum>{});
}

}  // namespace rowcol::window
