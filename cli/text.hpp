#pragma once

// Text from files, made safe to show.

#include <fmt/core.h>

#include <algorithm>
#include <string>

namespace rowcol::cli {

/// On one line, and without control characters that a terminal would obey.
inline std::string without_controls(std::string text, char stand_in = ' ') {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, stand_in);
  return text;
}

/// Quoted and escaped.
inline std::string json_string(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    const bool needs_escape = letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < ' ';
    result += needs_escape ? fmt::format("\\u{:04x}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return result + '"';
}

}  // namespace rowcol::cli
