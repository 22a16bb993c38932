#include "passes/analyze/walk/memory/accesses.h"

#include "passes/analyze/source/text.h"
#include "passes/analyze/source/types.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/known_values.h"

#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/Builtins.h>
#include <llvm/Support/SaveAndRestore.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

constexpr int most_visited_statements = 50'000;

bool is_call_of(const Stmt *statement, std::initializer_list<StringRef> names) {
  const auto *called = dyn_cast_or_null<CallExpr>(statement);
  return called != nullptr && called->getDirectCallee() != nullptr &&
         llvm::is_contained(names, plain_name(called->getDirectCallee()));
}

bool ends_function(const Stmt *statement) {
  if (const auto *block = dyn_cast<CompoundStmt>(statement))
    return !block->body_empty() && ends_function(block->body_back());
  return isa<ReturnStmt>(statement) || is_call_of(statement, {"exit", "abort"});
}

/// Whether a library's function touches only the memory that it is given, and always returns.
bool is_self_contained(const FunctionDecl *callee) {
  const Builtin::Context &builtins = callee->getASTContext().BuiltinInfo;
  if (const unsigned id = callee->getBuiltinID();
      id != 0 && (builtins.isConst(id) || builtins.isConstWithoutErrnoAndExceptions(id)))
    return true;
  if (const auto *method = dyn_cast<CXXMethodDecl>(callee))
    return top_namespace(callee) == "std" &&
           llvm::is_contained({"vector", "array", "span"}, plain_name(method->getParent())) &&
           (method->getOverloadedOperator() == OO_Subscript ||
            llvm::is_contained({"size", "data"}, plain_name(method)));
  const auto takes_number = [](const ParmVarDecl *each) {
    return each->getType().getNonReferenceType()->isArithmeticType();
  };
  if (top_namespace(callee) == "std" && callee->getNumParams() > 0 && llvm::all_of(callee->parameters(), takes_number))
    return true;
  return llvm::is_contained({"malloc", "calloc", "aligned_alloc", "free", "memcpy", "memmove", "memset", "printf",
                             "fprintf", "puts", "fputs", "perror", "omp_get_thread_num", "omp_get_num_threads"},
                            plain_name(callee));
}

class AccessFinder {
public:
  AccessFinder(const FunctionDecl *function, SourceText &text)
      : function_(function), text_(text), known_(function), next_symbol_(static_cast<int>(function->getNumParams())) {}

  std::optional<Accesses> run() && {
    for (const auto [position, parameter] : llvm::enumerate(function_->parameters())) {
      const auto symbol = static_cast<unsigned>(position);
      if (!known_.never_changes(parameter))
        found_.unbounded[symbol] = true;
      else if (points_at_doubles(parameter))
        known_.pointers[parameter] = {symbol, 0};
      else if (is_index_type(parameter->getType(), function_->getASTContext()))
        known_.integers[parameter] = Polynomial::of(static_cast<int>(symbol));
    }
    visit(function_->getBody());
    return failed_ ? std::nullopt : std::optional(std::move(found_));
  }

private:
  template <class T> using Keeping = llvm::SaveAndRestore<T>;

