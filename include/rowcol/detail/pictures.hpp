#pragma once

// The pictures in the report of `rowcol unmix`. It is no part of the public interface, and may change in any
// release.
//
// A channel is a host array of rows x columns x 1, row-major and float64, with NaN for the pixels that are
// left out. A picture is rows x columns x RGBA, and transparent at those pixels.

#include <array>

#include "rowcol/detail/spectra.hpp"

namespace rowcol::detail {

using Colour = std::array<int, 3>;

/// The colours of a map's values, evenly spaced from 0 to its top. Their lightness rises steadily.
inline constexpr std::array<Colour, 5> colour_ramp{
    {{18, 14, 54}, {45, 70, 140}, {30, 140, 145}, {130, 200, 90}, {252, 240, 120}}};
/// The same from 0 down.
inline constexpr std::array<Colour, 3> negative_ramp{{colour_ramp[0], {170, 40, 120}, {255, 170, 200}}};
/// The last is for all other classes.
inline constexpr std::array<Colour, 13> class_colours{{{0, 114, 178},
                                                       {213, 94, 0},
                                                       {0, 158, 115},
                                                       {230, 184, 0},
                                                       {204, 121, 167},
                                                       {106, 61, 154},
                                                       {86, 196, 233},
                                                       {122, 74, 33},
                                                       {154, 205, 50},
                                                       {176, 0, 58},
                                                       {27, 42, 73},
                                                       {255, 169, 140},
                                                       {160, 160, 160}}};

ROWCOL_API Array channel_of(const View& image, std::int64_t channel);
ROWCOL_API std::int64_t count_left_out(const Array& channel);
/// The value that this share of a channel's finite values lies below; 0 if it has none.
ROWCOL_API double quantile(const Array& channel, double share);

/// From 0 or below, to above 0. It holds nearly all values of each channel.
ROWCOL_API std::pair<double, double> usual_range(const std::vector<Array>& channels);

/// If `low` is negative, the values below 0 have colours of their own.
ROWCOL_API Array paint_map(const Array& channel, double top, double low = 0);
/// For a channel of classes, of which `coloured` get the first colours.
ROWCOL_API Array paint_classes(const Array& channel, std::span<const std::int64_t> coloured);

/// Red, green and blue: natural colour if the wavelengths (nm) allow, else three of `used` that lie far
/// apart.
ROWCOL_API std::array<std::int64_t, 3> shown_bands(BandList used, std::span<const double> wavelengths);
/// In those bands. It leaves out the pixels that the channel `kept` does.
ROWCOL_API Array paint_scene(const View& cube, BandList bands, std::span<const double> wavelengths,
                             const Array& kept);

/// The least n for which every n-th row and column of an image make at most `most_pixels`.
ROWCOL_API std::int64_t step_for(const Dims& image, std::int64_t most_pixels);
/// A view of those rows and columns.
ROWCOL_API Array subsampled(const Array& image, std::int64_t step);

}  // namespace rowcol::detail
