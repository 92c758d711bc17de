#pragma once

#include "arguments.hpp"

namespace rowcol::cli {

/// Turns each input "-" into a path that can be read more than once, and drops an output "-".
Arguments with_standard_streams(Arguments arguments);

}  // namespace rowcol::cli
