#include "arguments.hpp"

#include <algorithm>

namespace rowcol::cli {
namespace {

AxisPair parse_pair(const std::string& text, std::int64_t lowest) {
  const std::size_t split = text.find_first_of("xX,");
  const std::string rows = text.substr(0, split);
  const std::string columns = split == std::string::npos ? rows : text.substr(split + 1);
  const auto number = [&](const std::string& digits) {
    const std::int64_t value = parse_digits(digits);
    if (value >= lowest) return value;
    throw Error(ErrorKind::value, "\"" + text + "\" is not a whole number from " + std::to_string(lowest) +
                                      " up, or two such as 3x5");
  };
  return {number(rows), number(columns)};
}

}  // namespace

std::int64_t parse_digits(std::string_view text) {
  const bool is_number = !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
  return is_number ? parse_integer<std::int64_t>(text) : -1;
}

AxisPair parse_radius(const std::string& text) { return parse_pair(text, 0); }
AxisPair parse_extent(const std::string& text) { return parse_pair(text, 1); }

double parse_real(std::string_view text) {
  double value = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (text.starts_with('+') ? 1 : 0), text.end(), value);
  if (error != std::errc() || end != text.end())
    throw Error(ErrorKind::value, "\"" + std::string(text) + "\" is not a number");
  return value;
}

Dims parse_shape(std::string_view text) {
  Dims shape;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of("xX,", start), text.size());
    const std::int64_t size = parse_digits(text.substr(start, end - start));
    if (size < 0)
      throw Error(ErrorKind::value, "\"" + std::string(text) + "\" is not a shape such as 300x200");
    shape.push_back(size);
    start = end + 1;
  }
  return shape;
}

std::complex<double> parse_scalar(std::string_view text) {
  std::string_view rest = text;
  const auto take_number = [&](double& value) {
    if (rest.starts_with('+')) rest.remove_prefix(1);
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), value);
    rest = {end, rest.end()};
    return error == std::errc();
  };
  const auto at_unit = [&] { return rest == "i" || rest == "j"; };
  double first = 0;
  double second = 0;
  if (take_number(first)) {
    if (rest.empty()) return first;
    if (at_unit()) return {0, first};
    if (rest.find_first_of("+-") == 0 && take_number(second) && at_unit()) return {first, second};
  }
  throw Error(ErrorKind::value, "\"" + std::string(text) + "\" is not a number such as 0.5 or 1+2j");
}

}  // namespace rowcol::cli
