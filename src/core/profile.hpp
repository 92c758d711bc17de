#pragma once

#include <chrono>

#include "rowcol/profile.hpp"

namespace rowcol {

/// Whether anything wants this thread's reports: a `Profile` or `ROWCOL_LOG`.
bool is_profiling();

void publish(const CallReport& report);

/// While it lives, it takes this thread's reports: those of the calls that work on another call's tiles.
class ReportCollector {
 public:
  ReportCollector();
  ReportCollector(const ReportCollector&) = delete;
  ReportCollector& operator=(const ReportCollector&) = delete;
  ~ReportCollector();

  void add(const CallReport& report);
  /// The first algorithm or one that was replanned, the kernels' whole time, and the highest peak.
  const CallReport& total() const { return total_; }

 private:
  ReportCollector* outer_;
  CallReport total_;
};

inline double now_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace rowcol
