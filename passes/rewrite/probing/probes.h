// A version of a CUDA program with the model's probes in its text. runtime/probes.h says what they do.
#pragma once

#include "passes/rewrite/rewrite.h"

namespace mixtune {

enum class Probing : std::uint8_t { records, rounds };

/// The model must have probes.
std::vector<ChangedFile> insert_probes(const Model &model, std::span<const std::string> sources, Probing probing);

} // namespace mixtune
