#include "rowcol/detail/interrupt.hpp"

#include <utility>

#include "core/profile.hpp"

namespace rowcol::detail {
namespace {

/// Python's check may wait milliseconds for its lock.
constexpr double poll_seconds = 0.1;

thread_local InterruptCheck* current = nullptr;

}  // namespace

InterruptCheck::InterruptCheck(void (*check)(void*), void* context)
    : check_(check), context_(context), outer_(std::exchange(current, this)) {}

InterruptCheck::~InterruptCheck() { current = outer_; }

void InterruptCheck::poll() {
  if (current == nullptr || now_seconds() < current->next_poll_) return;
  current->check_(current->context_);
  current->next_poll_ = now_seconds() + poll_seconds;
}

}  // namespace rowcol::detail
