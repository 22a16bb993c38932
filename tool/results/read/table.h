// Gives the numbers of CSV and other tables the headings of their columns.
#pragma once

#include "tool/results/read/tokens.h"

#include <span>
#include <string>

namespace mixtune {

class Headings {
public:
  /// Takes each line in turn. One with words and no number is a heading, and names the columns of the later lines
  /// that have as many fields. A field in quotes may run over several lines.
  void read(std::string_view line, std::span<Token> tokens);

  /// Whether the heading so far has commas between its fields, and the line has as many fields.
  bool is_comma_row(std::string_view line);

private:
  void read_heading(std::string_view line);
  bool fits_heading(std::string_view row, bool unfinished);

  char delimiter_ = ' ';
  std::vector<std::string> headings_;
  std::vector<std::string_view> fields_;
  std::string open_row_; ///< The earlier lines of a row that stopped inside quotes.
  bool open_row_has_number_ = false;
};

} // namespace mixtune
