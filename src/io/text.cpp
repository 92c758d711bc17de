#include "io/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/error.hpp"

namespace rowcol::io {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

void append_utf8(std::string& text, char32_t code) {
  const int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  constexpr std::array<char32_t, 4> marks{0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(marks[following] | code >> 6 * following);
  for (int place = following - 1; place >= 0; --place)
    text += static_cast<char>(0x80 | (code >> 6 * place & 0x3F));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  if (bytes.size() % 2 != 0) fail(ErrorKind::value, "it is UTF-16 text that ends within a character");
  const auto unit = [&](std::size_t at) -> char32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  text.reserve(bytes.size() / 2);
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code < 0x80) {
      text += static_cast<char>(code);
      continue;
    }
    if (code >> 10 == 0xD800 >> 10 && at + 2 < bytes.size() && unit(at + 2) >> 10 == 0xDC00 >> 10)
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at += 2) & 0x3FF));
    append_utf8(text, code >= 0xD800 && code < 0xE000 ? U'\uFFFD' : code);
  }
  return text;
}

/// As strict as Python, which is handed the text. glibc also takes codes past Unicode's last.
bool is_utf8(std::string_view text) {
  text = {std::find_if(text.begin(), text.end(), [](signed char letter) { return letter < 0; }), text.end()};
  if (text.empty()) return true;
  iconv_t checker = iconv_open("UCS-4LE", "UTF-8");
  if (reinterpret_cast<std::intptr_t>(checker) == -1) throw std::bad_alloc();
  const std::unique_ptr<void, int (*)(iconv_t)> closer(checker, iconv_close);
  char* from = const_cast<char*>(text.data());
  std::size_t unread = text.size();
  for (std::array<char32_t, 256> codes{}; unread > 0;) {
    char* to = reinterpret_cast<char*>(codes.data());
    std::size_t room = sizeof(codes);
    iconv(checker, &from, &unread, &to, &room);
    const auto last = codes.end() - room / sizeof(char32_t);
    if (last == codes.begin() || *std::max_element(codes.begin(), last) > 0x10FFFF) return false;
  }
  return true;
}

}  // namespace

std::string_view decode_text(std::string_view bytes, std::string& storage, std::size_t examined) {
  const bool big_endian = bytes.starts_with("\xFE\xFF") || bytes.starts_with('\0');
  if (big_endian || bytes.starts_with("\xFF\xFE") || (bytes.size() > 1 && bytes[1] == '\0')) {
    storage = from_utf16(bytes, big_endian);
    bytes = storage;
  }
  if (const std::size_t zero = bytes.substr(0, examined).find('\0'); zero != std::string_view::npos) {
    Lines before(bytes.substr(0, zero + 1));
    while (before.next()) continue;
    fail(ErrorKind::value, "it is not UTF-8 or UTF-16 text: line {} has a zero byte", before.number());
  }
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  if (bytes.ends_with('\x1A')) bytes.remove_suffix(1);  // DOS's end-of-file mark.
  return bytes;
}

std::string_view trimmed(std::string_view text) {
  const auto is_plain = [](char letter) { return letter > ' ' && letter < '\x7F'; };
  for (std::size_t before = 0; !text.empty() && before != text.size();) {
    if (is_plain(text.front()) && is_plain(text.back())) break;
    before = text.size();
    for (const std::string_view space : {{" "}, {"\t"}, {"\xC2\xA0"}, byte_order_mark}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  // Where Windows-1252 differs from Latin-1.
  constexpr std::u32string_view from_128 = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
  static_assert(from_128.size() == 32);
  std::string result;
  for (const char letter : text) {
    const char32_t code = static_cast<unsigned char>(letter);
    append_utf8(result, code >= 128 && code < 128 + from_128.size() ? from_128[code - 128] : code);
  }
  return result;
}

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string result;
  for (const char letter : text.substr(0, longest)) {
    const auto code = static_cast<unsigned char>(letter);
    result += code >= ' ' && code < 0x7F ? std::string(1, letter) : fmt::format("\\x{:02x}", code);
  }
  return text.size() > longest ? result + "..." : result;
}

bool Lines::next() {
  if (rest_.empty()) return false;
  // Stretch by stretch, so that a file with only one kind of ending is not searched to its end for the other.
  constexpr std::size_t stretch = 256;
  std::size_t end = std::string_view::npos;
  for (std::size_t first = 0; first < rest_.size() && end == std::string_view::npos; first += stretch) {
    const std::size_t feed = rest_.substr(0, first + stretch).find('\n', first);
    end = std::min(feed, rest_.substr(0, std::min(feed, first + stretch)).find('\r', first));
  }
  line_ = rest_.substr(0, end);
  rest_.remove_prefix(line_.size());
  if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
  ++number_;
  return true;
}

}  // namespace rowcol::io
