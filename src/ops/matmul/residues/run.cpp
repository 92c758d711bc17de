// Queues every kernel that a product may need. The GPU's verdict turns off the ones that it does not.

#include "ops/matmul/residues/run.hpp"

#include "core/options.hpp"
#include "core/settings.hpp"
#include "ops/matmul/residues/gram.hpp"
#include "ops/matmul/residues/plan.hpp"
#include "ops/runtime/scratch.hpp"

namespace rowcol::residues {
namespace {

/// What the verdicts were, for a profiled call.
struct Outcome {
  bool used_residues = false;
  bool used_more_moduli = false;
  bool used_plain = false;

  const char* name(bool is_high) const {
    if (!used_residues && used_plain)
      return is_high ? "compensated, as the data does not suit residues"
                     : "float64, as the data does not suit residues";
    if (is_high) return used_plain ? "int8 residues, in part compensated" : "int8 residues";
    if (used_more_moduli)
      return used_plain ? "int8 residues, more moduli, in part float64" : "int8 residues, more moduli";
    return used_plain ? "int8 residues, in part float64" : "int8 residues";
  }
};

/// One slice of one matrix.
class Product {
 public:
  Product(Context& context, const Gemm& gemm, const Plan& plan, void* workspace)
      : context_(context), queue_(*context.gpu()), gemm_(gemm), layout_(lay_out(gemm, plan, workspace)) {}

  void run() {
    measure_lines(queue_, job_);
    run_pass(Pass::magnitudes, blame_lines);
    decide(queue_, job_);
    if (job_.is_high) {
      compensated_gemm_on_gpu(queue_, gemm_, {job_.operands[0].slots, job_.operands[1].slots});
    } else {
      multiply_in_float64(queue_, job_, {1, job_.terms}, layout_.chunk.is_in_pieces);
    }
    run_pass(Pass::residues, join_residues);
  }

  /// Waits for the GPU.
  void add_to(Outcome& outcome) const {
    const Verdict found = download(context_, job_.verdict);
    outcome.used_residues |= found.basis.planes > 0;
    outcome.used_more_moduli |= found.basis.planes > job_.options[0].basis.planes;
    outcome.used_plain |= found.basis.planes == 0 || found.repairs[0] + found.repairs[1] > 0;
  }

 private:
  /// cuBLAS cannot see the verdict, so it multiplies every plane that may be needed.
  void multiply_with_cublas(const Chunk& chunk, Pass pass) {
    for (int plane = 0; plane < (pass == Pass::magnitudes ? 1 : chunk.planes); ++plane) {
      const auto factor = [&](int side) {
        return chunk.blocks[side].planes + plane * chunk.plane_bytes(side);
      };
      const int64_t terms = int64_t{chunk.runs} * run_terms;
      const int64_t columns = chunk.blocks[1].padded_lines();
      const Gemm gemm{DType::int8,
                      chunk.blocks[0].padded_lines(),
                      columns,
                      terms,
                      1,
                      0,
                      {factor(0), Op::none, terms},
                      {factor(1), Op::transpose, terms},
                      layout_.sums,
                      columns,
                      {}};
      const gpu::ScratchScope scope(&queue_);
      gemm_on_gpu(queue_, gemm);
      narrow_sums(queue_, job_, chunk, pass, plane, layout_.sums);
    }
  }

  void run_pass(Pass pass, void (*finish)(gpu::Queue&, const Job&, const Chunk&)) {
    Chunk chunk = layout_.chunk;
    const auto move_block = [&](int side, int64_t first) {
      chunk.blocks[side].first = first;
      chunk.blocks[side].lines =
          static_cast<int>(min<int64_t>(layout_.chunk.blocks[side].lines, job_.operands[side].lines - first));
    };
    const int64_t across = ceil_div(gemm_.n, chunk.blocks[1].lines);
    bool goes_back = false;
    for (int64_t row = 0; row < gemm_.m; row += chunk.blocks[0].lines, goes_back = !goes_back) {
      move_block(0, row);
      // Going to and fro saves splitting the columns at each turn.
      for (int64_t step = 0; step < across; ++step) {
        move_block(1, (goes_back ? across - 1 - step : step) * layout_.chunk.blocks[1].lines);
        split_lines(queue_, job_, chunk, pass, step > 0 ? 0b10 : row > 0 ? 0b01 : 0b11);
        if (chunk.is_in_pieces) {
          multiply_with_wgmma(queue_, job_, chunk, pass);
        } else {
          multiply_with_cublas(chunk, pass);
        }
        finish(queue_, job_, chunk);
      }
    }
  }

