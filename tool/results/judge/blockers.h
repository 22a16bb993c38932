// Names the numbers that stand in the way of every candidate, such as a zero or a round-off residual.
#pragma once

#include "tool/config/config.h"
#include "tool/results/judge/comparison.h"

namespace mixtune {

/// `comparisons` are those of all the candidates that ran to their end, on any input and in any order.
std::vector<Advice> find_blockers(std::span<const Check> checks, std::span<const Comparison> comparisons,
                                  std::span<const Input> inputs = {});

} // namespace mixtune
