#include "tensors.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "arrays.hpp"
#include "gil.hpp"
#include "rowcol/detail/guest.hpp"

namespace rowcol::python {
namespace {

/// From `_Glue` in rowcol._frameworks.torch.
struct Torch {
  explicit Torch(nb::handle given) : glue(nb::borrow(given)) {
    for (const nb::handle mode : glue.attr("modes")) modes.push_back(nb::borrow(mode));
    for (const auto [code, type] : nb::cast<nb::dict>(glue.attr("types")))
      types.emplace_back(nb::borrow(type), static_cast<DType>(nb::cast<int>(code)));
  }

  nb::object glue;
  std::vector<nb::object> modes;
  std::vector<std::pair<nb::object, DType>> types;
  nb::object tensor = glue.attr("tensor");
  nb::object parameter = glue.attr("parameter");
  nb::object forward_ad = glue.attr("forward_ad");
  nb::object current_handle = glue.attr("current_handle");
  nb::object stream_to_record = glue.attr("stream_to_record");
  nb::object data_ptr = tensor.attr("data_ptr");
  nb::object get_device = tensor.attr("get_device");
  nb::object is_conj = tensor.attr("is_conj");
  nb::object is_neg = tensor.attr("is_neg");
  nb::object new_empty = tensor.attr("new_empty");
  nb::object record_stream = tensor.attr("record_stream");
  nb::object stride = tensor.attr("stride");
  nb::object current_level = interned("_current_level");
  nb::object dtype = interned("dtype");
  nb::object is_cpu = interned("is_cpu");
  nb::object is_cuda = interned("is_cuda");
  nb::object requires_grad = interned("requires_grad");
  nb::object shape = interned("shape");

  static nb::object interned(const char* name) { return nb::steal(PyUnicode_InternFromString(name)); }
};

/// Null until PyTorch is used. It is never destroyed, since Python may end first.
const Torch* torch = nullptr;

bool is_plain(nb::handle object) {
  return object.type().is(torch->tensor) || object.type().is(torch->parameter);
}

bool holds(nb::handle value) { return PyObject_IsTrue(value.ptr()) != 0; }

void* pointer_from(nb::handle address) { return PyLong_AsVoidPtr(address.ptr()); }

/// Lives while rowcol stands in for one of PyTorch's kernels. PyTorch has then seen to gradients, tracing and
/// the tensors' lifetimes, and the caller to lazy conjugates.
class TorchKernel final : public detail::ScratchLender {
 public:
  static bool is_running() { return active() != nullptr; }

  void* lend(int gpu, std::int64_t bytes) override {
    const WithGil held;
    try {
      const nb::object pair = call_python(torch->glue.attr("new_scratch"), {nb::int_(gpu), nb::int_(bytes)});
      return blocks_.emplace_back(pointer_from(pair[1]), pair[0]).first;
    } catch (const nb::python_error& error) {
      if (error.matches(torch->glue.attr("out_of_memory"))) return nullptr;
      throw Error(ErrorKind::runtime, error.what());
    }
  }

  void take_back(void* pointer) override {
    const WithGil held;
    std::erase_if(blocks_, [&](const auto& block) { return block.first == pointer; });
  }

