#pragma once

#include <array>
#include <mutex>

#include "gpu/cuda.hpp"

namespace rowcol::gpu {

/// Moves pageable host memory over the link at close to pinned speed. Each of several threads owns a lane of
/// two pinned buffers, and fills or drains one while the GPU works on the other.
class Staging {
 public:
  void upload(const HostBlock& from, void* to, int gpu, cudaStream_t stream);
  void download(const void* from, const HostBlock& to, int gpu, cudaStream_t stream);

 private:
  struct Buffer {
    void* memory = nullptr;
    cudaEvent_t copied = nullptr;

    /// Allocates on first use, and waits until the GPU is done with the buffer.
    void await();
  };
  using Lane = std::array<Buffer, 2>;
  class Chunks;

  template <class Work>
  void run_lanes(std::int64_t bytes, int gpu, Work work);

  std::mutex mutex_;  ///< One transfer at a time: it fills the link by itself.
  std::array<Lane, 12> lanes_;
};

}  // namespace rowcol::gpu
