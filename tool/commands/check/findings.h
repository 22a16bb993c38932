// What `mixtune check` found, as plain data, and each form in which it is written.
#pragma once

#include "tool/results/judge/comparison.h"

#include <algorithm>
#include <set>

namespace mixtune {

/// The file is named as from the current folder.
struct Location {
  std::string file;
  int line = 0;
};

/// One check on one input.
struct GuardCase {
  enum class Kind : std::uint8_t { threshold, growth, stored_output };

  Kind kind = Kind::threshold;
  int input = 0;
  std::string arguments;
  Comparison comparison; ///< For growth, the threshold is the recorded error times the factor.
  Location check;

  /// "check 0, input 1 (900 300)"
  [[nodiscard]] std::string title() const;

  /// "error 5.1e-08, threshold 1e-06"
  [[nodiscard]] std::string figures() const;
};

struct Remark {
  Location location;
  std::string text;
};

struct GuardFindings {
  std::string subject; ///< What was compared with what.
  std::vector<GuardCase> cases;
  std::vector<Remark> culprits;    ///< Widening all of these makes it pass again.
  std::vector<Remark> new_fp64;    ///< New fp64 arithmetic in tuned loops. It fails nothing.
  std::set<std::string> unchecked; ///< Files that the program writes and no check reads.
  std::vector<std::string> notes;
  std::string remedy; ///< What to do about a failure.

  [[nodiscard]] std::size_t failures() const {
    return std::ranges::count_if(cases, [](const GuardCase &each) { return !each.comparison.passed; });
  }
};

std::string to_text(const GuardFindings &findings);
std::string to_markdown(const GuardFindings &findings);
std::string to_junit(const GuardFindings &findings);
std::string to_sarif(const GuardFindings &findings);

} // namespace mixtune
