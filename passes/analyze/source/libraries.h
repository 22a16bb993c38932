// Looks names up in the descriptions of libraries.
#pragma once

#include "passes/model/library.h"

#include <llvm/ADT/StringMap.h>
#include <set>
#include <span>

namespace mixtune::analyze {

/// A name of a library, in both formats.
struct Twins {
  Spelling names;
  Format format; ///< Of the one that was looked up; `follow` if they are the same.

  [[nodiscard]] const std::string &other() const { return format == Format::fp64 ? names.fp32 : names.fp64; }
};

struct Routine : Twins {
  const Library *library;
  const RoutineFamily *family;
  std::string stem;
};

struct MathFunction {
  Spelling names;
  MathWork work;
};

/// What one argument of a routine means.
struct RoleOf {
  const Library *library;
  NumberRole role;
  int position; ///< As in RoleEntry.
};

class Libraries {
public:
  /// `libraries` must outlive this. It knows no routine whose name is in `excluded`.
  Libraries(std::span<const Library> libraries, std::set<std::string> excluded);

  const std::optional<Routine> &routine(llvm::StringRef name);
  /// By either of its names. Null if there is none.
  [[nodiscard]] const MathFunction *math(llvm::StringRef name) const;
  /// That of the first library that passes messages. A program is taken to use only one.
  [[nodiscard]] const Messaging &messaging() const { return messaging_; }
  /// Empty for most routines.
  [[nodiscard]] std::span<const RoleOf> roles(llvm::StringRef routine) const;
  [[nodiscard]] bool is_marker(llvm::StringRef attribute) const;
  [[nodiscard]] std::optional<Twins> type(llvm::StringRef name) const { return find(&Library::types, name); }
  [[nodiscard]] std::optional<Twins> handle(llvm::StringRef name) const { return find(&Library::handles, name); }
  [[nodiscard]] std::optional<Twins> constant(llvm::StringRef name) const { return find(&Library::constants, name); }

private:
  [[nodiscard]] std::optional<Twins> find(std::vector<Spelling> Library::*list, llvm::StringRef name) const;
  [[nodiscard]] std::optional<Routine> find_routine(llvm::StringRef name) const;

  std::span<const Library> libraries_;
  std::set<std::string> excluded_;
  llvm::StringMap<std::optional<Routine>> routines_;
  llvm::StringMap<std::vector<RoleOf>> roles_;
  llvm::StringMap<MathFunction> math_;
  Messaging messaging_;
};

} // namespace mixtune::analyze
