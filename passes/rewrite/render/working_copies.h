// The code at the start of a function that makes narrow copies of its buffers, and hands them to a narrow clone.
#pragma once

#include "passes/rewrite/render/definitions.h"

namespace mixtune {

/// The edit that calls the worker and returns. Where the copies cannot be made, the function goes on as it did before.
TextEdit call_worker(const Delegate &delegate, std::string_view source, Definitions &definitions);

} // namespace mixtune
