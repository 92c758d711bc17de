#pragma once

// How the kernels share out their work.

#include "gpu/device/kernel.cuh"
#include "ops/matmul/residues/job.hpp"

namespace rowcol::residues {

using namespace gpu;

inline constexpr int threads = 256;

/// Launches no more blocks than run at once, so that a kernel without work ends soon. The kernel's last
/// argument is their count.
template <class Kernel, class... Arguments>
void launch_resident(Queue& queue, Kernel kernel, int64_t tiles, int shared_bytes,
                     const Arguments&... arguments) {
  const int resident = resident_blocks(kernel, {1, threads, shared_bytes});
  const int64_t blocks = min<int64_t>(tiles, int64_t{resident} * queue.properties().multiprocessors);
  launch(queue, kernel, {blocks, threads, shared_bytes}, arguments..., static_cast<int>(blocks));
}

ROWCOL_HOST_DEVICE int count_groups(const Chunk& chunk) {
  return (chunk.blocks[0].lines + group_rows - 1) / group_rows * chunk.blocks[1].strips();
}

/// A thread's results in neighbouring groups of one strip: a word, or four columns, of one row of each group.
/// A warp has one row.
struct Stretch {
  static constexpr int row_words = strip_lines / 4;
  static_assert(row_words * group_rows == threads);

  int strip;
  int first_row;
  int end_row;

  __device__ __forceinline__ static int byte() { return thread_index() % row_words * 4; }
  /// In the chunk.
  __device__ __forceinline__ int column(int i) const {
    return strip * strip_lines + column_of_byte(byte()) + column_of_byte(i);
  }
  __device__ __forceinline__ uint32_t* word(const Chunk& chunk, int row) const {
    return reinterpret_cast<uint32_t*>(chunk.result_row(row, strip) + byte());
  }
};

/// Over the block's even share of a chunk's results.
template <class Work>
__device__ __forceinline__ void for_each_stretch(const Chunk& chunk, int blocks, const Work& work) {
  const int groups = count_groups(chunk);
  const int per_strip = groups / chunk.blocks[1].strips();
  const auto start_of = [&](int block) { return block * (groups / blocks) + min(block, groups % blocks); };
  const int end = start_of(static_cast<int>(block_index()) + 1);
  ROWCOL_KEEP_LOOP
  for (int group = start_of(static_cast<int>(block_index())); group < end;) {
    const int first = group % per_strip;
    const int count = min(end - group, per_strip - first);
    work(Stretch{group / per_strip, first * group_rows + thread_index() / Stretch::row_words,
                 min((first + count) * group_rows, chunk.blocks[0].lines)});
    group += count;
  }
}

ROWCOL_HOST_DEVICE int count_planes(const Verdict& verdict, Pass pass) {
  return pass == Pass::magnitudes ? verdict.needs_magnitudes : verdict.basis.planes;
}

/// Tiles are numbered down bands of rows, so that those in work share their lines in the cache.
struct BandedTile {
  int row;
  int column;

  __device__ __forceinline__ BandedTile(int number, int down, int across) {
    constexpr int band = 8;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): there is a tile, so there is a column of tiles.
    const int first = number / (band * across) * band;
    number -= first * across;
    const int height = min(band, down - first);
    row = first + number % height;
    // Each band starts on the side where the last one ended.
    column = first / band % 2 == 0 ? number / height : across - 1 - number / height;
  }
};

template <class T>
inline constexpr int parts_of = is_complex_v<T> ? 2 : 1;

}  // namespace rowcol::residues
