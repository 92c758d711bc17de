#include "core/threads/pool.hpp"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <csignal>
#include <exception>
#include <thread>

#include "core/host_memory.hpp"
#include "core/profile.hpp"
#include "core/threads.hpp"
#include "core/threads/futex.hpp"

namespace rowcol {
namespace {

using detail::InterruptCheck;

constexpr std::int64_t room_for_worker = std::int64_t{256} << 20;

/// Long enough to bridge the gap between a call's loops, and too short to hold up another library's threads.
constexpr double spin_seconds = 200e-6;
/// A spinner that yields to a busy thread, such as an idle one of NumPy's OpenBLAS, loses its core for a
/// whole time slice and misses the next loops. A sleeper that is woken gets the core at once. So a worker to
/// which that has happened does not spin for this long.
constexpr double crowded_seconds = 0.1;

/// False if it is still not done at the deadline.
template <class Done>
bool spin_until(double deadline, const Done& done) {
  while (!done()) {
    if (now_seconds() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

void prepare_worker() {
  // A signal for the process belongs to the program's own threads.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&blocked, own);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  // Thread-local storage is allocated on first use, and the process ends if that fails. Throwing uses some.
  while (!can_map(room_for_thread_storage)) std::this_thread::sleep_for(std::chrono::seconds(1));
  InterruptCheck::follow(nullptr);
  [[maybe_unused]] const volatile int exceptions = std::uncaught_exceptions();
}

}  // namespace

/// Each thread starts on a range of its own, so that threads seldom touch the same page, and then helps with
/// the others' ranges.
class ThreadPool::Loop {
 public:
  Loop(std::int64_t count, int threads, const void* context, Task task)
      : context_(context),
        task_(task),
        range_count_(std::min<std::int64_t>(threads, std::ssize(ranges_))),
        first_failed_(count) {
    for (std::int64_t i = 0, first = 0; i < range_count_; ++i) {
      ranges_[i].next.store(first, std::memory_order_relaxed);
      ranges_[i].end = first += (count - first) / (range_count_ - i);
    }
    fegetmode(&float_mode_);
  }

  /// Works as the caller would, in case it flushes subnormal numbers or is interrupted.
  bool help(int worker) {
    fesetmode(&float_mode_);
    InterruptCheck::follow(interrupt_);
    const bool has_worked = work(worker);
    InterruptCheck::follow(nullptr);
    return has_worked;
  }

  /// Lets the caller notice an interruption while it only waits.
  void poll() { attempt(-1, poll_interrupt); }

  /// Returns whether any task was left.
  bool work(int thread) {
    bool has_worked = false;
    for (std::int64_t step = 0; step < range_count_; ++step) {
      Range& range = ranges_[(thread + step) % range_count_];
      while (range.next < range.end) {
        const std::int64_t index = range.next++;
        if (index >= range.end || index > first_failed_) break;
        attempt(index, [&] {
          poll_interrupt();
          task_(context_, index);
        });
        has_worked = true;
      }
    }
    return has_worked;
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

  /// The sleeping workers that it still has use for.
  std::atomic<int>& unwoken() { return unwoken_; }

 private:
  struct alignas(64) Range {
    std::atomic<std::int64_t> next;
    std::int64_t end;
  };

  /// After a failure, no task with a higher index begins.
  template <class Body>
  void attempt(std::int64_t index, const Body& body) {
    try {
      body();
    } catch (...) {
      const std::lock_guard lock(error_mutex_);
      if (index >= first_failed_) return;
      first_failed_ = index;
      error_ = std::current_exception();
    }
  }

  std::array<Range, 64> ranges_;
  const void* context_;
  Task task_;
  InterruptCheck* interrupt_ = InterruptCheck::current();
  std::atomic<int> unwoken_;
  femode_t float_mode_{};
  std::int64_t range_count_;
  std::atomic<std::int64_t> first_failed_;
  std::mutex error_mutex_;
  std::exception_ptr error_;
};

void ThreadPool::run(std::int64_t count, const void* context, Task task) {
  if (count <= 0) return;
  const auto wanted = static_cast<int>(std::min<std::int64_t>(count - 1, most_workers_));
  if (static_cast<int>(workers_) < wanted) start_workers(wanted);
  const int helpers = std::min(wanted, static_cast<int>(workers_));
  Loop loop(count, helpers + 1, context, task);
  const auto claim = [](Entry& entry) { return !entry.is_taken.exchange(true); };
  auto* const entry = helpers == 0 ? entries_.end() : std::find_if(entries_.begin(), entries_.end(), claim);
  if (entry == entries_.end()) {
    loop.work(0);
    return loop.rethrow();
  }
  const std::uint32_t bit = 1U << (entry - entries_.begin());
  entry->loop = &loop;
  open_ |= bit;
  loop.unwoken() = helpers - spinning_;
  wake_workers(loop);
  loop.work(0);
  entry->loop = nullptr;
  open_ &= ~bit;
  await_visitors(*entry, loop);
  entry->is_taken = false;
  loop.rethrow();
}

void ThreadPool::start_workers(int count) {
  const std::unique_lock lock(starting_, std::try_to_lock);
  if (!lock || now_seconds() < next_start_) return;
  try {
    for (; static_cast<int>(workers_) < count; ++workers_) {
      // Another worker only adds speed, so its stack and its heap must leave room for arrays.
      if (!can_map(room_for_worker)) throw std::bad_alloc();
      std::thread(&ThreadPool::serve, this, workers_ + 1).detach();
    }
  } catch (const std::exception&) {
    next_start_ = now_seconds() + 1;
  }
}

void ThreadPool::serve(int worker) {
  prepare_worker();
  for (double deadline = 0, crowded_until = 0;;) {
    const double start = now_seconds();
    ++spinning_;
    const bool is_wanted = spin_until(deadline, [&] { return open_ != 0; });
    --spinning_;
    if (now_seconds() > start + 2 * spin_seconds) crowded_until = now_seconds() + crowded_seconds;
    if (!is_wanted) sleep_while(open_, 0);
    // Workers look from different entries on, so that concurrent loops share them.
    const std::uint32_t open = std::rotr(open_.load(), worker);
    if (open != 0 && visit((std::countr_zero(open) + worker) % static_cast<int>(entries_.size()), worker) &&
        now_seconds() > crowded_until)
      deadline = now_seconds() + spin_seconds;
  }
}

bool ThreadPool::visit(int index, int worker) {
  Entry& entry = entries_[index];
  bool has_worked = false;
  ++entry.visitors;
  if (Loop* const loop = entry.loop) {
    wake_workers(*loop);
    has_worked = loop->help(worker);
    open_ &= ~(1U << index);
  }
  if (--entry.visitors == 0 && entry.caller_sleeps) wake(entry.visitors, 1);
  return has_worked;
}

/// Each thread that joins a loop wakes some more, which spares the caller the time to wake very many. Among
/// another library's spinning threads each hand-over is slow, so there must be few.
void ThreadPool::wake_workers(Loop& loop) {
  constexpr int at_once = 16;
  if (loop.unwoken() <= 0) return;
  const int left = loop.unwoken().fetch_sub(at_once);
  if (left > 0) wake(open_, std::min(left, at_once));
}

void ThreadPool::await_visitors(Entry& entry, Loop& loop) {
  if (spin_until(now_seconds() + spin_seconds, [&] { return entry.visitors == 0; })) return;
  entry.caller_sleeps = true;
  while (const std::uint32_t visitors = entry.visitors) {
    sleep_while(entry.visitors, visitors, &nap);
    loop.poll();
  }
  entry.caller_sleeps = false;
}

}  // namespace rowcol
