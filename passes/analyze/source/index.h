// The facts gathered so far, with the names by which later translation units find them again.
#pragma once

#include "passes/analyze/facts.h"
#include "passes/analyze/source/libraries.h"

#include <filesystem>
#include <functional>
#include <llvm/ADT/StringMap.h>
#include <map>
#include <set>

namespace mixtune::analyze {

/// Functions whose signatures differ only in formats.
struct Overloads {
  std::vector<BodyId> functions;
  std::vector<std::pair<BodyId, SlotId>> parameters; ///< Function and slot, for those that are not pinned yet.
};

/// The names of slots that several functions or translation units share.
namespace shared {

/// A global, a field, or a part of a signature. C lets two files give one name different kinds of type.
struct Declared {
  static constexpr int result = -1;
  std::string key;
  int position;
  SlotKind kind;
  auto operator<=>(const Declared &) const = default;
};
/// A declaration by its text, by which another configuration finds the build's slot.
struct Written {
  BodyId function;
  Place place;
  std::string name;
  Format format;
  auto operator<=>(const Written &) const = default;
};
struct TemplateArguments {
  BodyId function;
  auto operator<=>(const TemplateArguments &) const = default;
};
struct BaseClass {
  Place place;
  Format format;
  auto operator<=>(const BaseClass &) const = default;
};
struct MacroLiteral {
  Range text;
  auto operator<=>(const MacroLiteral &) const = default;
};
/// The void pointers that pass through function pointers and threads.
struct CallbackContexts {
  auto operator<=>(const CallbackContexts &) const = default;
};
struct PitchedRows {
  std::uint64_t element_bits;
  auto operator<=>(const PitchedRows &) const = default;
};
/// The dynamic shared memory that a kernel declares itself, or with `none`, that which is declared elsewhere.
struct DynamicSharedMemory {
  BodyId kernel;
  auto operator<=>(const DynamicSharedMemory &) const = default;
};

/// The buffers that could meet in one kind of MPI call.
struct Messages {
  std::string exchange;
  std::string reduction;
  Format format;
  auto operator<=>(const Messages &) const = default;
};
/// Those of them that travel as MPI_BYTE.
struct ByteMessages {
  std::string exchange;
  auto operator<=>(const ByteMessages &) const = default;
};
/// The buffers that are reduced by an operation which a variable holds.
struct VariableReductions {
  Format format;
  auto operator<=>(const VariableReductions &) const = default;
};

using Key = std::variant<Declared, Written, TemplateArguments, BaseClass, MacroLiteral, CallbackContexts, PitchedRows,
                         DynamicSharedMemory, Messages, ByteMessages, VariableReductions>;

} // namespace shared

/// The parts of a declaration that are walked once for the whole program.
enum class Walked : std::uint8_t { declaration, signature, body, device_body, version };

enum class NameKind : std::uint8_t { local, global, field, function, type };

/// What a name stands for, as far as text that cannot be parsed could depend on its format.
struct Named {
  NameKind kind = NameKind::local;
  Place place;
  std::string scope;  ///< Of a global or a field.
  int first_line = 0; ///< With `last_line`, the function around a local.
  int last_line = 0;
  int levels = 0;              ///< How many subscripts lead to one number.
  bool in_class = false;       ///< A field that methods can name without an object.
  bool by_reference = false;   ///< A function that takes a number by reference.
  bool built = false;          ///< The build itself has it, and not only another configuration.
  SlotId slot;                 ///< Of a variable that has numbers.
  RecordId record;             ///< The struct that a variable leads to, or that a type is.
  std::vector<SlotId> buffers; ///< Of a function's signature.
  std::vector<SlotId> values;  ///< Likewise.
};

struct Index {
  std::filesystem::path root;
  std::filesystem::path sources;
  Libraries libraries;
  std::set<std::string> own_routines; ///< The names of libraries' routines that the program defines itself.
  Facts facts;
  llvm::StringMap<FileId> files;
  std::map<shared::Key, SlotId> slots;
  llvm::StringMap<BodyId> functions;
  llvm::StringMap<RecordId> records;
  std::map<std::pair<Place, std::string>, AliasId> aliases;
  std::set<Range> alias_uses;
  /// By kind of exchange: the tags of MPI's calls so far. An empty one may meet any other.
  std::map<std::string, std::set<std::string>> message_tags;
  std::map<std::tuple<std::string, std::string, FileId>, Overloads> overloads; ///< By name, signature and file.
  std::set<std::tuple<Walked, Place, std::string>> walked;
  std::set<FileId> entered;  ///< The files of the translation unit being parsed.
  bool tests_device = false; ///< Some file of the project names __CUDA_ARCH__.
  int gpu = 0;               ///< The value of that macro in the current reading.

  bool compares_versions = false; ///< Other configurations will be read.
  std::string configuration;      ///< The one that is being read. Empty for the build's own.
  bool overrode = false;          ///< This reading has overruled a #define of the project.
  std::set<Range> measured;       ///< The structs on whose layout this reading's functions depend.
  std::map<std::pair<std::string, FileId>, std::vector<Named>> names; ///< Only a local's key has a file.

  /// The file's number, which it is given if it has none yet. `path` is canonical.
  FileId add_file(const std::filesystem::path &path, const std::function<std::string()> &read);

  /// Whether this is the first time that anyone asks. A header's declarations arrive once for each includer.
  bool first_time(Walked part, const Place &place, std::string key) {
    return walked.emplace(part, place, std::move(key)).second;
  }
};

} // namespace mixtune::analyze
