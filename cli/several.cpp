#include "several.hpp"

#include <fmt/ranges.h>

#include <rowcol/detail/transaction.hpp>

#include "json.hpp"

namespace rowcol::cli {
namespace {

std::string option_for(const Several& several, std::size_t result) {
  std::string option = result == 0 ? "--output" : "--" + several.names[result];
  std::ranges::replace(option, '_', '-');
  return option;
}

std::string missing_outputs(const Several& several, const std::string& option) {
  const std::size_t count = several.names.size();
  const std::string start =
      fmt::format("there are {} results: give", std::array{"two", "three", "four"}.at(count - 2));
  if (count == 2 || !several.needs_all_files)
    return fmt::format("{} both --output and {}, or neither", start, option);
  std::vector<std::string> options;
  options.reserve(count);
  for (std::size_t i = 0; i < count; ++i) options.push_back(option_for(several, i));
  return fmt::format("{} all of {}, or none", start, fmt::join(options, ", "));
}

}  // namespace

std::vector<Option> Several::options() const {
  std::vector<Option> all;
  for (std::size_t i = 1; i < names.size(); ++i)
    all.push_back({option_for(*this, i), "FILE",
                   "Write the " + names[i] + " here, and the " + names[0] + " to --output"});
  return all;
}

void Several::check_outputs(const Arguments& arguments) const {
  for (std::size_t i = 1; i < names.size(); ++i) {
    const std::string option = option_for(*this, i);
    if (arguments.has(option) != arguments.has("--output") && (needs_all_files || arguments.has(option))) {
      throw UsageError(missing_outputs(*this, option));
    }
    if (!arguments.has(option)) continue;
    check_output(arguments.all(option)[0]);
    const FileAndVariable one = split_variable(arguments.all(option)[0]);
    for (std::size_t j = 0; j < i; ++j) {
      const std::string earlier = option_for(*this, j);
      if (!arguments.has(earlier)) continue;
      const FileAndVariable other = split_variable(arguments.all(earlier)[0]);
      if (!one.variable.empty() && !other.variable.empty() && one.variable != other.variable) continue;
      if (detail::outputs_collide(other.file, one.file))
        throw UsageError(fmt::format("{} and {} name the same file", earlier, option));
    }
  }
}

void Several::write(const Arguments& arguments, std::span<const Array* const> results,
                    const detail::Raster& raster) const {
  if (arguments.has("--json")) {
    std::vector<NamedArray> named;
    for (std::size_t i = 0; i < names.size(); ++i) named.push_back({names[i], *results[i]});
    return print_json(named);
  }
  if (!arguments.has("--output")) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (i > 0) fmt::print("\n");
      write_result(arguments, *results[i]);
    }
    return;
  }
  std::vector<std::filesystem::path> files;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (arguments.has(option_for(*this, i)))
      files.push_back(split_variable(arguments.all(option_for(*this, i))[0]).file);
  }
  detail::Transaction all(files);
  write_result(arguments, *results[0], raster);
  for (std::size_t i = 1; i < names.size(); ++i) {
    if (arguments.has(option_for(*this, i))) save_noting(arguments.all(option_for(*this, i))[0], *results[i]);
  }
  all.commit();
}

}  // namespace rowcol::cli
