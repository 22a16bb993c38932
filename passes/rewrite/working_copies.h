// The code at the start of a function that makes narrow copies of its buffers, and hands them to a narrow clone.
#pragma once

#include "passes/model/resolve.h"
#include "passes/rewrite/helpers.h"

namespace mixtune {

/// The edit that calls `worker` and returns. Where the copies cannot be made, the function goes on as it did before.
Edit call_worker(const WorkingCopy &function, const std::string &worker, const Formats &formats,
                 std::string_view source, Definitions &definitions);

} // namespace mixtune
