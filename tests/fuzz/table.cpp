#include "harness.hpp"

void rowcol::fuzz::try_input(std::string_view input) {
  contents(io::read_table, input, {.dtype = some_type(input)});
  const auto values = contents(io::read_table, input);
  if (!is_ascii_without(input, '\r')) return;
  require(contents(io::read_table, replaced(input, '\n', "\r\n")) == values, "CRLF changes the result");
}
