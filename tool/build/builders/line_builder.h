// The builder for a program that one compile line makes.
#pragma once

#include "tool/build/builders/builder.h"

namespace mixtune {

/// Copies only the files that the compiler reads, and keeps each object for as long as its text may come back.
std::unique_ptr<Builder> make_line_builder(const Config &config, const std::filesystem::path &scratch);

} // namespace mixtune
