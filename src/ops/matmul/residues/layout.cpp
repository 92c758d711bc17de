#include "ops/matmul/residues/plan.hpp"

namespace rowcol::residues {
namespace {

class Arena {
 public:
  explicit Arena(void* start) : start_(start) {}

  template <class T>
  void place(T*& pointer, int64_t count) {
    pointer = start_ == nullptr ? nullptr : static_cast<T*>(advance(start_, bytes_));
    bytes_ += round_up(count * int64_t{sizeof(T)}, 1024);
  }
  int64_t bytes() const { return bytes_; }

 private:
  void* start_;
  int64_t bytes_ = 0;
};

Operand operand_of(const Gemm& gemm, int side) {
  const GemmOperand& stored = side == 0 ? gemm.a : gemm.b;
  const bool is_along = (stored.op == Op::none) == (side == 0);
  return {static_cast<const double*>(stored.data), side == 0 ? gemm.m : gemm.n, is_along ? stored.leading : 1,
          is_along ? 1 : stored.leading, stored.op == Op::adjoint};
}

void list_options(const Plan& plan, Job& job) {
  const double reach = job.is_high ? high_reach(job.terms) : standard_reach;
  for (int moduli = plan.least_moduli; moduli <= plan.most_moduli; ++moduli) {
    const Basis basis = basis_of(moduli, job.product.is_complex);
    job.options[job.option_count++] = {basis, level_for(reach / basis.radius, job.terms)};
  }
  // Each hopeless pair has a line that must be repaired, and only so large a part of the result can be.
  const double repairable = 1 - static_cast<float>(job.options[0].basis.planes) / plan.prices.plain;
  job.most_hopeless = static_cast<int>(sampled_pairs * min(repairable, 0.7)) + 1;
  job.enough_overlap = reach / job.options[0].basis.radius;
}

}  // namespace

Job plain_job(const Gemm& gemm) {
  Job job{{operand_of(gemm, 0), operand_of(gemm, 1)}, static_cast<int>(gemm.k)};
  Gemm single = gemm;
  single.batch.count = 0;
  for_each_real_product<double>(single, [&](const RealProduct<double>& product) { job.product = product; });
  return job;
}

Layout lay_out(const Gemm& gemm, const Plan& plan, void* workspace) {
  Layout layout{plain_job(gemm)};
  auto& [job, chunk, sums, bytes] = layout;
  job.terms = static_cast<int>(min<int64_t>(gemm.k, plan.slice_terms));
  job.is_high = plan.request.is_high;
  job.prices = plan.prices;
  list_options(plan, job);
  chunk.runs = static_cast<int>(ceil_div(job.terms, run_terms));
  chunk.is_in_pieces = plan.request.uses_wgmma;

  chunk.planes = job.options[job.option_count - 1].basis.planes;
  Arena arena(workspace);
  arena.place(job.verdict, 1);
  for (int side = 0; side < 2; ++side) {
    Operand& operand = job.operands[side];
    arena.place(operand.segments, operand.lines * ceil_div(job.terms, segment_terms));
    arena.place(operand.facts, operand.lines);
    arena.place(operand.slots, operand.lines);
    arena.place(operand.repaired_lines, operand.lines / 2);
    chunk.blocks[side].lines = static_cast<int>(min(operand.lines, plan.chunk_lines[side]));
    arena.place(chunk.blocks[side].planes, chunk.planes * chunk.plane_bytes(side));
  }
  arena.place(chunk.products, chunk.planes * chunk.padded_results());
  if (!plan.request.uses_wgmma) arena.place(sums, chunk.padded_results());
  bytes = arena.bytes();
  return layout;
}

}  // namespace rowcol::residues
