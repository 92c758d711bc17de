// A quad of lanes reads four neighbouring pixels, and each lane finishes one of them. The bands come in
// turns, through shared memory and one turn ahead of the arithmetic.

#include "ops/spectral/gpu/quad_sums.cuh"

namespace rowcol::spectral {
namespace {

/// One turn's data. Each thread has pieces of its own, and all read the panels of directions.
template <class T, Reading How, int Panels>
struct Stage {
  static constexpr int steps = sizeof(T) == 8 ? 4 : 8;  ///< A lane's bands.
  static constexpr int bands = steps * quad_size;
  static constexpr int band_run = How == Reading::along_bands ? pack_length(sizeof(T)) : 1;
  static constexpr int pixel_run = How == Reading::along_pixels ? pack_length(sizeof(T)) : 1;
  using Piece = gpu::Pack<T, band_run * pixel_run>;

  TableRow panels[Panels][bands];
  Piece pieces[steps / band_run][quad_size / pixel_run][pass_threads];

  static __device__ __forceinline__ int band_at(int step, int thread) {
    return (step / band_run * quad_size + (thread & (quad_size - 1))) * band_run + step % band_run;
  }

  /// The thread whose pieces this one requests. Eight neighbouring lanes must ask for one line of memory, or
  /// each of its sectors becomes a request.
  static __device__ __forceinline__ int client() {
    const int thread = gpu::thread_index();
    return How == Reading::along_pixels ? (thread & ~31) + (thread & 7) * quad_size + (thread >> 3 & 3)
                                        : thread;
  }

  /// Where a thread's pieces lie, so that neither side has bank conflicts.
  static __device__ __forceinline__ int storage_index_of(int thread) {
    if constexpr (How != Reading::along_pixels) return thread;
    return (thread & ~31) + (thread & 3) * 8 + (((thread >> 2) + 2 * thread) & 7);
  }

  /// `used` starts with the bit of band `first`. Bands past the cube's are unused, and so not read.
  __device__ __forceinline__ void request_pixels(const char* const (&pixels)[quad_size], int64_t first,
                                                 int64_t band_stride, uint32_t used) {
    ROWCOL_UNROLL
    for (int step = 0; step < steps; step += band_run) {
      const bool is_wanted = (used >> band_at(step, client()) & ((1U << band_run) - 1)) != 0;
      const int64_t offset = is_wanted ? (first + band_at(step, client())) * band_stride : 0;
      ROWCOL_UNROLL
      for (int pixel = 0; pixel < quad_size; pixel += pixel_run) {
        Piece& piece = pieces[step / band_run][pixel / pixel_run][storage_index_of(client())];
        if constexpr (sizeof(Piece) >= 4) {
          gpu::start_copy_or_zeros<sizeof(Piece)>(is_wanted, &piece, pixels[pixel] + offset);
        } else {
          piece = gpu::load_constant(reinterpret_cast<const Piece*>(pixels[pixel] + offset));
        }
      }
    }
  }

  __device__ __forceinline__ void request_panel(const Pass& pass, int64_t first, bool has_directions) {
    const int row = gpu::thread_index() / quad_size;
    const int pair = 2 * place_in_quad();
    if (row >= bands) return;
    if (pair == 0)
      gpu::start_copy_to_shared<sizeof(double)>(&panels[0][row].origin, pass.origin + first + row);
    if (!has_directions) return;
    ROWCOL_UNROLL
    for (int i = 0; i < Panels; ++i) {
      gpu::start_copy_to_shared(
          panels[i][row].weights + pair,
          pass.directions + (i * pass.cube.padded_bands() + first + row) * pass_directions + pair);
    }
  }

