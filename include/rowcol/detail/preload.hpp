#pragma once

// What the library that `rowcol run` preloads shares with librowcol and with the command. It is no part of
// the public interface. Nothing here needs the C++ runtime, which the preloaded library does without.

#include <array>
#include <atomic>
#include <cstdint>

#include "rowcol/export.h"

namespace rowcol::detail {

/// In the order of `DType`, whose header needs exceptions.
enum class GemmType : int { other, float32, float64, complex64, complex128 };

/// A call of cuBLAS, so column-major. The sizes are valid and positive.
struct CublasGemm {
  struct Operand {
    const void* data;
    int op;  ///< An `Op`.
    std::int64_t leading;
    std::int64_t batch_stride;  ///< In elements.
  };
  GemmType type;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  std::int64_t count;
  Operand a;
  Operand b;
  Operand c;
  const void* alpha;  ///< Both on the host.
  const void* beta;
  void* stream;
  bool is_forced;  ///< Whether to take it even if cuBLAS is faster.
};

enum class Offer : int { taken, not_faster, no_gpu, in_graph, elsewhere, failed };

/// Runs the product if that pays. Only after `failed` may it have written a part of the result.
extern "C" ROWCOL_API Offer rowcol_detail_offer_gemm(const CublasGemm* call);

/// The preloaded library's function of this name returns a counter for the calling thread. While that is
/// positive, cuBLAS's caller is rowcol or cuBLAS itself.
inline constexpr const char* nesting_function = "rowcol_preload_nesting";

/// Names the file that holds `RunCounts`, under `rowcol run --report`.
inline constexpr const char* counts_variable = "ROWCOL_RUN_COUNTS";

/// One operation's calls with one outcome, in all the program's processes.
struct RunCount {
  std::atomic<std::uint64_t> hash;  ///< Of the two texts; 0 while the entry is free.
  std::atomic<std::uint64_t> calls;
  std::atomic<double> flops;
  std::array<char, 48> operation;
  std::array<char, 80> outcome;
};
using RunCounts = std::array<RunCount, 512>;

}  // namespace rowcol::detail
