// Works on many sources at once, and still takes in their results in a fixed order.
#pragma once

#include <functional>
#include <string>

namespace mixtune::analyze {

/// Returns once all earlier items are finished. From then on, the item alone may use what they all share.
using AwaitTurn = std::function<void()>;

/// Calls `work` for each item on at most `jobs` threads, and passes on the exception of the earliest item that throws.
void work_in_order(std::size_t count, unsigned jobs, const std::function<void(std::size_t, const AwaitTurn &)> &work);

/// Tells mixtune which step begins, in words that follow "while".
void report_progress(const std::string &step);

} // namespace mixtune::analyze
