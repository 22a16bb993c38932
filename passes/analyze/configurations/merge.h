// Makes one program of the build's facts and those that other configurations have added to them.
#pragma once

#include "passes/analyze/facts.h"
#include <set>

namespace mixtune::analyze {

class VersionMerger {
public:
  /// Notes what the build itself has. Construct it before any other configuration is walked.
  explicit VersionMerger(Facts &facts);

  /// Keeps every tie and pin that came since. Of the new operations, it keeps those that repeat no earlier ones.
  void merge();

private:
  struct Built {
    std::size_t operations = 0;
    std::size_t calls = 0;
    std::size_t transfers = 0;
    std::size_t sites = 0;
  };

  void merge(Body &body, const Built &built);

  Facts &facts_;
  std::vector<Built> functions_;
  Built outside_;
  std::size_t timer_marks_;
  std::optional<Range> main_brace_;
  std::set<std::string> libraries_; ///< Those that the build calls.
};

} // namespace mixtune::analyze
