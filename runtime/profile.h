// What the profiling plugin, its runtime and the reader of profiles agree on.
//
// A profile file is a mixtune_file_header, then one record for each thread and module: a mixtune_module_sizes, the
// sites, the file names, one uint64_t count for each site, and one mixtune_statistics for each site.
#pragma once

#include <stdint.h> // NOLINT(modernize-deprecated-headers): also read as C

#define MIXTUNE_PROFILE_VERSION 4

enum mixtune_site_kind { // NOLINT(performance-enum-size): also read as C
  mixtune_site_load,
  mixtune_site_store,
  mixtune_site_add,
  mixtune_site_multiply,
  mixtune_site_divide,
  mixtune_site_other,   // Any other floating-point result.
  mixtune_site_count,   // A call or comparison, with no value to record.
  mixtune_site_address, // Where a load or store went.
  mixtune_site_callee,  // Its count is an estimate of the operations that the called function did for this call.
};

struct mixtune_site {
  uint32_t kind;
  uint32_t function; // Numbered within the module.
  uint32_t file;     // An offset into the module's file names, each of which ends with a zero byte.
  uint32_t line;
  uint32_t column;
};

struct mixtune_module_sizes {
  uint32_t blocks;
  uint32_t sites;
  uint32_t name_bytes;
};

struct mixtune_module {
  struct mixtune_module_sizes sizes;
  const uint32_t *first_site; // For each block, and one past the last.
  const struct mixtune_site *sites;
  const char *names;
};

// Magnitudes are counted in bins of four octaves, from 2^-80 on. The two at the ends also take all beyond them.
enum { mixtune_bins = 32, mixtune_bin_octaves = 4, mixtune_lowest_exponent = -80 };

// The program keeps one for each site up to date itself, on every execution. Both halves only ever rise.
struct mixtune_extremes {
  double largest;
  double least; // The smallest magnitude other than zero, less one unit in its last place, and negated.
};

// The extremes are exact, but for addresses and loads of locals. All else comes from samples.
struct mixtune_statistics {
  double samples;
  double largest;
  double smallest; // Not counting zeros.
  double weight;   // The executions that the samples stand for.
  double weighted_sum;
  double large_integers;
  double wholes;                  // The samples that had no fraction.
  double histogram[mixtune_bins]; // Of executions, not counting zeros.
};

struct mixtune_file_header {
  uint64_t version;
  uint64_t peak_bytes;
};
