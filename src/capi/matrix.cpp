#include "capi/bridge.hpp"
#include "rowcol/matmul.hpp"
#include "rowcol/transpose.hpp"

using namespace rowcol;
using namespace rowcol::capi;

rowcol_status rowcol_transpose(const rowcol_array* a, const rowcol_transpose_options* options,
                               rowcol_array* result) {
  return guarded("transpose", [&] {
    const auto given = options_or(options, ROWCOL_TRANSPOSE_OPTIONS_INIT);
    const auto chosen =
        with_shared_fields(TransposeOptions{.conjugate = given.conjugate != 0}, given, result);
    hand_over(transpose(view_of(a, "a"), chosen), result);
  });
}

rowcol_status rowcol_matmul(const rowcol_array* a, const rowcol_array* b,
                            const rowcol_matmul_options* options, rowcol_array* result) {
  return guarded("matmul", [&] {
    const auto given = options_or(options, ROWCOL_MATMUL_OPTIONS_INIT);
    const MatmulOptions own{.alpha = {given.alpha, given.alpha_imag},
                            .beta = {given.beta, given.beta_imag},
                            .op_a = static_cast<Op>(given.op_a),
                            .op_b = static_cast<Op>(given.op_b),
                            .accuracy = static_cast<Accuracy>(given.accuracy),
                            .algorithm = static_cast<MatmulAlgorithm>(given.algorithm)};
    const auto chosen = with_shared_fields(own, given, result);
    hand_over(matmul(view_of(a, "a"), view_of(b, "b"), chosen), result);
  });
}
