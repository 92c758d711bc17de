// Runs a product in rounds that fit the workspace.

#include "core/profile.hpp"
#include "ops/matmul/split/plan.hpp"

namespace rowcol {
namespace {

using namespace split;

constexpr int64_t most_workspace = int64_t{2} << 30;

class SplitProduct {
 public:
  explicit SplitProduct(gpu::Queue& queue)
      : queue_(queue), counts_repairs_(is_profiling() && !queue.is_capturing()) {}

  /// Finds room for the largest chunks that it can. The bits do not depend on their size.
  SplitOutcome reserve(const RealProduct<float>& product) {
    for (int64_t budget = most_workspace; workspace_ == nullptr;) {
      const std::optional<Chunk> chunk = plan_chunks(product, budget, queue_.facts());
      if (!chunk) return budget == most_workspace ? SplitOutcome::does_not_pay : SplitOutcome::lacks_memory;
      if (!is_supported(queue_.facts())) return SplitOutcome::does_not_pay;
      chunk_ = *chunk;
      const int64_t bytes = workspace_bytes(product, chunk_);
      workspace_ = queue_.try_scratch(bytes);
      budget = bytes - 1;
    }
    return SplitOutcome::split;
  }

  void run(const RealProduct<float>& product) {
    for (int64_t matrix = 0; matrix < product.matrices; matrix += chunk_.matrices) {
      for (int64_t row = 0; row < product.left.rows; row += chunk_.left_rows) {
        for (int64_t column = 0; column < product.right.rows; column += chunk_.right_rows) {
          run_round({part_of(product, {matrix, row, column}, chunk_)});
        }
      }
    }
  }

  SplitOutcome outcome() const {
    return repaired_ == 0       ? SplitOutcome::split
           : repaired_ < tiles_ ? SplitOutcome::partly_float64
                                : SplitOutcome::float64;
  }

 private:
  void run_round(Round round) {
    queue_.fill(workspace_, 0, lay_out(round, workspace_).cleared_bytes);
    scan_and_split(queue_, round);
    multiply(queue_, round);
    repair(queue_, round);
    if (!counts_repairs_) return;
    uint32_t repaired = 0;
    queue_.wait();
    queue_.download(round.repaired_tiles, {&repaired, 1, sizeof(repaired), 0});
    repaired_ += repaired;
    tiles_ += round.product.matrices * ceil_div(round.product.left.rows, panel_rows) * round.right.per_matrix;
  }

  gpu::Queue& queue_;
  bool counts_repairs_;
  void* workspace_ = nullptr;
  Chunk chunk_{};
  int64_t repaired_ = 0;
  int64_t tiles_ = 0;
};

}  // namespace

SplitOutcome try_split_gemm(gpu::Queue& queue, const Gemm& gemm) {
  SplitProduct runner(queue);
  SplitOutcome outcome = SplitOutcome::split;
  for_each_real_product<float>(gemm, [&](const RealProduct<float>& product) {
    if (outcome == SplitOutcome::split) outcome = runner.reserve(product);
    if (outcome == SplitOutcome::split) runner.run(product);
  });
  return outcome == SplitOutcome::split ? runner.outcome() : outcome;
}

}  // namespace rowcol
