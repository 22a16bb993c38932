// Users' text made safe for each format that a report has, and numbers as people read them.
#pragma once

#include <string>
#include <string_view>

namespace mixtune {

/// Valid UTF-8 on one line, with no control character. Whatever is neither becomes U+FFFD or a space.
std::string printable(std::string_view text);

/// For XML's content and attributes.
std::string xml_text(std::string_view text);

/// For a paragraph or a table's cell.
std::string markdown_text(std::string_view text);

/// Quoted, and never a formula to a spreadsheet.
std::string csv_cell(std::string_view text);

/// A TOML string, with its quotes.
std::string toml_string(std::string_view text);

/// "5.1e-08", "0", "infinite".
std::string error_text(double error);

/// "1 variable", "2 variables".
std::string counted(std::size_t count, std::string_view noun);

} // namespace mixtune
