// The model of a program, as plain data: variables, units, operations and edit sites.
// Each id is an index into the matching list of Model, or `none`. verify.h says what else must hold.
#pragma once

#include "passes/model/configuration.h"
#include "passes/model/format.h"
#include "passes/model/site.h"
#include "passes/model/tie_reason.h"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mixtune {

/// Line and column count from 1. Inside a macro they are those of the expansion, as in debug information.
struct Place {
  FileId file;
  int line = 0;
  int column = 0;

  auto operator<=>(const Place &) const = default;
};

struct SourceFile {
  std::string path;           ///< Relative to the project's root.
  std::string hash;           ///< hash_text() of its bytes.
  bool editable = true;       ///< False for generated files and for files outside the root.
  bool shared = false;        ///< Several sources include it, in this configuration or another.
  std::vector<Range> skipped; ///< The #if branches that the build does not take.
};

enum class PinKind : std::uint8_t {
  necessary,  ///< Without it, the program may not build, or may change its meaning.
  precaution, ///< It guards against rounding. The program still builds and is memory-safe without it.
  interface,  ///< It protects code that is not part of the analysed program, such as another target of the build.
  unread,     ///< It protects a configuration that cannot be parsed here, and nothing else but rounding.
};

/// Why a unit keeps its format. The reason completes "'x' stays fp64: ...".
struct Pin {
  std::string reason;
  Place place;
  PinKind kind = PinKind::necessary;
  std::string remedy;        ///< The edit that would lift it, where one is known. It is an imperative.
  std::string configuration; ///< The one that the reason names, if only that needs the pin. It is not saved.

  [[nodiscard]] bool is_liftable() const { return kind != PinKind::necessary; }
  [[nodiscard]] bool guards_other_code() const { return kind == PinKind::interface || kind == PinKind::unread; }
};

/// The pin as users see it if only the named configuration needs it. Unchanged for the build's own, which has no name.
Pin in_configuration(Pin pin, const std::string &configuration);

enum class VariableKind : std::uint8_t { local, global, parameter, result, field, cast, compute };

/// A place that has a floating-point format. A statement's compute format is one too.
struct Variable {
  std::string id; ///< file::scope::name
  std::string name;
  std::string scope;
  VariableKind kind = VariableKind::local;
  bool buffer = false; ///< An array, pointer or container rather than one number.
  Place place;
  UnitId unit;
  FunctionId function;
};

/// Variables that ties force to share a format.
struct Unit {
  Format original = Format::fp64; ///< `follow` for a compute format.
  std::optional<Pin> pin;
  std::vector<VariableId> variables;
  /// Set for the locals of one copy of a cloned function, which have no variables of their own: they take the
  /// format of this unit, unless the copy is the one that serves unchanged buffers.
  UnitId follows;
  bool packable = false;         ///< It can be stored in 16 bits. If not, a vector that asks for that gives it fp32.
  std::optional<Pin> precaution; ///< What is left when `pin` guards other code, and only that is lifted.
  bool opt_in = false;      ///< Code that cannot be parsed here may rely on its format, so only a flag may change that.
  bool transparent = false; ///< No code sees its numbers but the model's nodes, so they may be stored in another frame.
  bool zeroed = true;       ///< Some of its numbers may be zeros that no node has stored.
};

/// One step from a variable towards what pins its unit, or else towards the unit's first variable.
struct Tie {
  UnitId unit;
  VariableId from;
  VariableId to; ///< `none` where the step ends at the pin itself.
  TieReason reason = TieReason::assignment;
  Place place;
};

/// What a node does. Nodes form trees, one for each floating-point expression, with stores and sinks at the roots.
enum class Op : std::uint8_t {
  load,     ///< Reads `unit`.
  constant, ///< A literal. It follows the operation that uses it.
  integer,  ///< An integer converted to floating point. It follows the operation that uses it.
  fixed,    ///< A value whose format cannot change, such as a library function's result.
  add,      ///< Also subtraction.
  multiply,
  divide,
  sqrt,
  math,    ///< Any other costly library function; `name` is its fp64 name.
  cheap,   ///< Negation, fabs, floor, minimum, maximum, ?:.
  compare, ///< A root.
  store,   ///< A root: writes its operand to `unit`. Also passes an argument, returns a value, or casts.
  sink,    ///< A root: the value leaves in the format that it has, to printf or an integer, say.
  library, ///< A root without operands: library code that works on `unit`, such as complex arithmetic.
};

