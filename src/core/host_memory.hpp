#pragma once

#include <cstdint>
#include <memory>

namespace rowcol {

/// Uninitialised host memory, aligned for any vector load. Never null.
std::shared_ptr<void> allocate_host(std::int64_t bytes);

}  // namespace rowcol
