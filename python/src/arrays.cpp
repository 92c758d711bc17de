#include "arrays.hpp"

#include <nanobind/ndarray.h>

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <array>
#include <vector>

namespace rowcol::python {
namespace {

constexpr int type_count = static_cast<int>(DType::complex128);
/// In a `Description`. The library has no such type, and gets the bytes as uint8.
constexpr int bool_code = -1;

constexpr std::array numpy_types{NPY_INT8,    NPY_INT16,   NPY_INT32,     NPY_INT64,
                                 NPY_UINT8,   NPY_UINT16,  NPY_UINT32,    NPY_UINT64,
                                 NPY_FLOAT32, NPY_FLOAT64, NPY_COMPLEX64, NPY_COMPLEX128};

int numpy_type(DType dtype) { return numpy_types[static_cast<std::size_t>(dtype) - 1]; }

std::optional<DType> dtype_of_numpy(int type, bool allow_bool) {
  if (type == NPY_BOOL && allow_bool) return DType::uint8;
  // C's long and long long are two types of one size.
  if (type == NPY_LONGLONG || type == NPY_ULONGLONG)
    return type == NPY_LONGLONG ? DType::int64 : DType::uint64;
  const auto* found = std::find(numpy_types.begin(), numpy_types.end(), type);
  if (found == numpy_types.end()) return std::nullopt;
  return static_cast<DType>(found - numpy_types.begin() + 1);
}

nb::object owned(PyObject* created) {
  if (created == nullptr) nb::raise_python_error();
  return nb::steal(created);
}

nb::dlpack::dtype dlpack_type(DType dtype) {
  using Code = nb::dlpack::dtype_code;
  const Code code = is_signed_integer(dtype) ? Code::Int
                    : is_integer(dtype)      ? Code::UInt
                    : is_complex(dtype)      ? Code::Complex
                                             : Code::Float;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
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

int code_of(nb::dlpack::dtype type) {
  if (type == nb::dtype<bool>()) return bool_code;
  for (int code = 1; code <= type_count; ++code) {
    if (type == dlpack_type(static_cast<DType>(code))) return code;
  }
  return 0;
}

std::optional<MutableView> view_of_numpy(nb::handle object, bool writable) {
  if (!PyArray_CheckExact(object.ptr())) return std::nullopt;
  auto* array = reinterpret_cast<PyArrayObject*>(object.ptr());
  const int rank = PyArray_NDIM(array);
  const std::optional<DType> dtype = dtype_of_numpy(PyArray_TYPE(array), !writable);
  if (!dtype || rank > max_rank || PyArray_ISBYTESWAPPED(array) || (writable && !PyArray_ISWRITEABLE(array)))
    return std::nullopt;
  return MutableView(PyArray_DATA(array), *dtype, {PyArray_DIMS(array), PyArray_DIMS(array) + rank},
                     {PyArray_STRIDES(array), PyArray_STRIDES(array) + rank}, Place::host());
}

MutableView view_of_described(nb::handle described) {
  if (const auto view = view_of_numpy(described, false)) return *view;
  const auto fields = nb::cast<nb::tuple>(described);
  const int code = nb::cast<int>(fields[1]);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python has only integers for addresses.
  MutableView view(reinterpret_cast<void*>(nb::cast<std::uintptr_t>(fields[0])),
                   code == bool_code ? DType::uint8 : static_cast<DType>(code), dims_of(fields[2]),
                   dims_of(fields[3]), Place{nb::cast<int>(fields[5])});
  const auto unit = nb::cast<std::int64_t>(fields[4]);
  for (int axis = 0; axis < view.strides.size(); ++axis) view.strides[axis] *= unit;
  return view;
}

bool holds_bool(nb::handle described) {
  if (!PyArray_Check(described.ptr())) return nb::cast<int>(described[1]) == bool_code;
  return PyArray_TYPE(reinterpret_cast<PyArrayObject*>(described.ptr())) == NPY_BOOL;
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
  return owned(PyArray_SimpleNew(shape.size(), shape.begin(), numpy_type(dtype)));
}

void* data_of_numpy(nb::handle array) { return PyArray_DATA(reinterpret_cast<PyArrayObject*>(array.ptr())); }

nb::object new_numpy_scalar(void* value, DType dtype) {
  const nb::object type = owned(reinterpret_cast<PyObject*>(PyArray_DescrFromType(numpy_type(dtype))));
  return owned(PyArray_Scalar(value, reinterpret_cast<PyArray_Descr*>(type.ptr()), nullptr));
}

nb::object as_numpy(const Array& array) {
  return array.size() == 0 ? new_numpy_array(array.shape, array.dtype) : share<nb::numpy>(array);
}

nb::object as_dlpack(const Array& array) { return share<nb::array_api>(array); }

void bind_arrays(nb::module_& module) {
  if (_import_array() < 0) nb::raise_python_error();
  nb::dict codes;
  for (int code = 1; code <= type_count; ++code) codes[name_of(static_cast<DType>(code))] = code;
  module.attr("DTYPE_CODES") = codes;
  module.attr("BOOL_CODE") = bool_code;
  module.def("describe_capsule", describe_capsule, nb::arg().noconvert());
}

}  // namespace rowcol::python
