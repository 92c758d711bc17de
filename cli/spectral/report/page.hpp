#pragma once

#include "spectral/report/contents.hpp"

namespace rowcol::cli {

/// One HTML page that needs no other file. It lists the notes that have been printed so far.
std::string report_page(const Run& run, const Contents& contents, const Findings& findings,
                        const Scene& scene);

}  // namespace rowcol::cli
