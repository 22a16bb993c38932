// What the walk over each translation unit learns, before linking draws conclusions from it.
//
// A slot is anything that can be tied: a declaration, a cast, a sizeof, an allocation. Each has one format, so all the
// floating-point types in one declaration change together. Linking turns each class of tied slots into a unit.
#pragma once

#include "passes/analyze/memory_facts.h"
#include "passes/analyze/tags.h"
#include "passes/model/stored/json.h"

#include <limits>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace mixtune::analyze {

using BodyId = Id<struct FunctionFacts>; ///< A function, in the order in which the walk met it.
using SiteFact = BasicSite<SlotId>;
using SubjectFact = BasicSubject<SlotId>;

enum class SlotKind : std::uint8_t {
  number,  ///< Floating-point values, or anything that holds or points at them.
  opaque,  ///< A void pointer, which takes the format of whatever it is tied to.
  count,   ///< An integer or an MPI datatype, which may carry a size in bytes or a clock's reading.
  compute, ///< A statement's compute format.
};

struct Slot {
  SlotKind kind = SlotKind::number;
  Format format = Format::follow;
  BodyId owner;          ///< The function of which each instance has its own copy.
  int index = none;      ///< Its position among the owner's slots.
  VariableId variable;   ///< Its entry in Facts::variables, if users see it.
  SlotId proxied;        ///< In a caller, stands for this slot of the callee.
  bool leaked = false;   ///< Named outside its owner, so that all instances must agree on it.
  bool indirect = false; ///< It points or refers to a pointer, so that an address can come back through it.
};

/// Where an address passes, it passes from `from` to `to`.
struct SlotTie {
  SlotId to;
  SlotId from;
  TieReason reason;
  Place place;
};

struct SlotPin {
  SlotId slot;
  Pin pin;
  bool of_signature = false; ///< It is there because code outside knows the declaration.
};

/// What is special about a constant's value. `round_off` is fp64's epsilon, where a library's routine gives it.
enum class Hazard : std::uint8_t { harmless, out_of_range, exact, tiny, limit, shifter, round_off };

/// An expression that a patch can pass through a helper.
struct Enclosable {
  Range text;
  Range definitions; ///< Where the helper can be defined.
};

struct Operation {
  Node node;                      ///< Without its units and its variable.
  SlotId slot;                    ///< What it loads, stores or works on.
  SlotId named;                   ///< The declaration behind that: in a call, the callee's own.
  SlotId compute;                 ///< On a root: its statement's compute format.
  SlotId matched;                 ///< On a constant: a slot whose type it must have, where no cast can be written.
  std::vector<SlotId> counts;     ///< The integers that it converts.
  std::optional<Range> converted; ///< Their text.
  Hazard hazard = Hazard::harmless;
  std::string constant;              ///< With a hazard: the value, as text.
  bool packs = false;                ///< A load or store that can convert from or to 16 bits.
  bool extreme = false;              ///< It picks the least or the greatest of its operands.
  std::optional<Probe> probe;        ///< Without its nodes.
  std::optional<Enclosable> operand; ///< Of a conversion to an integer.
};

/// Joins a caller's proxy to a slot of the instance that the call is given.
struct Link {
  SlotId proxy;
  TieReason reason;
  bool buffer;             ///< Calls that differ in this slot may get different instances.
  bool one_number = false; ///< The caller hands over the address of one number.
  SlotId referent; ///< The variable that a const reference is given, though the patch may give it a converted copy.
};

struct CallFact {
  BodyId callee;
  LoopId loop;
  Place place;
  std::vector<Link> links;
  std::optional<Range> name_end; ///< Where a clone's suffix would go.
  bool only_numbers = false;     ///< The callee makes a number from numbers.
  SlotId compute;                ///< See Call::compute.
  bool unbuilt = false;          ///< Only another configuration makes it.
  std::vector<TagArgument> tags;
};

struct TransferFact {
  SlotId slot;
  InstanceId instance;
  LoopId loop;
};

struct RoutineFact {
  RoutineCall call; ///< Without a node if the routine has one name for both formats.
  SlotId slot;
  RoutineScope scope;
  Place place;
};

/// An argument that has a role in the description of its library.
struct RoleFact {
  NumberRole role; ///< An attribute that is known to be a marker has the role `marker`.
  SlotId slot;     ///< `none` for the call as a whole.
  SlotId call;     ///< `none` if the routine has no twin.
  std::string library;
  std::string routine;
  Place place;
};

/// A slot that users see.
struct VariableFact {
  Variable variable; ///< Without its id, unit and function.
  SlotId slot;
  BodyId function;
};

/// An object of a polymorphic class template, or a downcast or typeid that looks for one.
struct TypedObject {
  SlotId slot;
  std::string type; ///< With the names of formats left out.
  bool sought;
  Place place;
};

/// How a block ends, if that may be the end of a run that has failed.
struct Failure {
  bool certain = false;
  BodyId callee; ///< It is one if that function ends so.
};

/// An integer that goes into text. A size may change there if the text is only shown, or is a run's last word.
struct WordedCount {
  std::vector<SlotId> factors;
  std::optional<Range> range;
  BodyId callee; ///< The variadic function of the program that gets it, if any.
  Failure failure;
  Pin pin;
};

