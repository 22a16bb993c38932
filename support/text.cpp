#include "support/text.h"

#include "support/dump_json.h"

#include <cmath>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {

std::string printable(std::string_view text) {
  std::string valid = nlohmann::json::parse(dump_json(nlohmann::json(text)));
  static const RE2 control(R"([\p{Cc}\x{FFFE}\x{FFFF}])");
  RE2::GlobalReplace(&valid, control, " ");
  return valid;
}

std::string xml_text(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos)
      safe += c;
    else
      safe += fmt::format("&#{};", static_cast<int>(c));
  }
  return safe;
}

std::string markdown_text(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    if (c == '<' || c == '>' || c == '&') {
      safe += c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;";
      continue;
    }
    if (std::string_view("\\`*_[]|~$#!@").find(c) != std::string_view::npos) safe += '\\';
    safe += c;
  }
  return safe;
}

std::string csv_cell(std::string_view text) {
  std::string cell = printable(text);
  const std::size_t first = cell.find_first_not_of(' ');
  if (first != std::string::npos && std::string_view("=+-@").find(cell[first]) != std::string_view::npos)
    cell.insert(0, "'");
  RE2::GlobalReplace(&cell, "\"", "\"\"");
  return '"' + cell + '"';
}

// A JSON string is a TOML one, but for the delete character.
std::string toml_string(std::string_view text) {
  std::string quoted = dump_json(nlohmann::json(text));
  RE2::GlobalReplace(&quoted, "\x7f", R"(\\u007f)");
  return quoted;
}

std::string error_text(double error) {
  if (!std::isfinite(error)) return "infinite";
  return error == 0 ? "0" : fmt::format("{:.1e}", error);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace mixtune
