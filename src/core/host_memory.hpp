#pragma once

#include <cstdint>
#include <memory>

namespace rowcol {

/// Uninitialised host memory, aligned for any vector load. Never null.
std::shared_ptr<void> allocate_host(std::int64_t bytes);

/// Has the system provide new memory now, and destroys its contents. Each huge page goes to one thread:
/// threads that first write to the same one would all clear a page for it.
void touch_pages(void* memory, std::int64_t bytes);

/// As memcpy, for a target that is not read soon: its old contents need not be fetched into the cache first.
void copy_past_caches(void* to, const void* from, std::size_t bytes);

}  // namespace rowcol
