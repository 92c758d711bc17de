#pragma once

// A command's flags, made from the fields of its operation's options.

#include <algorithm>

#include "command.hpp"
#include "rowcol/detail/fields.hpp"

namespace rowcol::cli {

template <class Field>
std::string flag_of(const Field& field) {
  std::string name = std::string("--") + (field.flag.name != nullptr ? field.flag.name : field.name);
  std::ranges::replace(name, '_', '-');
  return name;
}

/// `before`, the flags for `Options`, `after`, and the options that every operation has.
template <class Options>
std::vector<Option> flags_for(std::vector<Option> before = {}, const std::vector<Option>& after = {}) {
  detail::for_each_field(detail::fields<Options>, [&](const auto& field) {
    if (field.flag.help != nullptr) before.push_back({flag_of(field), field.flag.value, field.flag.help});
  });
  before.insert(before.end(), after.begin(), after.end());
  return with_operation_options(std::move(before));
}

template <class Value>
Value parse_value(const std::string& text, const detail::Flag& flag) {
  if constexpr (std::is_enum_v<Value>) {
    return detail::parse_name<Value>(text);
  } else if constexpr (std::is_integral_v<Value>) {
    return parse_integer<Value>(text);
  } else if constexpr (std::is_same_v<Value, AxisPair>) {
    return parse_pair(text, flag.lowest);
  } else if constexpr (std::is_same_v<Value, ImageAxes>) {
    return parse_image_axes(text);
  } else if constexpr (std::is_same_v<Value, double>) {
    return parse_real(text);
  } else {
    return parse_scalar(text);
  }
}

template <class Value>
void read_flag(const Arguments& arguments, const std::string& name, const detail::Flag& flag, Value& target) {
  if constexpr (std::is_same_v<Value, bool>) {
    if (arguments.has(name)) target = !target;
  } else {
    target = arguments.get(name, [&](const std::string& text) { return parse_value<Value>(text, flag); })
                 .value_or(target);
  }
}

/// An array is a file, which the command loads when it has read its inputs.
template <class Value>
void read_flag(const Arguments& arguments, const std::string& name, const detail::Flag& flag,
               std::optional<Value>& target) {
  if constexpr (!std::is_same_v<Value, View>)
    target = arguments.get(name, [&](const std::string& text) { return parse_value<Value>(text, flag); });
}

template <class Options>
void read_flag(const Arguments& arguments, const std::string& name, const detail::Flag& /*flag*/,
               detail::AxisOrAxes<Options> target) {
  target.options.axes = arguments.get(name, [](std::string_view text) {
    Dims axes;
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
      end = std::min(text.find(',', start), text.size());
      axes.push_back(parse_integer<int>(text.substr(start, end - start)));
    }
    return axes;
  });
  if (!target.options.axes || target.options.axes->size() > 1) return;
  target.options.axis = static_cast<int>((*target.options.axes)[0]);
  target.options.axes.reset();
}

template <class Options>
Options read_options(const Arguments& arguments) {
  Options options;
  detail::for_each_field(detail::fields<Options>, [&](const auto& field) {
    read_flag(arguments, flag_of(field), field.flag, field.of(options));
  });
  options.device = arguments.device();
  return options;
}

}  // namespace rowcol::cli
