#include "tool/results/read/table.h"

#include <algorithm>

namespace mixtune {

namespace {

/// Bounds what a stray quote can cost.
constexpr std::size_t max_open_row_bytes = 4096;

/// Only a quote that starts a field opens one, so the inches of 5" do not.
bool stops_in_quotes(std::string_view row) {
  bool open = false;
  std::size_t closed = std::string_view::npos;
  for (std::size_t i = row.find('"'); i != std::string_view::npos; i = row.find('"', i + 1)) {
    if (open) closed = i;
    // Two quotes in a row stand for one, and the field goes on.
    open = !open && (i == 0 || i - 1 == closed || std::string_view(",;\t").find(row[i - 1]) != std::string_view::npos);
  }
  return open;
}

/// A delimiter inside quotes does not count. Runs of blanks count once.
void split(std::string_view line, char delimiter, std::vector<std::string_view> &fields) {
  fields.clear();
  bool quoted = false;
  std::size_t begin = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size()) {
      if (line[i] == '"') quoted = !quoted;
      if (quoted || (delimiter == ' ' ? !is_blank(line[i]) : line[i] != delimiter)) continue;
    }
    if (delimiter != ' ' || i > begin) fields.push_back(line.substr(begin, i - begin));
    begin = i + 1;
  }
}

std::string_view trim(std::string_view text, std::string_view marks) {
  text.remove_prefix(std::min(text.find_first_not_of(marks), text.size()));
  return text.substr(0, text.find_last_not_of(marks) + 1);
}

char find_delimiter(std::string_view heading, std::vector<std::string_view> &fields) {
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    split(heading, delimiter, fields);
    const bool norm_bars = delimiter == '|' && heading.find("||") != std::string_view::npos;
    if (fields.size() > 1 && !norm_bars) return delimiter;
  }
  return ' ';
}

} // namespace

void Headings::read_heading(std::string_view line) {
  line.remove_prefix(line.find_first_not_of(" #%"));
  delimiter_ = find_delimiter(line, fields_);
  split(line, delimiter_, fields_);
  headings_.clear();
  for (const std::string_view field : fields_) {
    const bool unit = delimiter_ == ' ' && !headings_.empty() && (field[0] == '(' || field[0] == '[');
    if (unit)
      headings_.back().append(" ").append(field);
    else
      headings_.emplace_back(trim(field, " \t\""));
  }
}

bool Headings::fits_heading(std::string_view row, bool unfinished) {
  if (headings_.empty()) return false;
  split(row, delimiter_, fields_);
  if (unfinished) return fields_.size() <= headings_.size();
  return fields_.size() == headings_.size() || (fields_.size() == headings_.size() + 1 && fields_.back().empty());
}

bool Headings::is_comma_row(std::string_view line) { return delimiter_ == ',' && fits_heading(line, false); }

void Headings::read(std::string_view line, std::span<Token> tokens) {
  const bool continues = !open_row_.empty();
  const std::string_view row = continues ? open_row_.append(" ").append(line) : line;
  const bool has_number = (continues && open_row_has_number_) || std::ranges::any_of(tokens, &Token::is_number);
  const bool unfinished = row.size() < max_open_row_bytes && stops_in_quotes(row);
  if (!has_number && !unfinished && std::ranges::any_of(row, is_letter)) read_heading(row);
  if (has_number && fits_heading(row, unfinished)) {
    std::size_t field = 0;
    for (Token &token : tokens) {
      const char *in_row = row.end() - (line.end() - token.text.begin());
      while (field + 1 < headings_.size() && field + 1 < fields_.size() && in_row >= fields_[field].end()) ++field;
      // Under a title, "energy 1.5" is a line of its own and no row.
      if (token.is_number() && (delimiter_ != ' ' || token.label.empty() || headings_.size() > 2))
        token.column = headings_[field];
    }
  }
  open_row_has_number_ = has_number;
  if (!unfinished)
    open_row_.clear();
  else if (!continues)
    open_row_ = line;
}

} // namespace mixtune
