#include "passes/analyze/walk/core/packing.h"

#include "passes/analyze/walk/core/compute.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/declarations/spelling.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

/// A compound assignment, and the verb in the name of its function.
struct Update {
  BinaryOperatorKind symbol;
  StringRef verb;
  Op op;
};

/// In the order of Arithmetic.
constexpr std::array<Update, 4> updates{{{BO_AddAssign, "add", Op::add},
                                         {BO_SubAssign, "subtract", Op::add},
                                         {BO_MulAssign, "multiply", Op::multiply},
                                         {BO_DivAssign, "divide", Op::divide}}};

/// Text that one function call can go around, in every use.
std::optional<Located> wrappable(Scope &scope, const Expr *expr) {
  const auto *binary = dyn_cast<BinaryOperator>(expr->IgnoreImplicit());
  const bool constant =
      scope.statement == Statement::constant || (scope.current != nullptr && scope.current->isConstexprSpecified());
  if (!scope.owns_text() || scope.statement == Statement::atomic || constant ||
      (binary != nullptr && binary->isCommaOp()))
    return std::nullopt;
  const std::optional<Located> text = scope.unit.text.range(expr->getSourceRange());
  return text && !text->shared ? text : std::nullopt;
}

/// A macro may use one argument both as a value and as a place, and only the value can be wrapped.
void note_role(Scope &scope, const Located &text, SlotId slot, bool as_value) {
  if (text.argument && scope.unit.argument_roles.try_emplace(text.range, as_value).first->second != as_value)
    keep_unpacked(scope, slot);
}

/// C++ does not copy a volatile struct, and the functions of mixtune16.h take no pointer to one.
void refuse_volatile(Scope &scope, const Expr *access, SlotId slot) {
  if (access->getType().isVolatileQualified()) keep_unpacked(scope, slot);
}

void add_load_site(Scope &scope, NodeId load) {
  const Node &parent = scope.node(scope.node(load).parent);
  const bool arithmetic = llvm::is_contained({Op::add, Op::multiply, Op::divide, Op::compare}, parent.op);
  // In C++ the type converts by itself, wherever nothing is deduced from it.
  const bool converts = scope.unit.ast.getLangOpts().CPlusPlus && scope.statement != Statement::atomic;
  if (converts && arithmetic && parent.name.empty()) {
    scope.operation(load).packs = true;
  } else if (const std::optional<Located> text = wrappable(scope, scope.origins[load].access)) {
    scope.operation(load).packs = true;
    scope.add_site({.range = text->range, .subject = load, .form = site::Load{}});
    note_role(scope, *text, scope.operation(load).slot, true);
  } else {
    scope.operation(load).packs = converts && parent.op == Op::store;
  }
}

StringRef helper_verb(const CallExpr *call) {
  return call == nullptr || call->getDirectCallee() == nullptr ? "" : packing_verb(call->getDirectCallee());
}

void replace_when_unpacked(Scope &scope, SourceRange tokens, SlotId slot, const std::string &text) {
  if (const std::optional<Located> written = scope.unit.text.range(tokens); written && slot != none)
    scope.add_site(
        {.range = written->range, .subject = slot, .original = Format::fp32, .form = site::MergedConversion{text}});
  else
    scope.pin(slot, "its conversion is written in a macro", tokens.getBegin());
}

/// mixtune_add_fp16(&a, b) was `a += b`.
NodeId updated_value(Scope &scope, const CallExpr *call, const Update &update) {
  const auto *address = dyn_cast<UnaryOperator>(call->getArg(0)->IgnoreImplicit());
  const std::optional<Located> comma = scope.unit.text.next_token(call->getArg(0)->getEndLoc());
  const SlotId slot = storage(scope, call->getArg(0));
  const bool plain = address != nullptr && address->getOpcode() == UO_AddrOf && comma;
  replace_when_unpacked(scope, plain ? SourceRange(call->getBeginLoc(), address->getOperatorLoc()) : SourceRange(),
                        slot, "(");
  replace_when_unpacked(scope, comma ? comma->start : SourceLocation(), slot,
                        " " + BinaryOperator::getOpcodeStr(update.symbol).str());
  if (slot == none) return scope.add_node(Op::fixed, Format::fp32, call);
  const NodeId old = scope.add_access(Op::load, slot, call);
  scope.node(old).rigid = scope.node(old).memory = true;
  const NodeId operand = value(scope, call->getArg(1));
  const NodeId root =
      scope.add_access(Op::store, slot, call, {scope.add_node(update.op, Format::fp32, call, {old, operand})});
  scope.node(root).memory = true;
  finish(scope, root, call);
  return scope.add_access(Op::load, slot, call);
}

} // namespace

