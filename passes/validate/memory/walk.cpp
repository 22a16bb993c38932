#include "passes/validate/memory/walk.h"

#include "passes/llvm_versions.h"

#include <clang/AST/Attr.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace mixtune::validate {

using namespace clang;

namespace {

bool has_edited_text(Version &patched, const StringLiteral *text, const ASTContext &ast) {
  return std::any_of(text->tokloc_begin(), text->tokloc_end(), [&](SourceLocation token) {
    const SourceLocation first = patched.sources().getSpellingLoc(token);
    const auto length = static_cast<int>(Lexer::MeasureTokenLength(first, patched.sources(), ast.getLangOpts()));
    return patched.is_written_by_patch(token) || patched.is_edited({first, first.getLocWithOffset(length - 1)});
  });
}

/// The sizeof that picks one of a library's constants, as in `sizeof(real) == 4 ? MPI_FLOAT : MPI_DOUBLE`.
const UnaryExprOrTypeTraitExpr *size_that_picks_constant(Version &version, const Expr *value) {
  const auto *choice = dyn_cast<ConditionalOperator>(value);
  const auto *test = choice == nullptr ? nullptr : dyn_cast<BinaryOperator>(choice->getCond()->IgnoreParenImpCasts());
  const auto is_own = [&](const Expr *side) {
    return version.is_own(version.sources().getSpellingLoc(side->IgnoreParenCasts()->getExprLoc()));
  };
  if (test == nullptr || !test->isEqualityOp() || is_own(choice->getTrueExpr()) || is_own(choice->getFalseExpr()))
    return nullptr;
  return dyn_cast<UnaryExprOrTypeTraitExpr>(test->getLHS()->IgnoreParenImpCasts());
}

} // namespace

void FlowWalk::add(const ValueDecl *before, const ValueDecl *after, const Twins *twins) {
  const auto *function = dyn_cast<FunctionDecl>(after);
  const auto *variable = dyn_cast<VarDecl>(after);
  if (function != nullptr && (!function->hasBody() || !isa<FunctionDecl>(before))) return;
  if (variable != nullptr && variable->hasDefinition() == VarDecl::DeclarationOnly &&
      variable->getAnyInitializer() == nullptr)
    return;
  const std::string own_name = body_name(before, after);
  if (flows_.inherited.erase(own_name) != 0) flows_.bodies.erase(own_name);
  const auto [known, is_new] = flows_.bodies.try_emplace(own_name);
  if (!is_new) return;
  body_ = &known->second;
  twins_ = twins;
  locals_.clear();
  aliased_.clear();
  tags_ = {};
  if (function != nullptr) {
    add_function(cast<FunctionDecl>(before), function->getDefinition());
  } else if (const auto *field = dyn_cast<FieldDecl>(after)) {
    add_variable(field, field_cell(dyn_cast<RecordDecl>(before->getDeclContext()), field));
  } else if (variable != nullptr) {
    add_variable(variable, name(variable, nullptr).cell);
  } else if (const auto *enumerator = dyn_cast<EnumConstantDecl>(after)) {
    body_->link(LinkKind::flow, flows_.global(symbol(versions_.patched, after)),
                evaluate(enumerator->getInitExpr()).cell);
  }
}

void FlowWalk::add_function(const FunctionDecl *before, const FunctionDecl *after) {
  if (after == nullptr) return;
  result_type_ = after->getReturnType();
  body_->cells.push_back(has_cell(result_type_) ? body_->add_cell() : no_cell);
  if (after->hasAttr<AssumeAlignedAttr>()) demand(DemandKind::alignment, after->getLocation(), body_->cells.front());
  for (const ParmVarDecl *parameter : after->parameters()) {
    locals_[parameter] = body_->cells.emplace_back(has_cell(parameter->getType()) ? body_->add_cell() : no_cell);
    if (parameter->hasAttr<AlignValueAttr>())
      demand(DemandKind::alignment, parameter->getLocation(), body_->cells.back());
  }
  if (const auto *method = dyn_cast<CXXMethodDecl>(after)) share_with_overriders(method, body_->cells);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(after)) {
    for (const CXXCtorInitializer *initializer : constructor->inits()) {
      const Cell value = evaluate(initializer->getInit()).cell;
      if (const FieldDecl *field = initializer->getAnyMember())
        assign(field_cell(dyn_cast<RecordDecl>(before->getDeclContext()), field), value, field->getType());
    }
  }
  tags_ = analyze::TagBranches(after);
  visit(after->getBody());
}