 private:
  std::vector<std::pair<void*, nb::object>> blocks_;
};

std::optional<MutableView> read_tensor(nb::handle tensor) {
  const nb::object type = nb::getattr(tensor, torch->dtype);
  const auto known =
      std::ranges::find_if(torch->types, [&](const auto& pair) { return pair.first.is(type); });
  const bool is_cuda = holds(nb::getattr(tensor, torch->is_cuda));
  if (known == torch->types.end() || !(is_cuda || holds(nb::getattr(tensor, torch->is_cpu))))
    return std::nullopt;
  const nb::object shape = nb::getattr(tensor, torch->shape);
  if (nb::len(shape) > max_rank) return std::nullopt;
  MutableView view(
      pointer_from(call_python(torch->data_ptr, {tensor})), known->second, dims_of(shape),
      dims_of(call_python(torch->stride, {tensor})),
      is_cuda ? Place::gpu(nb::cast<int>(call_python(torch->get_device, {tensor}))) : Place::host());
  for (int axis = 0; axis < view.rank(); ++axis) view.strides[axis] *= size_of(view.dtype);
  // Some wrappers have a shape and no memory.
  return view.data == nullptr && view.size() > 0 ? std::nullopt : std::optional(view);
}

}  // namespace

bool PlainTensors::may_serve(nb::handle lead) {
  if (torch == nullptr || !is_plain(lead)) return false;
  return TorchKernel::is_running() ||
         (nb::cast<int>(nb::getattr(torch->forward_ad, torch->current_level)) < 0 &&
          std::ranges::none_of(torch->modes, [](nb::handle mode) { return holds(call_python(mode)); }));
}

std::optional<MutableView> PlainTensors::view_of(nb::handle tensor, bool is_out) {
  if (!is_plain(tensor)) return std::nullopt;
  std::optional<MutableView> view;
  try {
    view = read_tensor(tensor);
  } catch (const nb::python_error& error) {
    // Sparse, nested and transformed tensors refuse one of the questions.
    if (!error.matches(PyExc_RuntimeError)) throw;
  }
  if (!view) return std::nullopt;
  if (tensor.is(lead_)) lead_type_ = view->dtype;
  if (TorchKernel::is_running()) return view;
  if (holds(nb::getattr(tensor, torch->requires_grad)) || holds(call_python(torch->is_neg, {tensor})) ||
      (is_complex(view->dtype) && holds(call_python(torch->is_conj, {tensor}))))
    return std::nullopt;
  if (is_out) call_python(torch->glue.attr("increment_version"), {tensor});
  if (view->place.is_gpu()) operands_.push_back(tensor);
  return view;
}

bool PlainTensors::find_stream(Place place) {
  if (!place.is_gpu()) return true;
  const nb::int_ gpu(place.gpu_index);
  const nb::object handle = call_python(torch->current_handle, {gpu});
  stream_ = pointer_from(handle);
  if (operands_.empty()) return true;
  stream_object_ = call_python(torch->stream_to_record, {gpu, handle});
  return !stream_object_.is_none();
}

void* PlainTensors::allocate(nb::object& result, const Dims& shape, DType dtype) const {
  const nb::tuple sizes = tuple_of(shape);
  // PyTorch parses separate sizes faster than a tuple of them.
  std::array<nb::handle, max_rank + 1> arguments{lead_, sizes};
  for (int axis = 0; axis < shape.size(); ++axis) arguments[axis + 1] = sizes[axis];
  try {
    result =
        dtype == lead_type_
            ? call_python(torch->new_empty, std::span(arguments).first(std::max(shape.size(), 1) + 1))
            : call_python(torch->glue.attr("new_tensor"), {lead_, sizes, nb::int_(static_cast<int>(dtype))});
  } catch (const nb::python_error& error) {
    if (!error.matches(torch->glue.attr("out_of_memory"))) throw;
    throw Error(ErrorKind::memory, nb::str(error.value()).c_str());
  }
  return pointer_from(call_python(torch->data_ptr, {result}));
}

void PlainTensors::close() const {
  for (const nb::handle tensor : operands_) call_python(torch->record_stream, {tensor, stream_object_});
}

void bind_tensors(nb::module_& module) {
  module.def("know_torch", [](nb::handle glue) { torch = new Torch(glue); });
  module.def("run_as_kernel", [](nb::handle function, const nb::args& given) {
    std::vector<nb::handle> arguments;
    for (const nb::handle argument : given) arguments.push_back(argument);
    const TorchKernel kernel;
    return call_python(function, arguments);
  });
  module.def("seconds_saved",
             [](int code, std::int64_t count, std::int64_t m, std::int64_t k, std::int64_t n, int gpu) {
               return detail::seconds_saved(static_cast<DType>(code), count, m, k, n, gpu);
             });
}

}  // namespace rowcol::python
