#include "standard_input.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace rowcol::cli {
namespace {

void keep_standard_input() {
  std::error_code ignored;
  if (lseek(STDIN_FILENO, 0, SEEK_CUR) == 0 && std::filesystem::is_regular_file("/dev/stdin", ignored))
    return;
  const int kept = memfd_create("standard input", 0);
  std::vector<char> buffer(1 << 20);
  ssize_t count = kept < 0 ? -1 : 1;
  while (count > 0) {
    count = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count > 0 && write(kept, buffer.data(), static_cast<std::size_t>(count)) != count) count = -1;
  }
  if (count < 0 || dup2(kept, STDIN_FILENO) < 0)
    throw Error(ErrorKind::io, std::string("cannot read standard input: ") + std::strerror(errno), errno);
}

}  // namespace

Arguments with_standard_streams(Arguments arguments) {
  bool is_read = false;
  for (auto* paths : {&arguments.inputs, &arguments.options["--mask"], &arguments.options["--reference"]}) {
    std::ranges::replace(*paths, "-", "/dev/stdin");
    is_read = is_read || std::ranges::count(*paths, "/dev/stdin") > 0;
  }
  if (is_read) keep_standard_input();
  std::erase(arguments.options["--output"], "-");
  return arguments;
}

}  // namespace rowcol::cli
