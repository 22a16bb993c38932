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

/// The line up to the number, all of it, or only the words between the number and the one before it.
enum class Reach : std::uint8_t { start, whole, label };

std::string expression_for(std::string_view line, const Sighting &number, Reach reach) {
  const bool whole = reach == Reach::whole;
  std::vector<Token> tokens;
  scan(line, '.', tokens);
  const auto sought = std::ranges::find(tokens, number.text, &Token::text);
  if (sought == tokens.end()) return {};
  std::string expression = tokens[0].text.begin() == line.begin() ? "^" : R"(^\s*)";
  auto first = reach == Reach::label ? sought : tokens.begin();
  while (first != tokens.begin() && first[-1].kind == Token::Kind::word) --first;
  if (first != tokens.begin()) expression.clear();
  for (auto token = first; token != (whole ? tokens.end() : sought + 1); ++token) {
    const bool is_word = token->kind == Token::Kind::word;
    if (token != first && token[-1].text.end() != token->text.begin())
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

std::string pattern_for(const CheckSource &source, const RunFiles &run, const Sighting &number, std::uint64_t lines,
                        std::span<const FalsifiedRun> others) {
  const std::vector<ResultFile> files = source.text_files(run);
  if (files.size() != 1) return {};
  LineReader finder(files[0]);
  while (const std::optional<Piece> piece = finder.next()) {
    if (fmt::format("{}:{}", files[0].name, piece->line) != number.place) continue;
    std::string fallback;
    for (const Reach reach : {Reach::start, Reach::whole, Reach::label}) {
      std::string expression = expression_for(piece->text, number, reach);
      if (expression.empty() || count_matches(files[0], expression) != lines) continue;
      const auto fits = [&](const FalsifiedRun &other) {
        const std::vector<ResultFile> theirs = source.text_files(other.falsified);
        return theirs.size() == 1 && count_matches(theirs[0], expression) == lines;
      };
      if (reach != Reach::label && fallback.empty()) fallback = expression;
      if ((reach != Reach::label || !fallback.empty()) && std::ranges::all_of(others, fits)) return expression;
    }
    if (!fallback.empty()) return fallback;
  }
  return {};
}

std::string toml_expression(const std::string &expression) { return "'" + expression + "'"; }

} // namespace mixtune
