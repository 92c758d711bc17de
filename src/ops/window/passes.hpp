#pragma once

#include "ops/runtime/context.hpp"
#include "ops/window/pass.hpp"

namespace rowcol::window {

/// The cheaper sum that is exact for `cells` integers of this type.
Combine sum_for(DType dtype, int64_t cells);

/// Runs the pass whole or axis by axis, on the context's device. Returns the algorithm's name.
const char* run_pass(Context& context, const Pass& pass);

}  // namespace rowcol::window
