// The extension module, with devices, profiles and errors.

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "arrays.hpp"
#include "call.hpp"

namespace rowcol::python {
namespace {

void raise_in_python(const Error& error) {
  // A message may quote a path that is not UTF-8.
  const nb::object message = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
  if (error.kind() == ErrorKind::io) {
    // With an errno, Python picks the subclass, such as FileNotFoundError.
    return PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.system_code(), message).ptr());
  }
  if (error.kind() == ErrorKind::linalg)
    return PyErr_SetObject(nb::module_::import_("rowcol._linalg").attr("LinAlgError").ptr(), message.ptr());
  // C and C++ programs know a bad axis as a `value` error, so only its wording sets it apart.
  if (error.kind() == ErrorKind::value && std::strstr(error.what(), " is out of range for an") != nullptr)
    return PyErr_SetObject(nb::module_::import_("rowcol._reduce").attr("AxisError").ptr(), message.ptr());
  PyErr_SetObject(error.kind() == ErrorKind::value    ? PyExc_ValueError
                  : error.kind() == ErrorKind::type   ? PyExc_TypeError
                  : error.kind() == ErrorKind::memory ? PyExc_MemoryError
                                                      : PyExc_RuntimeError,
                  message.ptr());
}

void bind_runtime(nb::module_& module) {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      raise_in_python(error);
    }
  });

  nb::class_<CallReport>(module, "CallReport", "What one call did and what it cost.")
      .def_ro("operation", &CallReport::operation)
      .def_ro("device", &CallReport::device)
      .def_ro("algorithm", &CallReport::algorithm)
      .def_ro("total_seconds", &CallReport::total_seconds)
      .def_ro("kernel_seconds", &CallReport::kernel_seconds)
      .def_ro("transfer_seconds", &CallReport::transfer_seconds)
      .def_ro("peak_gpu_bytes", &CallReport::peak_gpu_bytes)
      .def("__repr__", [](const CallReport& report) { return to_string(report); });
  nb::class_<Profile>(module, "Profile")
      .def(nb::init<>())
      .def("stop", &Profile::stop)
      .def_prop_ro("calls", &Profile::calls, nb::rv_policy::move);

  const auto without_gil = nb::call_guard<WithoutGil>();
  module.def(
      "devices",
      [] {
        std::vector<std::vector<std::string>> rows;
        for (const DeviceInfo& info : devices())
          rows.push_back({info.id, info.description, info.problem, info.blas});
        return rows;
      },
      without_gil);
  module.def(
      "synchronize",
      [](int gpu, std::uintptr_t stream) {
        synchronize(Place{gpu}, reinterpret_cast<Stream>(stream));  // NOLINT(performance-no-int-to-ptr)
      },
      without_gil);
  module.def("gpu_available", gpu_available, without_gil);
  module.def("thread_count", thread_count);
  module.def("count_gpu_startup", count_gpu_startup);
  module.def("set_gpu_memory_limit", set_gpu_memory_limit);
  module.def("release_gpu_memory", release_gpu_memory, without_gil);
  module.attr("VERSION") = version();
}

}  // namespace
}  // namespace rowcol::python

NB_MODULE(_core, module) {
  using namespace rowcol::python;
  nb::set_leak_warnings(false);  // The library never prints.
  bind_runtime(module);
  bind_arrays(module);
  bind_tensors(module);
  bind_sparse(module);
  bind_operations(module);
  bind_blocks(module);
  bind_files(module);
  bind_scenes(module);
}
