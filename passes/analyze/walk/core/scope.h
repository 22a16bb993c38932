// The state of the walk inside one function, and the few ways in which it records a fact.
#pragma once

#include "passes/analyze/source/tag_branches.h"
#include "passes/analyze/source/types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>
#include <map>

namespace mixtune::analyze {

using clang::Expr;
using clang::FunctionDecl;
using clang::QualType;
using clang::SourceLocation;

/// One name of a format in a type's text.
struct Leaf {
  Range range;
  Format format;
  Spelling text;
  AliasId alias;
  Format packed = Format::follow; ///< Set if it names a type of mixtune16.h.
};

struct TranslationUnit {
  TranslationUnit(Index &index, clang::ASTContext &ast, SourceText &text)
      : index(index), ast(ast), text(text), shapes(text) {}

  Index &index;
  clang::ASTContext &ast;
  SourceText &text;
  Shapes shapes;
  llvm::DenseMap<const clang::Decl *, SlotId> slots;
  llvm::DenseMap<const FunctionDecl *, BodyId> functions;
  llvm::DenseMap<const clang::TypedefNameDecl *, std::optional<Leaf>> aliases;
  llvm::DenseMap<SourceLocation, AliasId> macro_aliases; ///< By the place where the macro's name is written.
  /// The same for macros that are casts, whose name gives way to the whole cast. Empty where that cannot be edited.
  std::map<SourceLocation, std::optional<Leaf>> cast_macros;
  std::map<Range, bool> argument_roles;         ///< Whether a macro's argument is read, or used as a place.
  llvm::DenseSet<SourceLocation> followed;      ///< Where the names and sizeofs stand that the walk has met.
  llvm::DenseSet<const Expr *> attribute_names; ///< The strings that stand in the calls that they are for.
  llvm::DenseSet<const clang::Decl *> declared; ///< The variables whose types it has found the text of.
  llvm::DenseMap<const clang::Type *, std::size_t> type_hashes;
  llvm::DenseSet<const clang::Decl *> passed_over; ///< What it left alone, or walked in an earlier translation unit.
};

/// Where a node came from, for as long as its statement is being walked.
struct Origin {
  const Expr *expr = nullptr;
  std::vector<NodeId> operands;
  const Expr *access = nullptr; ///< For a load that the text shows: just that text.
  bool floating_literal = false;
  bool limit = false; ///< DBL_MAX or the like, which has another value in another format.
};

/// Whom the text being walked serves.
enum class TextUse : std::uint8_t {
  one_function,
  instantiations, ///< A template's. It gets no casts.
  formats,        ///< That of a template whose instantiations differ in format. It gets no `0.5f` or `sqrtf` either.
};

/// What limits the edits to the statement being walked.
enum class Statement : std::uint8_t {
  ordinary,
  constant, ///< Its value must be known at compile time.
  atomic,   ///< It keeps its form, as OpenMP demands.
  implied,  ///< The compiler wrote it, as in the head of a range-based for.
};

/// Where the type of the object being initialised comes from.
enum class TypeFrom : std::uint8_t {
  elements,  ///< Nothing gives it, so a list's elements decide.
  text,      ///< It is written out.
  arguments, ///< A class template's arguments are deduced from the values being walked.
};

/// A function is walked again for a device or for another configuration, and then has its compute formats already.
enum class Pass : std::uint8_t { first, again };

/// The innermost loop.
struct EnclosingLoop {
  LoopId id;
  LoopExit exits = LoopExit::stays; ///< What a comparison that leaves it is.
};

class Scope {
public:
  using Assigned = llvm::DenseMap<const clang::Decl *, SlotId>;

  /// `function` is `none` outside functions.
  Scope(TranslationUnit &unit, BodyId function) : unit(unit), function(function) {}

