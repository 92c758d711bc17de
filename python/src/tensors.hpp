#pragma once

// Plain PyTorch tensors, read through DLPack and their Python methods so that libtorch is not linked. On
// small tensors a call through rowcol._frameworks.torch would take longer than its kernel's launch. That
// module serves the rest.

#include <nanobind/nanobind.h>

#include <optional>
#include <vector>

#include "rowcol/view.hpp"

namespace rowcol::python {

namespace nb = nanobind;

/// The tensors of one call.
class PlainTensors {
 public:
  /// Whether `lead` is a tensor, and PyTorch is neither tracing nor transforming.
  static bool may_serve(nb::handle lead);
  /// The results take their device from `lead`.
  explicit PlainTensors(nb::handle lead) : lead_(lead) {}

  /// Nothing for what is not a plain tensor, and for whatever needs a copy or an error message.
  std::optional<MutableView> view_of(nb::handle tensor, bool is_out);
  /// False if PyTorch's allocator cannot keep the operands until the stream is done with them.
  bool find_stream(Place place);
  Stream stream() const { return stream_; }
  /// Sets `result`, and returns its memory.
  void* allocate(nb::object& result, const Dims& shape, DType dtype) const;
  void close() const;

 private:
  nb::handle lead_;
  DType lead_type_ = {};
  Stream stream_ = nullptr;
  nb::object stream_object_;
  std::vector<nb::handle> operands_;
};

void bind_tensors(nb::module_& module);

}  // namespace rowcol::python
