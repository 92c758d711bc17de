#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "gpu/arrivals.hpp"
#include "gpu/runtime/cuda.hpp"

namespace rowcol::gpu {

/// One GPU's memory: a stream-ordered CUDA pool that keeps what is freed, under rowcol's limit.
///
/// Scratch is freed on the stream that used it. An array can outlive its streams, so it carries an event for
/// each stream that worked on it, and once dropped it waits as "retired" until a later allocation can free it
/// without stalling.
class Pool {
 public:
  /// Null if the limit or the card has no room.
  void* try_allocate(std::int64_t bytes, cudaStream_t stream);
  void free(void* pointer, std::int64_t bytes, cudaStream_t stream);
  std::int64_t bytes_free();
  [[noreturn]] void throw_exhausted(std::int64_t bytes) const;

  /// A block that stays with one stream from call to call, since allocating and freeing take the host as long
  /// as a launch does. The stream's order keeps its users apart.
  struct Reserve {
    unsigned long long stream_id = 0;  ///< Unlike a handle, it is never used again.
    void* pointer = nullptr;           ///< It starts with the arrival counters.
  };
  static constexpr std::int64_t reserve_bytes = 2 << 20;
  static constexpr std::int64_t counter_bytes = arrival_counter_count * sizeof(std::uint64_t);
  /// For one call, which uses `bytes` of it. The pointer is null if none is to be had.
  Reserve borrow_reserve(std::int64_t bytes, cudaStream_t stream);
  void return_reserve(Reserve reserve, std::int64_t bytes);

  /// Turns a block from `try_allocate` into an array's memory.
  std::shared_ptr<void> adopt(void* pointer, std::int64_t bytes);
  void protect(const void* pointer, cudaStream_t stream);

  /// Returns everything unused to the driver.
  void trim();
  bool is_started() const { return handle_ != nullptr; }

 private:
  struct Use {
    cudaStream_t stream;  ///< Only ever compared: it may be gone.
    cudaEvent_t done;
  };
  struct Block {
    void* pointer;
    std::int64_t bytes;
    std::vector<Use> uses;
  };

  cudaMemPool_t handle();
  void retire(void* pointer);
  void free_retired(cudaStream_t stream, bool even_if_busy);

  std::atomic<cudaMemPool_t> handle_{nullptr};
  std::atomic<std::int64_t> bytes_in_use_{0};
  std::mutex mutex_;
  std::map<const void*, Block> arrays_;
  std::vector<Block> retired_;
  std::vector<Reserve> idle_reserves_;
  std::size_t reserve_count_ = 0;  ///< Idle or not.
  Spares<cudaEvent_t> events_;
};

bool is_capturing(cudaStream_t stream);

}  // namespace rowcol::gpu
