#include "tool/results/judge/tally.h"

#include "tool/results/select/labels.h"

#include <cmath>
#include <fmt/format.h>

namespace mixtune {

namespace {

constexpr std::size_t max_listed_failures = 16;
constexpr std::size_t max_open_datasets = 10000;

long double divide(long double difference, long double size) { return difference == 0 ? 0 : difference / size; }

/// A NaN or an infinity agrees only with its like.
long double distance(long double expected, long double actual) {
  if (std::isfinite(expected) && std::isfinite(actual)) return std::abs(actual - expected);
  return actual == expected || (std::isnan(actual) && std::isnan(expected)) ? 0 : HUGE_VALL;
}

void accumulate(long double &sum, long double size, Norm norm) {
  if (norm == Norm::l1)
    sum += size;
  else if (norm == Norm::l2)
    sum += size * size;
  else
    sum = std::max(sum, size);
}

} // namespace

std::optional<Quantity> tolerance_of(const Check &check, int quantity) {
  if (quantity >= 0) return check.quantities[quantity];
  if (!check.rel && !check.abs) return std::nullopt;
  return Quantity{.rel = check.rel.value_or(0), .abs = check.abs.value_or(0)};
}

Tally::Tally(const Check &check) : norm_(check.norm), exact_integers_(check.exact_integers) {
  accounts_.push_back({.used = check.at_most.has_value(), .bound = true, .threshold = check.at_most.value_or(0)});
  for (int quantity = -1; quantity < std::ssize(check.quantities); ++quantity) {
    Account &account = accounts_.emplace_back();
    const std::optional<Quantity> tolerance = tolerance_of(check, quantity);
    if (!tolerance) continue;
    // |new - old| <= abs + rel * |old| is the same as |new - old| / (|old| + abs / rel) <= rel.
    account.used = true;
    account.relative = tolerance->rel > 0;
    account.floor = account.relative ? tolerance->abs / tolerance->rel : 0;
    account.threshold = account.relative ? tolerance->rel : tolerance->abs;
  }
  if (exact_integers_) accounts_.push_back({.used = true});
}

Difference Tally::Entry::describe() const {
  return {index,
          stream.place(),
          name_of(expected),
          static_cast<double>(expected.value),
          static_cast<double>(actual),
          expected.integer,
          std::string(expected.column)};
}

bool Tally::enter(Account &account, const Entry &entry) const {
  const long double size = std::isfinite(entry.expected.value) ? std::abs(entry.expected.value) : 0;
  long double difference = distance(account.bound ? 0 : entry.expected.value, entry.actual);
  if (norm_ == Norm::max && account.relative) difference = divide(difference, size + account.floor);
  accumulate(account.differences, difference, norm_);
  accumulate(account.sizes, size, norm_);
  if (difference > account.largest) {
    account.largest = difference;
    account.worst = entry.describe();
  }
  return norm_ == Norm::max && static_cast<double>(difference) > account.threshold;
}

Tally::Account &Tally::account_of_dataset(std::string_view name) {
  if (const auto found = datasets_.find(name); found != datasets_.end()) return found->second;
  if (datasets_.size() == max_open_datasets) {
    const Account *worst = worst_account();
    std::erase_if(datasets_, [&](const auto &each) { return &each.second != worst; });
  }
  const Account &like = accounts_[1];
  return datasets_[std::string(name)] = {
             .used = like.used, .relative = like.relative, .floor = like.floor, .threshold = like.threshold};
}

void Tally::add(const Token &expected, long double actual, int quantity, std::uint64_t index, const Stream &stream) {
  const Entry entry{expected, actual, index, stream};
  Account &bound = accounts_[0];
  const bool by_itself = norm_ != Norm::max && expected.quantity == -1;
  // With %g, a real number can look like an integer, but as a rule not in both results.
  const bool is_exact = exact_integers_ && quantity < 0 && expected.integer && actual == std::trunc(actual);
  Account &tolerance = is_exact    ? accounts_.back()
                       : by_itself ? account_of_dataset(expected.label)
                                   : accounts_[quantity + 2];
  if (!bound.used && !tolerance.used) return;
  const bool too_large = bound.used && enter(bound, entry);
  const bool too_far = tolerance.used && enter(tolerance, entry);
  ++counts_.compared;
  if (!too_large && !too_far) return;
  if (++counts_.failed <= max_listed_failures) counts_.failures.push_back(entry.describe());
}

double Tally::error_of(const Account &account) const {
  if (norm_ == Norm::max) return static_cast<double>(account.differences);
  const auto finish = [&](long double sum) { return norm_ == Norm::l2 ? std::sqrt(sum) : sum; };
  const long double difference = finish(account.differences);
  return static_cast<double>(account.relative ? divide(difference, finish(account.sizes) + account.floor) : difference);
}

std::string Tally::reason_for(const Account &account, double error) const {
  const Difference worst = account.worst.value_or(Difference{});
  const std::string number = fmt::format("{}: {} is {}", worst.place,
                                         worst.label.empty() ? "a number" : "'" + worst.label + "'", worst.actual);
  if (account.bound)
    return fmt::format("{}, so {} is over at_most = {}", number, norm_ == Norm::max ? "its size" : "the norm",
                       account.threshold);
  const std::string both = fmt::format("{} and the original's is {}", number, worst.expected);
  if (account.threshold == 0) return both + ", which it must match exactly";
  return fmt::format("{}: {} error {:.3g}{} is over {}", both, account.relative ? "relative" : "absolute", error,
                     norm_ == Norm::max ? "" : " in the norm", account.threshold);
}

const Tally::Account *Tally::worst_account() const {
  const Account *worst = nullptr;
  const auto share = [&](const Account &account) { return divide(error_of(account), account.threshold); };
  const auto weigh = [&](const Account &account) {
    if (account.used && (worst == nullptr || !(share(account) <= share(*worst)))) worst = &account;
  };
  for (const Account &account : accounts_) weigh(account);
  for (const auto &[name, account] : datasets_) weigh(account);
  return worst;
}

Comparison Tally::result() const {
  Comparison result = counts_;
  const Account *worst = worst_account();
  if (worst == nullptr) return result;
  result.error = error_of(*worst);
  result.threshold = worst->threshold;
  result.worst = worst->worst;
  result.passed = result.error <= result.threshold;
  if (!result.passed) result.reason = reason_for(*worst, result.error);
  return result;
}

} // namespace mixtune