void FlowWalk::add_variable(const DeclaratorDecl *decl, Cell cell) {
  if (const TypeSourceInfo *written = decl->getTypeSourceInfo()) {
    for (TypeLoc type = written->getTypeLoc(); type; type = type.getNextTypeLoc()) {
      const auto array = type.getAs<ArrayTypeLoc>();
      const Cell length = array ? evaluate(array.getSizeExpr()).cell : no_cell;
      if (is_raw(decl->getType()))
        demand(DemandKind::bound, decl->getLocation(), cell, length);
      else
        demand(DemandKind::count, decl->getLocation(), length);
    }
  }
  const auto *field = dyn_cast<FieldDecl>(decl);
  const Expr *value = field != nullptr ? field->getInClassInitializer() : cast<VarDecl>(decl)->getAnyInitializer();
  assign(cell, evaluate(value).cell, decl->getType());
  if (decl->hasAttr<AlignValueAttr>()) demand(DemandKind::alignment, decl->getLocation(), cell);
}

void FlowWalk::visit(const Stmt *statement) {
  const std::span<const analyze::TagTest> tests = tags_.tests_of(statement);
  const TagBranch::Lengths start = body_->lengths();
  visit_unguarded(statement);
  if (!tests.empty()) body_->tag_branches.push_back({{tests.begin(), tests.end()}, start, body_->lengths()});
}

void FlowWalk::visit_unguarded(const Stmt *statement) {
  if (statement == nullptr) return;
  if (const auto *value = dyn_cast<Expr>(statement)) {
    evaluate(value);
  } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl *decl : declarations->decls()) {
      const auto *variable = dyn_cast<VarDecl>(decl);
      if (variable == nullptr) continue;
      if (variable->hasLocalStorage() && has_cell(variable->getType())) locals_[variable] = body_->add_cell();
      add_variable(variable, name(variable, nullptr).cell);
    }
  } else if (const auto *exit = dyn_cast<ReturnStmt>(statement); exit != nullptr && !body_->cells.empty()) {
    assign(body_->cells.front(), evaluate(exit->getRetValue()).cell, result_type_);
  } else if (const auto *choice = dyn_cast<SwitchStmt>(statement)) {
    visit(choice->getInit());
    visit(choice->getConditionVariableDeclStmt());
    demand(DemandKind::count, choice->getSwitchLoc(), evaluate(choice->getCond()).cell);
    visit(choice->getBody());
  } else if (const auto *block = dyn_cast<CompoundStmt>(statement)) {
    visit_block(block);
  } else if (const auto *region = dyn_cast<CapturedStmt>(statement)) {
    visit(region->getCapturedStmt());
  } else {
    if (const auto *directive = dyn_cast<OMPExecutableDirective>(statement))
      for (const OMPAlignedClause *clause : directive->getClausesOfKind<OMPAlignedClause>())
        for (const Expr *item : analyze::items_of(clause))
          demand(DemandKind::alignment, clause->getBeginLoc(), evaluate(item).cell);
    for (const Stmt *child : statement->children()) visit(child);
  }
}

/// One variable often holds the size of one buffer after another. So each plain assignment gives it a new cell, which
/// lasts to the end of the block.
void FlowWalk::visit_block(const CompoundStmt *block) {
  const bool is_straight =
      llvm::none_of(block->body(), [](const Stmt *each) { return isa<SwitchCase, LabelStmt>(each); });
  std::map<const Decl *, Cell> outer;
  for (const Stmt *statement : block->body()) {
    if (const auto *declarations = dyn_cast<DeclStmt>(statement))
      for (const Decl *decl : declarations->decls()) outer[decl] = no_cell;
    const auto *store = dyn_cast<BinaryOperator>(statement);
    const auto *target =
        store != nullptr && store->getOpcode() == BO_Assign ? dyn_cast<DeclRefExpr>(store->getLHS()) : nullptr;
    const ValueDecl *variable = target != nullptr ? target->getDecl() : nullptr;
    if (!is_straight || !locals_.contains(variable) || !variable->getType()->isIntegerType() ||
        aliased_.contains(locals_[variable]) || !tags_.tests_of(statement).empty()) {
      visit(statement);
      continue;
    }
    const Cell value = evaluate(store->getRHS()).cell;
    const Cell after_block = outer.try_emplace(variable, locals_[variable]).first->second;
    const Cell fresh = locals_[variable] = body_->add_cell();
    body_->link(LinkKind::flow, fresh, value);
    body_->link(LinkKind::flow, after_block, fresh);
  }
  for (const auto &[variable, cell] : outer)
    if (cell != no_cell) locals_[variable] = cell;
}

