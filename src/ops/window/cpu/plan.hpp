#pragma once

// How the CPU cuts a pass into tasks: bands of rows in strips of columns, or several small images.

#include "core/threads.hpp"
#include "ops/window/pass.hpp"

namespace rowcol::window {

struct StripPlan {
  /// Whether vertical windows come from prefixes and suffixes, which keeps a window's height of rows.
  bool keeps_rows;
  int64_t strip_outputs;
  int64_t band_outputs;
  int64_t images;  ///< Of one task.
};

/// It does not depend on the number of threads, so neither do the results.
StripPlan plan_strips(const Pass& pass);

}  // namespace rowcol::window
