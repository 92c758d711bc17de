#pragma once

// Makes the emulated GPU fail on purpose.

#include <atomic>
#include <cstdint>

namespace rowcol::gpu {

struct Failures {
  /// `count` requests fail, from number `first` on.
  struct Window {
    std::atomic<std::int64_t> seen{0};
    std::int64_t first = 0;
    std::int64_t count = 0;
  };

  Window allocations;
  Window transfers;
};

inline Failures failures;

std::int64_t live_allocations();

}  // namespace rowcol::gpu