  Context& context_;
  gpu::Queue& queue_;
  const Gemm& gemm_;
  Layout layout_;
  const Job& job_ = layout_.job;
};

Gemm slice_of(Gemm gemm, int64_t matrix, int64_t first_term, int64_t terms) {
  const auto offsets = gemm.batch.offsets(matrix);
  const auto skip = [&](GemmOperand& operand, int64_t bytes, bool is_along) {
    operand.data =
        advance(operand.data, bytes + first_term * (is_along ? 1 : operand.leading) * size_of(gemm.dtype));
  };
  gemm.c = advance(gemm.c, offsets[0]);
  skip(gemm.a, offsets[1], gemm.a.op == Op::none);
  skip(gemm.b, offsets[2], gemm.b.op != Op::none);
  gemm.k = min(terms, gemm.k - first_term);
  gemm.batch.count = 0;
  if (first_term > 0) gemm.beta = 1;
  return gemm;
}

[[maybe_unused]] const char* try_gram(Context& context, const Gemm& gemm) {
  gpu::Queue& queue = *context.gpu();
  const std::optional<Shares> shares = plan_gram(gemm, queue.properties());
  if (!shares || !has_wgmma(queue.properties())) return nullptr;
  Job job = plain_job(gemm);
  const RealProduct<double> whole = job.product;
  job.product = partial_products(whole, shares->count);
  job.product.c = static_cast<double*>(queue.try_scratch(result_bytes(job.product)));
  if (job.product.c == nullptr) {
    context.note_replanning();
    return nullptr;
  }
  multiply_in_float64(queue, job, *shares, true);
  add_triangles(queue, whole, job.product);
  return "float64, one triangle";
}

/// Read at each call, so that a test can change it.
Use wanted_use() {
  const std::string_view name = environment("ROWCOL_RESIDUES");
  return name.empty() ? Use::automatic
                      : parse_choice<Use>("ROWCOL_RESIDUES", name, {"auto", "always", "cublas"});
}

}  // namespace

const char* try_gemm([[maybe_unused]] Context& context, [[maybe_unused]] const Gemm& gemm, bool is_high) {
  const Use use = wanted_use();
  Outcome outcome;
  if constexpr (gpu::is_built) {
    gpu::Queue& queue = *context.gpu();
    const gpu::DeviceProperties& properties = queue.properties();
    Request request{is_high, use != Use::cublas && properties.major == 9, use != Use::automatic};
    std::optional<Plan> plan = plan_product(gemm, request, properties);
    // Asking loads the kernel, which small products must not wait for.
    if (plan && request.uses_wgmma && !has_wgmma(properties)) {
      request.uses_wgmma = false;
      plan = plan_product(gemm, request, properties);
    }
    if (!plan) return is_high ? nullptr : try_gram(context, gemm);
    void* workspace = nullptr;
    while (plan && (workspace = queue.try_scratch(plan->workspace_bytes)) == nullptr)
      plan = plan_within(gemm, *plan, plan->workspace_bytes * 3 / 4, properties);
    if (!plan) {
      context.note_replanning();
      return nullptr;
    }
    for (int64_t matrix = 0; matrix < gemm.batch.turns(); ++matrix) {
      for (int64_t term = 0; term < gemm.k; term += plan->slice_terms) {
        const Gemm slice = slice_of(gemm, matrix, term, plan->slice_terms);
        Product product(context, slice, *plan, workspace);
        product.run();
        if (is_profiling() && !queue.is_capturing()) product.add_to(outcome);
      }
    }
  }
  return outcome.name(is_high);
}

}  // namespace rowcol::residues
