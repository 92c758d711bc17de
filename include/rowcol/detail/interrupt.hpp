#pragma once

// How the Python package lets Ctrl-C through. It is no part of the public interface.

#include "rowcol/export.h"

namespace rowcol::detail {

/// While it lives, this thread's calls run `check` now and then between tiles. What that throws ends the
/// call.
class ROWCOL_API InterruptCheck {
 public:
  InterruptCheck(void (*check)(void* context), void* context);
  InterruptCheck(const InterruptCheck&) = delete;
  InterruptCheck& operator=(const InterruptCheck&) = delete;
  ~InterruptCheck();

  /// Runs the thread's check, unless it ran a moment ago.
  static void poll();

 private:
  void (*check_)(void*);
  void* context_;
  InterruptCheck* outer_;
  double next_poll_ = 0;
};

}  // namespace rowcol::detail