  void visit(const Stmt *statement) {
    failed_ |= ++visited_ > most_visited_statements;
    if (statement == nullptr || failed_) return;
    if (const auto *expr = dyn_cast<Expr>(statement)) return visit_expression(expr->IgnoreParens());
    if (const auto *block = dyn_cast<CompoundStmt>(statement)) return visit_block(block);
    if (const auto *branch = dyn_cast<IfStmt>(statement)) return visit_branch(branch);
    if (const auto *directive = dyn_cast<OMPExecutableDirective>(statement)) return visit_directive(directive);
    if (isa<ForStmt, WhileStmt, DoStmt, SwitchStmt>(statement)) return visit_loop(statement);
    if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
      for (const Decl *decl : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl)) declare(variable);
      return;
    }
    failed_ |= !isa<NullStmt, ReturnStmt, BreakStmt, ContinueStmt, SwitchCase, AttributedStmt>(statement);
    visit_parts(statement);
    returned_ |= isa<ReturnStmt>(statement);
    left_iteration_ |= isa<BreakStmt, ContinueStmt>(statement);
  }

  void visit_parts(const Stmt *statement) {
    for (const Stmt *part : running_parts(statement)) visit(part);
  }

  void visit_maybe(const Stmt *statement) {
    const Keeping<bool> conditional(conditional_, true);
    visit(statement);
  }

  /// Visits the value, and remembers it if it is known.
  void bind_value(const VarDecl *variable, const Expr *value, KnownValues &into) {
    if (const std::optional<Pointer> address = known_.pointer(value); address && variable->getType()->isPointerType()) {
      visit_steps(value);
      into.pointers[variable] = *address;
      return;
    }
    visit(value);
    const std::optional<Polynomial> number = known_.integer(value);
    if (number && is_index_type(variable->getType(), variable->getASTContext())) into.integers[variable] = *number;
  }

  void declare(const VarDecl *variable) {
    failed_ |= !variable->hasLocalStorage() || variable->hasAttr<CleanupAttr>() ||
               variable->getType().isDestructedType() != QualType::DK_none;
    if (variable->getInit() != nullptr && known_.never_changes(variable))
      bind_value(variable, variable->getInit(), known_);
    else
      visit(variable->getInit());
  }

  /// `k = i * n + j;` holds for the rest of its block, if that leaves k alone.
  void visit_block(const CompoundStmt *block) {
    const Keeping<KnownValues> outside(known_);
    for (const auto [position, statement] : llvm::enumerate(block->body())) {
      const auto *assignment = dyn_cast<BinaryOperator>(statement);
      const VarDecl *variable = assignment != nullptr && assignment->getOpcode() == BO_Assign
                                    ? named_variable(assignment->getLHS())
                                    : nullptr;
      const auto changes_it = [&](const Stmt *later) { return VariableUses(later).changes(variable); };
      if (known_.is_private(variable) && is_index_type(variable->getType(), variable->getASTContext()) &&
          llvm::none_of(llvm::drop_begin(block->body(), position + 1), changes_it) && !in_switch_)
        bind_value(variable, assignment->getRHS(), known_);
      else if (block != function_->getBody() || !take_early_exit(statement))
        visit(statement);
    }
  }

  bool take_early_exit(const Stmt *statement) {
    const auto *branch = dyn_cast<IfStmt>(statement);
    const auto is_more_than_parameters = [&](const Stmt *part) {
      const auto *binary = dyn_cast<BinaryOperator>(part);
      const auto *unary = dyn_cast<UnaryOperator>(part);
      if (const auto *name = dyn_cast<DeclRefExpr>(part))
        return !known_.never_changes(named_variable(name)) || !isa<ParmVarDecl>(name->getDecl()) ||
               is_number(name->getType());
      if (binary != nullptr) return !binary->isComparisonOp() && !binary->isLogicalOp();
      if (unary != nullptr) return unary->getOpcode() != UO_LNot;
      return !isa<ParenExpr, CastExpr, IntegerLiteral, GNUNullExpr, CXXNullPtrLiteralExpr>(part);
    };
    if (branch == nullptr || branch->getElse() != nullptr || branch->getInit() != nullptr || returned_ ||
        !ends_function(branch->getThen()) || any_running_part(branch->getCond(), is_more_than_parameters))
      return false;
    found_.early_exits.push_back(branch->getCond());
    return true;
  }

  /// The caller cannot know that an allocation will fail, so it must pass buffers that suit the other case.
  [[nodiscard]] bool tests_allocation(const Expr *condition) const {
    condition = condition->IgnoreParenImpCasts();
    const auto *binary = dyn_cast<BinaryOperator>(condition);
    const auto *negation = dyn_cast<UnaryOperator>(condition);
    if (binary != nullptr && binary->getOpcode() == BO_LOr)
      return tests_allocation(binary->getLHS()) && tests_allocation(binary->getRHS());
    const VarDecl *tested = nullptr;
    if (negation != nullptr && negation->getOpcode() == UO_LNot) tested = named_variable(negation->getSubExpr());
    if (binary != nullptr && binary->getOpcode() == BO_EQ &&
        binary->getRHS()->isNullPointerConstant(function_->getASTContext(), Expr::NPC_NeverValueDependent) !=
            Expr::NPCK_NotNull)
      tested = named_variable(binary->getLHS());
    return known_.never_changes(tested) && tested->getInit() != nullptr &&
           is_call_of(tested->getInit()->IgnoreParenCasts(), {"malloc", "calloc", "aligned_alloc"});
  }

  void visit_branch(const IfStmt *branch) {
    visit(branch->getInit());
    visit(branch->getConditionVariableDeclStmt());
    visit(branch->getCond());
    const std::pair before(returned_, ended_);
    const std::size_t first = found_.all.size();
    visit(branch->getThen());
    if (tests_allocation(branch->getCond())) std::tie(returned_, ended_) = before;
    const std::size_t second = found_.all.size();
    visit(branch->getElse());
    const std::vector<Access> both(found_.all.begin() + static_cast<std::ptrdiff_t>(first), found_.all.end());
    const std::span arms(both);
    for (std::size_t i = first; i < found_.all.size(); ++i)
      found_.all[i].certain &=
          is_repeated_in(i < second ? arms.subspan(second - first) : arms.first(second - first), found_.all[i]);
  }

  /// An access in one arm of a branch is certain only if the other arm makes it too.
  [[nodiscard]] bool is_repeated_in(std::span<const Access> arm, const Access &access) const {
    return access.loops.size() == loops_.size() && llvm::any_of(arm, [&](const Access &other) {
             return other.certain && other.parameter == access.parameter && other.written == access.written &&
                    other.loops.size() == loops_.size() && other.index.equals(access.index);
           });
  }

  void visit_loop(const Stmt *loop) {
    const Keeping<bool> left_iteration(left_iteration_);
    const auto *head = dyn_cast<ForStmt>(loop);
    auto counted = head == nullptr ? std::nullopt : known_.counted(head);
    if (!counted) {
      const Keeping<bool> conditional(conditional_, true);
      const Keeping<bool> in_switch(in_switch_, in_switch_ || isa<SwitchStmt>(loop));
      const Keeping<int> other_loops(other_loops_, other_loops_ + (isa<SwitchStmt>(loop) ? 0 : 1));
      visit_parts(loop);
      // A `continue` in a switch goes on with the loop around it.
      returned_ |=
          isa<SwitchStmt>(loop) && any_running_part(loop, [](const Stmt *part) { return isa<ContinueStmt>(part); });
      return;
    }
    const Keeping<KnownValues> outside(known_);
    counted->second.counter = next_symbol_++;
    known_.integers[counted->first] = Polynomial::of(counted->second.counter);
    loops_.push_back(counted->second);
    visit(head->getBody());
    loops_.pop_back();
  }

  /// A directive outside a parallel region of its own belongs to one of the caller's, whose threads share the buffer.
  void visit_directive(const OMPExecutableDirective *directive) {
    const bool starts_threads =
        isa<OMPParallelDirective, OMPParallelForDirective, OMPParallelForSimdDirective>(directive);
    const bool shares_work = isa<OMPForDirective, OMPForSimdDirective, OMPBarrierDirective, OMPSingleDirective,
                                 OMPMasterDirective, OMPCriticalDirective, OMPAtomicDirective>(directive);
    failed_ |= !starts_threads && !isa<OMPSimdDirective>(directive) && !(shares_work && in_parallel_);
    for (const auto *clause : directive->getClausesOfKind<OMPReductionClause>())
      for (const Expr *item : items_of(clause))
        failed_ |= !is_number(item->getType()) && !item->getType()->isIntegerType();
    const Keeping<bool> in_parallel(in_parallel_, in_parallel_ || starts_threads);
    visit_parts(directive);
  }

  void visit_expression(const Expr *expr) {
    const auto *converted = dyn_cast<CastExpr>(expr);
    const auto *binary = dyn_cast<BinaryOperator>(expr);
    const auto *unary = dyn_cast<UnaryOperator>(expr);
    if (converted != nullptr && (converted->getCastKind() == CK_LValueToRValue || expr->getType().isConstQualified()) &&
        known_.element(converted->getSubExpr()))
      return access(converted->getSubExpr(), false);
    if (known_.element(expr)) return access(expr, true);
    if (const std::optional<Pointer> address = known_.pointer(expr)) {
      found_.unbounded[address->parameter] = true;
      return visit_steps(expr);
    }
    if (const auto *called = dyn_cast<CallExpr>(expr)) return visit_call(called);
    if (isa<AbstractConditionalOperator>(expr) || (binary != nullptr && binary->isLogicalOp())) {
      const std::vector<const Stmt *> parts = running_parts(expr);
      visit(parts.front());
      for (const Stmt *part : llvm::drop_begin(parts)) visit_maybe(part);
      return;
    }
    if (const auto *member = dyn_cast<MemberExpr>(expr)) found_.shared.insert(member->getMemberDecl());
    const VarDecl *variable = isa<DeclRefExpr>(expr) ? named_variable(expr) : nullptr;
    if (variable != nullptr && variable->hasGlobalStorage()) found_.shared.insert(variable);
    const auto *made = dyn_cast<CXXConstructExpr>(expr);
    // A reference to one element could be turned into a pointer to the rest, and bytes can be those of any buffer.
    const VarDecl *addressed =
        unary != nullptr && unary->getOpcode() == UO_AddrOf ? named_variable(unary->getSubExpr()) : nullptr;
    failed_ |= (addressed != nullptr && addressed->getType()->isReferenceType()) ||
               expr->getType().isVolatileQualified() || (expr->getType()->isCharType() && expr->isGLValue()) ||
               (made != nullptr && !made->getConstructor()->isTrivial()) ||
               (converted != nullptr && converted->getCastKind() == CK_IntegralToPointer) ||
               expr->getType()->isAtomicType() ||
               isa<LambdaExpr, CXXThrowExpr, CXXNewExpr, CXXDeleteExpr, AtomicExpr, PredefinedExpr, VAArgExpr,
                   CXXBindTemporaryExpr, CXXDefaultArgExpr>(expr);
    visit_parts(expr);
  }

  /// Visits the integers in an address that is known, since they may read other buffers.
  void visit_steps(const Expr *address) {
    for (const Stmt *part : running_parts(address)) {
      const auto *operand = cast<Expr>(part);
      if (operand->getType()->isIntegerType())
        visit(operand);
      else
        visit_steps(operand);
    }
  }

  void access(const Expr *lvalue, bool written) {
    visit_steps(lvalue);
    record(*known_.element(lvalue), written);
  }

  void record(const Pointer &address, bool written) {
    has_written_ |= written;
    if (!address.offset) {
      found_.unbounded[address.parameter] |= written;
      return;
    }
    std::set<Polynomial::Symbol> used = address.offset->symbols();
    bool moves = false;
    bool repeats = other_loops_ > 0;
    for (const CountedLoop &loop : llvm::reverse(loops_)) {
      (used.contains(loop.counter) ? moves : repeats) = true;
      if (used.contains(loop.counter)) used.merge(loop.low.symbols());
    }
    found_.all.push_back({address.parameter, *address.offset, loops_, written,
                          !conditional_ && !returned_ && !ended_ && !left_iteration_, moves && repeats});
  }

  /// memcpy, memmove and memset go over their bytes as a loop would.
  void visit_bytes(const CallExpr *call) {
    const std::optional<Polynomial> bytes = known_.integer(call->getArg(2));
    const std::optional<Polynomial> count = bytes ? bytes->divided_by(sizeof(double)) : std::nullopt;
    for (const auto [position, argument] : llvm::enumerate(call->arguments())) {
      std::optional<Pointer> address = known_.pointer(without_byte_casts(argument));
      if (!address) {
        failed_ |= is_byte_pointer(without_byte_casts(argument)->getType());
        visit(argument);
        continue;
      }
      visit_steps(without_byte_casts(argument));
      loops_.push_back({next_symbol_++, 0, count.value_or(0) - 1, true});
      address->offset = address->offset && count
                            ? std::optional(*address->offset + Polynomial::of(loops_.back().counter))
                            : std::nullopt;
      record(*address, position == 0);
      loops_.pop_back();
    }
  }

  void visit_call(const CallExpr *call) {
    const FunctionDecl *callee = call->getDirectCallee();
    failed_ |= callee == nullptr || isa<CUDAKernelCallExpr>(call);
    if (failed_ || is_call_of(call, {"__assert_fail"})) return;
    if (const FunctionDecl *definition = callee->getDefinition(); definition != nullptr && text_.is_project(definition))
      return enter(call, definition);
    if (is_call_of(call, {"memcpy", "memmove", "memset"}) && call->getNumArgs() == 3) return visit_bytes(call);
    // What was written to a copy would be lost if the program ended.
    const bool ends = is_call_of(call, {"exit", "abort"}) && !has_written_ && loops_.empty() && other_loops_ == 0;
    failed_ |= !ends && !is_self_contained(callee);
    visit_parts(call);
    ended_ |= ends;
  }

  void enter(const CallExpr *call, const FunctionDecl *callee) {
    const auto *method = dyn_cast<CXXMethodDecl>(callee);
    failed_ |= callee == function_ || callee->getBody() == nullptr || call->getNumArgs() != callee->getNumParams() ||
               (method != nullptr && method->isVirtual()) || isa<CXXOperatorCallExpr>(call) ||
               !entered_.insert(callee).second;
    if (failed_) return;
    visit(call->getCallee());
    KnownValues inside(callee);
    for (const auto [argument, parameter] : llvm::zip(call->arguments(), callee->parameters())) {
      if (inside.never_changes(parameter))
        bind_value(parameter, argument, inside);
      else
        visit(argument);
    }
    const Keeping<KnownValues> outside(known_, std::move(inside));
    const Keeping<bool> returned(returned_);
    visit(callee->getBody());
    entered_.erase(callee);
  }

  const FunctionDecl *function_;
  SourceText &text_;
  KnownValues known_;
  Accesses found_;
  std::vector<CountedLoop> loops_;
  std::set<const FunctionDecl *> entered_;
  Polynomial::Symbol next_symbol_;
  int other_loops_ = 0; ///< Those around this point that are not counted.
  int visited_ = 0;
  bool conditional_ = false;
  bool returned_ = false;       ///< The function may have returned by now,
  bool ended_ = false;          ///< or the program may have ended,
  bool left_iteration_ = false; ///< or the innermost loop may have gone on.
  bool in_switch_ = false;
  bool in_parallel_ = false;
  bool has_written_ = false;
  bool failed_ = false;
};

} // namespace

bool points_at_doubles(const ParmVarDecl *parameter) {
  const QualType type = parameter->getType();
  return type->isPointerType() && type->getPointeeType()->isSpecificBuiltinType(BuiltinType::Double) &&
         !parameter->hasAttrs();
}

std::optional<Accesses> find_accesses(const FunctionDecl *function, SourceText &text) {
  return AccessFinder(function, text).run();
}

} // namespace mixtune::analyze
