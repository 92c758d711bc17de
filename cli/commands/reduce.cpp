#include "command.hpp"
#include "computed.hpp"
#include "several.hpp"

namespace rowcol::cli {
namespace {

Command with_index_command(const char* name, const char* summary,
                           ValuesAndIndices (*operation)(const View&, const ExtremumOptions&)) {
  return {name,
          summary,
          "data.npy --axis 0 -o values.npy --indices rows.npy",
          {"FILE"},
          flags_for<ExtremumOptions>(
              {}, {{"--indices", "FILE", "Write the positions here, and the values to --output"}}),
          [operation](const Arguments& arguments) {
            const auto chosen = read_options<ExtremumOptions>(arguments);
            const Several results{{"values", "indices"}};
            results.check_outputs(arguments);
            results.write(arguments, detail::arrays_in(operation(load_input(arguments), chosen)));
          }};
}

}  // namespace

void add_reduce_commands(Commands& commands) {
  commands.push_back(unary_command("sum", "Sums along an axis or over all", "data.csv --axis 0", sum));
  commands.push_back(unary_command("mean", "Means along an axis or over all", "data.csv --axis 0", mean));
  commands.push_back(unary_command("var", "Variances", "data.csv --axis 0 --ddof 1", var));
  commands.push_back(
      unary_command("std", "Standard deviations", "cube.npy --axis 0,1 --skip-nan", rowcol::std));
  commands.push_back(unary_command("norm", "Euclidean norms", "data.npy --axis 1", norm));
  commands.push_back(unary_command("max", "Largest elements", "data.npy --axis 1", max));
  commands.push_back(unary_command("min", "Smallest elements", "data.npy --axis 1", min));
  commands.push_back(
      unary_command("argmax", "Positions of the largest elements", "data.npy --axis 1", argmax));
  commands.push_back(
      unary_command("argmin", "Positions of the smallest elements", "data.npy --axis 1", argmin));
  commands.push_back(
      with_index_command("max-with-index", "Largest elements, then their positions", max_with_index));
  commands.push_back(
      with_index_command("min-with-index", "Smallest elements, then their positions", min_with_index));
}

}  // namespace rowcol::cli
