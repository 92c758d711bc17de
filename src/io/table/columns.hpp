#pragma once

// The columns of a table that hold no data: labels, an index and an empty margin.

#include "io/table/layout.hpp"

namespace rowcol::io {

/// From the rows alone, which all have the same count of cells.
void find_label_columns(Rows rows, TableLayout& layout);

/// Corrects that by what the heading leaves unnamed, and what it names.
void apply_heading(const Row& heading, Rows rows, TableLayout& layout);

void note_columns(TableLayout& layout, const Row& first, const LoadOptions& options);

}  // namespace rowcol::io