/// What tells nodes with one Op apart, where that matters to rounding.
enum class Role : std::uint8_t {
  plain,
  subtraction, ///< An add that subtracts.
  equality,    ///< A compare with == or !=, or the store of a key or of a value that is searched for.
  to_integer,  ///< A sink that converts to an integer.
  printed,     ///< A sink that goes to printf or a stream.
  copied,      ///< A load or store that stands for all of a working copy, once for each call.
  negation,    ///< A cheap operation that changes the sign.
  selection,   ///< A cheap operation that gives one of its operands.
};

/// What a frame asks of a node.
enum class Framing : std::uint8_t {
  plain,
  wide_statement, ///< A root whose statement converts from or to a frame, and so computes in fp64.
  converted,      ///< A load or a constant that is converted in fp64, whatever the format of what uses it.
};

/// Whether a comparison ends its loop, and if so, whether a counter would end the loop anyway.
enum class LoopExit : std::uint8_t { stays, bounded, unbounded };

/// One operation. Operands come before their parent in Model::nodes.
struct Node {
  Op op = Op::load;
  Format original = Format::fp64;
  bool memory = false;  ///< A load or store through a subscript, pointer, reference or accessor.
  bool rigid = false;   ///< Its text cannot be edited.
  bool unbuilt = false; ///< Only another configuration has it, so it never runs here.
  NodeId parent;
  UnitId unit;         ///< For load, store and library.
  VariableId variable; ///< The variable that the text names, if there is one.
  UnitId compute;      ///< On a root: the unit of its statement's compute format.
  NodeId spelling;     ///< Nodes with one number share their text, through a macro or template, and must agree.
  InstanceId instance; ///< `none` in the initialiser of a global.
  LoopId loop;         ///< The innermost loop around it in its function.
  Place place;         ///< Where debug information puts it: the operator, the callee's name, the variable.
  std::string name;    ///< For math and library, and for the fixed result of a library's function.
  Role role = Role::plain;
  LoopExit exit = LoopExit::stays;
  std::optional<double> value; ///< For a constant, or a fixed one, whose value is known and finite.
  Range text; ///< Of a load, a constant or a store's value, if an operator can be put beside it. Otherwise it has no
              ///< file.
  bool updates = false;             ///< A store by a compound assignment. Its `text` is the right side.
  Framing framing = Framing::plain; ///< It is not saved.
};

/// What is stored for a value: `(value - offset) / 2^exponent`. At most one of the two is not zero.
struct Shift {
  int exponent = 0;
  double offset = 0;

  auto operator<=>(const Shift &) const = default;
};

/// By unit. One that follows another has the shift of that.
using Shifts = std::map<UnitId, Shift>;

/// Units that are stored with shifts, which cancel in the statements that join them. A patch has all of it or none.
struct Frame {
  Shifts units;
  std::map<NodeId, Shift> nodes;   ///< Those whose values are shifted. An offset that varies is infinite.
  std::vector<NodeId> conversions; ///< The loads, stores and constants among them whose text must convert.
};

struct Loop {
  Place place;
  int last_line = 0;
  LoopId parent;
  InstanceId instance;
};

/// One declaration of a function that can be cloned.
struct Declaration {
  Range text;
  int name_end = 0;
  bool suits_template = false; ///< It would build and mean the same with a parameter in place of `double`.
};

/// Callers come before their callees in Model::functions, recursion aside.
struct Function {
  std::string name; ///< Qualified.
  Place place;
  int last_line = 0;
  std::vector<InstanceId> instances;
  std::vector<Declaration> declarations; ///< Empty unless its instances may get separate text.
  bool kernel = false;                   ///< A CUDA kernel: each call of it is a launch.
  bool device = false;                   ///< It can run on a GPU.
};

/// A function as some of its callers use it. One that serves several buffers has an instance for each, with its own
/// nodes, loops and calls. Instances share their places, so a profile's count for a place is the sum over them.
struct Instance {
  FunctionId function;
  std::vector<UnitId> buffers; ///< The units that its callers hand it.
  std::vector<UnitId> locals;  ///< Its units that follow another.
};

struct Call {
  InstanceId caller; ///< An instance; `none` in the initialiser of a global.
  InstanceId callee; ///< An instance.
  LoopId loop;
  Place place;
  /// A compute format, for a call of a function that takes only numbers. At fp64, the callee's instance and all of that
  /// kind that it calls keep their formats, in a clone if other calls narrow the function.
  UnitId compute;
};

/// A copy between host and device. One of structs is listed once for each floating-point field.
struct Transfer {
  UnitId unit; ///< `none` for data that has no format, such as integers.
  InstanceId instance;
  LoopId loop;
};

/// A call of a library's routine that has a twin in the other format.
struct RoutineCall {
  NodeId node; ///< The library's work, which has the call's unit and place.
  std::string library;
  Spelling symbol;
  std::vector<Spelling> link; ///< The library's linker flags.
  double order = 0;           ///< As in RoutineFamily.
  bool linked = true;         ///< False if its header defines it.
};