  template <class Sums>
  __device__ __forceinline__ void add_to(Sums (&sums)[Panels], const Pass& pass, uint32_t used) const {
    ROWCOL_UNROLL
    for (int run = 0; run < steps / band_run; ++run) {
      Piece own[quad_size / pixel_run];
      ROWCOL_UNROLL
      for (int i = 0; i < quad_size / pixel_run; ++i)
        own[i] = gpu::load_whole<Piece>(&pieces[run][i][storage_index_of(gpu::thread_index())]);
      ROWCOL_UNROLL
      for (int within = 0; within < band_run; ++within) {
        const int band = band_at(run * band_run + within, gpu::thread_index());
        const bool is_used = (used >> band & 1) != 0;
        QuadValues y;
        ROWCOL_UNROLL
        for (int pixel = 0; pixel < quad_size; ++pixel) {
          const T value = is_used ? own[pixel / pixel_run].values[within + pixel % pixel_run] : T{0};
          y[pixel] = fma(static_cast<double>(value), pass.scale, -panels[0][band].origin);
          if (is_used && pass.cube.ignores(value)) y[pixel] = not_a_number();
        }
        ROWCOL_UNROLL
        for (int i = 0; i < Panels; ++i) sums[i].add(panels[i][band], y);
      }
    }
  }
};

/// A second panel only yields products.
template <class T, Reading How, bool IsLength, int Panels = 1>
__global__ void __launch_bounds__(pass_threads, 5) read_pixels(const __grid_constant__ Pass pass) {
  using Turn = Stage<T, How, Panels>;
  using Sums = std::conditional_t<IsLength, PlainSums<1>, ProductSums>;
  auto* const stages = reinterpret_cast<Turn*>(gpu::shared_memory());
  const Cube& cube = pass.cube;
  const int64_t start = int64_t{gpu::block_index()} * pass_threads;
  const char* pixels[quad_size];  // The first stands in for those past the end.
  ROWCOL_UNROLL
  for (int pixel = 0; pixel < quad_size; ++pixel) {
    const int64_t number = start + (Turn::client() & -quad_size) + pixel;
    pixels[pixel] = cube.pixel(pass.first + (number < pass.count ? number : 0));
  }
  const auto used_in = [&](int64_t turn) {
    const int64_t first = turn * Turn::bands;
    return first < cube.bands ? gpu::load_constant(cube.used + first / bands_in_word) >> first % bands_in_word
                              : 0;
  };

  Sums sums[Panels];
  uint32_t used = 0;
  uint32_t next_used = used_in(0);
  ROWCOL_KEEP_LOOP
  for (int64_t turn = 0;; ++turn) {
    const uint32_t later_used = used_in(turn + 1);
    const int64_t first = turn * Turn::bands;
    if (first < cube.bands) {
      stages[turn % 2].request_pixels(pixels, first, cube.band_stride, next_used);
      stages[turn % 2].request_panel(pass, first, !IsLength);
    }
    if (turn > 0) stages[(turn - 1) % 2].add_to(sums, pass, used);
    // This turn has arrived, and no thread still reads the one before.
    gpu::finish_copies_to_shared();
    if (first >= cube.bands) break;
    used = next_used;
    next_used = later_used;
  }
  double totals[Sums::count];
  sums[0].collect(totals);
  const int64_t index = start + gpu::thread_index();
  if (index < pass.count) pass.finish(index, totals);
  if constexpr (Panels == 2) {
    gpu::sync_warp();  // `collect` uses the same shared memory again.
    sums[1].collect(totals);
    ROWCOL_UNROLL
    for (int j = 0; j < pass_directions; ++j) {
      if (index < pass.count && pass_directions + j < pass.levels)
        pass.planes[(pass_directions + j) * pass.count + index] = totals[j];
    }
  }
}

template <class T, Reading How, bool IsLength, int Panels = 1>
void launch_panels(const gpu::Queue& queue, const Pass& pass) {
  gpu::launch(queue, read_pixels<T, How, IsLength, Panels>,
              {ceil_div(pass.count, pass_threads), pass_threads,
               max<int>(2 * sizeof(Stage<T, How, Panels>), collecting_bytes)},
              pass);
}

/// Products may have any number of levels. Hopper's tensor cores keep up with two panels for each read.
template <class T, Reading How>
void launch_pass(const gpu::Queue& queue, Pass pass) {
  if (pass.yield == Yield::length) return launch_panels<T, How, true>(queue, pass);
  constexpr int most_panels = How == Reading::singly ? 1 : 2;
  while (true) {
    const int panels = pass.levels > pass_directions && queue.properties().major == 9 ? most_panels : 1;
    panels == 1 ? launch_panels<T, How, false>(queue, pass)
                : launch_panels<T, How, false, most_panels>(queue, pass);
    const int done = panels * pass_directions;
    if (pass.levels <= done) return;
    pass.levels -= done;
    pass.directions += done * pass.cube.padded_bands();
    pass.planes += done * pass.count;
  }
}

}  // namespace

void run_pass_on_gpu(const gpu::Queue& queue, const Pass& pass) {
  visit_real(pass.cube.dtype, [&]<class T>(Tag<T>) {
    if constexpr (has_wide_kernels(dtype_of<T>())) {
      const Reading reading = plan_reading(pass.cube, pass.first, pass.count);
      if (reading == Reading::along_bands) return launch_pass<T, Reading::along_bands>(queue, pass);
      if constexpr (pack_length(sizeof(T)) == quad_size) {
        if (reading == Reading::along_pixels) return launch_pass<T, Reading::along_pixels>(queue, pass);
      }
    }
    launch_pass<T, Reading::singly>(queue, pass);
  });
}

}  // namespace rowcol::spectral
