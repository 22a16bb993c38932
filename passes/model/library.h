// What mixtune knows of a library that offers its routines in both formats, as plain data. docs/libraries.md has the
// file that it is read from.
#pragma once

#include "passes/model/site.h"

#include <string>
#include <vector>

namespace mixtune {

enum class ArgumentRole : std::uint8_t {
  typed,   ///< Its declared type says whether it holds numbers.
  numbers, ///< A `void *` that leads to numbers in the call's format.
  bytes,   ///< A size in bytes of those numbers.
  format,  ///< One of the library's constants, which names the call's format.
};

/// How far a call reaches beyond its own arguments.
enum class RoutineScope : std::uint8_t {
  call,
  library, ///< Each format has its own state, so all calls of the library must share a format.
  fixed,   ///< The same, and the state is stored outside the program, so that format cannot change.
};

/// Routines that are called alike.
struct RoutineFamily {
  std::vector<Spelling> names; ///< Each of the stems may stand in place of `{}`.
  std::vector<std::string> stems;
  std::vector<ArgumentRole> arguments; ///< By position. Those that are left out are `typed`.
  bool untyped = false;                ///< Every `void *` that they take or return has the role `numbers`.
  bool aligned = false;                ///< Their buffers must be aligned as those of an earlier call were.
  double order = 0;                    ///< Their arithmetic grows as this power of the largest buffer's length.
  RoutineScope scope = RoutineScope::call;
};

struct Library {
  std::string name;
  std::vector<std::string> headers;
  std::vector<Spelling> link;    ///< Linker flags.
  std::vector<Spelling> types;   ///< Typedefs and type macros.
  std::vector<Spelling> handles; ///< Structs that belong to one format, though they show no numbers.
  std::vector<Spelling> constants;
  std::vector<RoutineFamily> routines;
};

} // namespace mixtune