FlowWalk::Operand FlowWalk::evaluate(const Expr *value) {
  if (value == nullptr || value->getType().isNull() || value->isInstantiationDependent()) return {};
  // This also goes to the case that a _Generic selects.
  value = value->IgnoreParens();
  if (const auto *operation = dyn_cast<BinaryOperator>(value)) return binary(operation);
  if (const auto *cast = dyn_cast<CastExpr>(value)) return convert(cast);
  if (const auto *operation = dyn_cast<UnaryOperator>(value)) return unary(operation);
  if (const auto *reference = dyn_cast<DeclRefExpr>(value)) return name(reference->getDecl(), value);
  if (const auto *field = dyn_cast<MemberExpr>(value)) return member(field);
  if (const auto *invocation = dyn_cast<CallExpr>(value)) return call(invocation);
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(value)) {
    const Cell start = evaluate(element->getBase()).cell;
    const Cell index = evaluate(element->getIdx()).cell;
    return dereference(step(element, element->getBase(), start, element->getIdx(), index), value->getType());
  }
  return evaluate_other(value);
}

FlowWalk::Operand FlowWalk::evaluate_other(const Expr *value) {
  if (const auto *integer = dyn_cast<IntegerLiteral>(value)) {
    if (versions_.patched.is_written_by_patch(integer->getLocation())) return {declared()};
    // Zero is the same at any scale.
    return {integer->getValue() == 0 ? no_cell : unchanged_cell};
  }
  if (const auto *text = dyn_cast<StringLiteral>(value))
    return {.base = has_edited_text(versions_.patched, text, patched_) ? declared() : no_cell};
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(value)) return {measure(size)};
  if (const auto *size = size_that_picks_constant(versions_.patched, value);
      size != nullptr && measure(size) != unchanged_cell)
    return {declared(), declared()};
  if (isa<OffsetOfExpr>(value)) return {declared()};
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr, CXXNoexceptExpr>(value)) return {};
  if (const auto *values = dyn_cast<InitListExpr>(value)) return {list(values)};
  if (const auto *construction = dyn_cast<CXXConstructExpr>(value)) return construct(construction);
  if (const auto *allocation = dyn_cast<CXXNewExpr>(value)) return {allocate(allocation)};
  if (const auto *full = dyn_cast<FullExpr>(value)) return evaluate(full->getSubExpr());
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(value)) return evaluate(argument->getExpr());
  if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(value)) return evaluate(initializer->getExpr());
  if (const auto *lambda = dyn_cast<LambdaExpr>(value)) {
    // Its body is walked by itself, and finds these variables by their symbols.
    for (const LambdaCapture &capture : lambda->captures()) {
      const auto *variable = capture.capturesVariable() ? dyn_cast<VarDecl>(capture.getCapturedVar()) : nullptr;
      if (variable == nullptr || !has_cell(variable->getType())) continue;
      const Cell shared = flows_.global(symbol(versions_.patched, variable));
      if (variable->isInitCapture()) add_variable(variable, shared);
      assign(shared, name(variable, nullptr).cell, patched_.getLValueReferenceType(variable->getType()));
    }
    return {};
  }
  const Cell result = has_cell(value->getType()) ? body_->add_cell() : no_cell;
  const auto may_give = [&](const Expr *part) { assign(result, evaluate(part).cell, value->getType()); };
  if (const auto *choice = dyn_cast<ConditionalOperator>(value)) {
    evaluate(choice->getCond());
    may_give(choice->getTrueExpr());
    may_give(choice->getFalseExpr());
  } else if (const auto *fallback = dyn_cast<BinaryConditionalOperator>(value)) {
    may_give(fallback->getCommon());
    may_give(fallback->getFalseExpr());
  } else if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(value)) {
    may_give(temporary->getSubExpr());
  } else if (const auto *literal = dyn_cast<CompoundLiteralExpr>(value)) {
    may_give(literal->getInitializer());
  } else if (const auto *block = dyn_cast<StmtExpr>(value)) {
    for (const Stmt *part : block->getSubStmt()->body())
      if (part == block->getSubStmt()->body_back() && isa<Expr>(part))
        may_give(cast<Expr>(part));
      else
        visit(part);
  } else {
    for (const Stmt *child : value->children()) visit(child);
  }
  return {result};
}

FlowWalk::Operand FlowWalk::name(const ValueDecl *decl, const Expr *use) {
  if (const auto *function = dyn_cast<FunctionDecl>(decl)) return {function_value(function, use)};
  const auto local = locals_.find(decl);
  if (local != locals_.end()) return {local->second};
  // Such as the constant by which a library names a format, whose address may be all that counts.
  if (use != nullptr && !versions_.patched.is_own(decl->getLocation()) &&
      versions_.patched.is_written_by_patch(use->getExprLoc()))
    return {has_cell(decl->getType()) ? declared() : no_cell, declared()};
  if (!has_cell(decl->getType())) return {};
  return {flows_.global(symbol(versions_.patched, decl))};
}

