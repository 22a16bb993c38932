#include "tool/init/line_pattern.h"

#include <algorithm>
#include <fmt/core.h>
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

std::string expression_up_to(std::string_view line, const Sighting &number) {
  std::vector<Token> tokens;
  scan(line, '.', tokens);
  const auto sought = std::ranges::find(tokens, number.text, &Token::text);
  if (sought == tokens.end()) return {};
  std::string expression = tokens[0].text.begin() == line.begin() ? "^" : R"(^\s*)";
  for (auto token = tokens.begin(); token != sought; ++token) {
    const bool is_word = token->kind == Token::Kind::word;
    expression += is_word ? literal(token->text) : R"(\S+)";
    const bool before_number = token[1].kind != Token::Kind::word;
    if (token->text.end() != token[1].text.begin()) expression += is_word && before_number ? R"(\s*)" : R"(\s+)";
  }
  const bool ends_field = sought->text.end() == line.end() || is_blank(*sought->text.end());
  return expression + (ends_field ? R"((\S+))" : R"(([-+]?(?:[\d.]+(?:[eE][-+]?\d+)?|nan|inf)))");
}

} // namespace

std::string pattern_for(const CheckSource &source, const RunFiles &run, const Sighting &number, std::uint64_t lines) {
  const std::vector<ResultFile> files = source.text_files(run);
  if (files.size() != 1) return {};
  std::string expression;
  LineReader finder(files[0]);
  while (const std::optional<Piece> piece = finder.next())
    if (fmt::format("{}:{}", files[0].name, piece->line) == number.place)
      expression = expression_up_to(piece->text, number);
  if (expression.empty()) return {};

  const RE2 compiled(expression, RE2::Latin1);
  std::uint64_t matches = 0;
  LineReader counter(files[0]);
  while (const std::optional<Piece> piece = counter.next()) matches += RE2::PartialMatch(piece->text, compiled) ? 1 : 0;
  return matches == lines ? expression : "";
}

std::string toml_expression(const std::string &expression) { return "'" + expression + "'"; }

} // namespace mixtune
