// What a patch writes for a marker such as 1e99, and for a guard such as 1e-99, where they are fp32.
#pragma once

namespace mixtune {

/// Above nearly all that fp32 can hold, and below FLT_MAX, which stands for DBL_MAX.
constexpr double fp32_marker = 1e37;
/// A number of up to 1e8 can be divided by it.
constexpr double fp32_guard = 1e-30;
/// Its square is still a normal number.
constexpr double fp32_squared_guard = 1e-18;

} // namespace mixtune
