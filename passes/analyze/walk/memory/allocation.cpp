#include "passes/analyze/walk/memory/allocation.h"

#include "passes/analyze/walk/arithmetic/frames.h"
#include "passes/analyze/walk/core/calls.h"
#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/cxx/templates.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/libraries/library.h"
#include "passes/analyze/walk/memory/aligned_sizes.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/records.h"
#include "passes/analyze/walk/memory/sizes.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

/// What one argument of a function on raw memory is.
enum class Argument : std::uint8_t {
  memory,
  result,  ///< Where the address of new memory is put.
  size,    ///< A factor of the size in bytes.
  fill,    ///< The byte that memory is set to.
  divisor, ///< An alignment of which the size must be a multiple. It keeps its value.
  number,  ///< Such as an alignment, which keeps its value.
};

struct MemoryFunction {
  StringRef name;
  Purpose purpose;
  std::vector<Argument> arguments;
};

const MemoryFunction *find_memory_function(StringRef name) {
  using enum Argument;
  using enum Purpose;
  static const std::vector<MemoryFunction> functions{
      {"malloc", allocation, {size}},
      {"valloc", allocation, {size}},
      {"alloca", allocation, {size}},
      {"calloc", allocation, {size, size}},
      {"realloc", allocation, {memory, size}},
      {"reallocarray", allocation, {memory, size, size}},
      {"aligned_alloc", allocation, {divisor, size}},
      {"memalign", allocation, {number, size}},
      {"posix_memalign", allocation, {result, number, size}},
      {"_mm_malloc", allocation, {size, number}},
      {"operator new", allocation, {size}},
      {"operator new[]", allocation, {size}},
      {"memcpy", access, {memory, memory, size}},
      {"memmove", access, {memory, memory, size}},
      {"memcmp", access, {memory, memory, size}},
      {"bcopy", access, {memory, memory, size}},
      {"memset", access, {memory, fill, size}},
      {"bzero", access, {memory, size}},
  };
  const auto found = llvm::find_if(functions, [&](const MemoryFunction &function) { return function.name == name; });
  return found == functions.end() ? nullptr : &*found;
}

Result listed_call(Scope &scope, const CallSite &site, const MemoryFunction &function) {
  SlotId memory = function.purpose == Purpose::allocation ? scope.fresh(Shape{.opaque = true}, site.location()) : none;
  std::vector<const Expr *> sizes;
  std::optional<RoundUp> round_up;
  for (const auto [argument, role] : llvm::zip(site.arguments, function.arguments))
    if (role == Argument::size) sizes.push_back(argument);
  for (const auto [position, argument] : llvm::enumerate(site.arguments)) {
    switch (position < function.arguments.size() ? function.arguments[position] : Argument::number) {
    case Argument::memory:
      memory = scope.tie(memory, accessed_memory(scope, argument, sizes), TieReason::copied_bytes);
      break;
    case Argument::result: scope.tie(pointed_memory(scope, argument), memory, TieReason::assignment); break;
    case Argument::fill: require_zero_fill(scope, memory, argument); break;
    case Argument::divisor:
      for (const Expr *&size : sizes) {
        round_up = round_up_to(scope, argument, size);
        size = without_round_up(scope, size);
      }
      [[fallthrough]];
    case Argument::number: escape(scope, argument, "its size in bytes is also used as an alignment"); break;
    case Argument::size: break;
    }
  }
  if (llvm::is_contained({"calloc", "memset", "bzero"}, function.name)) note_zeroed(scope, memory);
  use_size(scope, memory, size_from(scope, sizes), function.purpose, site.location());
  if (round_up) scope.memory().size_uses.back().round_up = std::move(round_up);
  return {.slot = site.expr->getType()->isPointerType() ? memory : none};
}

/// qsort(base, count, size, comparison) and bsearch(key, base, ...) hand elements to the comparison.
Result sorting_call(Scope &scope, const CallSite &site) {
  SlotId slot;
  for (const Expr *pointer : site.arguments.drop_back(3))
    slot = scope.tie(slot, accessed_memory(scope, pointer, site.arguments.drop_back().take_back(2)),
                     TieReason::library_call);
  walk(scope, site.arguments.take_back(3).front());
  use_size(scope, slot, counts(scope, site.arguments.take_back(2).front()), Purpose::access, site.location());
  const Expr *named = site.arguments.back()->IgnoreParenCasts();
  const auto *comparison = dyn_cast_or_null<FunctionDecl>(named->getReferencedDeclOfCallee());
  if (comparison == nullptr || !scope.unit.text.is_project(comparison) || pattern_of(comparison) != nullptr ||
      !llvm::all_of(comparison->parameters(),
                    [](const ParmVarDecl *each) { return each->getType()->isVoidPointerType(); })) {
    if (comparison != nullptr && pattern_of(comparison) == nullptr)
      scope.pin(slot, "its comparison is cast to another type", site.location());
    walk(scope, site.arguments.back());
    return {.slot = scope.tie(slot, callback_contexts(scope), TieReason::function_pointer)};
  }
  scope.followed(named);
  scope.facts().functions[function_id(scope.unit, comparison)].polymorphic = false;
  for (const ParmVarDecl *parameter : comparison->parameters())
    scope.tie(use_slot(scope, parameter), slot, TieReason::argument);
  return {.slot = slot};
}

