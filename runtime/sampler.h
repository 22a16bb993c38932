// What the sampler and the reader of its files agree on. A file is a list of mixtune_sample.
#pragma once

#include <stdint.h> // NOLINT(modernize-deprecated-headers): also read as C

#define MIXTUNE_SAMPLES_VARIABLE "MIXTUNE_SAMPLES_DIR"

enum { mixtune_sample_depth = 32 };

// Where a thread was, and then its callers, as addresses in the executable's file. Any other address is zero.
struct mixtune_sample {
  uint32_t frames[mixtune_sample_depth];
};
