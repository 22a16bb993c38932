// Runs a finalist under the address and undefined-behaviour sanitizers, before it is handed back.
#pragma once

#include "tool/measure/confirm/confirm.h"

namespace mixtune {

/// Refuses the finalist for a report that the original does not have, and warns if the run could not be made or ended
/// early. The finalist must be the workspace's latest clean build.
void check_under_sanitizers(Workspace &workspace, Baseline &input, Confirmation &confirmation);

/// Whether the sanitizers find an error in the original on `input` that they do not find on `usual`.
bool original_errs_only_on(Workspace &workspace, Baseline &input, Baseline &usual);

} // namespace mixtune
