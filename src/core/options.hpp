#pragma once

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/error.hpp"

namespace rowcol {

/// The caller's options, with defaults for the fields that its header did not have yet.
template <class Options>
Options with_defaults(const Options& given, const Options* defaults = nullptr) {
  static_assert(std::is_trivially_destructible_v<Options>,
                "options own nothing, so their bytes can be copied");
  if (given.struct_size == sizeof(Options)) return given;
  if (given.struct_size < sizeof(given.struct_size) || given.struct_size > sizeof(Options)) {
    fail(ErrorKind::value,
         "the options' struct_size is {}, and this library knows up to {}: they are not initialised, or "
         "the program was built against a newer rowcol",
         given.struct_size, sizeof(Options));
  }
  Options options = defaults == nullptr ? Options() : *defaults;
  std::memcpy(static_cast<void*>(&options), static_cast<const void*>(&given), given.struct_size);
  return options;
}

/// The enumerator at `name`'s position in `names`.
template <class Enum>
Enum parse_choice(std::string_view what, std::string_view name,
                  std::initializer_list<std::string_view> names) {
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  std::string list;
  for (const std::string_view choice : names)
    list += fmt::format("{}\"{}\"", list.empty() ? "" : ", ", choice);
  fail(ErrorKind::value, "unknown {} \"{}\"; use one of {}", what, name, list);
}

/// Rejects a number that was cast to an enumeration whose values run from 0 to `last`.
template <class Enum>
void check_choice(std::string_view what, Enum value, Enum last) {
  if (static_cast<int>(value) < 0 || value > last) {
    fail(ErrorKind::value, "unknown {} {}", what, static_cast<int>(value));
  }
}

}  // namespace rowcol
