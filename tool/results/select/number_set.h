// A set of a result's numbers or lines, by their positions.
#pragma once

#include <cstdint>
#include <vector>

namespace mixtune {

/// One bit for each position, up to the last that is set.
class NumberSet {
public:
  void insert(std::uint64_t index) {
    if (index >= bits_.size()) bits_.resize(index + 1);
    bits_[index] = true;
  }
  [[nodiscard]] bool empty() const { return bits_.empty(); }
  [[nodiscard]] bool contains(std::uint64_t index) const { return index < bits_.size() && bits_[index]; }

private:
  std::vector<bool> bits_;
};

} // namespace mixtune
