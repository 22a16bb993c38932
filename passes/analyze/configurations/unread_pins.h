// Pins what code that cannot be parsed here could touch.
#pragma once

#include "passes/analyze/configurations/needs.h"

namespace mixtune::analyze {

class UnreadPins {
public:
  explicit UnreadPins(Index &index) : index_(index) {}

  /// `mentions` are those of the need's passage, which `cause` keeps from being read in this configuration.
  void add(const Need &need, const std::vector<Mention> &mentions, const std::string &configuration,
           const std::string &cause);

private:
  void add_pinned_call(const std::vector<SlotId> &buffers, const Pin &pin);

  Index &index_;
  std::set<SlotId> called_;
  std::set<SlotId> pinned_;
};

} // namespace mixtune::analyze
