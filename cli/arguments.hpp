#pragma once

#include <charconv>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "rowcol/rowcol.hpp"

namespace rowcol::cli {

/// Ends the program with status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What the user typed for one command.
struct Arguments {
  std::vector<std::string> inputs;
  std::map<std::string, std::vector<std::string>> options;
  std::vector<std::string> words = {};  ///< All that follows the program's name.
  bool takes_images = false;            ///< The inputs' first two axes are rows and columns.
  /// Whether the first input's last channel is alpha. Loading it fills this in for all copies of the
  /// arguments, and an image result inherits it.
  std::shared_ptr<std::optional<bool>> alpha = std::make_shared<std::optional<bool>>();

  const std::vector<std::string>& all(const std::string& name) const {
    static const std::vector<std::string> none;
    const auto found = options.find(name);
    return found == options.end() ? none : found->second;
  }

  bool has(const std::string& name) const { return !all(name).empty(); }

  /// One of an option's values through `parse`, whose errors become wrong usage.
  template <class Parse>
  auto get(const std::string& name, Parse parse, std::size_t position = 0) const {
    using Value = std::optional<decltype(parse(std::string()))>;
    try {
      return position < all(name).size() ? Value(parse(all(name)[position])) : Value();
    } catch (const Error& error) {
      throw UsageError(name + ": " + error.what());
    }
  }

  Device device() const {
    return get("--device", [](const std::string& name) { return Device(name); }).value_or(Device());
  }
};

template <class Integer>
Integer parse_integer(std::string_view text) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) {
    throw Error(ErrorKind::value, "\"" + std::string(text) + "\" is not a whole number in range");
  }
  return value;
}

/// Negative unless the text is digits alone.
std::int64_t parse_digits(std::string_view text);
/// "3", or "3x5" for rows and columns.
AxisPair parse_pair(const std::string& text, std::int64_t lowest);
/// Two axes, such as "-2,-1".
ImageAxes parse_image_axes(const std::string& text);
double parse_real(std::string_view text);
/// "4096x4096"
Dims parse_shape(std::string_view text);
/// "2", "-0.5" or "1+2j"
std::complex<double> parse_scalar(std::string_view text);

}  // namespace rowcol::cli
