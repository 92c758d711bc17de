// The public calls that write.

#include <fmt/format.h>

#include "core/options.hpp"
#include "io/envi.hpp"
#include "io/formats.hpp"
#include "io/mat.hpp"
#include "io/mtx.hpp"
#include "rowcol/detail/fill_file.hpp"

namespace rowcol {
namespace {

using namespace io;
namespace fs = std::filesystem;

Array on_host_row_major(const View& array) {
  name_of(array.dtype);
  const bool ready = array.data != nullptr && !array.place.is_gpu() &&
                     array.strides == row_major_strides(array.shape, size_of(array.dtype));
  if (!ready) return copy(array, {.place = Place::host()});
  return row_major_array(const_cast<void*>(array.data), array.shape, array.dtype, nullptr);
}

void note_unheld_metadata(const SaveOptions& options) {
  if (options.metadata == nullptr) return;
  const Metadata& metadata = *options.metadata;
  std::vector<const char*> names;
  for (const auto& [name, is_absent] : {std::pair{"wavelengths", metadata.wavelengths.empty()},
                                        {"wavelength units", metadata.wavelength_units.empty()},
                                        {"fwhm", metadata.fwhm.empty()},
                                        {"good bands", metadata.good_bands.empty()},
                                        {"ignore value", !metadata.ignore_value},
                                        {"band names", metadata.band_names.empty()},
                                        {"spectra names", metadata.spectra_names.empty()},
                                        {"description", metadata.description.empty()},
                                        {"map information", metadata.map_information.empty()}}) {
    if (!is_absent) names.push_back(name);
  }
  if (!names.empty())
    note_loss(options, fmt::format("only ENVI (.hdr) has a place for the {}", fmt::join(names, ", ")));
}

bool is_mappable(const Format& format) { return format.header != nullptr || format.is_envi(); }

Array write_mapped(const fs::path& path, const Dims& shape, DType dtype, const SaveOptions& options,
                   const std::function<void(const Array&)>& fill) {
  const Format& format = writable_format_of(path, options);
  name_of(dtype);
  if (format.is_envi()) return write_envi(path, shape, dtype, options, fill);
  note_unheld_metadata(options);
  const std::int64_t bytes = bytes_needed(shape, dtype);
  const std::string header = format.header(shape, dtype);
  NewFile file(path);
  file.write(header);
  const FileBytes mapped = file.map(std::ssize(header) + bytes);
  Array array = row_major_array(mapped.data + header.size(), shape, dtype, mapped.owner);
  fill(array);
  file.commit();
  return array;
}

}  // namespace

void io::note_loss(const SaveOptions& options, const std::string& sentence) {
  if (options.notes == nullptr)
    fail(ErrorKind::value, "{}; to write the file all the same, ask for notes in the options", sentence);
  options.notes->push_back(sentence);
}

void save(const fs::path& path, const View& array, const SaveOptions& options) {
  naming_errors(subject("save", path), [&] {
    const SaveOptions chosen = with_defaults(options);
    const Format& format = writable_format_of(path, chosen);
    name_of(array.dtype);
    synchronize(array.place, chosen.stream);
    if (format.is_envi()) {
      write_envi(path, array.shape, array.dtype, chosen,
                 [&](const Array& room) { copy(array, {.out = room}); });
      return;
    }
    note_unheld_metadata(chosen);
    if (format.is_mat()) return write_mat(path, chosen.variable, array);
    if (format.image != nullptr) {
      check_image(*format.image, array, chosen);
    } else if (format.header == nullptr && (array.rank() > 2 || (array.size() == 0 && !format.is_mtx()))) {
      fail(ErrorKind::value, "{} cannot keep the shape {}; use .npy",
           format.is_mtx() ? "Matrix Market" : "a table", to_string(array.shape));
    }
    Array values = on_host_row_major(array);
    if (chosen.normalize) values = normalized(values, chosen);
    NewFile file(path);
    if (format.image != nullptr) {
      format.image->write(values, file);
    } else if (format.is_mtx()) {
      write_mtx(values, format.is_compressed(), file);
    } else if (format.header == nullptr) {
      write_table(values, format.separator, [&](std::string_view text) { file.write(text); });
    } else {
      file.write(format.header(values.shape, values.dtype));
      file.write({static_cast<const char*>(values.data),
                  static_cast<std::size_t>(bytes_needed(values.shape, values.dtype))});
    }
    file.commit();
  });
}

void save(const fs::path& path, const SparseMatrix& matrix, const SaveOptions& options) {
  const std::string name = subject("save", path);
  const Format format = naming_errors(name, [&] { return writable_format_of(path, with_defaults(options)); });
  if (!format.is_mtx() && !format.is_mat())
    return save(path, naming_errors(name, [&] { return matrix.to_dense(); }), options);
  naming_errors(name, [&] {
    const SaveOptions chosen = with_defaults(options);
    note_unheld_metadata(chosen);
    CsrArrays arrays = matrix.to_csr();
    for (Array* array : {&arrays.indptr, &arrays.indices, &arrays.values}) {
      if (array->place.is_gpu()) *array = copy(*array, {.place = Place::host()});
    }
    if (format.is_mat()) return write_mat(path, chosen.variable, matrix.shape(), arrays);
    NewFile file(path);
    write_mtx(matrix.shape(), arrays, format.is_compressed(), file);
    file.commit();
  });
}

void check_save_path(const fs::path& path, const SaveOptions& options) {
  naming_errors(subject("save", path), [&] {
    const SaveOptions chosen = with_defaults(options);
    const Format& format = writable_format_of(path, chosen);
    if (format.is_envi()) return check_envi_path(path);
    if (format.is_mat()) check_mat_path(path, chosen.variable);
    // Opening and closing a pipe would end its reader.
    std::error_code ignored;
    if (!fs::is_fifo(path, ignored)) NewFile{path};
  });
}

Array create(const fs::path& path, const Dims& shape, DType dtype, const CreateOptions& given) {
  return naming_errors(subject("create", path), [&] {
    const CreateOptions chosen = with_defaults(given);
    const SaveOptions options{.notes = chosen.notes, .metadata = chosen.metadata};
    const Format& format = format_of(path);
    if (!is_mappable(format)) {
      fail(ErrorKind::value, "{} cannot be mapped; use .npy, .bin or .hdr",
           format.is_mat()           ? "a .mat file"
           : format.image == nullptr ? "text"
                                     : "an image");
    }
    return write_mapped(path, shape, dtype, options, [](const Array& /*zeros*/) {});
  });
}

bool detail::fill_file(const fs::path& path, const Dims& shape, DType dtype,
                       const std::function<void(const Array&)>& fill, const SaveOptions& options) {
  bool is_filling = false;
  try {
    std::error_code ignored;
    if (!is_mappable(format_of(path)) || fs::is_other(path, ignored)) return false;
    write_mapped(path, shape, dtype, options, [&](const Array& room) {
      is_filling = true;
      fill(room);
      is_filling = false;
    });
    return true;
  } catch (const std::exception&) {
    if (is_filling) throw;
    throw current_error(subject("save", path));
  }
}

void print(std::FILE* stream, const View& array, TextFormat format) {
  naming_errors("print", [&] {
    check_choice("format", format, TextFormat::json);
    const Array values = on_host_row_major(array);
    const Sink sink = [&](std::string_view text) {
      if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
        fail_with_errno("cannot write the output");
      }
    };
    format == TextFormat::json ? write_json(values, sink) : write_table(values, ',', sink);
  });
}

}  // namespace rowcol