/// A statement that runs only for some values of a type tag. It reaches the function's `void *` parameters through
/// slots of its own. The rest are positions in the lists of its body.
struct TagBranch {
  std::vector<TagTest> tests;
  std::vector<std::size_t> ties;  ///< Those that join these slots to the parameters.
  std::vector<std::size_t> flows; ///< Those that lead out of it.
};

/// The facts of one function, or of everything outside functions. Nodes, loops and calls count from its own start.
struct Body {
  std::vector<SlotTie> ties;
  std::vector<SlotPin> pins;
  std::vector<SlotId> unpacked;                  ///< Slots that cannot have 16 bits.
  std::vector<SlotId> zeroed;                    ///< Slots whose memory may be filled with zeros.
  std::vector<std::pair<SlotId, Format>> packed; ///< Slots that have them already.
  MemoryFacts memory;
  std::vector<WordedCount> worded;
  std::vector<TagBranch> tag_branches;
  std::vector<TypedObject> objects;
  std::vector<SlotId> retained; ///< Const references whose address is used, and not just their value.
  List<Operation, NodeId> operations;
  List<Loop> loops;
  std::vector<CallFact> calls;
  std::vector<TransferFact> transfers;
  std::vector<RoutineFact> routines;
  std::vector<RoleFact> roles;
  std::vector<SiteFact> sites;
};

/// Visits each slot that a copy of the body for another instance must replace.
void for_each_slot(Body &body, llvm::function_ref<void(SlotId &)> visit);

/// What the walk has proved about a function that might work on copies of its buffers.
struct CopyOffer {
  struct Buffer {
    Extent extent; ///< Without its units.
    SlotId parameter;
    bool stores_known; ///< If not, it can have no copy, and its extent only serves to find overlaps.
    SlotId copy;       ///< Set once linking has accepted a copy of it.
  };
  /// Numbers that the function reaches without a proved extent.
  struct Neighbour {
    SlotId slot;
    bool written;
    bool one_number;
  };
  WorkingCopy text; ///< Without its instances, extents and unit.
  std::vector<Buffer> buffers;
  std::vector<Neighbour> neighbours;
  SlotId result;
  Declaration definition; ///< From its result's type on.
  bool accepted = false;
};

struct FunctionFacts {
  Function function;
  std::string signature; ///< Parameter types with their formats left out, to tell overloads apart.
  Body body;
  std::vector<SlotId> slots;
  std::vector<SlotId> exposed; ///< What a caller hands over, which is pinned if the function is defined elsewhere.
  std::vector<Range> prototypes;
  std::optional<CopyOffer> offer;
  bool defined = false;
  bool linked_in = false;    ///< The build uses it and does not define it, whatever other configurations do.
  bool clonable = true;      ///< Its text may be copied under another name.
  bool templated = false;    ///< Its instances differ without any change to its text.
  bool polymorphic = true;   ///< Every call to it is known, so that each can be given an instance.
  bool unprototyped = false; ///< Some C file calls it without knowing its parameters.
  bool opaque = false;       ///< It takes or returns a void pointer.
  bool external = false;     ///< Other files can call it.
  bool only_shows = false;   ///< Its variadic arguments go to the terminal, and nowhere else.
  Failure failure;
};

/// One declaration of a function or global that the linker knows by name.
struct Symbol {
  /// What a parameter, a result or a global leads to. C lets two files disagree on that.
  struct Part {
    SlotId slot;
    RecordId record;
  };

  std::vector<std::string> names; ///< A constructor has several.
  Place place;
  std::vector<Part> parts;
  std::vector<SlotId> reachable; ///< The fields of the structs that the parts lead to.
  bool defined = false;
  bool global = false;
  bool external = false;
  std::optional<Pin> pin;    ///< Set if its declaration shows that code outside uses it.
  std::string configuration; ///< Empty for the build's own.
};

/// Lines that the build does not read, and the first configuration that does.
struct OtherText {
  FileId file;
  int first_line = 0;
  int last_line = std::numeric_limits<int>::max();
  std::string configuration;
};

struct Facts {
  std::vector<OtherText> other_texts;
  List<SourceFile> files;
  List<Slot> slots;
  List<VariableFact, VariableId> variables;
  List<Record> records;
  List<FunctionFacts> functions;
  std::vector<Symbol> symbols;
  std::vector<SeenOutside> outside_symbols;
  std::optional<Pin> every_symbol; ///< Set if the program looks symbols up by names that it computes.
  std::vector<SeenOutside> interface_files;
  std::vector<SlotPin> unread_pins; ///< For what another configuration, which could not be parsed, may use.
  std::vector<ScalarField> scalar_fields;
  std::vector<Mark> timer_marks;
  bool has_cuda = false;
  bool reads_math_errors = false; ///< Through errno or the floating-point exception flags.
  bool names_marker = false;      ///< A string such as "_FillValue" stands elsewhere than in the call that it is for.
  std::optional<Range> main_brace;
  List<Alias> aliases;
  List<StoredRecord> stored_records;
  Body outside;
  SlotId clock; ///< The count that every clock reads.
};

} // namespace mixtune::analyze
