#include "files.hpp"

#include <fmt/core.h>
#include <strings.h>

namespace rowcol::cli {
namespace {

bool has_extension(const std::string& path, const char* extension) {
  return strcasecmp(std::filesystem::path(path).extension().c_str(), extension) == 0;
}

}  // namespace

FileAndVariable split_variable(const std::string& path) {
  const std::size_t colon = path.rfind(':');
  std::error_code ignored;
  if (colon == std::string::npos || !has_extension(path.substr(0, colon), ".mat") ||
      path.find('/', colon) != std::string::npos || std::filesystem::exists(path, ignored))
    return {path, ""};
  if (colon + 1 == path.size())
    throw UsageError(fmt::format("{} lacks a variable's name after the colon", path));
  return {path.substr(0, colon), path.substr(colon + 1)};
}

bool names_folder(const std::string& path) {
  std::error_code ignored;
  if (path.ends_with('/') || std::filesystem::is_directory(path, ignored)) return true;
  return !path.empty() && !std::filesystem::path(path).has_extension() &&
         !std::filesystem::exists(path, ignored);
}

std::string format_of(const std::string& path) {
  try {
    return format_name(split_variable(path).file);
  } catch (const Error&) {
    return {};
  }
}

void print_notes(const std::string& path, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) fmt::print(stderr, "rowcol: {}: {}\n", path, note);
}

}  // namespace rowcol::cli
