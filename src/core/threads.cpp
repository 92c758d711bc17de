#include "core/threads.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "core/settings.hpp"

namespace rowcol {
namespace {

using Task = void (*)(const void*, std::int64_t);

// ThreadSanitizer cannot see how oneTBB, which is built without it, orders its tasks.
#ifdef __SANITIZE_THREAD__
constexpr bool avoids_tbb = true;
#else
constexpr bool avoids_tbb = false;
#endif

std::atomic<bool> forked{false};
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { forked = true; });

int available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

// oneTBB's workers do not survive a fork, and its locks may be left held.
void run_on_new_threads(std::int64_t count, const void* context, Task task) {
  std::atomic<std::int64_t> next{0};
  const auto work = [&] {
    for (std::int64_t index = next++; index < count; index = next++) task(context, index);
  };
  std::vector<std::future<void>> helpers;
  for (std::int64_t i = 1; i < std::min<std::int64_t>(thread_count(), count / 4); ++i) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto& helper : helpers) helper.get();
}

}  // namespace

int thread_count() {
  static const int cores = available_cores();
  return settings().threads > 0 ? std::min(settings().threads, cores) : cores;
}

bool is_forked_child() { return forked; }

void run_tasks(std::int64_t count, const void* context, Task task) {
  if (count <= 0) return;
  if (avoids_tbb || thread_count() == 1 || forked) return run_on_new_threads(count, context, task);
  // Never destroyed: other threads may still be inside a call while the process exits.
  static auto* const arena = new tbb::task_arena(thread_count());
  arena->execute([&] {
    tbb::parallel_for(tbb::blocked_range<std::int64_t>(0, count), [&](const auto& range) {
      for (std::int64_t index = range.begin(); index < range.end(); ++index) task(context, index);
    });
  });
}

}  // namespace rowcol
