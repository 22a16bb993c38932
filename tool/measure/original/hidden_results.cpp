#include "tool/measure/original/hidden_results.h"

#include "support/files.h"
#include "support/words.h"
#include "tool/results/select/digits.h"
#include "tool/results/select/left_out.h"

#include <algorithm>
#include <re2/re2.h>

namespace mixtune {
namespace {

/// The real numbers that stand as text in the program, its arguments or its small files.
std::set<std::string, std::less<>> find_quoted(Runner &runner, const std::filesystem::path &program, bool is_static) {
  constexpr std::uintmax_t largest_file = std::uintmax_t{16} << 20;
  // An underscore stays with its number, since versions of symbols such as GLIBC_2.14 are in every executable.
  static const RE2 words(R"(([\d_.]*[\d.](?:[eEdD][-+]?\d+)?))", RE2::Latin1);
  std::set<std::string, std::less<>> numbers;
  const auto add = [&](const std::string &text) {
    re2::StringPiece rest(text);
    for (std::string number; RE2::FindAndConsume(&rest, words, &number);)
      numbers.insert(number.ends_with('.') && std::ranges::count(number, '.') > 1 ? number.substr(0, number.size() - 1)
                                                                                  : number);
  };
  // A static program holds its libraries' text too, in which any short number can be found.
  if (!is_static) add(read_file(program));
  add(quote_words(runner.input().args));
  for (const auto &[name, value] : runner.input().env) add(value);
  for (const auto &[copy, origin] : runner.folder().origins())
    if (std::filesystem::file_size(origin) <= largest_file) add(read_file(origin));
  return numbers;
}

std::map<long double, long double> read_rounded(const std::filesystem::path &notes) {
  const std::string text = read_file(notes);
  std::vector<Token> tokens;
  scan(text, '.', tokens);
  std::map<long double, long double> rounded;
  for (const Token &token : tokens)
    if (token.is_number()) rounded[token.value] = std::max(rounded[token.value], last_digit(token));
  return rounded;
}

} // namespace

Variables Viewpoint::environment(const Runner &runner, const std::filesystem::path &program, Variables others) const {
  others = with_full_digits(runner, program, digits, std::move(others));
  return scripted_clock ? with_false_clock(runner, program, "scripted", std::move(others)) : others;
}

HiddenResults find_hidden_results(Runner &runner, const std::filesystem::path &program, const Reference &reference,
                                  const RunFiles &usual, const OriginalRun &run) {
  HiddenResults hidden;
  std::string digits;
  RunFiles fullest = usual;
  ShortNumbers short_numbers;
  const std::filesystem::path notes = runner.scratch() / "digit-notes";
  // Longer numbers in strings may change the names of files, or what a library makes of those strings.
  for (const char *reach : {"strings", "files"}) {
    if (!digits.empty() || !reference.reads_printed_numbers()) break;
    write_file(notes, "");
    const std::optional<RunFiles> full =
        run(with_full_digits(runner, program, reach, {{"MIXTUNE_DIGITS_NOTES", notes}}));
    const FullDigits worth = full ? reference.weigh_full_digits(*full) : FullDigits::garbled;
    if (worth == FullDigits::garbled) continue;
    digits = reach;
    fullest = *full;
    short_numbers.rounded = read_rounded(notes);
    if (worth == FullDigits::needed) hidden.digits = {digits, false, reference.with_full_digits(fullest)};
  }
  std::optional<std::set<std::string, std::less<>>> quoted;
  short_numbers.is_quoted = [&](std::string_view number) {
    if (!quoted) quoted = find_quoted(runner, program, std::filesystem::is_empty(notes));
    return quoted->contains(number);
  };
  reference.require_digits(fullest, short_numbers);

  if (!reference.leaves_numbers_out()) return hidden;
  const auto run_scripted = [&](const char *mode) {
    return run(with_false_clock(runner, program, mode, with_full_digits(runner, program, digits)));
  };
  const std::optional<RunFiles> first = run_scripted("scripted");
  const std::optional<RunFiles> faster = first ? run_scripted("scripted-fast") : std::nullopt;
  if (const std::optional<Reference> scripted =
          reference.with_scripted_clock(faster ? std::optional(ScriptedRuns{*first, *faster}) : std::nullopt))
    hidden.clock = {digits, true, *scripted};
  return hidden;
}

} // namespace mixtune
