#include "support/words.h"

#include "support/error.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>

namespace mixtune {
namespace {

std::size_t edit_distance(std::string_view first, std::string_view second) {
  std::vector<std::size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : first) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j)
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == second[j - 1] ? 0 : 1)}));
  }
  return row.back();
}

bool needs_no_quotes(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("+,-./:=@_").find(c) != std::string::npos;
}

} // namespace

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, word) != names.end();
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool inside = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      inside = false;
      continue;
    }
    if (!std::exchange(inside, true)) words.emplace_back();
    if (c == '\\' && i + 1 < text.size() && (quote == 0 || (quote == '"' && (text[i + 1] == '"' || text[i + 1] == c))))
      words.back() += text[++i];
    else if (quote == 0 && (c == '"' || c == '\''))
      quote = c;
    else if (c == quote)
      quote = 0;
    else
      words.back() += c;
  }
  if (quote != 0) throw Error(Status::usage, fmt::format("a quote is not closed in: {}", text));
  return words;
}

std::string quote_words(std::span<const std::string> words) {
  std::string line;
  for (const std::string &word : words) {
    if (!line.empty()) line += ' ';
    if (!word.empty() && std::ranges::all_of(word, needs_no_quotes)) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char c : word) line += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
    line += '\'';
  }
  return line;
}

std::string excerpt(std::string_view output, std::size_t count) {
  constexpr std::size_t widest = 240;
  std::vector<std::string_view> lines;
  while (!output.empty()) {
    const std::size_t end = std::min(output.find('\n'), output.size());
    if (end > 0) lines.push_back(output.substr(0, std::min(end, widest)));
    output.remove_prefix(std::min(end + 1, output.size()));
  }
  const auto error = std::ranges::find_if(lines, [](std::string_view line) {
    return line.find("error:") != std::string::npos || line.find("undefined reference") != std::string::npos;
  });
  const std::size_t first = error != lines.end() ? error - lines.begin() : lines.size() - std::min(count, lines.size());
  std::string text;
  for (std::size_t i = first; i < std::min(first + count, lines.size()); ++i) text += fmt::format("\n  {}", lines[i]);
  return text;
}

std::string nearest_name(std::string_view wrong, std::span<const std::string> names) {
  return std::ranges::min(names, {}, [&](const std::string &name) { return edit_distance(wrong, name); });
}

} // namespace mixtune
