#include "passes/analyze/walk/memory/polynomial.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace mixtune::analyze {

Polynomial::Polynomial(std::int64_t constant) {
  if (constant != 0) terms_[{}] = constant;
}

Polynomial Polynomial::of(Symbol symbol) {
  Polynomial variable;
  variable.terms_[{symbol}] = 1;
  return variable;
}

Polynomial operator+(Polynomial left, const Polynomial &right) {
  left.overflowed_ |= right.overflowed_;
  for (const auto &[factors, coefficient] : right.terms_) {
    std::int64_t &sum = left.terms_[factors];
    left.overflowed_ |= __builtin_add_overflow(sum, coefficient, &sum);
    if (sum == 0) left.terms_.erase(factors);
  }
  return left;
}

Polynomial operator-(const Polynomial &left, const Polynomial &right) { return left + (right * -1); }

Polynomial operator*(const Polynomial &left, const Polynomial &right) {
  constexpr std::size_t most_terms = 400;
  constexpr std::size_t highest_degree = 6;
  Polynomial product;
  product.overflowed_ = left.overflowed_ || right.overflowed_ || left.terms_.size() * right.terms_.size() > most_terms;
  if (product.overflowed_) return product;
  for (const auto &[first, a] : left.terms_)
    for (const auto &[second, b] : right.terms_) {
      Polynomial::Factors factors = first;
      factors.insert(second.begin(), second.end());
      Polynomial term;
      term.overflowed_ = __builtin_mul_overflow(a, b, &term.terms_[factors]) || factors.size() > highest_degree;
      product = std::move(product) + term;
    }
  return product;
}

std::set<Polynomial::Symbol> Polynomial::symbols() const {
  std::set<Symbol> all;
  for (const auto &[factors, coefficient] : terms_) all.insert(factors.begin(), factors.end());
  return all;
}

Polynomial Polynomial::with(Symbol symbol, const Polynomial &value) const {
  Polynomial result;
  result.overflowed_ = overflowed_;
  for (const auto &[factors, coefficient] : terms_) {
    Polynomial term = coefficient;
    for (const Symbol factor : factors) term = term * (factor == symbol ? value : of(factor));
    result = std::move(result) + term;
  }
  return result;
}

std::optional<Polynomial> Polynomial::divided_by(std::int64_t divisor) const {
  Polynomial quotient = *this;
  for (auto &[factors, coefficient] : quotient.terms_) {
    if (coefficient % divisor != 0) return std::nullopt;
    coefficient /= divisor;
  }
  return quotient;
}

bool Polynomial::is_never_negative(std::int64_t least) const {
  Polynomial shifted = *this;
  for (const Symbol symbol : symbols()) shifted = shifted.with(symbol, of(symbol) + least);
  return shifted.is_known() && std::ranges::all_of(shifted.terms_, [](const auto &term) { return term.second > 0; });
}

std::string Polynomial::terms(int sign, const char *separator, const char *cast,
                              std::span<const std::string> names) const {
  std::vector<std::string> written;
  for (const auto &[factors, coefficient] : std::views::reverse(terms_)) {
    if ((coefficient < 0) != (sign < 0)) continue;
    std::vector<std::string> parts;
    for (const Symbol factor : factors) parts.push_back((parts.empty() ? cast : "") + names[factor]);
    if (parts.empty() || coefficient != sign) parts.push_back(std::to_string(coefficient * sign));
    written.push_back(fmt::format("{}", fmt::join(parts, " * ")));
  }
  return written.empty() ? "0" : fmt::format("{}", fmt::join(written, separator));
}

std::string Polynomial::as_text(std::span<const std::string> names) const {
  const std::string subtracted = terms(-1, " - ", "", names);
  return terms(1, " + ", "", names) + (subtracted == "0" ? "" : " - " + subtracted);
}

std::string Polynomial::as_size(std::span<const std::string> names) const {
  const std::string subtracted = terms(-1, " - ", "(size_t)", names);
  return terms(1, " + ", "(size_t)", names) + (subtracted == "0" ? "" : " - " + subtracted);
}

std::string Polynomial::as_condition(std::span<const std::string> names) const {
  // `n >= 3` can neither overflow nor mix signs.
  const auto is_plain = [](const auto &term) {
    return term.first.empty() ? term.second < 0 : term.first.size() == 1 && term.second == 1;
  };
  const char *cast = symbols().size() == 1 && std::ranges::all_of(terms_, is_plain) ? "" : "(long long)";
  return terms(1, " + ", cast, names) + " >= " + terms(-1, " + ", cast, names);
}

} // namespace mixtune::analyze
