// What the walk over each translation unit learns, before linking draws conclusions from it.
//
// A slot is anything that can be tied: a declaration, a cast, a sizeof, an allocation. Each has one format, so all the
// floating-point types in one declaration change together. Linking turns each class of tied slots into a unit.
#pragma once

#include "passes/model/model.h"

#include <set>

namespace mixtune::analyze {

using SlotId = Id<struct Slot>;
using RecordId = Id<struct Record>;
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
  BodyId owner;        ///< The function of which each instance has its own copy.
  int index = none;    ///< Its position among the owner's slots.
  VariableId variable; ///< Its entry in Facts::variables, if users see it.
  SlotId proxied;      ///< In a caller, stands for this slot of the callee.
  bool leaked = false; ///< Named outside its owner, so that all instances must agree on it.
};

struct SlotTie {
  SlotId a;
  SlotId b;
};

struct SlotPin {
  SlotId slot;
  Pin pin;
};

/// The storage behind `slot` is also used as a struct, or as integers or bytes when `record` is `none`.
struct View {
  SlotId slot;
  RecordId record;
  Pin pin;
};

/// The floating-point fields that decide a struct's layout.
struct Record {
  std::vector<SlotId> fields;
  bool homogeneous = true; ///< It holds nothing else, so it can be read as an array of numbers.
};

/// An integer's value passes to a count. `from` is another count, or the slot that a sizeof measures.
struct CountFlow {
  SlotId from;
  SlotId to;
};

/// `counts` make up the size in bytes of `buffer`, so each sizeof behind them follows the buffer. If there is none,
/// the buffer is pinned. With no buffer the size leaves the program, and each sizeof is pinned.
struct SizeUse {
  SlotId buffer;
  std::vector<SlotId> counts;
  Pin pin;
};

/// What is special about a constant's value.
enum class Hazard : std::uint8_t { harmless, out_of_range, exact, tiny };

struct Operation {
  Node node;                  ///< Without its units and its variable.
  SlotId slot;                ///< What it loads, stores or works on.
  SlotId named;               ///< The declaration behind that: in a call, the callee's own.
  SlotId compute;             ///< On a root: its statement's compute format.
  std::vector<SlotId> counts; ///< The integers that it converts.
  Hazard hazard = Hazard::harmless;
  std::string constant; ///< With a hazard: the value, as text.
  bool packs = false;   ///< A load or store that can convert from or to 16 bits.
};

/// Joins a caller's proxy to a slot of the instance that the call is given.
struct Link {
  SlotId proxy;
  bool buffer;             ///< Calls that differ in this slot may get different instances.
  bool one_number = false; ///< The caller hands over the address of one number.
};

struct CallFact {
  BodyId callee;
  LoopId loop;
  Place place;
  std::vector<Link> links;
  std::optional<Range> name_end; ///< Where a clone's suffix would go.
};

struct TransferFact {
  SlotId slot;
  InstanceId instance;
  LoopId loop;
};

/// A slot that users see.
struct VariableFact {
  Variable variable; ///< Without its id, unit and function.
  SlotId slot;
  BodyId function;
};

/// The facts of one function, or of everything outside functions. Nodes, loops and calls count from its own start.
struct Body {
  std::vector<SlotTie> ties;
  std::vector<SlotPin> pins;
  std::vector<SlotId> unpacked;                  ///< Slots that cannot have 16 bits.
  std::vector<std::pair<SlotId, Format>> packed; ///< Slots that have them already.
  std::vector<View> views;
  std::vector<CountFlow> count_flows;
  std::vector<SizeUse> size_uses;
  List<Operation, NodeId> operations;
  List<Loop> loops;
  std::vector<CallFact> calls;
  std::vector<TransferFact> transfers;
  std::vector<SiteFact> sites;
};

struct FunctionFacts {
  Function function;
  std::string signature; ///< Parameter types with their formats left out, to tell overloads apart.
  Body body;
  std::vector<SlotId> slots;
  std::vector<SlotId> exposed; ///< What a caller hands over, which is pinned if the function is defined elsewhere.
  bool defined = false;
  bool clonable = true;      ///< Its text may be copied under another name.
  bool templated = false;    ///< Its instances differ without any change to its text.
  bool polymorphic = true;   ///< Every call to it is known, so that each can be given an instance.
  bool unprototyped = false; ///< Some C file calls it without knowing its parameters.
  bool opaque = false;       ///< It takes or returns a void pointer.
};

/// A global that some file declares, which is pinned unless one defines it.
struct Global {
  SlotId slot;
  bool defined;
};

struct Facts {
  List<SourceFile> files;
  List<Slot> slots;
  List<VariableFact, VariableId> variables;
  List<Record> records;
  List<FunctionFacts> functions;
  std::vector<Global> globals;
  List<Alias> aliases;
  std::set<Range> size_questions; ///< The names of aliases under a sizeof that measures no buffer.
  Body outside;
  SlotId clock; ///< The count that every clock reads.
};

} // namespace mixtune::analyze
