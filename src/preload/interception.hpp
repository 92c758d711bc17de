#pragma once

// What becomes of one intercepted call: rowcol takes it, or it goes on to the program's own cuBLAS.

#include <cublas_v2.h>

#include <optional>

#include "rowcol/detail/preload.hpp"

namespace rowcol::preload {

/// A function of the program's cuBLAS, which is looked up at its first use. The version 0 stands for any.
class CublasFunction {
 public:
  constexpr CublasFunction(int major_version, const char* function) : major(major_version), name(function) {}

  /// Null if that cuBLAS lacks it.
  template <class Function>
  Function* get() {
    void* address = address_.load(std::memory_order_relaxed);
    return reinterpret_cast<Function*>(address != nullptr ? address : look_up());
  }

  const int major;
  const char* const name;

 private:
  void* look_up();

  std::atomic<void*> address_{nullptr};
};

/// Counts this thread as inside cuBLAS or rowcol while it lives.
class Nested {
 public:
  Nested();
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;
  ~Nested();

  bool is_outermost() const { return is_outermost_; }

 private:
  bool is_outermost_;
};

/// The status if rowcol took the call. `call` is as the program gave it, and may be invalid.
std::optional<cublasStatus_t> intercept(const CublasFunction& function, cublasHandle_t handle,
                                        detail::CublasGemm call);

}  // namespace rowcol::preload
