// What each integer of the program may hold: which sizeofs, and whether also a plain number.
#pragma once

#include "passes/analyze/link/program.h"

namespace mixtune::analyze {

struct CountValue {
  std::vector<const Measure *> measures;
  bool plain = false; ///< Some term or alternative has no measure among its factors.
};

class CountValues {
public:
  /// With `headers`, the sizeof of a struct that may have a tail is a measure even if it holds no numbers.
  explicit CountValues(const Program &program, bool headers = false);

  [[nodiscard]] CountValue of(const Counts &counts) const;
  /// Leaves out the measures that arrive through the classes in `seen`, and adds the classes that it passes.
  [[nodiscard]] CountValue of(const Counts &counts, std::set<SlotId> &seen) const;
  [[nodiscard]] bool has_measure(SlotId count) const { return sources_.contains(class_of_[count]); }
  /// Whether it may have no measure among its factors.
  [[nodiscard]] bool is_plain(const Product &term) const;

private:
  void find_sources(const std::multimap<SlotId, const CountFlow *> &leaving);
  void find_exact(const MemoryFacts &memory, const std::multimap<SlotId, const CountFlow *> &leaving);

  List<SlotId, SlotId> class_of_;
  // The rest is by class.
  std::map<SlotId, const Measure *> measures_;
  std::map<SlotId, std::vector<SlotId>> sources_; ///< For each count that a measure reaches, the counts that bring it.
  std::set<SlotId> exact_;                        ///< The counts that have a measure in every term.
};

} // namespace mixtune::analyze
