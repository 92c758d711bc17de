#pragma once

#include "rowcol/device.hpp"

namespace rowcol::test {

/// Limits the GPU's memory while it lives.
struct MemoryLimit {
  explicit MemoryLimit(std::int64_t bytes) {
    release_gpu_memory();
    set_gpu_memory_limit(bytes);
  }
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  ~MemoryLimit() { set_gpu_memory_limit(-1); }
};

}  // namespace rowcol::test
