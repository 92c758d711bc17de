#include "gpu/kernel.cuh"
#include "ops/window/cells.hpp"
#include "ops/window/holes.hpp"
#include "ops/window/table/carry.hpp"
#include "ops/window/table/rectangles.hpp"

namespace rowcol::window {
namespace {

constexpr int threads = 256;

template <class Function>
__global__ void visit_cells(Cells cells, const __grid_constant__ Function function) {
  const int64_t index = int64_t{gpu::block_index()} * threads + gpu::thread_index();
  const int64_t pixel = index / cells.channels;
  const int64_t row = pixel / cells.columns;
  if (row < cells.rows) function(row, pixel - row * cells.columns, index - pixel * cells.channels);
}

}  // namespace

template <class Function>
void for_each_cell_on_gpu(gpu::Queue& queue, Cells cells, const Function& function) {
  const int64_t blocks = ceil_div(cells.rows * cells.columns * cells.channels, threads);
  gpu::launch(queue, visit_cells<Function>, {blocks, threads}, cells, function);
}

template void for_each_cell_on_gpu(gpu::Queue&, Cells, const MarkHoles&);
template void for_each_cell_on_gpu(gpu::Queue&, Cells, const BlankHoles&);
template void for_each_cell_on_gpu(gpu::Queue&, Cells, const RestoreHoles&);
template void for_each_cell_on_gpu(gpu::Queue&, Cells, const FindWrongRectangle&);
template void for_each_cell_on_gpu(gpu::Queue&, Cells, const SumRectangle&);
template void for_each_cell_on_gpu(gpu::Queue&, Cells, const AddCarry&);

}  // namespace rowcol::window
