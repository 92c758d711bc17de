#include "command.hpp"
#include "files.hpp"

namespace rowcol::cli {
namespace {

/// The file that `beta` scales. If its format does not record shape and type, they are the product's.
Array load_old_output(const Arguments& arguments, const View& a, const View& b, MatmulOptions options) {
  // The allocator is told the result's shape before any work is done.
  LoadOptions description;
  struct Described {};
  options.beta = 0;
  options.device = "cpu";
  options.allocator = {[](void* context, DType dtype, const Dims& shape, Place) -> void* {
                         *static_cast<LoadOptions*>(context) = {.shape = shape, .dtype = dtype};
                         throw Described();
                       },
                       &description};
  try {
    matmul(a, b, options);
  } catch (const Described&) {
    return load_noting(arguments.all("--output")[0], description);
  }
  return {};
}

void run_matmul(const Arguments& arguments) {
  MatmulOptions options{
      .alpha = arguments.get("--alpha", parse_scalar).value_or(1),
      .beta = arguments.get("--beta", parse_scalar).value_or(0),
      .op_a = arguments.get("--op-a", parse_op).value_or(Op::none),
      .op_b = arguments.get("--op-b", parse_op).value_or(Op::none),
      .accuracy = arguments.accuracy(),
      .algorithm = arguments.get("--algorithm", parse_matmul_algorithm).value_or(MatmulAlgorithm::automatic),
      .device = arguments.device()};
  const bool adds_to_output = options.beta != 0.0;
  if (adds_to_output && !arguments.has("--output"))
    throw UsageError("--beta needs --output, the file to add to");
  if (options.accuracy == Accuracy::high && options.algorithm == MatmulAlgorithm::vendor) {
    throw UsageError("--algorithm vendor cannot give --accuracy high");
  }
  const Array a = load_input(arguments, 0);
  const Array b = load_input(arguments, 1);
  const Array old = adds_to_output ? load_old_output(arguments, a, b, options) : Array();
  if (adds_to_output) options.out = old;
  write_result(arguments, matmul(a, b, options));
}

void run_transpose(const Arguments& arguments) {
  const TransposeOptions options{.conjugate = arguments.has("--conjugate"), .device = arguments.device()};
  write_result(arguments, transpose(load_input(arguments), options));
}

}  // namespace

void add_matrix_commands(Commands& commands) {
  commands.push_back({"matmul",
                      "The product alpha * op(A) * op(B) + beta * output",
                      "matrix_A.bin matrix_B.bin -o matrix_C.bin --report",
                      {"A", "B"},
                      with_operation_options(
                          {{"--alpha", "X", "Scales the product; may be complex, as 1+2j (default: 1)"},
                           {"--beta", "X", "Scales what the output file holds (default: 0)"},
                           {"--op-a", "OP", "none, transpose or adjoint"},
                           {"--op-b", "OP", "none, transpose or adjoint"},
                           {"--accuracy", "LEVEL", "standard, or high for twice the precision in the sums"},
                           {"--algorithm", "NAME", "auto, or vendor for plain BLAS or cuBLAS arithmetic"}}),
                      run_matmul});
  commands.push_back({"transpose",
                      "Swaps the last two axes",
                      "a.npy -o turned.npy",
                      {"FILE"},
                      with_operation_options({{"--conjugate", "", "Also conjugate complex values"}}),
                      run_transpose});
}

}  // namespace rowcol::cli
