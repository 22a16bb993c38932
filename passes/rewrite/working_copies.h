// The code at the start of a function that makes narrow copies of its buffers, and hands them to a narrow clone.
#pragma once

#include "passes/model/resolve.h"
#include "passes/rewrite/helpers.h"

namespace mixtune {

/// Whether the site is a statement that stores elements of a copy back. Its text has `{0}` for the copy's name, and
/// each line governs the next. call_worker() puts it in its place.
bool is_copy_back(const Model &model, const Site &site);

/// The edit that calls `worker` and returns. Where the copies cannot be made, the function goes on as it did before.
Edit call_worker(const Model &model, const WorkingCopy &function, const std::string &worker, const Formats &formats,
                 std::string_view source, Definitions &definitions);

} // namespace mixtune
