#include "files.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <rowcol/detail/fill_file.hpp>

namespace rowcol::cli {
namespace {

bool has_extension(const std::string& path, const char* extension) {
  return strcasecmp(std::filesystem::path(path).extension().c_str(), extension) == 0;
}

/// Which of an option's values is this input's; past the last if none is. Values go to every input in turn if
/// there are as many, else to the inputs that need one.
std::size_t value_for(const Arguments& arguments, const std::string& option, std::size_t position,
                      bool (*needs_it)(const std::string&)) {
  const auto& inputs = arguments.inputs;
  const std::size_t given = arguments.all(option).size();
  if (given == 0 || given == inputs.size()) return position;
  const auto needy = static_cast<std::size_t>(std::count_if(inputs.begin(), inputs.end(), needs_it));
  if (given != 1 && given != needy) {
    throw UsageError(
        fmt::format("{} is given {} times; give it once, or once for each input", option, given));
  }
  if (needy > 0 && !needs_it(inputs[position])) return given;
  const auto before =
      std::count_if(inputs.begin(), inputs.begin() + static_cast<std::ptrdiff_t>(position), needs_it);
  return given == 1 ? 0 : static_cast<std::size_t>(before);
}

template <class Result>
Result read_noting(Result (*read)(const std::filesystem::path&, const LoadOptions&), const std::string& path,
                   LoadOptions options) {
  std::vector<std::string> notes;
  options.notes = &notes;
  const auto [file, variable] = split_variable(path);
  if (!variable.empty()) options.variable = variable;
  Result result = read(file, options);
  print_notes(path, notes);
  return result;
}

template <class Saved>
void save_and_print_notes(const std::string& path, const Saved& saved, SaveOptions options) {
  std::vector<std::string> notes;
  options.notes = &notes;
  const auto [file, variable] = split_variable(path);
  if (!variable.empty()) options.variable = variable;
  save(file, saved, options);
  print_notes(path, notes);
}

char parse_character(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  if (text.size() != 1) throw Error(ErrorKind::value, "give one character, \"tab\" or \"space\"");
  return text[0];
}

void note_raw_layout(const std::string& path, const Dims& shape, DType dtype) {
  const bool is_default = shape.size() == 2 && shape[0] == shape[1] && dtype == DType::float64;
  if (!is_raw(path) || is_default) return;
  print_notes(path, {fmt::format("read it back with --shape {} --dtype {}",
                                 shape.size() == 0 ? "1" : to_string(shape), name_of(dtype))});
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

bool is_raw(const std::string& path) {
  return (has_extension(path, ".bin") || has_extension(path, ".raw")) && format_name(path) == "raw";
}

bool lacks_type(const std::string& path) {
  return is_raw(path) || has_extension(path, ".csv") || has_extension(path, ".tsv") ||
         has_extension(path, ".txt");
}

LoadOptions describe_input(const Arguments& arguments, std::size_t position) {
  return {
      .shape = arguments.get("--shape", parse_shape, value_for(arguments, "--shape", position, is_raw)),
      .dtype = arguments.get("--dtype", parse_dtype, value_for(arguments, "--dtype", position, lacks_type)),
      .separator = arguments.get("--separator", parse_character),
      .decimal = arguments.get("--decimal", parse_character),
      .skip_rows = arguments.get("--skip-rows", parse_integer<std::uint32_t>),
      .skip_columns = arguments.get("--skip-columns", parse_integer<std::uint32_t>)};
}

void print_notes(const std::string& path, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) fmt::print(stderr, "rowcol: {}: {}\n", path, note);
}

Arguments with_option_files(const Arguments& arguments) {
  Arguments files = arguments;
  for (const char* option : {"--mask", "--reference"}) {
    for (const std::string& path : arguments.all(option)) files.inputs.push_back(path);
  }
  return files;
}

FileInfo info_of_input(const Arguments& arguments, std::size_t position) {
  const auto [file, variable] = split_variable(arguments.inputs[position]);
  LoadOptions options = describe_input(arguments, position);
  options.variable = variable;
  return file_info(file, options);
}

FileInfo info_noting(const std::string& path, LoadOptions options) {
  return read_noting(file_info, path, std::move(options));
}

Array load_noting(const std::string& path, LoadOptions options) {
  return read_noting(load, path, std::move(options));
}

std::variant<Array, SparseMatrix> load_input_as_stored(const Arguments& arguments, std::size_t position,
                                                       FileInfo* info) {
  LoadOptions options = describe_input(arguments, position);
  options.info = info;
  options.device = arguments.device();
  return read_noting(load_as_stored, arguments.inputs[position], options);
}

Array load_input(const Arguments& arguments, std::size_t position) {
  return load_noting(arguments.inputs[position], describe_input(arguments, position));
}

Array load_with_index(const std::string& path, const LoadOptions& options) {
  LoadOptions every_column = options;
  every_column.skip_columns = options.skip_columns.value_or(0);
  try {
    return load_noting(path, every_column);
  } catch (const Error&) {
    return load_noting(path, options);
  }
}

Array load_mask(const Arguments& arguments, std::size_t position) {
  Array mask = load_input(arguments, position);
  if (mask.rank() == 3 && mask.shape[2] == 1) {
    mask.shape = {mask.shape[0], mask.shape[1]};
    mask.strides = {mask.strides[0], mask.strides[1]};
  }
  return mask;
}

void check_output(const std::string& path, SaveOptions options) {
  const auto [file, variable] = split_variable(path);
  options.variable = variable;
  check_save_path(file, options);
}

void save_noting(const std::string& path, const View& result, SaveOptions options) {
  save_and_print_notes(path, result, options);
  note_raw_layout(path, result.shape, result.dtype);
}

bool fill_large_output(const Arguments& arguments, const LoadOptions& result,
                       const std::function<void(const Array&)>& fill, const Metadata* metadata) {
  // Writing a smaller one from memory is faster.
  constexpr double large_bytes = 256 << 20;
  if (!result.shape || !result.dtype) return false;
  auto bytes = static_cast<double>(size_of(*result.dtype));
  for (const std::int64_t extent : *result.shape) bytes *= static_cast<double>(extent);
  const std::string path = split_variable(arguments.all("--output")[0]).file;
  std::vector<std::string> notes;
  if (bytes < large_bytes ||
      !detail::fill_file(path, *result.shape, *result.dtype, fill, {.notes = &notes, .metadata = metadata}))
    return false;
  print_notes(path, notes);
  note_raw_layout(path, *result.shape, *result.dtype);
  return true;
}

void write_result(const Arguments& arguments, const View& result, const Metadata* metadata) {
  if (arguments.has("--output"))
    return save_noting(arguments.all("--output")[0], result,
                       {.normalize = arguments.has("--normalize"), .metadata = metadata});
  print(stdout, result, arguments.has("--json") ? TextFormat::json : TextFormat::csv);
}

void write_result(const Arguments& arguments, const SparseMatrix& result) {
  const std::string path = arguments.has("--output") ? arguments.all("--output")[0] : "";
  if (has_extension(path, ".mtx") || has_extension(path, ".gz") ||
      has_extension(split_variable(path).file, ".mat"))
    return save_and_print_notes(path, result, {});
  write_result(arguments, result.to_dense());
}

}  // namespace rowcol::cli
