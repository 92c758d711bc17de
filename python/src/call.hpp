#pragma once

// One call from Python: its arrays as views, its stream, and results of the inputs' own kind.
//
// Plain NumPy arrays and PyTorch tensors are handled here, for speed. Anything else goes through
// rowcol._frameworks.dispatch.

#include <nanobind/nanobind.h>

#include <exception>
#include <initializer_list>
#include <span>
#include <variant>
#include <vector>

#include "arguments.hpp"
#include "gil.hpp"
#include "rowcol/detail/dry_run.hpp"
#include "rowcol/detail/fields.hpp"
#include "tensors.hpp"

namespace rowcol::python {

/// For an `Array` or a struct of them. Anything else counts as one.
template <class Result>
inline constexpr std::size_t result_count = std::is_aggregate_v<Result> ? sizeof(Result) / sizeof(Array) : 1;

class Call {
 public:
  /// `out` is None, an array, or for several results a tuple. `device` and `stream` may be None.
  Call(const char* name, std::span<const nb::handle> inputs, nb::handle out, nb::handle device,
       nb::handle stream, std::size_t results = 1);
  Call(const char* name, std::initializer_list<nb::handle> inputs, nb::handle out, nb::handle device,
       nb::handle stream, std::size_t results = 1)
      : Call(name, std::span(inputs), out, device, stream, results) {}

  /// Its values may be read only within `run`.
  const View& input(std::size_t position = 0) const { return inputs_[position].view; }
  /// An input of which it only matters where it is 0.
  const View& mask(std::size_t position) {
    inputs_[position].is_bool = false;
    return input(position);
  }
  const Out& out(std::size_t position) const { return results_[position].out; }
  Stream stream() const { return stream_; }
  /// For work that may be long although the arrays are small.
  void expect_long_work() { may_be_brief_ = false; }

  /// Sets those of the usual fields that the options have.
  template <class Options>
  void set_shared_fields(Options& options) {
    if constexpr (requires { options.out; }) options.out = out(0);
    if constexpr (requires { options.device; }) options.device = device_;
    options.stream = stream_;
    if constexpr (requires { options.allocator; }) {
      if (!results_need_export_) options.allocator = {allocate, this};
    }
  }
  template <class Options>
  Options with_shared_fields(Options options) {
    set_shared_fields(options);
    return options;
  }

  /// Runs `operation` without the GIL, and returns its result or a tuple of them.
  template <class Operation>
  nb::object run(const Operation& operation) {
    try {
      std::optional<detail::DryRun> dry_run;
      if (is_dry_run_) dry_run.emplace();
      const auto on_numbers = [&] {
        const std::vector<Array> copies = convert_bools();
        return operation();
      };
      return finish(is_brief() || is_dry_run_ ? on_numbers() : run_interruptibly(on_numbers));
    } catch (const Error&) {
      if (python_error_) std::rethrow_exception(python_error_);
      throw;
    }
  }

 private:
  struct Input {
    View view;
    bool is_bool;
  };
  struct Result {
    nb::object object;
    Out out;  ///< Of that object, if the caller gave it.
    alignas(16) std::complex<double> scalar;
  };

  static void* allocate(void* context, DType dtype, const Dims& shape, Place place);
  void add_input(nb::handle described, const View& view);
  /// Points the bool inputs at zeros and ones, which the result keeps.
  std::vector<Array> convert_bools();
  bool read_plain_arrays(std::span<const nb::handle> inputs);
  bool read_plain_tensors(std::span<const nb::handle> inputs);
  void open_exchange(const char* name, std::span<const nb::handle> inputs, nb::handle stream);
  /// Whether the work takes less time than handing over the GIL.
  bool is_brief() const;
  /// As in NumPy, a result without axes is a scalar.
  bool gives_scalar(int rank) const { return rank == 0 && is_numpy(); }
  bool is_numpy() const { return !exchange_.is_valid() && !tensors_; }
  nb::object result_object(std::size_t position, const Array& array);
  nb::object finish(const Array& array);
  template <class Arrays>
  nb::object finish(const Arrays& arrays) {
    return finish_all(detail::arrays_in(arrays));
  }
  nb::object finish_all(std::span<const Array* const> arrays);
  nb::object finish(std::int64_t number);
  nb::object finish(std::monostate nothing);
  nb::object finish(const SparseMatrix& matrix);
  void close();

  std::vector<Input> inputs_;
  std::vector<nb::object> copied_inputs_;
  std::vector<Result> results_;
  std::size_t next_result_ = 0;
  Device device_;
  Stream stream_ = nullptr;
  nb::object exchange_;
  std::optional<PlainTensors> tensors_;
  bool may_be_brief_ = true;
  bool results_need_export_ = false;
  bool is_dry_run_ = false;
  std::exception_ptr python_error_;  ///< The library would turn it into one of its own.
};

/// Defines a function whose arguments are all positional and may be None. Names, defaults and documentation
/// are in the Python function that calls it.
template <class Function>
void define(nb::module_& module, const char* name, Function function) {
  [&]<class Result, class... Arguments>(Result (Function::*)(Arguments...) const) {
    module.def(name, function, (static_cast<void>(sizeof(Arguments)), nb::arg().none())...);
  }(&Function::operator());
}

void bind_operations(nb::module_& module);
void bind_sparse(nb::module_& module);
void bind_blocks(nb::module_& module);
void bind_files(nb::module_& module);
void bind_scenes(nb::module_& module);

/// A note may quote a path that is not UTF-8.
nb::list list_of_notes(const std::vector<std::string>& notes);

}  // namespace rowcol::python
