#include "support/arrays.hpp"

#include <algorithm>
#include <cstring>

#include "core/visit.hpp"

namespace rowcol::test {
namespace {

constexpr int poison = 0xff;

struct Arrangement {
  Dims strides;
  int64_t first = 0;
  int64_t bytes = 0;
};

Arrangement arrange(const Dims& shape, int64_t element, Layout layout) {
  // A row-major array gets no margin, so that a sanitizer sees any access past its ends.
  const int64_t margin = layout == Layout::row_major ? 0 : 256;
  Arrangement result{shape, margin, 0};
  int64_t stride = layout == Layout::every_other ? 2 * element : element;
  for (int i = 0; i < shape.size(); ++i) {
    const int axis = layout == Layout::column_major ? i : shape.size() - 1 - i;
    const int64_t extent = std::max<int64_t>(shape[axis], 1);
    result.strides[axis] = layout == Layout::reversed ? -stride : stride;
    if (layout == Layout::reversed) result.first += (extent - 1) * stride;
    stride *= extent;
    if (i == 0 && layout == Layout::pitched) stride = round_up(stride + 1, 64);
    if (i == 0 && layout == Layout::odd_pitch) stride += 3 * element;
  }
  result.first += layout == Layout::shifted ? element : layout == Layout::unaligned ? 1 : 0;
  result.bytes = stride + 2 * margin;
  return result;
}

}  // namespace

long double epsilon_of(DType dtype) {
  return dtype == DType::float32 || dtype == DType::complex64 ? 0x1p-23L : 0x1p-52L;
}

std::vector<int64_t> offsets_of(const View& view) {
  std::vector<int64_t> offsets{0};
  for (int axis = 0; axis < view.rank(); ++axis) {
    std::vector<int64_t> longer;
    longer.reserve(offsets.size() * view.shape[axis]);
    for (const int64_t offset : offsets) {
      for (int64_t i = 0; i < view.shape[axis]; ++i) longer.push_back(offset + i * view.strides[axis]);
    }
    offsets = std::move(longer);
  }
  return offsets;
}

Numbers numbers_of(const View& view) {
  const std::vector<int64_t> offsets = offsets_of(view);
  if (offsets.empty()) return {};
  if (view.place.is_gpu()) {
    const auto [low, high] = std::minmax_element(offsets.begin(), offsets.end());
    const View span(advance(view.data, *low), DType::uint8, {*high - *low + size_of(view.dtype)}, {1},
                    view.place);
    const Array bytes = copy(span, {.place = Place::host()});
    return numbers_of({advance(bytes.data, -*low), view.dtype, view.shape, view.strides, Place::host()});
  }
  Numbers numbers;
  numbers.reserve(offsets.size());
  visit(view.dtype, [&]<class T>(Tag<T>) {
    for (const int64_t offset : offsets) {
      T value;
      std::memcpy(&value, advance(view.data, offset), sizeof(T));
      if constexpr (is_complex_v<T>) {
        numbers.emplace_back(value.re, value.im);
      } else {
        numbers.emplace_back(value);
      }
    }
  });
  return numbers;
}

Array make_array(const Dims& shape, DType dtype, const std::function<Number(int64_t)>& element) {
  Array array = empty(shape, dtype);
  visit(dtype, [&]<class T>(Tag<T>) {
    for (int64_t i = 0, count = array.size(); i < count; ++i) {
      const Number value = element(i);
      if constexpr (is_complex_v<T>) {
        static_cast<T*>(array.data)[i] = {static_cast<RealOf<T>>(value.real()),
                                          static_cast<RealOf<T>>(value.imag())};
      } else {
        static_cast<T*>(array.data)[i] = static_cast<T>(value.real());
      }
    }
  });
  return array;
}

Array make_array(const Dims& shape, DType dtype, const Numbers& elements) {
  return make_array(shape, dtype, [&](int64_t i) { return elements.at(i); });
}

Array random_array(const Dims& shape, DType dtype, std::uint64_t seed) {
  return random(shape, {.dtype = dtype,
                        .distribution = is_integer(dtype) ? Distribution::uniform : Distribution::normal,
                        .seed = seed});
}

Placed::Placed(const Dims& shape, DType dtype, Layout layout, Place place) {
  const Arrangement arrangement = arrange(shape, size_of(dtype), layout);
  storage_ = empty({arrangement.bytes}, DType::uint8);
  std::memset(storage_.data, poison, arrangement.bytes);
  view_ = {advance(storage_.data, arrangement.first), dtype, shape, arrangement.strides, Place::host()};
  move_to(place);
}

Placed::Placed(const View& values, Layout layout, Place place)
    : Placed(values.shape, values.dtype, layout, Place::host()) {
  const std::vector<int64_t> from = offsets_of(values);
  const std::vector<int64_t> to = offsets_of(view_);
  for (std::size_t i = 0; i < from.size(); ++i) {
    std::memcpy(advance(view_.data, to[i]), advance(values.data, from[i]), size_of(values.dtype));
  }
  move_to(place);
}

void Placed::move_to(Place place) {
  if (!place.is_gpu()) return;
  const int64_t first = static_cast<char*>(view_.data) - static_cast<char*>(storage_.data);
  storage_ = copy(storage_, {.place = place});
  view_.data = advance(storage_.data, first);
  view_.place = place;
}

bool Placed::surroundings_are_intact() const {
  const Array bytes = copy(storage_, {.place = Place::host()});
  auto* const begin = bytes.as<std::uint8_t>();
  const int64_t first = static_cast<char*>(view_.data) - static_cast<char*>(storage_.data);
  for (const int64_t offset : offsets_of(view_))
    std::memset(begin + first + offset, poison, size_of(view_.dtype));
  return std::count(begin, begin + bytes.size(), poison) == bytes.size();
}

std::string describe(const Dims& shape, DType dtype, Layout layout) {
  return to_string(shape) + " " + name_of(dtype) + ", layout " + std::to_string(static_cast<int>(layout));
}

}  // namespace rowcol::test
