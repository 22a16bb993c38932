// Records the flows in the project's code of one patched translation unit. Each expression's twin in the original says
// what its types were.
#pragma once

#include "passes/analyze/source/tag_branches.h"
#include "passes/validate/memory/flows.h"
#include "passes/validate/rules.h"

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/DenseSet.h>

namespace mixtune::validate {

/// From a patched expression to the original one.
using Twins = llvm::DenseMap<const clang::Expr *, const clang::Expr *>;

class FlowWalk {
public:
  FlowWalk(const Versions &versions, const clang::ASTContext &original, const clang::ASTContext &patched, Flows &flows)
      : versions_(versions), original_(original), patched_(patched), flows_(flows) {}

  /// `twins` is null where the two versions are one tree.
  void add(const clang::ValueDecl *before, const clang::ValueDecl *after, const Twins *twins);

private:
  /// An expression's value, or the storage that an lvalue names. Reals and structs have no cell.
  struct Operand {
    Cell cell = no_cell;
    Cell base = no_cell;                      ///< For an lvalue: the pointer that leads to it.
    const clang::MemberExpr *field = nullptr; ///< For an lvalue that is a field.
  };

  // walk.cpp: declarations, statements and integers.
  void add_function(const clang::FunctionDecl *before, const clang::FunctionDecl *after);
  void add_variable(const clang::DeclaratorDecl *decl, Cell cell);
  void visit(const clang::Stmt *statement);
  void visit_unguarded(const clang::Stmt *statement);
  void visit_block(const clang::CompoundStmt *block);
  Operand evaluate(const clang::Expr *value);
  Operand evaluate_other(const clang::Expr *value);
  Operand name(const clang::ValueDecl *decl, const clang::Expr *use);
  Operand unary(const clang::UnaryOperator *operation);
  Operand binary(const clang::BinaryOperator *operation);
  Cell arithmetic(const clang::BinaryOperator *operation, Cell left, Cell right);
  Cell measure(const clang::UnaryExprOrTypeTraitExpr *size);
  Cell list(const clang::InitListExpr *values);

  // addresses.cpp: pointers, fields and conversions.
  Operand convert(const clang::CastExpr *cast);
  Operand reinterpret(const clang::CastExpr *cast, const Operand &source);
  Operand member(const clang::MemberExpr *access);
  Operand dereference(Cell pointer, clang::QualType type);
  Cell address_of(const Operand &object, clang::QualType type);
  Amount place_of_field(const clang::MemberExpr *access);
  Cell step(const clang::Expr *whole, const clang::Expr *pointer, Cell start, const clang::Expr *distance, Cell amount);
  void see(Cell memory, clang::QualType before, clang::QualType after, const clang::Expr *at, std::int64_t count = 0);
  void access(const Operand &object, const clang::Expr *at);

  // invocations.cpp
  Operand call(const clang::CallExpr *call);
  Operand construct(const clang::CXXConstructExpr *construction);
  Cell allocate(const clang::CXXNewExpr *allocation);
  Cell function_value(const clang::FunctionDecl *function, const clang::Expr *at);
  std::vector<Cell> pass(llvm::ArrayRef<const clang::Expr *> arguments, const clang::FunctionProtoType *type);
  void pass_untyped(const clang::CallExpr *call, const std::vector<Cell> &cells, std::size_t typed);
  void invoke(const clang::FunctionDecl *before, const clang::FunctionDecl *after, std::vector<Cell> cells,
              const clang::Expr *at);
  void share_with_overriders(const clang::CXXMethodDecl *method, const std::vector<Cell> &cells);

  // cells.cpp
  static bool has_cell(clang::QualType type);
  static bool shares_target(clang::QualType type);
  const std::string &symbol(Version &version, const clang::ValueDecl *decl);
  std::string body_name(const clang::ValueDecl *before, const clang::ValueDecl *after);
  Cell field_cell(const clang::RecordDecl *before, const clang::FieldDecl *field);
  void assign(Cell to, Cell from, clang::QualType type);
  void demand(DemandKind kind, clang::SourceLocation at, Cell first, Cell second = no_cell, std::int64_t number = 0);
  Cell declared() { return body_->add_source({.is_declared = true}); }

  template <class Kind> const Kind *twin(const Kind *value) const {
    return twins_ == nullptr ? value : llvm::dyn_cast_or_null<Kind>(twins_->lookup(value));
  }

  const Versions &versions_;
  const clang::ASTContext &original_;
  const clang::ASTContext &patched_;
  Flows &flows_;
  std::map<const clang::Decl *, std::string> symbols_;
  llvm::DenseMap<std::pair<const clang::Decl *, const clang::Decl *>, Cell> fields_;
  llvm::DenseMap<std::pair<const clang::Decl *, const clang::Decl *>, const Body *> stand_ins_;
  std::map<std::tuple<const void *, const void *, std::int64_t>, std::optional<int>> views_;

  // Of the declaration that is being walked.
  Body *body_ = nullptr;
  const Twins *twins_ = nullptr;
  clang::QualType result_type_;
  analyze::TagBranches tags_;
  llvm::DenseMap<const clang::Decl *, Cell> locals_;
  llvm::DenseSet<Cell> aliased_; ///< Those that a pointer or a reference leads to.
};

} // namespace mixtune::validate
