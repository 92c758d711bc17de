#pragma once

#include <chrono>

#include "rowcol/profile.hpp"

namespace rowcol {

/// Whether anything wants this thread's reports: a `Profile` or `ROWCOL_LOG`.
bool is_profiling();

void publish(const CallReport& report);

inline double now_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace rowcol
