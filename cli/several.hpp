#pragma once

// Commands with several results: the first goes to --output, and each other to an option of its own.

#include "computed.hpp"

namespace rowcol::cli {

struct Several {
  std::vector<std::string> names;  ///< As in JSON. After the first, a result's option is "--" and its name.
  bool needs_all_files = true;     ///< Otherwise a result without a file is dropped, if the first has one.

  std::vector<Option> options() const;
  void check_outputs(const Arguments& arguments) const;
  /// `raster` describes the first result.
  void write(const Arguments& arguments, std::span<const Array* const> results,
             const detail::Raster& raster = {}) const;
};

/// For an operation with one input, whose options are all flags.
template <class Results, class Options>
Command several_command(const char* name, const char* summary, const Several& several,
                        Results (*operation)(const View&, const Options&)) {
  std::string example = "a.npy -o " + several.names[0] + ".npy";
  for (const std::string& other : std::span(several.names).subspan(1))
    example.append(" --").append(other).append(" ").append(other).append(".npy");
  return {name,
          summary,
          example,
          {"FILE"},
          flags_for<Options>({}, several.options()),
          [several, operation](const Arguments& arguments) {
            const auto options = read_options<Options>(arguments);
            several.check_outputs(arguments);
            several.write(arguments, detail::arrays_in(operation(load_input(arguments), options)));
          }};
}

}  // namespace rowcol::cli
