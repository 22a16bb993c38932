// A project with a float build of its own can be tuned from either end. This tries that build, and then picks.
#pragma once

#include "tool/commands/tune/way.h"

namespace mixtune {

/// `ordinary` is the way of `project`, the default build. It is searched unless it cannot do better.
Finding take_better_way(Project &project, Way &ordinary, const TuningSetting &setting);

} // namespace mixtune
