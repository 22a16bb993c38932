#include "tool/results/select/loose_lines.h"

#include "tool/results/select/lockstep.h"

#include <algorithm>

namespace mixtune {

namespace {

constexpr std::size_t max_loose_lines = 1000;

/// The next line that the check reads whole. Longer ones are left to the comparison of tokens.
std::optional<Piece> next_line(LineReader &lines) {
  std::optional<Piece> piece = lines.next();
  while (piece && !piece->ends_line) piece = lines.next();
  return piece;
}

bool touch(const Token &left, const Token &right) { return left.text.end() == right.text.begin(); }

/// The tokens that differ, with those that touch them, since some digits of "1,234,567" may agree by chance.
LooseLine differing_part(std::span<const Token> first, std::span<const Token> second) {
  const std::size_t shortest = std::min(first.size(), second.size());
  const auto from_end = [](std::span<const Token> line, std::size_t n) -> const Token & {
    return line[line.size() - 1 - n];
  };
  LooseLine part;
  while (part.before < shortest && first[part.before].text == second[part.before].text) ++part.before;
  while (part.before + part.after < shortest && from_end(first, part.after).text == from_end(second, part.after).text)
    ++part.after;
  for (const std::span<const Token> line : {first, second}) {
    while (part.before > 0 && part.before < line.size() && touch(line[part.before - 1], line[part.before]))
      --part.before;
    while (part.after > 0 && part.after < line.size() &&
           touch(from_end(line, part.after), from_end(line, part.after - 1)))
      --part.after;
  }
  return part;
}

/// Whether the part has real numbers that do not pair up, and none that stays as it is.
bool reals_come_and_go(const LooseLine &part, std::vector<Token> first, std::vector<Token> second, char decimal) {
  const auto reals_in_part = [&](std::vector<Token> &line) {
    part.drop_varying(line, decimal);
    return std::span(line).subspan(part.before, line.size() - part.before - part.after);
  };
  const std::span<const Token> ours = reals_in_part(first);
  const std::span<const Token> theirs = reals_in_part(second);
  return ours.size() != theirs.size() &&
         std::ranges::find_first_of(ours, theirs, {}, &Token::text, &Token::text) == ours.end();
}

/// Whether the second line has other digits where the first has zeros, and is otherwise the same: "0m00s" and "2m17s".
bool only_zeros_differ(std::string_view first, std::string_view second) {
  const auto take_run = [](std::string_view &text) {
    const bool digits = is_digit(text[0]);
    const std::string_view run(text.begin(), std::ranges::find_if(text, [&](char c) { return is_digit(c) != digits; }));
    text.remove_prefix(run.size());
    return run;
  };
  while (!first.empty() && !second.empty()) {
    const std::string_view ours = take_run(first);
    const std::string_view theirs = take_run(second);
    if (ours != theirs && (ours.find_first_not_of('0') != std::string_view::npos || !is_digit(theirs[0]))) return false;
  }
  return first.empty() && second.empty();
}

void loosen(TextRules &rules, const ResultFile &first_file, const ResultFile &second_file, Loosening loosening,
            NumberSet &changed, NumberSet &reworded) {
  LineReader first_lines(first_file);
  LineReader second_lines(second_file);
  std::map<std::uint64_t, LooseLine> loose = rules.loose_lines;
  std::vector<Token> first_tokens;
  std::vector<Token> second_tokens;
  while (loose.size() <= max_loose_lines) {
    const std::optional<Piece> first = next_line(first_lines);
    const std::optional<Piece> second = next_line(second_lines);
    if (!first && !second) rules.loose_lines.swap(loose);
    if (!first || !second) return;
    if (first->text == second->text || !first->starts_line || rules.ignores(first->text)) continue;
    if (loosening == Loosening::changed_only && !changed.contains(first->line) &&
        !only_zeros_differ(first->text, second->text))
      continue;
    changed.insert(first->line);
    first_tokens.clear();
    second_tokens.clear();
    scan(first->text, rules.decimal, first_tokens);
    scan(second->text, rules.decimal, second_tokens);
    if (std::ranges::equal(first_tokens, second_tokens, same_shape)) continue;
    reworded.insert(first->line);
    // A stream joins grouped digits before it counts tokens.
    const bool regrouped = rules.thousands != 0 || first->text.find('"') != std::string_view::npos;
    LooseLine part = regrouped ? LooseLine() : differing_part(first_tokens, second_tokens);
    part.keeps_reals =
        loosening == Loosening::words || !reals_come_and_go(part, first_tokens, second_tokens, rules.decimal);
    LooseLine &known = loose.try_emplace(first->line, part).first->second;
    known = {std::min(known.before, part.before), std::min(known.after, part.after),
             known.keeps_reals && part.keeps_reals};
  }
}

} // namespace

NumberSet find_loose_lines(CheckSource &source, const RunFiles &first, const RunFiles &second, Loosening loosening,
                           NumberSet &changed) {
  const std::vector<ResultFile> ours = source.text_files(first);
  const std::vector<ResultFile> theirs = source.text_files(second);
  NumberSet reworded;
  for (std::size_t i = 0; i < ours.size() && i < theirs.size(); ++i)
    loosen(source.rules, ours[i], theirs[i], loosening, changed, reworded);
  return reworded;
}

} // namespace mixtune
