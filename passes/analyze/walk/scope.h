// The state of the walk inside one function, and the few ways in which it records a fact.
#pragma once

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
  std::map<Range, bool> argument_roles;                  ///< Whether a macro's argument is read, or used as a place.
};

/// Where a node came from, for as long as its statement is being walked.
struct Origin {
  const Expr *expr = nullptr;
  std::vector<NodeId> operands;
  const Expr *access = nullptr; ///< For a load that the text shows: just that text.
  bool floating_literal = false;
  bool limit = false; ///< DBL_MAX or the like, which has another value in another format.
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
  bool templated = false;                ///< Its text serves every instantiation, so it gets no casts.
  bool generic = false;                  ///< Its instantiations differ in format, so it gets no `0.5f` or `sqrtf`.
  std::string type_parameter;            ///< In a template: the name that stands for float or double.
  LoopId loop;
  bool bounded = false;            ///< The innermost loop has a counter that ends it.
  LoopExit exit = LoopExit::stays; ///< What comparisons mean in the condition being walked.
  bool deducing = false;           ///< The values being walked decide a class template's arguments.
  bool typed_list = false;         ///< An initializer_list being walked has its type given.
  bool atomic = false;             ///< The statement keeps its form, as OpenMP may demand.
  bool repeated = false; ///< The function has been walked before, so its statements have their compute formats.
  bool implied = false;  ///< The compiler wrote the expressions being walked, as in the head of a range-based for.
  bool constant = false; ///< The initialiser being walked must be known at compile time.
  Assigned assigned;     ///< The counts that stand for variables since they were last given a size.
  std::map<NodeId, Origin> origins;

  [[nodiscard]] Facts &facts() const { return unit.index.facts; }
  [[nodiscard]] Body &body() const { return function == none ? facts().outside : facts().functions[function].body; }
  [[nodiscard]] Operation &operation(NodeId node) const { return body().operations[node]; }
  [[nodiscard]] Node &node(NodeId index) const { return operation(index).node; }
  /// Whether its expressions have text of their own, which a cast or a call can go around.
  [[nodiscard]] bool owns_text() const { return !templated && !implied; }
  [[nodiscard]] Shape shape(QualType type) const { return unit.shapes.of(type); }
  [[nodiscard]] Place place(SourceLocation location) const { return unit.text.place(location); }

  /// A new slot that belongs to `owner`.
  [[nodiscard]] SlotId add_slot(SlotKind kind, Format format, BodyId owner) const;
  /// A new slot of this function for something of this shape, pinned if the shape demands it; `none` if it needs none.
  [[nodiscard]] SlotId fresh(const Shape &shape, SourceLocation at) const;
  [[nodiscard]] SlotId fresh(const Expr *expr) const { return fresh(shape(expr->getType()), expr->getExprLoc()); }
  /// A slot that the whole program shares under a name.
  [[nodiscard]] SlotId shared_slot(const std::string &key, SlotKind kind, Format format) const;
  /// Shows the slot to users.
  void list(SlotId slot, Variable variable, SourceLocation at) const;

  /// Ties two slots, either of which may be `none`, and gives one that is not.
  SlotId tie(SlotId a, SlotId b) const;
  void pin(SlotId slot, const std::string &reason, SourceLocation at) const;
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
