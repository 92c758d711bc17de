#pragma once

// What --json prints. Only json.cpp has to compile the JSON library.

#include <string>
#include <vector>

#include "spectral/findings.hpp"

namespace rowcol::cli {

struct NamedArray {
  std::string name;
  View array;
};

/// With the replacement character for the bytes that are no UTF-8.
std::string as_valid_utf8(const std::string& text);

/// One object, with a member for each.
void print_json(const std::vector<NamedArray>& arrays);
/// Leaves out what is empty.
void print_json(const FileInfo& info);
void print_json(const std::vector<DeviceInfo>& devices);
/// For endmembers that were found in the cube.
void print_json(const Findings& findings);

}  // namespace rowcol::cli
