// What came of judging one run by one check, as plain data.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace mixtune {

/// One number of a result beside the original's.
struct Difference {
  std::uint64_t index = 0; ///< Which of the source's numbers it is, from 0.
  std::string place;       ///< "stdout:12", "field.npy[301]"
  std::string label;       ///< The words before it, its column's heading or its recorded name. May be empty.
  double expected = 0;
  double actual = 0;
  bool integer = false; ///< The original prints it without a point or an exponent.
  std::string column;   ///< The heading of its column, if it is in a table.
};

struct Comparison {
  int check = 0;
  bool passed = true;
  /// Relative if the check has `rel`, absolute if it has only `abs`, the value's size for `at_most`. Infinite when
  /// the results do not line up, hold a new NaN, or are turned down by the check's command.
  double error = 0;
  double threshold = 0;
  std::string reason; ///< Why it failed, in one line. Empty if it passed.
  std::uint64_t compared = 0;
  std::uint64_t failed = 0;
  std::optional<Difference> worst;  ///< Empty when every number is the same.
  std::vector<Difference> failures; ///< The first few numbers that are over their thresholds.
  bool undecided = false; ///< An ensemble check failed, with so much noise that an unchanged program might have too.
};

/// The error as a multiple of the threshold: at most 1 exactly when it passed, and possibly infinite.
double excess(const Comparison &comparison);

/// The largest excess of any.
double excess(std::span<const Comparison> comparisons);

/// A JSON form that loses nothing, infinities included, for storing with a trial.
std::string to_json(std::span<const Comparison> comparisons);
std::vector<Comparison> parse_comparisons(std::string_view text);

/// Numbers of the original's result that are not compared. Those with one label and reason are listed once.
struct LeftOut {
  int check = 0;
  std::string place; ///< Of the first.
  std::string label;
  std::string reason; ///< "varies between runs", "wall-clock time", ...
  std::uint64_t count = 0;
};

/// Something that the user should know, and the lines of mixtune.toml that would deal with it, if any.
struct Advice {
  std::string text;
  std::string configuration;
  std::string topic; ///< Set where several inputs would say the same with other figures, so that one is enough.

  bool operator==(const Advice &) const = default;
};

} // namespace mixtune
