#include "tool/results/judge/non_finite.h"

#include "tool/results/read/tokens.h"

#include <cmath>
#include <fmt/format.h>

namespace mixtune {

namespace {

constexpr std::size_t max_timed_places = 10000;

/// Holds for a number however many lines come before it, if it has a label.
std::string place_key(const Piece &piece, const Token &number, std::size_t position) {
  if (number.label.empty()) return fmt::format("{} {}", piece.line, position);
  return fmt::format("'{}' {}", number.label, position);
}

} // namespace

std::set<std::string> find_timed_places(const ResultFile &usual, const ResultFile &lagging) {
  std::set<std::string> places;
  LineReader usual_lines(usual);
  LineReader lagging_lines(lagging);
  while (places.size() < max_timed_places) {
    const std::optional<Piece> first = usual_lines.next();
    const std::optional<Piece> second = lagging_lines.next();
    if (!first || !second) break;
    if (first->text == second->text) continue;
    std::vector<Token> ours;
    std::vector<Token> theirs;
    scan(first->text, '.', ours);
    scan(second->text, '.', theirs);
    for (std::size_t i = 0; i < ours.size() && ours.size() == theirs.size(); ++i) {
      const long double ratio = theirs[i].value / ours[i].value;
      if (ours[i].is_number() && (ratio > 1.5 || ratio < 1 / 1.5)) places.insert(place_key(*first, ours[i], i));
    }
  }
  return places;
}

NonFinite count_non_finite(const ResultFile &file, const std::set<std::string> &timed, const NonFinite &allowed) {
  NonFinite found;
  LineReader lines(file);
  std::vector<Token> tokens;
  while (const std::optional<Piece> piece = lines.next()) {
    // Both words have an n, and a line of numbers has none.
    if (piece->text.find('n') == std::string_view::npos && piece->text.find('N') == std::string_view::npos) continue;
    tokens.clear();
    scan(piece->text, '.', tokens);
    for (const Token &token : tokens) {
      if (!token.is_number() || std::isfinite(token.value)) continue;
      if (timed.contains(place_key(*piece, token, &token - tokens.data()))) continue;
      ++(std::isnan(token.value) ? found.nans : found.infinities);
      if (found.first_excess.empty() && (found.nans > allowed.nans || found.infinities > allowed.infinities))
        found.first_excess =
            fmt::format("{}:{}: a new {}{}", file.name, piece->line, std::isnan(token.value) ? "NaN" : "infinity",
                        token.label.empty() ? "" : fmt::format(" in '{}'", token.label));
    }
  }
  return found;
}

} // namespace mixtune
