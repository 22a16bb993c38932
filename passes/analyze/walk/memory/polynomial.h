// Polynomials in integer variables, which is what an index into an array usually is.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace mixtune::analyze {

class Polynomial {
public:
  using Symbol = int;

  Polynomial(std::int64_t constant = 0);
  static Polynomial of(Symbol symbol);

  friend Polynomial operator+(Polynomial left, const Polynomial &right);
  friend Polynomial operator-(const Polynomial &left, const Polynomial &right);
  friend Polynomial operator*(const Polynomial &left, const Polynomial &right);

  [[nodiscard]] std::set<Symbol> symbols() const;
  [[nodiscard]] Polynomial with(Symbol symbol, const Polynomial &value) const;

  /// Nothing unless every coefficient is a multiple of the divisor.
  [[nodiscard]] std::optional<Polynomial> divided_by(std::int64_t divisor) const;

  /// False once a coefficient has overflowed, or it has grown too long to work with. Nothing is then proved of it.
  [[nodiscard]] bool is_known() const { return !overflowed_; }

  /// True only if it is at least zero whenever each of its symbols is at least `least`.
  [[nodiscard]] bool is_never_negative(std::int64_t least) const;

  /// True only if both are known, and have the same terms.
  [[nodiscard]] bool equals(const Polynomial &other) const {
    return is_known() && other.is_known() && terms_ == other.terms_;
  }

  /// As C that computes in the types of `names`, which is by symbol.
  [[nodiscard]] std::string as_text(std::span<const std::string> names) const;

  /// As C that computes in `size_t`. `names` is by symbol.
  [[nodiscard]] std::string as_size(std::span<const std::string> names) const;

  /// As C that tests whether it is at least zero.
  [[nodiscard]] std::string as_condition(std::span<const std::string> names) const;

private:
  using Factors = std::multiset<Symbol>;

  /// The terms whose coefficients have this sign, without it, and joined by `separator`.
  [[nodiscard]] std::string terms(int sign, const char *separator, const char *cast,
                                  std::span<const std::string> names) const;

  std::map<Factors, std::int64_t> terms_; ///< None is zero.
  bool overflowed_ = false;
};

} // namespace mixtune::analyze
