#include "call.hpp"

#include <algorithm>

#include "arrays.hpp"
#include "rowcol/detail/inputs.hpp"

namespace rowcol::python {

Call::Call(const char* name, std::span<const nb::handle> inputs, nb::handle out, nb::handle device,
           nb::handle stream, std::size_t results)
    : results_(results) {
  inputs_.reserve(inputs.size());
  if (!device.is_none())
    device_ = parse_text(name, "device", device, [](const std::string& text) { return Device(text); });
  if (!out.is_none()) {
    const bool is_tuple = nb::isinstance<nb::tuple>(out);
    if ((is_tuple ? nb::len(out) : 1) != results) {
      reject(ErrorKind::type, name,
             results == 1   ? "out must be one array"
             : results == 2 ? "out must be a tuple of two arrays"
             : results == 3 ? "out must be a tuple of three arrays"
                            : "out must be a tuple of four arrays");
    }
    for (std::size_t i = 0; i < results; ++i) {
      const nb::object given = is_tuple ? nb::object(out[i]) : nb::borrow(out);
      if (!given.is_none()) results_[i].object = given;
    }
  }
  if (!stream.is_none() || !(read_plain_arrays(inputs) || read_plain_tensors(inputs)))
    open_exchange(name, inputs, stream);
}

void Call::add_input(nb::handle described, const View& view) {
  // NumPy counts strides in bytes, so there such a view is no mistake.
  if (detail::overlaps_in_part(view) && !nb::isinstance<nb::tuple>(described)) {
    inputs_.push_back({view_of_described(copied_inputs_.emplace_back(described.attr("copy")())), false});
  } else {
    inputs_.push_back({view, view.dtype == DType::uint8 && !is_dry_run_ && holds_bool(described)});
  }
}

std::vector<Array> Call::convert_bools() {
  std::vector<Array> copies;
  for (Input& input : inputs_) {
    if (input.is_bool) input.view = copies.emplace_back(detail::zeros_and_ones(input.view, stream_));
  }
  return copies;
}

bool Call::read_plain_arrays(std::span<const nb::handle> inputs) {
  for (const nb::handle input : inputs) {
    const auto view = view_of_numpy(input, false);
    if (!view) return false;
    add_input(input, *view);
  }
  return std::ranges::all_of(results_, [](Result& result) {
    if (result.object.is_valid()) result.out = view_of_numpy(result.object, true);
    return result.object.is_valid() == result.out.has_value();
  });
}

bool Call::read_plain_tensors(std::span<const nb::handle> inputs) {
  if (inputs.empty() || !PlainTensors::may_serve(inputs[0])) return false;
  PlainTensors tensors(inputs[0]);
  inputs_.clear();
  for (const nb::handle input : inputs) {
    const auto view = tensors.view_of(input, false);
    if (!view) return false;
    inputs_.push_back({*view, false});
  }
  for (Result& result : results_) {
    if (result.object.is_valid() && !(result.out = tensors.view_of(result.object, true))) return false;
  }
  if (!tensors.find_stream(inputs_[0].view.place)) return false;
  stream_ = tensors.stream();
  tensors_ = std::move(tensors);
  return true;
}

void Call::open_exchange(const char* name, std::span<const nb::handle> inputs, nb::handle stream) {
  // Set on first use: an initialiser would take the static's lock, which could deadlock with the GIL.
  static PyObject* open = nullptr;
  if (open == nullptr)
    open =
        nb::object(nb::module_::import_("rowcol._frameworks.dispatch").attr("open_exchange")).release().ptr();
  nb::list given_inputs;
  nb::list given_outs;
  for (const nb::handle input : inputs) given_inputs.append(input);
  for (const Result& result : results_) {
    if (result.object.is_valid()) given_outs.append(result.object);
  }
  const auto opened =
      nb::cast<nb::tuple>(call_python(open, {nb::str(name), given_inputs, given_outs, stream}));
  exchange_ = opened[0];
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python has only integers for handles.
  stream_ = reinterpret_cast<Stream>(nb::cast<std::uintptr_t>(opened[1]));
  results_need_export_ = nb::cast<bool>(opened[2]);
  is_dry_run_ = nb::cast<bool>(opened[3]);
  const auto described = nb::cast<nb::list>(opened[4]);
  std::size_t next = 0;
  inputs_.clear();
  for (; next < inputs.size(); ++next) add_input(described[next], view_of_described(described[next]));
  for (Result& result : results_) {
    if (result.object.is_valid()) result.out = view_of_described(described[next++]);
  }
}

void* Call::allocate(void* context, DType dtype, const Dims& shape, Place /*place*/) {
  Call& call = *static_cast<Call*>(context);
  while (call.results_.at(call.next_result_).out) ++call.next_result_;
  const std::size_t position = call.next_result_++;
  if (call.gives_scalar(shape.size())) return &call.results_[position].scalar;
  const WithGil held;
  nb::object& result = call.results_[position].object;
  try {
    if (call.tensors_) return call.tensors_->allocate(result, shape, dtype);
    if (call.is_numpy()) {
      result = new_numpy_array(shape, dtype);
      return data_of_numpy(result);
    }
    const nb::object pair =
        call_python(call.exchange_.attr("allocate"), {tuple_of(shape), nb::int_(static_cast<int>(dtype))});
    result = pair[0];
    return reinterpret_cast<void*>(nb::cast<std::uintptr_t>(pair[1]));  // NOLINT(performance-no-int-to-ptr)
  } catch (const nb::python_error&) {
    call.python_error_ = std::current_exception();
    throw Error(ErrorKind::memory, "no room for the result");
  }
}

nb::object Call::result_object(std::size_t position, const Array& array) {
  const nb::object& result = results_[position].object;
  if (is_dry_run_)
    return call_python(exchange_.attr("outline"),
                       {tuple_of(array.shape), nb::int_(static_cast<int>(array.dtype))});
  if (out(position)) return result;
  if (exchange_.is_valid())
    return call_python(exchange_.attr("present"), {results_need_export_ ? as_dlpack(array) : result});
  return gives_scalar(array.rank()) ? new_numpy_scalar(array.data, array.dtype) : result;
}

bool Call::is_brief() const {
  constexpr std::int64_t few_elements = 1024;
  return may_be_brief_ && is_numpy() && device_.kind != Device::Kind::gpu &&
         std::all_of(inputs_.begin(), inputs_.end(), [](const Input& input) {
           return input.view.size() > 0 && input.view.size() <= few_elements;
         });
}

nb::object Call::finish(const Array& array) {
  close();
  return result_object(0, array);
}

nb::object Call::finish_all(std::span<const Array* const> arrays) {
  close();
  nb::list objects;
  for (const Array* array : arrays) objects.append(result_object(objects.size(), *array));
  return nb::tuple(objects);
}

nb::object Call::finish(std::int64_t number) {
  close();
  return nb::int_(number);
}

nb::object Call::finish(std::monostate /*nothing*/) {
  close();
  return nb::none();
}

nb::object Call::finish(const SparseMatrix& matrix) {
  close();
  return nb::cast(matrix, nb::rv_policy::copy);
}

void Call::close() {
  if (tensors_) tensors_->close();
  if (exchange_.is_valid()) call_python(exchange_.attr("close"));
}

}  // namespace rowcol::python
