// The twin of a struct, which has the layout that files and sizes rely on, and the functions that convert through it.
#pragma once

#include "passes/rewrite/render/definitions.h"

namespace mixtune {

Definition record_twin(const StoredRecord &record);

/// It needs the twin.
Definition record_helper(const StoredRecord &record, Helper helper);

} // namespace mixtune
