#pragma once

// Giving up the GIL, and taking it back.
//
// Once the interpreter is exiting, Python before 3.14 ends a daemon thread that asks for the GIL by unwinding
// its stack, which aborts the process in C++ frames. Such a thread sleeps for good instead, as it does from
// 3.14 on.

#include <nanobind/nanobind.h>

#include <exception>
#include <initializer_list>
#include <span>

#include "rowcol/detail/interrupt.hpp"
#include "rowcol/error.hpp"

namespace rowcol::python {

namespace nb = nanobind;

/// Lets other threads run Python while it lives.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();
};

/// For a call back into Python from within `WithoutGil`. Elsewhere it does nothing.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();

 private:
  PyThreadState* state_;
};

/// Calls a function that is written in Python, which may hand the GIL to another thread and ask for it again.
nb::object call_python(nb::handle function, std::span<const nb::handle> arguments);
inline nb::object call_python(nb::handle function, std::initializer_list<nb::handle> arguments = {}) {
  return call_python(function, std::span(arguments));
}

/// Runs Python's signal handlers now and then during library calls. What one raises ends the call.
class SignalCheck {
 public:
  SignalCheck();

  /// The library turns a handler's exception into an error of its own, so this throws the original, if any.
  void rethrow() const;

 private:
  static void run_handlers(void* context);

  std::exception_ptr raised_;
  detail::InterruptCheck check_;
};

/// Runs `work` without the GIL, in such a way that Ctrl-C ends it.
template <class Work>
auto run_interruptibly(const Work& work) {
  const SignalCheck signals;
  try {
    const WithoutGil released;
    return work();
  } catch (const Error&) {
    signals.rethrow();
    throw;
  }
}

}  // namespace rowcol::python
