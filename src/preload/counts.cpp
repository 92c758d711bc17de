#include "preload/counts.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "rowcol/detail/preload.hpp"

namespace rowcol::preload {
namespace {

detail::RunCounts* map_counts() {
  const char* path = std::getenv(detail::counts_variable);
  const int file = path == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return nullptr;
  void* mapped = mmap(nullptr, sizeof(detail::RunCounts), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return mapped == MAP_FAILED ? nullptr : static_cast<detail::RunCounts*>(mapped);
}

detail::RunCounts* const counts = map_counts();

/// FNV-1a.
std::uint64_t hash_of(const char* text, std::uint64_t hash = 0xcbf29ce484222325) {
  for (; *text != 0; ++text) hash = (hash ^ static_cast<unsigned char>(*text)) * 0x100000001b3;
  return hash;
}

}  // namespace
}  // namespace rowcol::preload

void rowcol_preload_count(const char* operation, const char* outcome, double flops) {
  using namespace rowcol::preload;
  if (counts == nullptr) return;
  const std::uint64_t hash = hash_of(outcome, hash_of(operation)) | 1;
  for (std::size_t probe = 0; probe < counts->size(); ++probe) {
    rowcol::detail::RunCount& entry = (*counts)[(hash + probe) % counts->size()];
    std::uint64_t found = 0;
    if (entry.hash.compare_exchange_strong(found, hash)) {
      std::strncpy(entry.operation.data(), operation, entry.operation.size() - 1);
      std::strncpy(entry.outcome.data(), outcome, entry.outcome.size() - 1);
    } else if (found != hash) {
      continue;
    }
    ++entry.calls;
    entry.flops += flops;
    return;
  }
}
