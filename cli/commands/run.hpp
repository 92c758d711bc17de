#pragma once

// `rowcol run`: starts a program with the library that takes its cuBLAS products.

#include <optional>
#include <span>

#include "command.hpp"

namespace rowcol::cli {

/// Its entry in the help.
Command run_command();

/// If the words are those of `rowcol run` with a program, runs that and returns its status, or does not
/// return. The program's own words must not pass through the parser, which would take options and lists from
/// them.
std::optional<int> run_program(std::span<char* const> words);

}  // namespace rowcol::cli
