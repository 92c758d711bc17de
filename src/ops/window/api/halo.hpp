#pragma once

// A tile's pixels with those around them that its windows reach.

#include "ops/runtime/streaming/job.hpp"
#include "ops/window/api/plane.hpp"

namespace rowcol::window {

class Halo {
 public:
  /// If the image `wraps`, what a window reaches past one edge comes from the opposite one.
  Halo(Range rows, Range columns, AxisPair image, AxisPair reach, bool wraps);

  /// Into which an operand is cut, alike for every tile. All but the first may be empty.
  std::size_t pieces() const { return wraps_ ? 4 : 1; }
  void add_pieces(const View& whole, Plane plane, std::vector<View>& to) const;
  /// The pieces as one image.
  View assembled(Context& context, std::span<const View> given, Plane plane) const;
  /// The tile's own part of such an image.
  View cropped(const View& view, Plane plane) const;

 private:
  struct Axis {
    /// The cells around the tile, and those from the opposite edge.
    std::array<Range, 2> read;
    /// Where each lies once they are assembled.
    std::array<Range, 2> placed;
    Range own;

    Axis(Range tile, int64_t length, int64_t reach, bool wraps);
    int64_t length() const { return read[0].count + read[1].count; }
  };

  Axis rows_;
  Axis columns_;
  bool wraps_;
};

}  // namespace rowcol::window
