// The environments in which mixtune's libraries make a program print every digit, or read a false clock.
#pragma once

#include "tool/run/runner.h"

namespace mixtune {

using Variables = std::map<std::string, std::string>;

/// `mode` is one of those of runtime/false_clock.c.
Variables with_false_clock(const Runner &runner, const std::filesystem::path &program, const std::string &mode,
                           Variables environment = {});

/// Where that library notes what it has done.
std::filesystem::path clock_notes(const Runner &runner);

/// `reach` is one of those of runtime/full_digits.c. If it is empty, so is what this adds.
Variables with_full_digits(const Runner &runner, const std::filesystem::path &program, const std::string &reach,
                           Variables environment = {});

} // namespace mixtune
