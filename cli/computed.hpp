#pragma once

// Writes an operation's result. A large one goes straight into the mapped output file, so it may exceed
// memory.

#include "inputs.hpp"
#include "outputs.hpp"

namespace rowcol::cli {

/// The result's shape and type, which the allocator is told before any work is done.
template <class Options, class Operation>
LoadOptions describe_result(Options options, const Operation& operation) {
  LoadOptions description;
  struct Described {};
  if constexpr (requires { options.beta; }) options.beta = 0;
  if constexpr (requires { options.device; }) options.device = "cpu";
  options.out.reset();
  options.allocator = {[](void* context, DType dtype, const Dims& shape, Place) -> void* {
                         *static_cast<LoadOptions*>(context) = {.shape = shape, .dtype = dtype};
                         throw Described();
                       },
                       &description};
  try {
    operation(options);
  } catch (const Described&) {
    return description;
  }
  return {};
}

/// If `options` has an `out`, that holds values which the operation adds to.
template <class Options, class Operation>
void write_computed(const Arguments& arguments, Options options, const Operation& operation,
                    const Metadata* metadata = nullptr) {
  const auto fill = [&](const Array& room) {
    if (options.out) copy(*options.out, {.out = room});
    options.out = room;
    operation(options);
  };
  if (arguments.has("--output") &&
      fill_large_output(arguments, describe_result(options, operation), fill, metadata))
    return;
  write_result(arguments, operation(options), metadata);
}

/// For an operation on the command's one input.
template <class Options>
void write_computed(const Arguments& arguments, const Options& options,
                    Array (*operation)(const View&, const Options&)) {
  const Array a = load_input(arguments);
  write_computed(arguments, options, [&](const Options& chosen) { return operation(a, chosen); });
}

}  // namespace rowcol::cli