/// A thread's argument and its result pass through its start routine, which is a callback.
Result thread_call(Scope &scope, const CallSite &site) {
  for (const Expr *argument : site.arguments.drop_back()) walk(scope, argument);
  const Expr *last = site.arguments.back();
  scope.tie(callback_contexts(scope), storage(scope, last), TieReason::function_pointer);
  return {};
}

/// A sized `delete` must be told the size that was allocated.
Result releasing_call(Scope &scope, const CallSite &site) {
  const Expr *pointer = without_byte_casts(site.arguments.front());
  const bool sized = site.callee->getOverloadedOperator() != OO_None && site.arguments.size() > 1 &&
                     is_count(site.arguments[1]->getType());
  if (sized)
    use_size(scope, raw_memory(scope, pointer), counts(scope, site.arguments[1]), Purpose::access, site.location());
  else
    walk_condition(scope, pointer);
  for (const Expr *argument : site.arguments.drop_front(sized ? 2 : 1)) walk(scope, argument);
  return {};
}

Result aligning_call(Scope &scope, const CallSite &site) {
  const bool typed = !site.expr->getType()->isVoidPointerType();
  const SlotId memory = typed ? storage(scope, site.arguments.front()) : raw_memory(scope, site.arguments.front());
  scope.note_address(memory, AddressUse::promised);
  for (const Expr *argument : site.arguments.drop_front()) walk(scope, argument);
  return {.slot = memory};
}

} // namespace

SlotId accessed_memory(Scope &scope, const Expr *pointer, llvm::ArrayRef<const Expr *> sizes, std::uint64_t scale) {
  std::optional<std::uint64_t> bytes = scale;
  for (const Expr *size : sizes) {
    Expr::EvalResult known;
    if (bytes && !size->isValueDependent() && size->EvaluateAsInt(known, scope.unit.ast))
      *bytes *= known.Val.getInt().getLimitedValue();
    else
      bytes.reset();
  }
  const SlotId memory = raw_memory(scope, pointer);
  note_extent(scope, pointer, memory, bytes);
  return memory;
}

void require_zero_fill(Scope &scope, SlotId slot, const Expr *byte) {
  const auto *integer = dyn_cast<IntegerLiteral>(byte->IgnoreParenCasts());
  const auto *number = dyn_cast<FloatingLiteral>(byte->IgnoreParenCasts());
  if ((integer != nullptr && integer->getValue() == 0) || (number != nullptr && number->getValue().isZero())) return;
  scope.pin(slot, "memset fills it with bytes other than zero", byte->getExprLoc());
  walk(scope, byte);
}

std::optional<Result> memory_call(Scope &scope, const CallSite &site) {
  if (site.object != nullptr || site.name == nullptr || site.arguments.empty()) return std::nullopt;
  const std::string written = site.callee->getNameAsString();
  StringRef name = written;
  name.consume_front("__builtin_");
  // A library's own pair, such as kmp_malloc() and kmp_free(), has the names and the types of C's.
  if (site.callee->getNumParams() == 1) {
    const QualType parameter = site.callee->getParamDecl(0)->getType();
    const QualType result = site.callee->getReturnType();
    if (name.ends_with("_malloc") && parameter->isIntegerType() && result->isVoidPointerType()) name = "malloc";
    if (name.ends_with("_free") && parameter->isVoidPointerType() && result->isVoidType()) name = "free";
  }
  const auto is = [&](std::initializer_list<StringRef> names) { return llvm::is_contained(names, name); };
  if (is({"qsort", "bsearch"}) && site.arguments.size() >= 4) return sorting_call(scope, site);
  if (is({"pthread_create", "pthread_exit", "pthread_join"})) return thread_call(scope, site);
  if (is({"assume_aligned"})) return aligning_call(scope, site);
  if (is({"free", "_mm_free", "prefetch", "_mm_prefetch", "operator delete", "operator delete[]"}))
    return releasing_call(scope, site);
  if (const MemoryFunction *function = find_memory_function(name)) return listed_call(scope, site, *function);
  return std::nullopt;
}

} // namespace mixtune::analyze
