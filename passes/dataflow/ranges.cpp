#include "passes/dataflow/ranges.h"

#include <cmath>

namespace mixtune {
namespace {

constexpr double largest_fp16 = traits(Format::fp16).largest;

constexpr double tolerated_loss = 0.01;

/// Another input may have values this many times the largest that the profile saw.
constexpr double headroom = 4;

} // namespace

double share_lost_in_fp16(const ValueRange &range, int exponent) {
  const bool any_small = std::ldexp(range.smallest, exponent) < traits(Format::fp16).smallest;
  const bool any_large = std::ldexp(range.largest, exponent) > largest_fp16;
  double all = 0;
  double lost = 0;
  for (int bin = 0; bin < mixtune_bins; ++bin) {
    // The first and last bins are open-ended.
    const int from = mixtune_lowest_exponent + (bin * mixtune_bin_octaves) + exponent;
    const bool small = bin == 0 || std::ldexp(1, from) < traits(Format::fp16).smallest;
    const bool large = bin == mixtune_bins - 1 || std::ldexp(1, from) > largest_fp16;
    all += range.histogram[bin];
    if ((small && any_small) || (large && any_large)) lost += range.histogram[bin];
  }
  return all > 0 ? lost / all : 0;
}

bool fits(const ValueRange &range, Format format) {
  if (range.largest > traits(format).largest) return false;
  if (format == Format::fp16) return share_lost_in_fp16(range) <= tolerated_loss;
  return range.largest == 0 || range.largest >= traits(format).smallest;
}

std::optional<int> scale_for_fp16(const ValueRange &range) {
  if (range.largest == 0) return std::nullopt;
  const double room = std::log2(largest_fp16 / headroom) - std::log2(range.largest);
  const int exponent = mixtune_bin_octaves * static_cast<int>(std::floor(room / int{mixtune_bin_octaves}));
  return share_lost_in_fp16(range, exponent) <= tolerated_loss ? std::optional(exponent) : std::nullopt;
}

} // namespace mixtune
