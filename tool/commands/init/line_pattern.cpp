#include "tool/commands/init/line_pattern.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {
namespace {

/// Any byte that is not plain ASCII, or that would end a TOML string, stands for itself as a wildcard.
std::string literal(std::string_view word) {
  std::string text(word);
  RE2::GlobalReplace(&text, RE2(R"([\\.+*?()|\[\]{}^$])", RE2::Latin1), R"(\\\0)");
  RE2::GlobalReplace(&text, RE2(R"(['\x00-\x1f\x7f-\xff])", RE2::Latin1), ".");
  return text;
}

/// The line up to the number, or all of it.
std::string expression_for(std::string_view line, const Sighting &number, bool whole) {
  std::vector<Token> tokens;
  scan(line, '.', tokens);
  const auto sought = std::ranges::find(tokens, number.text, &Token::text);
  if (sought == tokens.end()) return {};
  std::string expression = tokens[0].text.begin() == line.begin() ? "^" : R"(^\s*)";
  for (auto token = tokens.begin(); token != (whole ? tokens.end() : sought + 1); ++token) {
    const bool is_word = token->kind == Token::Kind::word;
    if (token != tokens.begin() && token[-1].text.end() != token->text.begin())
      expression += token[-1].kind == Token::Kind::word && !is_word ? R"(\s*)" : R"(\s+)";
    const bool ends_field = token->text.end() == line.end() || is_blank(*token->text.end());
    if (token == sought)
      expression += ends_field ? R"((\S+))" : R"(([-+]?(?:[\d.]+(?:[eE][-+]?\d+)?|nan|inf)))";
    else
      expression += is_word ? literal(token->text) : R"(\S+)";
  }
  return whole ? expression + R"(\s*$)" : expression;
}

std::uint64_t count_matches(const ResultFile &file, const std::string &expression) {
  const RE2 compiled(expression, RE2::Latin1);
  std::uint64_t matches = 0;
  LineReader lines(file);
  while (const std::optional<Piece> piece = lines.next()) matches += RE2::PartialMatch(piece->text, compiled) ? 1 : 0;
  return matches;
}

} // namespace

std::string pattern_for(const CheckSource &source, const RunFiles &run, const Sighting &number, std::uint64_t lines) {
  const std::vector<ResultFile> files = source.text_files(run);
  if (files.size() != 1) return {};
  LineReader finder(files[0]);
  while (const std::optional<Piece> piece = finder.next()) {
    if (fmt::format("{}:{}", files[0].name, piece->line) != number.place) continue;
    for (const bool whole : {false, true})
      if (std::string expression = expression_for(piece->text, number, whole);
          !expression.empty() && count_matches(files[0], expression) == lines)
        return expression;
  }
  return {};
}

std::string toml_expression(const std::string &expression) { return "'" + expression + "'"; }

} // namespace mixtune
