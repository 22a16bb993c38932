// What the emulating pass, its runtime and the tool agree on.
//
// Each operation that the model knows has an entry. A table holds one byte for each entry, in one row for each copy of
// a function. An emulated program reads the table as it starts, so one build serves every precision vector. In its
// file, the table follows the descriptions of the formats that numbers can be packed in.
//
// The plan tells the pass where the entries are. It is a list of records that each end with a zero byte: "ENTRIES FILES
// FUNCTIONS", the path of each of the model's files, the fp64 name of each math function, and then "FILE LINE COLUMN
// KIND FIRST COUNT HAS_COPIES PACKS" for each place.
//
// The pass answers in a file beside the plan. It adds a line "FIRST SEEN LINE" for each place that a function has: how
// many instructions it found there, and where that function is defined, or 0 for the body of an OpenMP region.
#pragma once

#define MIXTUNE_PLAN_VARIABLE "MIXTUNE_EMULATION_PLAN"
#define MIXTUNE_TABLE_VARIABLE "MIXTUNE_EMULATION_TABLE"
#define MIXTUNE_MATCHES_SUFFIX ".matches"

// If this is set too, the pass rounds nothing. It builds a patched program that is to give the emulator's bits.
#define MIXTUNE_COUNTERPART_VARIABLE "MIXTUNE_EMULATION_COUNTERPART"

enum mixtune_entry_kind { // NOLINT(performance-enum-size): also read as C
  mixtune_entry_load,
  mixtune_entry_store,
  mixtune_entry_add,
  mixtune_entry_multiply,
  mixtune_entry_divide,
  mixtune_entry_compare,
  mixtune_entry_other,   // A negation or a math call.
  mixtune_entry_call,    // Its byte is the row that the callee takes.
  mixtune_entry_library, // For a whole line. Unless its byte is 0, the library's templates round their arithmetic.
};

// The bits of an operation's byte, each of which rounds to fp32. Those for operands apply to the ones with no entry.
enum {
  mixtune_rounds_result = 1,
  mixtune_rounds_first = 2,
  mixtune_rounds_others = 4,
  mixtune_rounds_first_constant = 8, // Clang folds constant variables away, so they are rounded where they are used.
  mixtune_rounds_other_constants = 16,
  mixtune_packing_shift = 5, // The bits from here on number the format that a load or store packs in, or are 0.
  mixtune_packings = 8,
};

struct mixtune_packing {
  double largest;
  int digits;
  int least_exponent; // Of a normal number.
};
