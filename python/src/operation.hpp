#pragma once

// Makes a function of the extension from a C++ operation and the fields of its options.

#include <nanobind/stl/vector.h>

#include <array>
#include <utility>

#include "call.hpp"
#include "rowcol/detail/fields.hpp"

namespace rowcol::python {

/// Turns the arguments of one call into C++ values, by their types.
class ArgumentReader {
 public:
  ArgumentReader(const char* name, Call& call) : name_(name), call_(call) {}

  /// A parameter that comes before the options, or a field that is not None.
  template <class T>
  decltype(auto) value_of(const char* argument, nb::handle value) {
    if constexpr (std::is_same_v<T, View>) {
      return call_.input(arrays_read_++);
    } else if constexpr (std::is_same_v<T, SparseMatrix>) {
      return nb::cast<const SparseMatrix&>(value);
    } else if constexpr (std::is_enum_v<T>) {
      return parse_text(name_, argument, value, detail::parse_name<T>);
    } else if constexpr (std::is_same_v<T, bool>) {
      return is_true(value);
    } else if constexpr (std::is_same_v<T, int>) {
      return axis_of(name_, value);
    } else if constexpr (std::is_same_v<T, std::complex<double>>) {
      return scalar_of(name_, argument, value);
    } else if constexpr (std::is_same_v<T, AxisPair>) {
      return pair_of(name_, argument, value);
    } else if constexpr (std::is_same_v<T, ImageAxes>) {
      return image_axes_of(name_, value);
    } else if constexpr (std::is_same_v<T, Bands::value_type>) {
      bands_ = nb::cast<decltype(bands_)>(value);
      return T(bands_);
    } else {
      return nb::cast<T>(value);  // The Python function has checked it.
    }
  }

  template <class T>
  void read(const char* argument, nb::handle value, T& field) {
    field = value_of<T>(argument, value);
  }
  template <class T>
  void read(const char* argument, nb::handle value, std::optional<T>& field) {
    if (!value.is_none()) field = value_of<T>(argument, value);
  }
  template <class Options>
  void read(const char* /*argument*/, nb::handle value, detail::AxisOrAxes<Options> field) {
    if (nb::isinstance<nb::tuple>(value)) {
      Dims& axes = field.options.axes.emplace();
      for (const nb::handle axis : value) axes.push_back(axis_of(name_, axis));
    } else if (!value.is_none()) {
      field.options.axis = axis_of(name_, value);
    }
  }
  void read(const char* argument, nb::handle value, double& field) {
    const std::complex<double> number = scalar_of(name_, argument, value);
    if (number.imag() != 0) reject(ErrorKind::type, name_, std::string(argument) + " must be real");
    field = number.real();
  }
  void read(const char* argument, nb::handle value, std::optional<View>& array) {
    if (value.is_none()) return;
    array = std::string_view(argument) == "mask" ? call_.mask(arrays_read_) : call_.input(arrays_read_);
    ++arrays_read_;
  }

 private:
  const char* name_;
  Call& call_;
  std::size_t arrays_read_ = 0;
  std::vector<std::int64_t> bands_;
};

/// `long_work` is for a call that may take long although its arrays are small.
enum class Duration { by_size, long_work };

/// The function takes the operands, the options' fields, `out` if there is one, `device` and `stream`.
template <class Result, class... Parameters>
class Operation {
  template <std::size_t position>
  using Parameter = std::remove_cvref_t<std::tuple_element_t<position, std::tuple<Parameters...>>>;
  static constexpr std::size_t operand_count = sizeof...(Parameters) - 1;
  using Options = Parameter<operand_count>;
  static constexpr auto& fields = detail::fields<Options>;
  static constexpr std::size_t field_count = std::tuple_size_v<std::remove_cvref_t<decltype(fields)>>;
  static constexpr bool has_out = requires(Options options) { options.out; };
  static constexpr std::size_t count = operand_count + field_count + (has_out ? 3 : 2);
  using Arguments = std::array<nb::handle, count>;

 public:
  using OperandNames = std::array<const char*, operand_count>;

  const char* name;
  Result (*function)(Parameters...);
  OperandNames operand_names;
  Duration duration;

  /// Also lists its parameters' names in the module's `PARAMETERS`.
  void define_in(nb::module_& module) const {
    [&]<std::size_t... positions>(std::index_sequence<positions...>) {
      define(module, name, [*this](typename std::enable_if_t<(positions < count), nb::handle>... arguments) {
        return serve({arguments...}, std::make_index_sequence<operand_count>());
      });
    }
    (std::make_index_sequence<count>());
    nb::list names;
    for (const char* operand : operand_names) names.append(operand);
    detail::for_each_field(fields, [&](const auto& field) { names.append(field.name); });
    if (has_out) names.append("out");
    names.append("device");
    names.append("stream");
    module.attr("PARAMETERS")[name] = nb::tuple(names);
  }

 private:
  template <std::size_t... positions>
  nb::object serve(const Arguments& arguments, std::index_sequence<positions...> /*operands*/) const {
    Arguments arrays;
    std::size_t array_count = 0;
    const auto note = [&](bool is_array, nb::handle value) {
      if (is_array) arrays[array_count++] = value;
    };
    (note(std::is_same_v<Parameter<positions>, View>, arguments[positions]), ...);
    for_each_given(arguments, [&](const auto& field, nb::handle value) {
      using Type = decltype(field.of(std::declval<Options&>()));
      note(std::is_same_v<Type, std::optional<View>&> && !value.is_none(), value);
    });
    Call call(name, std::span(arrays.data(), array_count), has_out ? arguments[count - 3] : nb::none(),
              arguments[count - 2], arguments[count - 1], result_count<Result>);
    if (duration == Duration::long_work) call.expect_long_work();

    ArgumentReader reader(name, call);
    const std::tuple<decltype(reader.value_of<Parameter<positions>>("", {}))...> operands{
        reader.value_of<Parameter<positions>>(operand_names[positions], arguments[positions])...};
    Options options;
    for_each_given(arguments, [&](const auto& field, nb::handle value) {
      reader.read(field.name, value, field.of(options));
    });
    call.set_shared_fields(options);
    if constexpr (result_count < Result >> 1) {
      std::size_t result = 1;
      detail::for_each_field(detail::further_outs<Options>,
                             [&](const auto& field) { field.of(options) = call.out(result++); });
    }
    return call.run([&] { return function(std::get<positions>(operands)..., options); });
  }

  template <class Function>
  static void for_each_given(const Arguments& arguments, const Function& visit) {
    std::size_t position = operand_count;
    detail::for_each_field(fields, [&](const auto& field) { visit(field, arguments[position++]); });
  }
};

template <class Result, class... Parameters>
void define_operation(nb::module_& module, const char* name, Result (*function)(Parameters...),
                      typename Operation<Result, Parameters...>::OperandNames operand_names,
                      Duration duration = Duration::by_size) {
  Operation<Result, Parameters...>{name, function, operand_names, duration}.define_in(module);
}

}  // namespace rowcol::python