/// Elements of a buffer that a function certainly stores.
struct StoredElements {
  /// A loop `for (counter = first; counter < bound; counter += step)`, which goes down to `bound` if the step is
  /// negative. Without a counter, it is only the test that `bound` is above zero.
  struct Level {
    std::string counter;
    std::string first;
    std::string bound;
    long long step = 1;

    bool operator==(const Level &) const = default;
  };

  std::vector<Level> levels; ///< From the outside in. Their texts are C expressions, as `index` is.
  std::string index;

  bool operator==(const StoredElements &) const = default;
};

/// A pointer parameter, and the elements from `first` up to `end` that its function is proved to keep within.
struct Extent {
  std::string name;
  std::string first; ///< Both are C expressions in the function's parameters.
  std::string end;
  bool written = false;
  UnitId source;                      ///< What callers pass.
  UnitId copy;                        ///< `none` if no copy is offered.
  std::vector<StoredElements> stores; ///< Empty if it is not written, and in a model of format 3.
};

/// A function that can work on narrow copies of buffers that stay wide. It has two instances. Calls are given `worker`,
/// which has the copies. The patch keeps the text of `entry`, which makes them and calls the worker's text.
struct WorkingCopy {
  InstanceId entry;
  InstanceId worker;
  std::vector<Extent> extents;
  std::vector<std::string> parameters;
  std::vector<std::string> conditions; ///< C expressions, under which the extents hold.
  std::string result_type;             ///< Empty for `void`.
  UnitId result;                       ///< Set if that type is a format.
  Range before;                        ///< Where a definition can go in front of the function.
  Range top_level;                     ///< The same, outside any namespace.
  Range body;                          ///< Just inside its opening brace.
};

enum class MarkKind : std::uint8_t { size, timer };

/// An expression through which a size in bytes, or the reading of a processor's or a GPU's timer, can reach the output.
struct Mark {
  MarkKind kind = MarkKind::size;
  Range range;
  std::string target; ///< For a call that writes its reading through a pointer: the text of that pointer.

  auto operator<=>(const Mark &) const = default;
};

enum class ProbeKind : std::uint8_t {
  start,  ///< The opening brace of `main`.
  fp64,   ///< A value.
  fp32,   ///< Likewise.
  target, ///< The left side of a compound assignment.
};

/// Text that can be enclosed to record or round the values of some nodes. Only a CUDA program has any.
struct Probe {
  ProbeKind kind = ProbeKind::fp64;
  Range range;
  std::vector<NodeId> nodes;
};

struct Model {
  std::vector<CompileCommand> commands;      ///< As analysed, with paths under the root made relative to it.
  std::vector<Configuration> configurations; ///< The others that were found or named.
  List<SourceFile> files;
  List<Variable> variables;
  List<Unit> units;
  std::vector<Tie> ties;
  List<Node> nodes;
  List<Loop> loops;
  List<Function> functions;
  List<Instance> instances;
  List<Call> calls;
  std::vector<Transfer> transfers;
  std::vector<RoutineCall> routine_calls;
  std::vector<WorkingCopy> working_copies;
  List<Alias> aliases;
  List<StoredRecord> stored_records;
  std::vector<Site> sites;
  std::vector<Mark> marks;
  std::vector<Probe> probes;
  std::vector<Frame> frames; ///< They follow from a profile or from a precision file, and are not saved.
};

/// A precision vector: one format for each unit.
using Vector = std::vector<Format>;

std::string_view to_string(VariableKind kind);

/// "file:line", for messages.
std::string describe(const Model &model, const Place &place);

/// Whether a vector may give this unit another format.
bool is_tunable(const Unit &unit);

/// Whether the unit is a statement's compute format. At fp64 it keeps the arithmetic wide when the operands narrow.
/// At fp32 it narrows arithmetic that double operands or bare literals would keep wide.
inline bool is_compute(const Unit &unit) { return unit.original == Format::follow; }

/// Whether it is a constant beyond the range of fp32, in whose place a patch writes another: DBL_MAX, or a marker.
bool is_translated(const Node &node);

/// What the unit gets when a vector asks for `format`.
Format allowed_format(const Unit &unit, Format format);

/// The instance if the text lies in a function that is cloned, and so may differ for each. Otherwise `none`.
InstanceId owner_of_text(const Model &model, const Range &text, InstanceId instance);

/// The empty vector.
Vector original_vector(const Model &model);

/// Every variable that is not pinned in `format`, or in fp32 if it cannot have 16 bits. Narrowing also takes in the
/// statements that only literals and math calls keep wide.
Vector uniform_vector(const Model &model, Format format);

} // namespace mixtune