FlowWalk::Operand FlowWalk::unary(const UnaryOperator *operation) {
  const Expr *inner = operation->getSubExpr();
  const Operand operand = evaluate(inner);
  if (operation->getOpcode() == UO_AddrOf) return {address_of(operand, inner->getType())};
  if (operation->getOpcode() == UO_Deref) return dereference(operand.cell, operation->getType());
  if (operation->getOpcode() == UO_LNot) return {unchanged_cell};
  if (operation->isIncrementDecrementOp()) {
    access(operand, inner);
    const bool is_pointer = inner->getType()->isPointerType();
    assign(operand.cell, is_pointer ? step(operation, inner, operand.cell, nullptr, unchanged_cell) : unchanged_cell,
           inner->getType());
  }
  return operand;
}

FlowWalk::Operand FlowWalk::binary(const BinaryOperator *operation) {
  const Operand left = evaluate(operation->getLHS());
  const Operand right = evaluate(operation->getRHS());
  if (operation->isCommaOp()) return right;
  if (operation->isPtrMemOp()) return {};
  if (!operation->isAssignmentOp()) return {arithmetic(operation, left.cell, right.cell)};
  access(left, operation->getLHS());
  assign(left.cell, operation->getOpcode() == BO_Assign ? right.cell : arithmetic(operation, left.cell, right.cell),
         operation->getType());
  return left;
}

Cell FlowWalk::arithmetic(const BinaryOperator *operation, Cell left, Cell right) {
  const Expr *first = operation->getLHS();
  const Expr *second = operation->getRHS();
  const SourceLocation at = operation->getOperatorLoc();
  if (operation->isComparisonOp() && first->getType()->isIntegerType() && right != no_cell)
    demand(DemandKind::comparison, at, left, right);
  if (!has_cell(operation->getType())) return no_cell;
  if (operation->isComparisonOp() || operation->isLogicalOp()) return unchanged_cell;
  if (first->getType()->isPointerType() && second->getType()->isPointerType())
    return is_raw_pointer(first->getType()) ? declared() : unchanged_cell;
  if (first->getType()->isPointerType()) return step(operation, first, left, second, right);
  if (second->getType()->isPointerType()) return step(operation, second, right, first, left);
  if (versions_.patched.is_written_by_patch(at)) return declared();
  if (left == unchanged_cell && right == unchanged_cell) return left;

  BinaryOperatorKind kind = operation->getOpcode();
  if (operation->isCompoundAssignmentOp()) kind = BinaryOperator::getOpForCompoundAssignment(kind);
  if (BinaryOperator::isShiftOp(kind)) {
    demand(DemandKind::count, at, right);
    return left;
  }
  if (kind == BO_Rem || kind == BO_And) demand(DemandKind::alignment, at, left);
  const Cell result = body_->add_cell();
  if (kind == BO_Mul || kind == BO_Div) {
    if (left == no_cell || right == no_cell) return no_cell;
    body_->link(kind == BO_Mul ? LinkKind::product : LinkKind::quotient, result, left, right);
  } else {
    for (const Cell term : {left, right}) body_->link(LinkKind::flow, result, term);
  }
  return result;
}

Cell FlowWalk::measure(const UnaryExprOrTypeTraitExpr *size) {
  const UnaryExprOrTypeTraitExpr *before = twin(size);
  // A macro such as isnan() may choose its code by a size.
  if (before == nullptr || versions_.patched.sources().isInSystemMacro(size->getOperatorLoc())) return declared();
  const double scale = scale_of({original_, before->getTypeOfArgument()}, {patched_, size->getTypeOfArgument()});
  return same_scale(scale, 1) ? unchanged_cell : body_->add_source({.scales = {scale}});
}

Cell FlowWalk::list(const InitListExpr *values) {
  const RecordDecl *record = values->getType()->getAsRecordDecl();
  if (record == nullptr || values->isTransparent()) {
    const Cell elements = has_cell(values->getType()) ? body_->add_cell() : no_cell;
    for (const Expr *value : values->inits()) assign(elements, evaluate(value).cell, values->getType());
    return elements;
  }
  const InitListExpr *before = twin(values);
  const auto *derived = dyn_cast<CXXRecordDecl>(record);
  std::vector<const FieldDecl *> fields(derived != nullptr ? derived->getNumBases() : 0);
  if (record->isUnion()) fields.push_back(values->getInitializedFieldInUnion());
  for (const FieldDecl *field : record->fields())
    if (!field->isUnnamedBitField()) fields.push_back(field);
  fields.resize(values->getNumInits());
  for (const auto &[field, value] : llvm::zip(fields, values->inits())) {
    const Cell given = evaluate(value).cell;
    if (field != nullptr)
      assign(field_cell(before != nullptr ? before->getType()->getAsRecordDecl() : nullptr, field), given,
             field->getType());
  }
  return no_cell;
}

} // namespace mixtune::validate
