// Sees through builds that preprocess a source in one step, and compile the result in another.
#pragma once

#include "tool/build/compiler/compiler_steps.h"

namespace mixtune {

/// Makes each of `steps` that compiles what one of `preprocessors` wrote compile that one's source, with the flags of
/// both. A step stays as it is if the text was altered between the two, or if the joined flags give it another meaning.
void join_preprocessing(std::vector<CompilerStep> &steps, const std::vector<CompilerStep> &preprocessors,
                        const std::vector<Execution> &executions);

} // namespace mixtune
