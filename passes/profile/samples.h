// Reads the call stacks that runtime/sampler.c wrote, and charges each to a line of the program.
#pragma once

#include "passes/model/weights.h"
#include "runtime/sampler.h"

#include <filesystem>
#include <span>

namespace mixtune {

/// Makes a link take the sampler from the profiler's runtime.
constexpr std::string_view sampler_link_flag = "-Wl,-u,mixtune_sampler_start";

std::vector<mixtune_sample> read_samples(const std::filesystem::path &folder);

/// The input for `addr2line --addresses --inlines`.
std::string list_addresses(std::span<const mixtune_sample> samples);

/// `located` is what addr2line printed. Samples with no frame in the model's files are left out.
std::vector<SampledLine> charge_lines(const Model &model, const std::filesystem::path &root,
                                      std::span<const mixtune_sample> samples, const std::string &located);

} // namespace mixtune
