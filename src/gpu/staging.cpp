#include "gpu/staging.hpp"

#include <atomic>
#include <cstring>

#include "core/threads.hpp"

namespace rowcol::gpu {
namespace {

// Pinning costs about 0.5 ms a megabyte, so the buffers are small and kept.
constexpr int64_t chunk_bytes = int64_t{2} << 20;

/// Whether the driver's own copy is as fast: a small block, or one that is pinned already.
bool needs_no_staging(const HostBlock& block) {
  if (block.rows > 1) return false;
  if (block.bytes() <= chunk_bytes / 2) return true;
  const auto is_pinned = [](const void* pointer) {
    cudaPointerAttributes attributes{};
    return cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess &&
           attributes.type == cudaMemoryTypeHost;
  };
  return is_pinned(block.data) && is_pinned(advance(block.data, block.bytes() - 1));
}

void enqueue_copy(void* to, const void* from, int64_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, static_cast<std::size_t>(bytes), kind, stream), "copying");
}

}  // namespace

/// Deals a transfer's chunks to whichever lane asks next.
class Staging::Chunks {
 public:
  struct Range {
    int64_t first = 0;
    int64_t count = 0;  ///< Not positive once all are dealt.
  };

  explicit Chunks(int64_t bytes) : bytes_(bytes) {}

  Range next() {
    const int64_t first = dealt_.fetch_add(chunk_bytes);
    return {first, std::min(chunk_bytes, bytes_ - first)};
  }

 private:
  int64_t bytes_;
  std::atomic<int64_t> dealt_{0};
};

void Staging::Buffer::await() {
  if (copied == nullptr)
    check(cudaEventCreateWithFlags(&copied, cudaEventDisableTiming), "creating an event");
  if (memory == nullptr) check(cudaMallocHost(&memory, chunk_bytes), "pinning host memory");
  check(cudaEventSynchronize(copied), "copying");
}

template <class Work>
void Staging::run_lanes(int64_t bytes, int gpu, Work work) {
  const std::lock_guard lock(mutex_);
  Chunks chunks(bytes);
  const int64_t lanes =
      std::min({ceil_div(bytes, chunk_bytes), int64_t{thread_count()}, static_cast<int64_t>(lanes_.size())});
  parallel_for(lanes, [&](int64_t lane) {
    const DeviceScope scope(gpu);
    work(lanes_[static_cast<std::size_t>(lane)], chunks);
  });
}

void Staging::upload(const HostBlock& from, void* to, int gpu, cudaStream_t stream) {
  if (needs_no_staging(from))
    return enqueue_copy(to, from.data, from.bytes(), cudaMemcpyHostToDevice, stream);
  run_lanes(from.bytes(), gpu, [&](Lane& lane, Chunks& chunks) {
    for (std::size_t turn = 0;; ++turn) {
      const Chunks::Range chunk = chunks.next();
      if (chunk.count <= 0) return;
      Buffer& buffer = lane[turn % 2];
      buffer.await();
      from.for_each_piece(chunk.first, chunk.count,
                          [&](const void* piece, int64_t offset, std::size_t bytes) {
                            std::memcpy(advance(buffer.memory, offset), piece, bytes);
                          });
      enqueue_copy(advance(to, chunk.first), buffer.memory, chunk.count, cudaMemcpyHostToDevice, stream);
      check(cudaEventRecord(buffer.copied, stream), "copying");
    }
  });
}

void Staging::download(const void* from, const HostBlock& to, int gpu, cudaStream_t stream) {
  if (needs_no_staging(to)) return enqueue_copy(to.data, from, to.bytes(), cudaMemcpyDeviceToHost, stream);
  run_lanes(to.bytes(), gpu, [&](Lane& lane, Chunks& chunks) {
    const auto request = [&](Buffer& buffer) {
      const Chunks::Range chunk = chunks.next();
      if (chunk.count <= 0) return chunk;
      buffer.await();
      enqueue_copy(buffer.memory, advance(from, chunk.first), chunk.count, cudaMemcpyDeviceToHost, stream);
      check(cudaEventRecord(buffer.copied, stream), "copying");
      return chunk;
    };
    Chunks::Range chunk = request(lane[0]);
    for (std::size_t turn = 0; chunk.count > 0; ++turn) {
      const Chunks::Range following = request(lane[(turn + 1) % 2]);
      Buffer& buffer = lane[turn % 2];
      buffer.await();
      to.for_each_piece(chunk.first, chunk.count, [&](void* piece, int64_t offset, std::size_t bytes) {
        std::memcpy(piece, advance(buffer.memory, offset), bytes);
      });
      chunk = following;
    }
  });
}

}  // namespace rowcol::gpu
