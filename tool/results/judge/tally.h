// Sums up the differences between two results under a check's thresholds and norm.
#pragma once

#include "tool/results/judge/comparison.h"
#include "tool/results/read/stream.h"

#include <map>

namespace mixtune {

/// The tolerance of the numbers of a quantity, or of those with none (-1). Empty if the check gives them none.
std::optional<Quantity> tolerance_of(const Check &check, int quantity);

class Tally {
public:
  explicit Tally(const Check &check);

  /// `stream` is the one that `expected` came from, and `index` counts its numbers.
  void add(const Token &expected, long double actual, int quantity, std::uint64_t index, const Stream &stream);

  [[nodiscard]] Comparison result() const;

private:
  /// The numbers that share a threshold.
  struct Account {
    bool used = false;
    bool bound = false;    ///< It judges the size of the values, not their differences.
    bool relative = false; ///< The error is difference / (size + floor).
    long double floor = 0;
    double threshold = 0;
    long double differences = 0; ///< The running norm of the differences, or the largest error under Norm::max.
    long double sizes = 0;
    long double largest = 0; ///< The error or difference of `worst`.
    std::optional<Difference> worst;
  };

  struct Entry {
    const Token &expected;
    long double actual;
    std::uint64_t index;
    const Stream &stream;

    [[nodiscard]] Difference describe() const;
  };

  /// Under a norm, each dataset that has no quantity is judged by itself, so that a large one hides no error in
  /// another.
  Account &account_of_dataset(std::string_view name);

  /// The account that is nearest to failing, or null if none is used.
  [[nodiscard]] const Account *worst_account() const;

  /// Whether the number by itself is over the threshold.
  bool enter(Account &account, const Entry &entry) const;
  [[nodiscard]] double error_of(const Account &account) const;
  [[nodiscard]] std::string reason_for(const Account &account, double error) const;

  Norm norm_;
  bool exact_integers_;
  std::vector<Account> accounts_; ///< The bound, the numbers with no quantity, each quantity, then the exact integers.
  std::map<std::string, Account, std::less<>> datasets_;
  Comparison counts_;
};

} // namespace mixtune
