#include "passes/analyze/walk/libraries/count_tables.h"

#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/libraries/mpi.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/variable_uses.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

/// A variable, and the index at which an expression enters it, if it has one.
struct TableUse {
  const VarDecl *variable = nullptr;
  const Expr *index = nullptr;
};

bool adds_nothing(const Expr *expr) {
  const auto *literal = dyn_cast<IntegerLiteral>(expr->IgnoreParenCasts());
  return isa<GNUNullExpr, CXXNullPtrLiteralExpr, CXXDefaultArgExpr>(expr->IgnoreParenCasts()) ||
         (literal != nullptr && literal->getValue().isZero());
}

StringRef called_name(const CallExpr *call) {
  return call->getDirectCallee() == nullptr ? "" : plain_name(call->getDirectCallee());
}

/// Memory that nothing else points at, and that holds zeros or nothing yet.
bool is_blank(const Expr *value) {
  value = value->IgnoreImplicit()->IgnoreParenCasts();
  if (const auto *list = dyn_cast<InitListExpr>(value)) return llvm::all_of(list->inits(), adds_nothing);
  if (const auto *made = dyn_cast<CXXNewExpr>(value))
    return made->getNumPlacementArgs() == 0 &&
           (!made->hasInitializer() || isa<ImplicitValueInitExpr>(made->getInitializer()));
  if (const auto *made = dyn_cast<CXXConstructExpr>(value))
    return made->getNumArgs() == 0 || (made->getArg(0)->getType()->isIntegerType() &&
                                       llvm::all_of(llvm::drop_begin(made->arguments()), adds_nothing));
  const auto *call = dyn_cast<CallExpr>(value);
  return adds_nothing(value) || (call != nullptr && llvm::is_contained({"malloc", "calloc"}, called_name(call)));
}

bool could_be_table(const VarDecl *variable) {
  if (!variable->hasLocalStorage() || isa<ParmVarDecl>(variable) ||
      (variable->hasInit() && !is_blank(variable->getInit())))
    return false;
  const QualType type = variable->getType();
  if (const auto *vector = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl()))
    return vector->isInStdNamespace() && vector->getName() == "vector" &&
           is_count(vector->getTemplateArgs()[0].getAsType());
  return (type->isArrayType() || type->isPointerType()) && is_count(QualType(type->getPointeeOrArrayElementType(), 0));
}

TableUse as_element(const Expr *expr) {
  expr = expr->IgnoreParens();
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(expr))
    return {named_variable(element->getBase()), element->getIdx()};
  const auto *element = dyn_cast<CXXOperatorCallExpr>(expr);
  if (element == nullptr || element->getOperator() != OO_Subscript || element->getNumArgs() != 2) return {};
  return {named_variable(element->getArg(0)), element->getArg(1)};
}

/// `a`, `&a[i]`, `a.data()` or `a.begin()`, also with an index added.
TableUse as_start(const Expr *expr) {
  expr = expr->IgnoreUnlessSpelledInSource()->IgnoreParenCasts();
  if (const auto *address = dyn_cast<UnaryOperator>(expr))
    return address->getOpcode() == UO_AddrOf ? as_element(address->getSubExpr()) : TableUse();
  if (const auto *method = dyn_cast<CXXMemberCallExpr>(expr))
    return llvm::is_contained({"data", "begin", "end", "cbegin", "cend"}, called_name(method))
               ? TableUse{named_variable(method->getImplicitObjectArgument())}
               : TableUse();
  const auto moved = [](const Expr *start, const Expr *index) {
    const TableUse inner = as_start(start);
    return inner.index == nullptr && index->getType()->isIntegerType() ? TableUse{inner.variable, index} : TableUse();
  };
  if (const auto *step = dyn_cast<BinaryOperator>(expr); step != nullptr && step->isAdditiveOp())
    return moved(step->getLHS(), step->getRHS());
  if (const auto *step = dyn_cast<CXXOperatorCallExpr>(expr);
      step != nullptr && step->getNumArgs() == 2 && llvm::is_contained({OO_Plus, OO_Minus}, step->getOperator()))
    return moved(step->getArg(0), step->getArg(1));
  return {named_variable(expr)};
}

bool is_scan(const FunctionDecl *callee, llvm::ArrayRef<const Expr *> arguments) {
  return callee->isInStdNamespace() &&
         llvm::is_contained({"partial_sum", "inclusive_scan", "exclusive_scan"}, plain_name(callee)) &&
         arguments.size() >= 3 && llvm::all_of(arguments.drop_front(3), adds_nothing);
}

class TableFinder {
public:
  TableFinder(Scope &scope, const Stmt *body) : scope_(scope) { visit(body); }

