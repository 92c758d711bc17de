#pragma once

// Images as the kernels see them: real elements, with no gaps within a row. An `Image` may be the first of a
// stack of equal ones.

#include "core/visit.hpp"

namespace rowcol::window {

struct Image {
  char* data = nullptr;
  DType dtype = DType::float64;
  int element_bytes = 8;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t channels = 1;  ///< A complex number is two channels.
  int64_t pitch = 0;     ///< Bytes from one row to the next.
  int64_t images = 1;
  int64_t image_pitch = 0;  ///< Bytes from one image of the stack to the next.

  /// The stack's `count` images from `first` on.
  ROWCOL_HOST_DEVICE Image from(int64_t first, int64_t count = 1) const {
    Image part = *this;
    part.data += first * image_pitch;
    part.images = count;
    return part;
  }
  ROWCOL_HOST_DEVICE int64_t width() const { return columns * channels; }
  ROWCOL_HOST_DEVICE char* at(int64_t row, int64_t element = 0) const {
    return data + row * pitch + element * element_bytes;
  }
  template <class T>
  ROWCOL_HOST_DEVICE T& cell(int64_t row, int64_t column, int64_t channel, int64_t image = 0) const {
    return *reinterpret_cast<T*>(at(row, column * channels + channel) + image * image_pitch);
  }
};

/// Whether every row is made of whole aligned pieces of `bytes`, which is a power of two.
ROWCOL_HOST_DEVICE bool has_aligned_rows(const Image& image, int bytes) {
  return ((misalignment(image.data, bytes) | image.pitch | image.image_pitch |
           image.width() * image.element_bytes) &
          (bytes - 1)) == 0;
}

/// A position among lines that the images of a stack contribute in turn.
struct InStack {
  int image;
  int64_t index;
};

/// Each image has `length` of the positions, which fit 32 bits if there are several images.
ROWCOL_HOST_DEVICE InStack locate_in(const Image& stack, int64_t position, int64_t length) {
  if (stack.images == 1) return {0, position};
  const uint32_t image = static_cast<uint32_t>(position) / static_cast<uint32_t>(length);
  return {static_cast<int>(image), static_cast<uint32_t>(position) - image * static_cast<uint32_t>(length)};
}

/// Calls `function(first, count)` for parts of the stack whose lines `locate_in` can count, padding included.
template <class Function>
void for_each_substack(const Image& stack, const Function& function) {
  const int64_t most = max<int64_t>(1, (int64_t{1} << 26) / max(stack.rows, stack.width()));
  for (int64_t first = 0; first < stack.images; first += most)
    function(first, min(most, stack.images - first));
}

ROWCOL_HOST_DEVICE int clamped(int64_t value, int lowest, int highest) {
  return static_cast<int>(max<int64_t>(lowest, min<int64_t>(value, highest)));
}

ROWCOL_HOST_DEVICE bool fits_32_bits(int64_t value) { return value == static_cast<int32_t>(value); }

/// Calls `function(Tag<T>{})` with the image's element type.
template <class Function>
ROWCOL_HOST_DEVICE void visit_real(const Image& image, const Function& function) {
  visit(image.dtype, [&]<class T>(Tag<T> tag) {
    if constexpr (!is_complex_v<T>) function(tag);
  });
}

}  // namespace rowcol::window
