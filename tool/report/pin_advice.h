// Words a pin that holds much of the time: its cause, how to lift it, and a line to paste.
#pragma once

#include "ga/explain/pin_gains.h"
#include "tool/config/config.h"
#include "tool/measure/outcome.h"

namespace mixtune {

/// The line to paste keeps the entries that `unpin` has already.
CostlyPin advise_on_pin(const Model &model, const PinGain &gain, const SearchConfig &search);

} // namespace mixtune
