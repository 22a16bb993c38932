// The instruments of a program: what measures a drift or a residual from its buffers. In fp32, the difference of two
// totals is often exactly 0, which passes any bound.
#pragma once

#include "passes/dataflow/hazards/hazard.h"

namespace mixtune {

/// It needs no profile, so `tune` and `check` agree. Every difference of two totals that leaves the program is one.
///
/// `bounded` has an entry for each check that bounds a value by itself: words that are printed before the value, or
/// nothing. All that computes that value from the buffers is an instrument too. `sources` is by file of the model.
std::vector<Hazard> find_instruments(const Model &model, std::span<const std::string> sources,
                                     std::span<const std::string> bounded);

/// Parts that only measure the program's state, as far as its flow of values shows. They need no label and no shape.
/// The first has all that no buffer depends on. The second counts only the buffers that some buffer depends on, and so
/// takes in a residual. The third counts only those of them that the deepest loops write. Each has the instruments of
/// the values that `bounded` stands for.
std::array<Part, 3> find_measuring_parts(const Model &model, std::span<const std::string> sources,
                                         std::span<const std::string> bounded);

} // namespace mixtune
