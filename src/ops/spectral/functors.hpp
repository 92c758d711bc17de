#pragma once

// The light work around the passes: small functions of an index that run on either device.

#include "ops/runtime/for_each.hpp"
#include "ops/spectral/pass.hpp"

namespace rowcol::spectral {

/// The words travel as a kernel's argument, so that the stream need not wait for a copy.
struct WriteWords {
  static constexpr int most = 256;
  uint32_t words[most];
  uint32_t* to;

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const { to[index] = words[index]; }
};

/// A base for each storage index from `first` on: 0, or NaN where the mask is zero.
struct ReadMask {
  Cube cube;
  Cube mask;
  int64_t first;
  double* base;

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    const int64_t stored_at = mask.storage_index_of(cube.position_of(first + index));
    base[index] = mask.value(mask.pixel(stored_at), 0) != 0 ? 0 : not_a_number();
  }
};

/// For each of some pixels, a row of its scaled bands.
struct GatherPixels {
  Cube cube;
  double scale;
  const int64_t* positions;
  double* rows;

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    const int64_t band = index % cube.bands;
    const char* const pixel = cube.pixel(cube.storage_index_of(positions[index / cube.bands]));
    rows[index] = cube.uses(band) ? scale * cube.value(pixel, band) : 0;
  }
};

/// Writes the results of a search; the index runs over the spectra's bytes.
struct WriteEndmembers {
  struct Vertex {
    int64_t position;
    double log_volume;
  };

  Cube cube;
  int64_t element_bytes;
  const Vertex* vertices;
  int64_t* indices;
  char* spectra;
  double* log_volumes;

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    const int64_t number = index / (cube.bands * element_bytes);
    const int64_t byte = index % (cube.bands * element_bytes);
    const char* const pixel = cube.pixel(cube.storage_index_of(vertices[number].position));
    spectra[index] = pixel[byte / element_bytes * cube.band_stride + byte % element_bytes];
    if (byte > 0) return;
    indices[number] = vertices[number].position;
    log_volumes[number] = vertices[number].log_volume;
  }
};

/// Marks the storage indices from `first` on whose score reaches `threshold`, except the later twins of one
/// pixel.
struct MarkRivals {
  Cube cube;
  const double* plane;
  double threshold;
  int64_t maximum;  ///< That pixel's storage index.
  int64_t first;
  uint8_t* marks;

  ROWCOL_HOST_DEVICE bool is_twin(int64_t stored_at) const {
    if (stored_at == maximum || plane[stored_at] != plane[maximum]) return false;
    const char* const own = cube.pixel(stored_at);
    const char* const other = cube.pixel(maximum);
    for (int64_t band = 0; band < cube.bands; ++band) {
      if (cube.uses(band) && cube.value(own, band) != cube.value(other, band)) return false;
    }
    return true;
  }

  ROWCOL_HOST_DEVICE void operator()(int64_t index) const {
    marks[index] = plane[first + index] >= threshold && !is_twin(first + index) ? 1 : 0;
  }
};

}  // namespace rowcol::spectral
