#pragma once

// The counts for `rowcol run --report`. They lie in a mapped file, so they outlast a process that crashes.

#include "rowcol/export.h"

/// Does nothing unless a report is wanted. Python calls it too.
extern "C" ROWCOL_API void rowcol_preload_count(const char* operation, const char* outcome, double flops);