void keep_unpacked(Scope &scope, SlotId slot) {
  if (slot != none) scope.body().unpacked.push_back(slot);
}

void note_packed(Scope &scope, const Spelled &spelled, SlotId slot) {
  for (const Leaf &leaf : spelled.leaves)
    if (is_packed(leaf.packed)) scope.body().packed.emplace_back(slot, leaf.packed);
}

void add_load_sites(Scope &scope, NodeId root) {
  for (const NodeId part : scope.tree(root)) {
    if (scope.node(part).op != Op::load || scope.origins[part].access == nullptr) continue;
    refuse_volatile(scope, scope.origins[part].access, scope.operation(part).slot);
    add_load_site(scope, part);
  }
}

void add_store_site(Scope &scope, NodeId store, const Expr *operand) {
  const std::optional<Located> text = wrappable(scope, operand);
  if (!text || text->argument) return;
  scope.operation(store).packs = true;
  scope.add_site(
      {.range = text->range, .subject = store, .other = scope.origins[store].operands.front(), .form = site::Store{}});
}

void add_update_site(Scope &scope, NodeId store, NodeId old, const CompoundAssignOperator *assignment) {
  const std::optional<Located> whole = wrappable(scope, assignment);
  const std::optional<Located> left = wrappable(scope, assignment->getLHS());
  const std::optional<Located> symbol = scope.unit.text.token(assignment->getOperatorLoc());
  if (!whole || !left || !symbol || !whole->is_plain() || !symbol->is_plain()) return;
  const auto arithmetic =
      static_cast<Arithmetic>(std::ranges::find(updates, assignment->getOpcode(), &Update::symbol) - updates.begin());
  scope.operation(store).packs = scope.operation(old).packs = true;
  scope.add_site({.range = whole->range,
                  .subject = store,
                  .form = site::Update{arithmetic, {left->range.file, left->range.end, symbol->range.end}}});
}

void note_place(Scope &scope, const Expr *lvalue, SlotId slot) {
  refuse_volatile(scope, lvalue, slot);
  if (!lvalue->getBeginLoc().isMacroID() || !is_number(lvalue->getType())) return;
  if (const std::optional<Located> text = scope.unit.text.range(lvalue->getSourceRange()))
    note_role(scope, *text, slot, false);
}

StringRef packing_verb(const FunctionDecl *decl) {
  StringRef name = plain_name(decl);
  return name.consume_front("mixtune_") && (name.consume_back("_fp16") || name.consume_back("_bf16")) ? name : "";
}

Format packed_format(const TypedefNameDecl *decl) {
  for (const FormatTraits &each : format_table)
    if (is_packed(each.format) && decl->getName() == StringRef(each.type)) return each.format;
  return Format::follow;
}

const Expr *without_packing(Scope &scope, const Expr *operand, SlotId slot) {
  const auto *call = dyn_cast<CallExpr>(unwrap(operand));
  if (helper_verb(call) != "to") return operand;
  replace_when_unpacked(scope, call->getCallee()->getSourceRange(), slot, "");
  return call->getArg(0);
}

NodeId packed_value(Scope &scope, const CallExpr *call) {
  const StringRef verb = helper_verb(call);
  if (const auto *update = std::ranges::find(updates, verb, &Update::verb); update != updates.end())
    return updated_value(scope, call, *update);
  if (verb != "from") return none;
  const NodeId node = value(scope, call->getArg(0));
  replace_when_unpacked(scope, call->getCallee()->getSourceRange(), scope.operation(node).slot, "");
  return node;
}

bool handles_packed(const FunctionDecl *callee, bool has_numbers) {
  // Thrust and libcu++ use the standard's names, but pick their algorithms by the type of number.
  if (llvm::is_contained({"thrust", "cuda", "Kokkos"}, top_namespace(callee))) return false;
  const StringRef name = plain_name(callee);
  if (llvm::is_contained({"fill", "fill_n", "accumulate", "inner_product"}, name)) return true;
  // What is forwarded to a constructor would become the bits.
  if (has_numbers || name.starts_with("emplace")) return false;
  if (const auto *method = dyn_cast<CXXMethodDecl>(callee))
    return llvm::is_contained(
        {"vector", "array", "span", "deque", "unique_ptr", "__normal_iterator", "_Deque_iterator"},
        plain_name(method->getParent()));
  return top_namespace(callee) == "__gnu_cxx" ||
         llvm::is_contained({"copy", "copy_n", "swap", "move", "begin", "end", "size", "data", "make_unique", "reverse",
                             "sort", "transform", "min_element", "max_element"},
                            name);
}

} // namespace mixtune::analyze
