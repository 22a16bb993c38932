// What the emulating pass, its runtime and the tool agree on.
//
// Each operation that the model knows has a slot. A table holds one byte for each slot, in one row for each copy of a
// function. An emulated program reads the table as it starts, so one build serves every precision vector.
//
// The plan tells the pass where the slots are. It is a list of records that each end with a zero byte: "SLOTS FILES",
// the path of each of the model's files, and then "FILE LINE COLUMN KIND FIRST COUNT HAS_COPIES" for each place.
#pragma once

#define MIXTUNE_PLAN_VARIABLE "MIXTUNE_EMULATION_PLAN"
#define MIXTUNE_TABLE_VARIABLE "MIXTUNE_EMULATION_TABLE"

enum mixtune_slot_kind { // NOLINT(performance-enum-size): also read as C
  mixtune_slot_load,
  mixtune_slot_store,
  mixtune_slot_add,
  mixtune_slot_multiply,
  mixtune_slot_divide,
  mixtune_slot_compare,
  mixtune_slot_other,   // A negation or a math call.
  mixtune_slot_call,    // Its byte is the row that the callee takes.
  mixtune_slot_library, // For a whole line. Unless its byte is 0, the library's templates round their arithmetic.
};

// The bits of an operation's byte. Those for operands apply to the ones that have no slot.
enum {
  mixtune_rounds_result = 1,
  mixtune_rounds_first = 2,
  mixtune_rounds_others = 4,
  mixtune_rounds_first_constant = 8, // Clang folds constant variables away, so they are rounded where they are used.
  mixtune_rounds_other_constants = 16,
};