  std::vector<const VarDecl *> tables() && {
    std::erase_if(sent_,
                  [&](const VarDecl *variable) { return escaped_.contains(variable) || !could_be_table(variable); });
    return std::move(sent_);
  }

private:
  void visit(const Stmt *part) {
    if (part == nullptr) return;
    const auto *expr = dyn_cast<Expr>(part);
    if (expr != nullptr && is_understood(expr)) return;
    const auto *address = dyn_cast<UnaryOperator>(part);
    if (isa<DeclRefExpr>(part) || (address != nullptr && address->getOpcode() == UO_AddrOf))
      escaped_.insert(as_start(expr).variable);
    for (const Stmt *child : running_parts(part)) visit(child);
  }

  /// If it is, its other parts have been visited.
  bool is_understood(const Expr *expr) {
    if (const TableUse element = as_element(expr); element.variable != nullptr) return visit(element.index), true;
    if (const auto *freed = dyn_cast<CXXDeleteExpr>(expr)) return named_variable(freed->getArgument()) != nullptr;
    if (const auto *binary = dyn_cast<BinaryOperator>(expr);
        binary != nullptr && (binary->getOpcode() == BO_Assign || binary->isEqualityOp()) &&
        named_variable(binary->getLHS()) != nullptr && is_blank(binary->getRHS()))
      return visit(binary->getRHS()), true;
    if (const auto *test = dyn_cast<UnaryOperator>(expr))
      return test->getOpcode() == UO_LNot && named_variable(test->getSubExpr()) != nullptr;
    const auto *call = dyn_cast<CallExpr>(expr);
    return call != nullptr && call->getDirectCallee() != nullptr && is_understood_call(call);
  }

  bool is_understood_call(const CallExpr *call) {
    const llvm::ArrayRef<const Expr *> arguments(call->getArgs(), call->getNumArgs());
    if (const auto *method = dyn_cast<CXXMemberCallExpr>(call)) {
      if (named_variable(method->getImplicitObjectArgument()) == nullptr ||
          !llvm::is_contained({"size", "empty", "resize", "assign"}, called_name(call)) ||
          (!arguments.empty() &&
           (!arguments[0]->getType()->isIntegerType() || !llvm::all_of(arguments.drop_front(), adds_nothing))))
        return false;
      return visit(arguments.empty() ? nullptr : arguments[0]), true;
    }
    const bool exchanges = is_exchange(scope_, called_name(call));
    if (!exchanges && called_name(call) != "free" && !is_scan(call->getDirectCallee(), arguments)) return false;
    for (const Expr *argument : arguments) {
      const TableUse start = argument->getType()->isIntegerType() ? TableUse() : as_start(argument);
      visit(start.variable == nullptr ? argument : start.index);
      if (exchanges && start.variable != nullptr && !llvm::is_contained(sent_, start.variable))
        sent_.push_back(start.variable);
    }
    return true;
  }

  Scope &scope_;
  std::vector<const VarDecl *> sent_;
  llvm::DenseSet<const VarDecl *> escaped_;
};

SlotId enter(Scope &scope, const TableUse &use) {
  const auto table = scope.count_tables.find(use.variable);
  if (table == scope.count_tables.end()) return none;
  walk(scope, use.index);
  return table->second;
}

} // namespace

void find_count_tables(Scope &scope) {
  if (!declares_messages(scope)) return;
  for (const VarDecl *table : TableFinder(scope, scope.current->getBody()).tables())
    scope.count_tables[table] = scope.add_slot(SlotKind::count, Format::follow, scope.function);
}

SlotId table_element(Scope &scope, const Expr *lvalue) {
  return scope.count_tables.empty() ? none : enter(scope, as_element(lvalue));
}

SlotId table_behind(Scope &scope, const Expr *pointer) {
  return scope.count_tables.empty() || pointer->getType()->isIntegerType() ? none : enter(scope, as_start(pointer));
}

std::optional<Result> table_call(Scope &scope, const CallSite &site) {
  const auto is_table = [&](const Expr *argument) { return scope.count_tables.contains(as_start(argument).variable); };
  if (!is_scan(site.callee, site.arguments) || llvm::none_of(site.arguments.take_front(3), is_table))
    return std::nullopt;
  std::array<SlotId, 3> tables;
  for (const auto [table, argument] : llvm::zip(tables, site.arguments)) {
    table = table_behind(scope, argument);
    if (table == none) escape(scope, argument, "it is summed into counts for MPI");
  }
  flow(scope, count_of(tables[0]), tables[2]);
  return Result{};
}

} // namespace mixtune::analyze
