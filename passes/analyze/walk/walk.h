// The walk from Clang's AST to facts. Each section is one file, and one family of constructs.
#pragma once

#include "passes/analyze/source/preprocessor.h"
#include "passes/analyze/walk/scope.h"

#include <clang/AST/TypeLoc.h>

namespace mixtune::analyze {

// spelling.cpp: the text of a type.

struct Spelled {
  std::vector<Leaf> leaves;
  std::vector<SlotId> ties;      ///< Slots named by decltype or typeof.
  bool self = false;             ///< It names a template parameter.
  bool deduced = false;          ///< Its format is its initialiser's.
  const char *problem = nullptr; ///< Why the text cannot be changed.

  /// Whether editing its leaves is all that it takes to change its format.
  [[nodiscard]] bool is_simple() const {
    return !leaves.empty() && ties.empty() && !self && !deduced && problem == nullptr;
  }
};

Spelled spell(Scope &scope, clang::TypeLoc type);
Spelled spell(Scope &scope, const clang::TypeSourceInfo *type);
/// The types written in a name such as `Grid<double>::make<double>`.
Spelled spell_name(Scope &scope, const Expr *name);
void add_sites(Scope &scope, const Spelled &spelled, SubjectFact subject);
/// Makes the text follow the slot.
void bind(Scope &scope, const Spelled &spelled, SlotId slot, SourceLocation at);
/// Makes the name of a called function follow the subject. False if its text does not allow that.
bool respell_name(Scope &scope, const Expr *name, SubjectFact subject, Format original, Spelling text);
/// A new slot for a type that an expression names.
SlotId written_slot(Scope &scope, const clang::TypeSourceInfo *type);

// aliases.cpp: typedefs and type macros.

/// The use of a typedef as a leaf, unless its uses can only change with its definition.
std::optional<Leaf> alias_leaf(TranslationUnit &unit, const clang::TypedefNameDecl *decl, const Range &use);
void note_alias_use(TranslationUnit &unit, clang::TypeLoc name, clang::SourceRange written);
void note_macro_use(TranslationUnit &unit, const TypeMacroUse &use);

// declarations.cpp: variables and fields.

/// The declarator before this one, in case they are in one list.
struct Declarator {
  const clang::DeclaratorDecl *decl = nullptr;
  SlotId slot;
  std::optional<Range> specifiers; ///< Set if the list can be split.
};

/// The name by which every translation unit knows a declaration.
std::string key_of(TranslationUnit &unit, const clang::NamedDecl *decl);
/// The slot of a variable, parameter or field; for a function, of its result. `none` if its type needs none.
SlotId slot_of(Scope &scope, const clang::ValueDecl *decl);
/// The same, for a use: one from outside the slot's function makes all of that function's instances agree on it.
SlotId use_slot(Scope &scope, const clang::ValueDecl *decl);
/// The qualified name of a function, class or namespace, without template arguments.
std::string scope_name(const clang::DeclContext *context);
void apply_marks(Scope &scope, const clang::Decl *decl, SlotId slot);
/// The slot of a field in an object, which is the object's own if the field's type is a template parameter.
SlotId field_slot(Scope &scope, const clang::FieldDecl *field, SlotId object);
SlotId base_slot(Scope &scope, const clang::CXXBaseSpecifier &base, SlotId object);
void declare(Scope &scope, const clang::DeclaratorDecl *decl, Declarator &previous, bool may_split);
void walk_outside(TranslationUnit &unit, const clang::DeclaratorDecl *decl, Declarator &previous);

// functions.cpp

BodyId function_id(TranslationUnit &unit, const FunctionDecl *decl);
/// The slots of a function's parameters and result.
std::vector<SlotId> signature_slots(Scope &scope, const FunctionDecl *decl);
bool is_lambda(const FunctionDecl *decl);
/// Each `operator()` of a lambda or functor that the program uses.
std::vector<const FunctionDecl *> call_operators(const clang::CXXRecordDecl *type);
void walk_function(TranslationUnit &unit, const FunctionDecl *decl, Declarator &previous);
void walk_lambda(Scope &scope, const clang::LambdaExpr *lambda);

// templates.cpp

/// The slot of a template's floating-point arguments.
SlotId self_slot(Scope &scope, const FunctionDecl *decl);
/// The template that a function is instantiated from, if any.
const FunctionDecl *pattern_of(const FunctionDecl *decl);
/// A parameter's type in that template, or a null type.
QualType pattern_type(const FunctionDecl *decl, unsigned parameter);
/// Makes an explicit specialisation change with all its callers.
void tie_specialization(Scope &scope, const FunctionDecl *decl);
/// Whether another format would pick another specialisation, or miss an explicit instantiation.
bool is_fixed_by_hand(Scope &scope, const FunctionDecl *decl);
/// The name of a template parameter that is float or double in this instantiation.
std::string number_parameter(const FunctionDecl *decl);

// overloads.cpp

/// Parameter types, with the names of formats left out.
std::string signature_of(const FunctionDecl *decl);
/// Pins overloads that differ only in formats, and ties an override to what it overrides.
void keep_overloads_apart(Scope &scope, const FunctionDecl *decl);
/// The other overloads that could win if an argument changed its format.
enum class Competition : std::uint8_t { nothing, integers, any };
Competition competition_for(const FunctionDecl *decl, unsigned parameter);

// statements.cpp

/// Walks a statement, or an expression whose value leaves the model.
void walk(Scope &scope, const clang::Stmt *statement);
/// The same, where the program itself drops the value.
void discard(Scope &scope, const clang::Stmt *statement);
void walk_children(Scope &scope, const clang::Stmt *statement);

// values.cpp: expressions of type float or double.

/// How closely a value must match what it is stored in.
enum class Fit : std::uint8_t {
  converts,
  deduced, ///< The variable is spelled out if they differ.
  braces,  ///< It may not narrow.
  exact,
};

/// Looks through parentheses and the nodes that only manage temporaries.
const Expr *unwrap(const Expr *expr);
/// Whether it reads a variable, even if C makes no lvalue of it, as with `x++` or `f().x`.
bool names_storage(const Expr *expr);
NodeId value(Scope &scope, const Expr *expr);
/// Gives the store's node.
NodeId store(Scope &scope, const Expr *expr, SlotId slot, Fit fit);
/// The value leaves the model. With `exact`, it must still have its original type.
void sink(Scope &scope, const Expr *expr, Fit fit = Fit::converts);
/// Walks `=`, `+=` and the like, and gives the slot assigned to.
SlotId assign_number(Scope &scope, const clang::BinaryOperator *assignment);
void compare_numbers(Scope &scope, const clang::BinaryOperator *comparison);

// compute.cpp: casts, and the compute format of a statement.

/// Makes each operand of `node` have the node's format, with casts where the text allows and with ties otherwise.
void match_operands(Scope &scope, NodeId node, Fit fit);
/// Ties the variables in a tree together, or pins them if a constant or library result decides its format too.
void tie_tree(Scope &scope, NodeId node, SlotId slot);
/// Closes a tree, and gives its statement a compute format if it has arithmetic.
void finish(Scope &scope, NodeId root, const Expr *statement);
Spelling cast_text(const Scope &scope);
/// `prefix`, and a hash of the variables that the expression names, which edits to formats leave alone.
std::string hashed_name(llvm::StringRef prefix, const Expr *expr);

// packing.cpp: 16-bit storage.

void keep_unpacked(Scope &scope, SlotId slot);
/// Notes that the slot has 16 bits already, if its type says so.
void note_packed(Scope &scope, const Spelled &spelled, SlotId slot);
void add_load_sites(Scope &scope, NodeId root);
void add_store_site(Scope &scope, NodeId store, const Expr *operand);
/// `old` is the load of the left side.
void add_update_site(Scope &scope, NodeId store, NodeId old, const clang::CompoundAssignOperator *assignment);
/// Notes that an expression is assigned to, bound to a reference, or has its address taken.
void note_place(Scope &scope, const Expr *lvalue, SlotId slot);
/// Whether a template of the standard library works on the types of mixtune16.h.
bool handles_packed(const FunctionDecl *callee, bool has_numbers);
/// "add" for mixtune_add_fp16(), and so on; empty unless it is a function of mixtune16.h.
llvm::StringRef packing_verb(const FunctionDecl *decl);
/// `follow` unless it is a type of mixtune16.h.
Format packed_format(const clang::TypedefNameDecl *decl);
/// The argument of mixtune_to_fp16(), or else the operand itself.
const Expr *without_packing(Scope &scope, const Expr *operand, SlotId slot);
/// The value of a call to another function of mixtune16.h; `none` for any other call.
NodeId packed_value(Scope &scope, const clang::CallExpr *call);

// constants.cpp

/// The node of a literal, a named constant or a limit; `none` for any other expression.
NodeId constant(Scope &scope, const Expr *expr);
/// Whether it is made of literals alone.
bool is_literal(Scope &scope, const Expr *expr);

// initializers.cpp

/// `binds` says that a const reference to a number outlives the expression, so a converted copy will not do.
void initialize(Scope &scope, QualType type, SlotId slot, const Expr *init, Fit fit, bool binds = true);
/// `alone` says that its declaration has no other declarator.
void initialize_variable(Scope &scope, const clang::VarDecl *variable, bool alone);

// pointers.cpp: everything that refers to storage.

/// The slot of a pointer, array, container or lvalue; `none` if it holds no numbers.
SlotId storage(Scope &scope, const Expr *expr);
SlotId function_pointer(Scope &scope, const FunctionDecl *target, const Expr *name);
/// The class of the void pointers that pass through function pointers.
SlotId callback_contexts(Scope &scope);

// memory.cpp: bytes, and the C library's functions on them.

/// Follows a pointer cast. Gives the result's slot.
SlotId convert_pointer(Scope &scope, SlotId slot, QualType from, QualType to, SourceLocation at);
/// The expression under any casts to `void *` or `char *`.
const Expr *without_byte_casts(const Expr *expr);
/// The slot of the memory that a pointer leads to, whatever its type.
SlotId raw_memory(Scope &scope, const Expr *pointer);
/// A slot that stands for the layout of a struct, if it has numbers.
SlotId layout_slot(Scope &scope, QualType type, SourceLocation at);
/// The fields of the structs that a value of this type leads to.
std::vector<SlotId> reachable_fields(Scope &scope, QualType type);
/// Pins memory that is filled with any other byte than zero.
void require_zero_fill(Scope &scope, SlotId slot, const Expr *byte);
/// Walks an expression whose storage goes to code that cannot be seen.
void escape(Scope &scope, const Expr *expr, const std::string &reason);

// counts.cpp: integers, which matter when they hold a size in bytes or a clock's reading.

using Counts = std::vector<SlotId>;
Counts counts(Scope &scope, const Expr *expr);
/// `sizeof(Real) == 8` and `128 / sizeof(Real)` ask about a typedef, and measure no buffer. Notes such a question.
bool asks_about_alias(Scope &scope, const clang::BinaryOperator *expr);
void flow(Scope &scope, const Counts &from, SlotId to);
void use_size(Scope &scope, SlotId buffer, Counts size, SourceLocation at);
/// A size that code outside the model relies on.
void leak_size(Scope &scope, Counts size, const std::string &reason, SourceLocation at);

// reuse.cpp: a variable that holds several sizes in turn.

/// Call it before walking a statement of a block. `outside` is what Scope::assigned held when the block began.
void note_new_sizes(Scope &scope, const clang::CompoundStmt *block, const clang::Stmt *statement,
                    const Scope::Assigned &outside);

// calls.cpp, and one file for each family of library functions.

struct CallSite {
  const Expr *expr = nullptr;
  const FunctionDecl *callee = nullptr;
  const Expr *name = nullptr; ///< The expression that names the callee.
  llvm::ArrayRef<const Expr *> arguments;
  const Expr *object = nullptr;
  SlotId constructed; ///< For a constructor: the object's slot.
  Fit fit = Fit::converts;

