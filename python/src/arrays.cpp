#include "arrays.hpp"

#include <nanobind/ndarray.h>

#include <array>
#include <bit>
#include <cstring>
#include <vector>

namespace rowcol::python {
namespace {

constexpr int type_count = static_cast<int>(DType::complex128);

// Kept until the process ends.
struct {
  nb::handle array_type;
  nb::handle empty;
  std::array<nb::handle, type_count + 1> dtypes;
} numpy;

DType integer_type(bool is_signed, std::size_t bytes) {
  return static_cast<DType>(static_cast<int>(is_signed ? DType::int8 : DType::uint8) +
                            std::countr_zero(bytes));
}

/// From the buffer protocol's format string.
std::optional<DType> dtype_of_format(std::string_view format, std::size_t bytes, bool allow_bool) {
  if (format.find_first_of("@=<") == 0) format.remove_prefix(1);
  if (format == "f" || format == "d") return bytes == 4 ? DType::float32 : DType::float64;
  if (format == "Zf" || format == "Zd") return bytes == 8 ? DType::complex64 : DType::complex128;
  if (format == "?" && allow_bool) return DType::uint8;
  if (format.size() != 1 || format.find_first_of("bhilqBHILQ") != 0) return std::nullopt;
  return integer_type(format[0] >= 'a', bytes);
}

nb::dlpack::dtype dlpack_type(DType dtype) {
  using Code = nb::dlpack::dtype_code;
  const Code code = is_signed_integer(dtype) ? Code::Int
                    : is_integer(dtype)      ? Code::UInt
                    : is_complex(dtype)      ? Code::Complex
                                             : Code::Float;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
}

/// 0 for a type that rowcol lacks.
int code_of(nb::dlpack::dtype type) {
  if (type == nb::dtype<bool>()) return static_cast<int>(DType::uint8);
  for (int code = 1; code <= type_count; ++code) {
    if (type == dlpack_type(static_cast<DType>(code))) return code;
  }
  return 0;
}

template <class Framework>
nb::object share(const Array& array) {
  const std::vector<std::size_t> shape(array.shape.begin(), array.shape.end());
  std::vector<std::int64_t> strides;
  for (const std::int64_t stride : array.strides) strides.push_back(stride / size_of(array.dtype));
  const nb::capsule owner(new std::shared_ptr<void>(array.owner),
                          [](void* kept) noexcept { delete static_cast<std::shared_ptr<void>*>(kept); });
  return nb::ndarray<Framework>(array.data, shape.size(), shape.data(), owner, strides.data(),
                                dlpack_type(array.dtype),
                                array.place.is_gpu() ? nb::device::cuda::value : nb::device::cpu::value,
                                std::max(array.place.gpu_index, 0))
      .cast();
}

/// Takes over a DLPack capsule; the last field keeps its memory alive.
nb::tuple describe_capsule(const nb::ndarray<nb::ro>& array) {
  const int device = array.device_type();
  const bool on_gpu = device == nb::device::cuda::value || device == nb::device::cuda_managed::value;
  const nb::capsule keeper(new nb::ndarray<nb::ro>(array),
                           [](void* kept) noexcept { delete static_cast<nb::ndarray<nb::ro>*>(kept); });
  return nb::make_tuple(reinterpret_cast<std::uintptr_t>(array.data()), code_of(array.dtype()),
                        tuple_of({array.shape_ptr(), array.shape_ptr() + array.ndim()}),
                        tuple_of({array.stride_ptr(), array.stride_ptr() + array.ndim()}), array.itemsize(),
                        on_gpu ? array.device_id() : -1, keeper);
}

}  // namespace

std::optional<MutableView> view_of_numpy(nb::handle array, bool writable) {
  if (!array.type().is(numpy.array_type)) return std::nullopt;
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, writable ? PyBUF_RECORDS : PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  std::optional<MutableView> view;
  const auto dtype = dtype_of_format(buffer.format, static_cast<std::size_t>(buffer.itemsize), !writable);
  if (dtype && buffer.ndim <= max_rank) {
    view.emplace(buffer.buf, *dtype, Dims(buffer.shape, buffer.shape + buffer.ndim),
                 Dims(buffer.strides, buffer.strides + buffer.ndim), Place::host());
  }
  // The caller's reference keeps the memory: an ndarray that is referred to cannot be resized.
  PyBuffer_Release(&buffer);
  return view;
}

MutableView view_of_described(nb::handle described) {
  if (const auto view = view_of_numpy(described, false)) return *view;
  const auto fields = nb::cast<nb::tuple>(described);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python has only integers for addresses.
  MutableView view(reinterpret_cast<void*>(nb::cast<std::uintptr_t>(fields[0])),
                   static_cast<DType>(nb::cast<int>(fields[1])), dims_of(fields[2]), dims_of(fields[3]),
                   Place{nb::cast<int>(fields[5])});
  const auto unit = nb::cast<std::int64_t>(fields[4]);
  for (int axis = 0; axis < view.strides.size(); ++axis) view.strides[axis] *= unit;
  return view;
}

nb::tuple tuple_of(const Dims& dims) {
  auto result = nb::steal<nb::tuple>(PyTuple_New(dims.size()));
  for (int axis = 0; axis < dims.size(); ++axis)
    PyTuple_SetItem(result.ptr(), axis, nb::int_(dims[axis]).release().ptr());
  return result;
}

Dims dims_of(nb::handle sequence) {
  Dims dims;
  for (const nb::handle value : sequence) {
    dims.push_back(PyLong_AsLongLong(value.ptr()));
    if (PyErr_Occurred() != nullptr) nb::raise_python_error();
  }
  return dims;
}

nb::object new_numpy_array(const Dims& shape, DType dtype) {
  return numpy.empty(tuple_of(shape), numpy.dtypes[static_cast<std::size_t>(dtype)]);
}

nb::object as_numpy(const Array& array) {
  return array.size() == 0 ? new_numpy_array(array.shape, array.dtype) : share<nb::numpy>(array);
}

nb::object as_dlpack(const Array& array) { return share<nb::array_api>(array); }

void bind_arrays(nb::module_& module) {
  const nb::module_ library = nb::module_::import_("numpy");
  numpy.array_type = nb::object(library.attr("ndarray")).release();
  numpy.empty = nb::object(library.attr("empty")).release();
  nb::dict codes;
  for (int code = 1; code <= type_count; ++code) {
    const char* name = name_of(static_cast<DType>(code));
    numpy.dtypes[code] = library.attr("dtype")(name).release();
    codes[name] = code;
  }
  module.attr("DTYPE_CODES") = codes;
  module.def("describe_capsule", describe_capsule, nb::arg().noconvert());
}

}  // namespace rowcol::python
