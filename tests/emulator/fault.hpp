#pragma once

#include <cstdio>
#include <cstdlib>

namespace rowcol::gpu {

/// An exception could not leave a fiber.
[[noreturn]] inline void fault(const char* what) {
  std::fprintf(stderr, "emulated GPU: %s\n", what);
  std::abort();
}

}  // namespace rowcol::gpu
