// Finds the few of many labels that may look alike.

#include <cstdint>
#include <string_view>

#include "bridge.h"

namespace {

// The common Chinese characters, U+4E00 to U+9FFF, have no case and no other form.
bool starts_ideograph(std::string_view text) {
  return text.size() >= 3 && text >= "\xE4\xB8\x80" && text < "\xEA";
}

struct Letters {
  std::uint64_t hash = 0xCBF29CE484222325;  // FNV-1a
  bool is_odd = false;
};

// Leaves out the case, spaces and punctuation of ASCII, and any X that make.names() may have put
// first. Text is odd if it has other characters than ASCII and ideographs.
Letters hash_letters(std::string_view text) {
  Letters letters;
  bool has_begun = false;
  std::size_t ideograph_end = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned byte = static_cast<unsigned char>(text[at]);
    if (byte >= 'A' && byte <= 'Z') byte += 'a' - 'A';
    if (byte >= 0x80 && at >= ideograph_end) {
      letters.is_odd = letters.is_odd || !starts_ideograph(text.substr(at));
      ideograph_end = at + 3;
    }
    const bool is_letter = byte >= 0x80 || (byte >= 'a' && byte <= 'z');
    if (!(is_letter || (byte >= '0' && byte <= '9')) || (byte == 'x' && !has_begun)) continue;
    has_begun = true;
    letters.hash = (letters.hash ^ byte) * 0x100000001B3;
  }
  return letters;
}

}  // namespace

// The `Letters` of each string, which is in UTF-8.
// [[Rcpp::export(rng = false)]]
SEXP core_hash_letters(const Rcpp::CharacterVector& text) {
  const std::size_t size = bridge::length(text);
  const bridge::Columns found({"hash", "is_odd"}, size);
  const SEXP* strings = STRING_PTR_RO(text);
  bridge::workers(1).for_each(size, size, [&](std::size_t at, std::size_t) {
    const Letters letters = hash_letters(CHAR(strings[at]));
    found.data[0][at] = static_cast<double>(letters.hash >> 11);
    found.data[1][at] = letters.is_odd ? 1 : 0;
  });
  return found.list;
}
