// Raw files: row-major, little-endian values and nothing else.

#include <cmath>

#include "io/format.hpp"

namespace rowcol::io {
namespace {

Dims square_shape(std::int64_t bytes, DType dtype) {
  const std::int64_t count = bytes / size_of(dtype);
  const std::int64_t side = std::llround(std::sqrt(static_cast<double>(count)));
  if (bytes == 0) fail(ErrorKind::value, "the file is empty");
  if (side * side * size_of(dtype) != bytes) {
    fail(ErrorKind::value,
         "its {} bytes are no square matrix of {}; give its shape and dtype, or it was cut short", bytes,
         name_of(dtype));
  }
  return {side, side};
}

}  // namespace

Loaded read_raw(const FileBytes& file, const LoadOptions& options) {
  const DType dtype = options.dtype.value_or(DType::float64);
  const Dims shape = options.shape ? *options.shape : square_shape(file.size, dtype);
  const std::int64_t needed = bytes_needed(shape, dtype);
  if (needed != file.size) {
    fail(ErrorKind::value, "it holds {} bytes, but {} of {} takes {}", file.size, to_string(shape),
         name_of(dtype), needed);
  }
  if (!options.shape || !options.dtype) note(options, "taken as {} {}", to_string(shape), name_of(dtype));
  return {row_major_array(file.data, shape, dtype, file.owner)};
}

}  // namespace rowcol::io
