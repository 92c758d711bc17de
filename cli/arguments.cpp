#include "arguments.hpp"

#include <algorithm>
#include <rowcol/detail/text.hpp>

namespace rowcol::cli {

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

ImageAxes parse_image_axes(const std::string& text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string::npos)
    throw Error(ErrorKind::value, "\"" + text + "\" is not two axes, such as -2,-1");
  return {parse_integer<int>(text.substr(0, comma)), parse_integer<int>(text.substr(comma + 1))};
}

std::int64_t parse_digits(std::string_view text) {
  const bool is_number = !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
  return is_number ? parse_integer<std::int64_t>(text) : -1;
}

double parse_real(std::string_view text) {
  const auto number = detail::parse_number(text);
  if (number && number->imag() == 0) return number->real();
  throw Error(ErrorKind::value, "\"" + std::string(text) + "\" is not a number");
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
  if (const auto number = detail::parse_number(text)) return *number;
  throw Error(ErrorKind::value, "\"" + std::string(text) + "\" is not a number such as 0.5 or 1+2j");
}

}  // namespace rowcol::cli
