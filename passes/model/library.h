// What mixtune knows of a library that offers its routines in both formats, as plain data. docs/libraries.md has the
// file that it is read from.
#pragma once

#include "passes/model/spelling.h"

#include <optional>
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

/// What a number means to a routine, where it takes more than the right type to keep that meaning.
enum class NumberRole : std::uint8_t {
  threshold,        ///< A tolerance under which a value counts as zero, so that it decides a rank.
  accuracy,         ///< A tolerance at which an iteration stops. Zero or less asks for the format's own.
  factor,           ///< A factor or a spectrum, in which a program may look for zeros with a tolerance of its own.
  machine_constant, ///< The routine's result is the constant of fp64 that a letter names, as with dlamch.
  workspace,        ///< An array whose first element is set to a size.
  own_workspace,    ///< The routine passes the size of its workspace through a number, and that size can exceed 2^24.
  marker,           ///< A value that stands for a gap in a file's data, or that bounds the valid data.
  attribute, ///< The value of an attribute, which is a marker if the attribute's name is one of Library::markers.
  read,      ///< It is read from a file.
  written,   ///< It is written to a file.
  scalar,    ///< It is one real number, though it may be passed by its address.
};

/// One role of one argument of some routines, which need not have twins.
struct RoleEntry {
  NumberRole role = NumberRole::threshold;
  std::vector<std::string> names; ///< Each of the stems may stand in place of `{}`.
  std::vector<std::string> stems;
  /// Counts from 1, over the arguments that are or lead to floating-point numbers or are a `void *`. That count is the
  /// same in a library's C and Fortran interfaces. 0 stands for the call as a whole.
  int position = 0;
};

/// What a function of numbers does, as far as its cost and its rounding go.
enum class MathWork : std::uint8_t {
  cheap,
  sqrt,
  multiply,
  costly,
  through_pointers, ///< It writes results through pointers, and so runs in the format of what those point at.
  last_digit,       ///< It steps by the last digit of its format, which must therefore stay.
};

/// Functions that take numbers and give a number, and so run in the format of their statement.
struct MathFamily {
  std::vector<Spelling> names; ///< Each of the stems may stand in place of `{}`.
  std::vector<std::string> stems;
  MathWork work = MathWork::costly;
};

/// How a library passes buffers between processes, each with a datatype that describes it.
struct Messaging {
  std::string prefix; ///< Of all its functions.
  /// Two calls can meet if their names, in lower case, hold one of these words. The first that fits counts.
  std::vector<std::string> collectives;
  std::vector<std::string> point_to_point; ///< Calls with any of these words can meet each other.
  std::string datatype;                    ///< The name of that type.
  std::vector<Spelling> numbers;  ///< The datatypes of the two formats, and then those of a number with an int.
  std::vector<std::string> bytes; ///< The datatypes that count bytes.
  std::vector<std::string> no_buffer;
  std::string operation;               ///< The name of the type of a reduction.
  std::vector<std::string> reductions; ///< Those that suit any format.
  std::string own_reduction;           ///< The function that makes one from the program's code.
};

struct Library {
  std::string name;
  std::vector<std::string> headers;
  std::vector<Spelling> link;    ///< Linker flags.
  std::vector<Spelling> types;   ///< Typedefs and type macros.
  std::vector<Spelling> handles; ///< Structs that belong to one format, though they show no numbers.
  std::vector<Spelling> constants;
  std::vector<RoutineFamily> routines;
  std::vector<MathFamily> math;
  std::optional<Messaging> messages;
  std::vector<RoleEntry> roles;
  std::vector<std::string> markers; ///< The names of the attributes that hold markers.
};

} // namespace mixtune
