#include "passes/model/spelling.h"

#include <cctype>

namespace mixtune {
namespace {

bool is_in_word(const std::string &text, std::size_t at) {
  return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
}

/// Replaces `from` where it ends a word and, unless it is a suffix, starts one.
void replace_word(std::string &text, std::string_view from, const std::string &to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; ++at)
    if (!is_in_word(text, at + from.size()) && (from.starts_with('_') || !is_in_word(text, at - 1)))
      text.replace(at, from.size(), to);
}

} // namespace

std::string Spelling::in(Format format) const {
  if (format == Format::fp64) return fp64;
  std::string text = fp32;
  if (!is_packed(format)) return text;
  const std::string suffix = "_" + std::string(to_string(format));
  replace_word(text, "_fp32", suffix);
  replace_word(text, traits(Format::fp32).type, std::string(traits(format).type));
  return text;
}

} // namespace mixtune
