#pragma once

// The files that a command names. Every path may be FILE:NAME, for a variable of a .mat or .npz file.

#include <rowcol/detail/formats.hpp>

#include "arguments.hpp"

namespace rowcol::cli {

struct FileAndVariable {
  std::string file;
  std::string variable;  ///< Empty unless one was named.
};
FileAndVariable split_variable(const std::string& path);

/// Whether it is a folder, ends with a slash, or is new and has no extension.
bool names_folder(const std::string& path);

/// Of the format that the path names; none if it names no format.
detail::Abilities abilities_of_file(const std::string& path);
/// Of the format in which the file would be read.
detail::Abilities abilities_of_content(const std::string& path);

void print_notes(const std::string& path, const std::vector<std::string>& notes);
/// For one that is about no file.
void print_note(const std::string& note);

struct Note {
  std::string path;  ///< May be empty.
  std::string text;
};

/// All that those two have printed.
const std::vector<Note>& printed_notes();

}  // namespace rowcol::cli