  TranslationUnit &unit;
  const BodyId function;
  const FunctionDecl *current = nullptr; ///< What `return` leaves: the function, or a lambda in it.
  std::string name;                      ///< The scope part of its variables' ids.
  SlotId self;                           ///< In a template: the slot of its floating-point arguments.
  std::string type_parameter;            ///< In a template: the name that stands for float or double.
  TextUse text_use = TextUse::one_function;
  Pass pass = unit.index.configuration.empty() ? Pass::first : Pass::again;
  Statement statement = Statement::ordinary;
  TypeFrom type_from = TypeFrom::elements;
  EnclosingLoop loop;
  LoopExit exit = LoopExit::stays; ///< What comparisons mean in the condition being walked.
  SourceLocation here;             ///< The construct being walked, which is the place of its ties.
  const Expr *reading = nullptr;   ///< The lvalue being walked, if only its value is read.
  Assigned assigned;               ///< The counts that stand for variables since they were last given a size.
  Assigned count_tables;           ///< The arrays of integers that have a count.
  std::set<SlotId> observed;       ///< The counts that have an Observation already.
  std::map<NodeId, Origin> origins;
  TagBranches tags;
  Failure failure; ///< Of the blocks around the construct being walked.

  [[nodiscard]] bool is_template() const { return text_use != TextUse::one_function; }
  [[nodiscard]] Language language() const {
    return unit.ast.getLangOpts().CPlusPlus ? Language::cplusplus : Language::c;
  }
  [[nodiscard]] MemoryFacts &memory() const { return body().memory; }
  [[nodiscard]] SlotKind kind(SlotId slot) const { return facts().slots[slot].kind; }
  [[nodiscard]] Facts &facts() const { return unit.index.facts; }
  [[nodiscard]] Body &body() const { return function == none ? facts().outside : facts().functions[function].body; }
  [[nodiscard]] Operation &operation(NodeId node) const { return body().operations[node]; }
  [[nodiscard]] Node &node(NodeId index) const { return operation(index).node; }
  /// Whether its expressions have text of their own, which a cast or a call can go around.
  [[nodiscard]] bool owns_text() const { return !is_template() && statement != Statement::implied; }
  [[nodiscard]] Shape shape(QualType type) const { return unit.shapes.of(type); }
  [[nodiscard]] Place place(SourceLocation location) const { return unit.text.place(location); }

  /// A new slot that belongs to `owner`.
  [[nodiscard]] SlotId add_slot(SlotKind kind, Format format, BodyId owner) const;
  /// A new slot of this function for something of this shape, pinned if the shape demands it; `none` if it needs none.
  [[nodiscard]] SlotId fresh(const Shape &shape, SourceLocation at) const;
  [[nodiscard]] SlotId fresh(const Expr *expr) const { return fresh(shape(expr->getType()), expr->getExprLoc()); }
  /// A slot that the whole program shares under a name.
  [[nodiscard]] SlotId shared_slot(const shared::Key &key, SlotKind kind, Format format) const;
  /// Shows the slot to users. What only another configuration declares is not shown, and changes only through ties.
  void list(SlotId slot, Variable variable, SourceLocation at) const;

  /// Ties two slots, either of which may be `none`, and gives the first that is not.
  SlotId tie(SlotId to, SlotId from, TieReason reason) const;
  void pin(SlotId slot, const std::string &reason, SourceLocation at, PinKind pin_kind = PinKind::necessary) const;
  /// A necessary pin, with the edit that would lift it.
  void pin(SlotId slot, const std::string &reason, SourceLocation at, const std::string &remedy) const;
  void note_address(SlotId slot, AddressUse use) const;
  /// Tells the last pass, which pins whatever nothing has followed, that this name or sizeof is dealt with.
  void followed(const Expr *expr) const { unit.followed.insert(expr->getExprLoc()); }
  void add_site(SiteFact site) const { body().sites.push_back(std::move(site)); }

  NodeId add_node(Op op, Format original, const Expr *expr, std::vector<NodeId> operands = {});
  /// A load, store or library operation.
  NodeId add_access(Op op, SlotId slot, const Expr *expr, std::vector<NodeId> operands = {});
  /// The node and everything below it.
  [[nodiscard]] std::vector<NodeId> tree(NodeId root) const;
};

/// Sets a member of the scope until the end of the block.
template <class T> using Setting = llvm::SaveAndRestore<T>;

} // namespace mixtune::analyze
