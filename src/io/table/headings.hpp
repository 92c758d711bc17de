#pragma once

// The lines above a table's data.

#include "io/table/layout.hpp"
#include "io/table/sample.hpp"

namespace rowcol::io {

/// Enters the first row and the heading in the layout, and returns how many of the sample's lines are above
/// that row. One that could be data is an error.
std::size_t find_headings(const Sample& sample, TableLayout& layout, const LoadOptions& options);

void note_headings(Rows above, const Row& first, TableLayout& layout, const LoadOptions& options);

}  // namespace rowcol::io
