#include "tool/compare/variation.h"

#include "passes/model/error.h"
#include "tool/compare/labels.h"
#include "tool/compare/tally.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace mixtune {

namespace {

constexpr std::size_t max_loose_lines = 1000;
constexpr double noise_share = 0.1;

bool same_shape(const Token &first, const Token &second) {
  return first.kind == second.kind && (first.kind != Token::Kind::word || first.text == second.text);
}

/// The next line that the check reads whole. Longer ones are left to the comparison of tokens.
std::optional<Piece> next_line(LineReader &lines) {
  std::optional<Piece> piece = lines.next();
  while (piece && !piece->ends_line) piece = lines.next();
  return piece;
}

void find_loose_lines(TextRules &rules, const ResultFile &first_file, const ResultFile &second_file) {
  LineReader first_lines(first_file);
  LineReader second_lines(second_file);
  std::set<std::uint64_t> loose;
  std::vector<Token> first_tokens;
  std::vector<Token> second_tokens;
  while (loose.size() <= max_loose_lines) {
    const std::optional<Piece> first = next_line(first_lines);
    const std::optional<Piece> second = next_line(second_lines);
    if (!first && !second) rules.loose_lines.merge(loose);
    if (!first || !second) return;
    if (first->text == second->text || !first->starts_line || rules.ignores(first->text)) continue;
    first_tokens.clear();
    second_tokens.clear();
    scan(first->text, rules.decimal, first_tokens);
    scan(second->text, rules.decimal, second_tokens);
    if (!std::ranges::equal(first_tokens, second_tokens, same_shape)) loose.insert(first->line);
  }
}

void compare_runs(const CheckSource &source, const RunFiles &first_run, const RunFiles &second_run,
                  Variation &variation) {
  const std::unique_ptr<Stream> first = source.open(first_run);
  const std::unique_ptr<Stream> second = source.open(second_run);
  Labels labels(source.check.quantities);
  for (std::uint64_t index = 0;;) {
    const Token *one = first->next();
    const Token *other = second->next();
    if (const std::string why = mismatch(one, other); !why.empty())
      throw Error(Status::original_failed, "the original's result differs from run to run: a second run " + why,
                  first->place(),
                  "seed its random numbers, or choose the numbers to compare with a check's 'pattern' or 'ignore'");
    if (one == nullptr) return;
    if (!one->is_number()) continue;
    if (one->value != other->value && !(std::isnan(one->value) && std::isnan(other->value))) {
      variation.differs.insert(index);
      const std::optional<Quantity> tolerance = tolerance_of(source.check, labels.meaning(*one).quantity);
      const long double noise =
          tolerance ? noise_share * (tolerance->abs + (tolerance->rel * std::abs(one->value))) : 0;
      if (!(std::abs(one->value - other->value) <= noise)) variation.unusable.insert(index);
    }
    ++index;
  }
}

} // namespace

std::string mismatch(const Token *expected, const Token *actual) {
  if (expected == nullptr && actual == nullptr) return {};
  if (expected != nullptr && actual != nullptr && same_shape(*expected, *actual)) return {};
  const auto quote = [](const Token &token) { return fmt::format("'{:.60}'", token.text); };
  if (expected == nullptr) return fmt::format("goes on with {} where the original ends", quote(*actual));
  if (actual == nullptr) return fmt::format("ends where the original goes on with {}", quote(*expected));
  return fmt::format("has {} where the original has {}", quote(*actual), quote(*expected));
}

Variation find_variation(CheckSource &source, std::span<const RunFiles> runs) {
  std::vector<RunFiles> others;
  for (const RunFiles &run : runs.subspan(1))
    if (!source.has_same_bytes(runs[0], run)) others.push_back(run);
  if (source.is_whole_text())
    for (const std::vector<ResultFile> firsts = source.text_files(runs[0]); const RunFiles &run : others)
      for (std::size_t i = 0; const ResultFile &file : source.text_files(run))
        find_loose_lines(source.rules, firsts[i++], file);
  Variation variation;
  for (const RunFiles &run : others) compare_runs(source, runs[0], run, variation);
  return variation;
}

} // namespace mixtune
