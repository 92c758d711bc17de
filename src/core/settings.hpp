#pragma once

#include <cstdint>
#include <string_view>

#include "rowcol/device.hpp"

namespace rowcol {

/// The ROWCOL_* environment variables.
struct Settings {
  Device device;
  int threads = 0;               ///< 0: every core that the process may use.
  std::int64_t gpu_memory = -1;  ///< Negative: no limit.
  bool log = false;
};

/// Read at the first call. While a variable is malformed, every call throws.
const Settings& settings();

/// The variable's value; empty if it is not set.
std::string_view environment(const char* name);

/// Whether the variable is 1. Values other than 0, 1 and nothing are errors.
bool environment_flag(const char* name);

/// "1048576", "512M", "1.5G"
std::int64_t parse_byte_count(std::string_view text);

}  // namespace rowcol
