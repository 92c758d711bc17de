#pragma once

// What the image formats share. An image is rows x columns, or rows x columns x channels.

#include <array>
#include <vector>

#include "io/format.hpp"

namespace rowcol::io {

Loaded read_png(const FileBytes& file, const LoadOptions& options);
Loaded read_pnm(const FileBytes& file, const LoadOptions& options);
Loaded read_tiff(const FileBytes& file, const LoadOptions& options);

// These take a row-major host array that `check_image` has passed.
void write_png(const View& image, NewFile& file);
void write_pnm(const View& image, NewFile& file);
void write_tiff(const View& image, NewFile& file);

// These throw if the library is missing.
void require_libpng();
void require_libtiff();

/// How a format is written, and what it holds.
struct ImageFormat {
  const char* name;
  void (*write)(const View&, NewFile&) = nullptr;
  void (*require_library)() = nullptr;
  bool (*holds_channels)(std::int64_t count) = nullptr;
  const char* channels_text = "";
  bool holds_every_type = false;  ///< Otherwise uint8 and uint16.
};

/// Throws if the format cannot hold the array.
void check_image(const ImageFormat& format, const View& array, const SaveOptions& options);

/// A row-major host array of real numbers, scaled to the whole range of uint8 or uint16.
Array normalized(const View& array, const SaveOptions& options);

inline Dims image_shape(std::int64_t rows, std::int64_t columns, std::int64_t channels) {
  return channels == 1 ? Dims{rows, columns} : Dims{rows, columns, channels};
}

inline std::int64_t channels_of(const View& image) { return image.rank() == 3 ? image.shape[2] : 1; }

/// An image of which only the header has been read.
inline Loaded undecoded(const Dims& shape, DType dtype, std::function<Array()> decode) {
  return {.array = outline(shape, dtype), .decode = std::move(decode)};
}

struct Palette {
  std::vector<std::array<std::uint16_t, 4>> colors;
  std::int64_t channels = 3;
  DType dtype = DType::uint8;
};

/// The colour of each index in a row-major matrix of uint8 or uint16.
Array apply_palette(const View& indices, const Palette& palette);

}  // namespace rowcol::io