  [[nodiscard]] llvm::StringRef function_name() const { return plain_name(callee); }
  [[nodiscard]] SourceLocation location() const { return expr->getExprLoc(); }
};

/// What a call gives: the node of its value, or the slot of its storage or count.
struct Result {
  NodeId node;
  SlotId slot;
};

Result call(Scope &scope, const clang::CallExpr *expr);
SlotId construct(Scope &scope, const clang::CXXConstructExpr *expr);
Result library_call(Scope &scope, const CallSite &site);
std::optional<Result> math_call(Scope &scope, const CallSite &site);
/// Whether the project writes it out for float and for double, around one math function. Calls treat it as that.
bool wraps_math(Scope &scope, const FunctionDecl *function);
/// Makes the name of a math function whose address is taken follow the slot. False for any other function.
bool bind_math_name(Scope &scope, const FunctionDecl *target, const Expr *name, SlotId slot);
std::optional<Result> memory_call(Scope &scope, const CallSite &site);
std::optional<Result> io_call(Scope &scope, const CallSite &site);
std::optional<Result> mpi_call(Scope &scope, const CallSite &site);
std::optional<Result> cuda_call(Scope &scope, const CallSite &site);
/// cudaMallocPitch and the calls on two-dimensional memory.
std::optional<Result> pitched_call(Scope &scope, const CallSite &site);
/// The slot of `p` in `(double *)((char *)p + row * pitch)`; nothing for a cast of any other form.
std::optional<SlotId> pitched_row(Scope &scope, const clang::CastExpr *cast);
/// Ties the size in `<<<...>>>` to the kernel's dynamic shared memory.
void walk_launch(Scope &scope, const clang::CUDAKernelCallExpr *launch);
/// False unless the variable is `extern __shared__`.
bool declare_shared_memory(Scope &scope, const clang::VarDecl *variable, SlotId slot);
/// The slot of MPI_DOUBLE or MPI_FLOAT; `none` for any other expression.
SlotId mpi_datatype(Scope &scope, const Expr *expr);

} // namespace mixtune::analyze
