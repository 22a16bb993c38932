#include "passes/validate/memory/stand_ins.h"
#include "passes/validate/memory/walk.h"
#include "passes/validate/names.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>

namespace mixtune::validate {

using namespace clang;

namespace {

/// Those that go to parameters, and so not an operator's object.
llvm::ArrayRef<const Expr *> arguments_of(const CallExpr *call) {
  const llvm::ArrayRef<const Expr *> all(call->getArgs(), call->getNumArgs());
  const bool has_object = isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(call->getDirectCallee());
  return all.drop_front(has_object ? 1 : 0);
}

bool promises_alignment(const Stmt *code) {
  if (code == nullptr) return false;
  const auto *call = dyn_cast<CallExpr>(code);
  return (call != nullptr && call->getBuiltinCallee() == Builtin::BI__builtin_assume_aligned) ||
         llvm::any_of(code->children(), promises_alignment);
}

/// Whether the call is such a promise about its first argument, or a library's wrapper of one.
bool is_promise(const CallExpr *call, const FunctionDecl *callee) {
  return call->getNumArgs() > 0 && call->getType()->isPointerType() &&
         (callee->getBuiltinID() == Builtin::BI__builtin_assume_aligned ||
          (callee->getNumParams() == 1 && promises_alignment(callee->getBody())));
}

bool only_prints(const FunctionDecl *callee) {
  const FormatAttr *format = callee != nullptr ? callee->getAttr<FormatAttr>() : nullptr;
  return format != nullptr && format->getType()->getName().contains("printf");
}

/// The largest of the call's constant sizes.
std::int64_t constant_size(const CallExpr *call, const ASTContext &ast) {
  std::int64_t largest = 0;
  for (const Expr *argument : call->arguments())
    if (Expr::EvalResult size; !argument->isInstantiationDependent() &&
                               ast.hasSameType(argument->getType(), ast.getSizeType()) &&
                               argument->EvaluateAsInt(size, ast))
      largest = std::max(largest, static_cast<std::int64_t>(size.Val.getInt().getLimitedValue(1 << 30)));
  return largest;
}

} // namespace

std::vector<Cell> FlowWalk::pass(llvm::ArrayRef<const Expr *> arguments, const FunctionProtoType *type) {
  std::vector<Cell> cells{no_cell};
  for (const Expr *argument : arguments) {
    const auto index = static_cast<unsigned>(cells.size() - 1);
    const bool is_typed = type != nullptr && index < type->getNumParams();
    const Cell value = evaluate(argument).cell;
    assign(cells.emplace_back(value != no_cell ? body_->add_cell() : no_cell), value,
           is_typed ? type->getParamType(index) : argument->getType());
  }
  return cells;
}

/// For the pointers that go to `...`, or to a function without a prototype.
void FlowWalk::pass_untyped(const CallExpr *call, const std::vector<Cell> &cells, std::size_t typed) {
  const CallExpr *before = twin(call);
  const llvm::ArrayRef<const Expr *> arguments = arguments_of(call);
  if (typed >= arguments.size() || before == nullptr || before->getNumArgs() != call->getNumArgs() ||
      only_prints(call->getDirectCallee()))
    return;
  const Cell description = body_->add_cell();
  for (const Cell cell : cells) body_->link(LinkKind::flow, description, cell);
  for (std::size_t a = typed; a < arguments.size(); ++a) {
    const QualType type = arguments[a]->getType();
    if (!type->isPointerType()) continue;
    const Cell memory = shares_target(type) ? body_->part_of(cells[a + 1]) : body_->add_cell();
    see(memory, arguments_of(before)[a]->getType()->getPointeeType(), type->getPointeeType(), arguments[a]);
    demand(DemandKind::variadic, arguments[a]->getExprLoc(), memory, description);
  }
}

FlowWalk::Operand FlowWalk::call(const CallExpr *call) {
  if (call->isUnevaluatedBuiltinCall(patched_)) return {};
  const FunctionDecl *callee = call->getDirectCallee();
  const Expr *target = call->getCallee();
  const Cell pointer = callee == nullptr || isa<CXXMemberCallExpr>(call) ? evaluate(target).cell : no_cell;
  if (arguments_of(call).size() < call->getNumArgs()) evaluate(call->getArg(0));
  const QualType type = callee != nullptr ? callee->getType() : target->getType()->getPointeeType();
  const FunctionProtoType *prototype = type.isNull() ? nullptr : type->getAs<FunctionProtoType>();
  std::vector<Cell> cells = pass(arguments_of(call), prototype);
  if (callee != nullptr && (callee->isImplicit() || !versions_.patched.is_own(callee->getLocation())) &&
      is_promise(call, callee)) {
    demand(DemandKind::alignment, call->getExprLoc(), cells.at(1));
    return {cells.at(1)};
  }
  const bool is_builtin = callee != nullptr && callee->getBuiltinID() != 0 && !callee->hasAttr<FormatAttr>();
  if (!type.isNull() && !is_builtin && (prototype == nullptr || prototype->isVariadic()))
    pass_untyped(call, cells, prototype != nullptr ? prototype->getNumParams() : 0);
  const Cell result = cells.front() = has_cell(call->getType()) ? body_->add_cell() : no_cell;
  if (callee == nullptr) {
    const Cell function = body_->part_of(pointer);
    for (int c = 0; c < std::ssize(cells); ++c) body_->link(LinkKind::part, cells[c], function, c + 1);
    return {result};
  }

  const CallExpr *original = twin(call);
  const FunctionDecl *before = original != nullptr ? original->getDirectCallee() : nullptr;
  if (before != nullptr && before != callee && !callee->hasBody())
    for (const auto &[argument, cell] : llvm::zip(arguments_of(call), llvm::drop_begin(cells)))
      if (const std::int64_t size = is_raw_pointer(argument->getType()) ? constant_size(original, original_) : 0)
        demand(DemandKind::reach, call->getExprLoc(), cell, no_cell, size);
  invoke(before, callee, std::move(cells), call);
  // The patch wrote the call, or it now reaches the project's code for another format.
  const bool is_other = before == nullptr || (versions_.patched.is_own(callee->getLocation()) &&
                                              versions_.patched.origin(callee->getLocation()) !=
                                                  versions_.original.origin(before->getLocation()));
  if (is_other) body_->link(LinkKind::flow, result, declared());
  return {result};
}

FlowWalk::Operand FlowWalk::construct(const CXXConstructExpr *construction) {
  const CXXConstructorDecl *constructor = construction->getConstructor();
  const CXXConstructExpr *before = twin(construction);
  invoke(
      before != nullptr ? before->getConstructor() : nullptr, constructor,
      pass({construction->getArgs(), construction->getNumArgs()}, constructor->getType()->getAs<FunctionProtoType>()),
      construction);
  return {};
}

Cell FlowWalk::allocate(const CXXNewExpr *allocation) {
  const QualType type = allocation->getAllocatedType();
  const Cell length = evaluate(allocation->getArraySize().value_or(nullptr)).cell;
  const Cell pointer = body_->add_cell();
  const Cell memory = body_->part_of(pointer);
  if (is_raw(type))
    demand(DemandKind::bound, allocation->getExprLoc(), memory, length);
  else
    demand(DemandKind::count, allocation->getExprLoc(), length);
  assign(has_cell(type) ? memory : no_cell, evaluate(allocation->getInitializer()).cell, type);

  const std::vector<const Expr *> placement(allocation->placement_arg_begin(), allocation->placement_arg_end());
  std::vector<Cell> cells = pass(placement, nullptr);
  const CXXNewExpr *before = twin(allocation);
  const FunctionDecl *allocator = allocation->getOperatorNew();
  if (before == nullptr || allocator == nullptr || allocator->isReplaceableGlobalAllocationFunction()) return pointer;
  see(memory, before->getAllocatedType(), type, allocation);
  if (allocator->isReservedGlobalPlacementOperator()) {
    body_->link(LinkKind::same, memory, body_->part_of(cells.back()));
  } else {
    cells.front() =
        body_->add_source({.scales = {scale_of({original_, before->getAllocatedType()}, {patched_, type})}});
    cells.insert(cells.begin(), pointer);
    invoke(before->getOperatorNew(), allocator, std::move(cells), allocation);
  }
  return pointer;
}

/// Each mention of a function counts as a call, whose cells the calls through the pointer then share.
Cell FlowWalk::function_value(const FunctionDecl *function, const Expr *at) {
  const Cell value = body_->add_cell();
  std::vector<Cell> cells;
  for (int c = 0; c <= static_cast<int>(function->getNumParams()); ++c) cells.push_back(body_->part_of(value, c + 1));
  const auto *before = dyn_cast_or_null<DeclRefExpr>(twin(at));
  invoke(before != nullptr ? dyn_cast<FunctionDecl>(before->getDecl()) : nullptr, function, std::move(cells), at);
  return value;
}

void FlowWalk::invoke(const FunctionDecl *before, const FunctionDecl *after, std::vector<Cell> cells, const Expr *at) {
  if (llvm::all_of(cells, [](Cell cell) { return cell == no_cell; })) return;
  const FunctionDecl *definition = after->getDefinition();
  const SourceLocation place = (definition != nullptr ? definition : after)->getLocation();
  const bool is_own = versions_.patched.is_own(place) && versions_.patched.origin(place).has_value();
  if (const auto *method = dyn_cast<CXXMethodDecl>(after); method != nullptr && method->isVirtual() && is_own)
    return share_with_overriders(method, cells);
  Invocation call{.cells = std::move(cells), .position = versions_.patched.nearest(at->getExprLoc())};
  if (const auto *written = dyn_cast<CallExpr>(at)) call.tags = tags_.arguments_of(after, arguments_of(written));
  if (is_own || (definition == nullptr && !is_instance(after))) call.callee = body_name(before, after);
  if (before != nullptr && (!is_own || definition == nullptr)) {
    const Body *&known = stand_ins_[{before, after}];
    if (known == nullptr)
      known = &flows_.stand_ins.emplace_back(stand_in_for(before, after, flows_.global("kept by libraries")));
    call.stand_in = known;
  }
  body_->calls.push_back(std::move(call));
}

void FlowWalk::share_with_overriders(const CXXMethodDecl *method, const std::vector<Cell> &cells) {
  if (!method->isVirtual()) return;
  while (method->size_overridden_methods() > 0) method = *method->begin_overridden_methods();
  for (std::size_t c = 0; c < cells.size(); ++c)
    body_->link(LinkKind::same, flows_.global(symbol(versions_.patched, method) + " #" + std::to_string(c)), cells[c]);
}

} // namespace mixtune::validate
