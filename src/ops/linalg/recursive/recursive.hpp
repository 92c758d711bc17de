#pragma once

// Large matrices on the GPU. A triangle is halved down to leaves, so nearly all the arithmetic is in
// rowcol's own products. None of these waits.

#include "ops/linalg/decompose/problems.hpp"
#include "ops/linalg/vendor/vendor.hpp"

namespace rowcol::linalg {

/// These do what `Vendor` does, and leave to it what it does faster.
Factored factor_large(Context& context, const Matrices& a);
const char* substitute_large(Context& context, const Matrices& factors, std::span<const Substitution> steps,
                             const Matrices& x);

bool substitutes_recursively(const Context& context, const Matrices& factors, int64_t width);
/// With `is_turned`, `x` holds the transposes, and no step may conjugate.
const char* substitute_recursively(Context& context, const Matrices& factors,
                                   std::span<const Substitution> steps, const Matrices& x, bool is_turned);

/// Each returns the algorithm's name, or null with nothing done if the vendor alone is faster.
const char* try_recursively(Context& context, const CholeskyProblem& problem);
/// Takes what `invert_on_cpu` takes.
const char* try_invert_recursively(Context& context, const Matrices& factors, const int* sources,
                                   const bool* is_sound, void* row_major_inverses);

}  // namespace rowcol::linalg
