#include "passes/rewrite/render/wording.h"

#include "passes/rewrite/source_text.h"

namespace mixtune {

std::string conversion_letters(const edit::ScanConversion &conversion, Format format) {
  return (format == Format::fp64 ? "l" : "") + conversion.letter;
}

std::string Wording::either(const Range & /*range*/, const std::string &tuned, std::string_view /*original*/) {
  return tuned;
}

std::string Wording::type(const Range &range, const Spelling &spelling, Format format, std::string_view original) {
  return either(range, spelling.in(format), original);
}

std::string Wording::function(const Range & /*range*/, const std::string &name, const Otherwise & /*otherwise*/) {
  return name;
}

TextEdit Wording::literal(const Range &range, const edit::Literal &literal) {
  if (literal.type.format == Format::fp64) return {range, literal.digits};
  return {range, literal.digits + (literal.integer ? ".0f" : "f")};
}

TextEdit Wording::scan_conversion(const Range &range, const edit::ScanConversion &conversion) {
  return {range, conversion_letters(conversion, conversion.type.format)};
}

TextEdit Wording::twin(const Range &range, const edit::Twin &twin, std::string_view written) {
  return {range, either(range, twin.name, written)};
}

std::optional<std::pair<std::string, std::string>> Wording::guard(FileId /*file*/) { return std::nullopt; }

std::string Wording::only_tuned(FileId file, const std::string &lines, std::string_view newline) {
  const auto around = guard(file);
  return around ? fmt::format("{1}{0}{2}{3}{0}", newline, around->first, lines, around->second) : lines;
}

TextEdit Wording::only_tuned_at(TextEdit code, std::string_view source) {
  const auto around = guard(code.range.file);
  if (!around) return code;
  const std::string_view newline = newline_of(source);
  const std::string opening = around->first + std::string(newline);
  code.text.insert(code.text.find_first_not_of("\r\n"), opening);
  code.text += fmt::format("{}{}{}", newline, around->second, ends_line(source, code.range.end) ? "" : newline);
  for (KeptText &piece : code.kept) piece.patched += static_cast<int>(opening.size());
  return code;
}

std::string TemplateWording::type(const Range & /*range*/, const Spelling & /*spelling*/, Format /*format*/,
                                  std::string_view /*original*/) {
  return parameter_;
}

TextEdit TemplateWording::literal(const Range &range, const edit::Literal &literal) {
  return {range, fmt::format("{}({})", parameter_, literal.digits)};
}

} // namespace mixtune
