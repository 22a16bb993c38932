#include "passes/analyze/walk/cuda/cuda.h"

#include "passes/analyze/walk/core/calls.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/cxx/templates.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/declarations/spelling.h"
#include "passes/analyze/walk/libraries/library.h"
#include "passes/analyze/walk/memory/allocation.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/counts.h"
#include "passes/analyze/walk/memory/records.h"
#include "passes/analyze/walk/memory/sizes.h"

#include <array>
#include <clang/AST/Attr.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// The runtime's calls that take buffers by themselves, with or without their sizes in bytes. Any other pins what it
/// gets.
constexpr std::array calls_without_size{"cudaFree", "cudaFreeHost", "cudaHostUnregister", "cudaGetSymbolAddress",
                                        "cudaHostGetDevicePointer"};
constexpr std::array calls_with_size{
    "cudaMalloc",       "cudaMallocHost",  "cudaMallocManaged", "cudaMallocFromPool", "cudaHostAlloc",
    "cudaHostRegister", "cudaMemcpy",      "cudaMemcpyPeer",    "cudaMemcpyToSymbol", "cudaMemcpyFromSymbol",
    "cudaMemset",       "cudaMemPrefetch", "cudaMemAdvise"};

/// With a default stream for each thread, the runtime's header renames its calls.
StringRef without_variant(StringRef name) {
  for (const char *suffix : {"_ptds", "_ptsz", "_v2", "Async"}) name.consume_back(suffix);
  return name;
}

bool stays_on_one_side(const Expr *argument) {
  const auto *kind = dyn_cast<DeclRefExpr>(argument->IgnoreParenImpCasts());
  return kind != nullptr &&
         llvm::is_contained({"cudaMemcpyDeviceToDevice", "cudaMemcpyHostToHost"}, plain_name(kind->getDecl()));
}

void note_transfer(Scope &scope, const CallSite &site, SlotId buffer) {
  if (llvm::any_of(site.arguments, stays_on_one_side)) return;
  const QualType type = without_byte_casts(site.arguments.front())->getType();
  std::vector<SlotId> slots = reachable_fields(scope, type);
  if (slots.empty() || scope.shape(type).has_slot()) slots.push_back(buffer);
  for (const SlotId slot : slots) scope.body().transfers.push_back({.slot = slot, .loop = scope.loop.id});
}

/// A device variable that is named in place of an address.
SlotId symbol_memory(Scope &scope, const Expr *symbol) {
  const ASTContext &ast = scope.unit.ast;
  return convert_pointer(scope, storage(scope, symbol), ast.getPointerType(symbol->getType()), ast.VoidPtrTy);
}

/// The buffers of a runtime call are its void pointers, and the parameters of its C++ form that have a template's type.
Result runtime_call(Scope &scope, const CallSite &site, bool sized) {
  const StringRef name = site.function_name();
  const bool allocates = name.starts_with("cudaMalloc") || name == "cudaHostAlloc";
  SlotId slot;
  std::vector<const Expr *> sizes;
  for (const auto [argument, parameter] : llvm::zip(site.arguments, site.callee->parameters()))
    if (is_named(parameter->getType(), "size_t") && !isa<CXXDefaultArgExpr>(argument)) sizes.push_back(argument);
  for (const auto [position, argument] : llvm::enumerate(site.arguments)) {
    const QualType pattern = pattern_type(site.callee, position);
    const QualType type = site.callee->getParamDecl(position)->getType();
    const bool buffer = pattern.isNull() || !pattern->isDependentType() ? scope.shape(type).opaque : true;
    if (isa<CXXDefaultArgExpr>(argument) || llvm::is_contained(sizes, argument)) continue;
    SlotId memory;
    if (!buffer)
      walk(scope, argument);
    else if (!sized && name.contains("Free"))
      walk_condition(scope, without_byte_casts(argument));
    else if (position == 0 && (allocates || name.contains("Get")))
      memory = pointed_memory(scope, argument);
    else if (type->isPointerType())
      memory = accessed_memory(scope, argument, llvm::ArrayRef(sizes).take_front());
    else
      memory = symbol_memory(scope, argument);
    slot = scope.tie(slot, memory, TieReason::copied_bytes);
  }
  // A second size is an offset into a symbol.
  for (const Expr *size : sizes)
    if (Counts bytes = counts(scope, size); !bytes.empty())
      use_size(scope, slot, std::move(bytes), allocates ? Purpose::allocation : Purpose::access, site.location());
  if (site.function_name().starts_with("cudaMemset")) require_zero_fill(scope, slot, site.arguments[1]);
  if (site.function_name().starts_with("cudaMemcpy")) note_transfer(scope, site, slot);
  return {};
}

Result make_vector(Scope &scope, const CallSite &site, const Spelling &type) {
  const SlotId slot = scope.fresh(site.expr);
  if (!respell_name(scope, site.name, slot, scope.facts().slots[slot].format,
                    {"make_" + type.fp32, "make_" + type.fp64}))
    scope.pin(slot, "it is made by a function whose name cannot be edited", site.location());
  for (const Expr *argument : site.arguments) store(scope, argument, slot, Fit::converts);
  return {.slot = slot};
}

/// __dmul_rn and its kin, which name their rounding.
std::optional<Result> rounded_call(Scope &scope, const CallSite &site) {
  const auto [stem, rounding] = site.function_name().rsplit("_r");
  constexpr std::array<std::tuple<StringRef, StringRef, Op>, 7> known{{{"__fadd", "__dadd", Op::add},
                                                                       {"__fsub", "__dsub", Op::add},
                                                                       {"__fmul", "__dmul", Op::multiply},
                                                                       {"__fmaf", "__fma", Op::multiply},
                                                                       {"__fdiv", "__ddiv", Op::divide},
                                                                       {"__frcp", "__drcp", Op::divide},
                                                                       {"__fsqrt", "__dsqrt", Op::sqrt}}};
  for (const auto &[narrow, wide, op] : known) {
    if (stem != narrow && stem != wide) continue;
    std::vector<NodeId> operands;
    for (const Expr *argument : site.arguments) operands.push_back(value(scope, argument));
    const Format format = scalar_format(site.expr->getType());
    const NodeId node = scope.add_node(op, format, site.expr, std::move(operands));
    const std::string ending = "_r" + rounding.str();
    scope.node(node).name = wide.str() + ending;
    scope.node(node).rigid =
        !respell_name(scope, site.name, node, format, {narrow.str() + ending, wide.str() + ending});
    return Result{.node = node};
  }
  return std::nullopt;
}

std::optional<Result> device_call(Scope &scope, const CallSite &site) {
  const StringRef name = site.function_name();
  if (const std::optional<Spelling> type = vector_spelling(site.expr->getType()); type && name.starts_with("make_"))
    return make_vector(scope, site, *type);
  if (!scope.shape(site.expr->getType()).has_numbers()) return std::nullopt;
  if (name == "__ldg" || name.starts_with("atomicAdd")) {
    const SlotId slot = storage(scope, site.arguments.front());
    if (name != "__ldg") keep_unpacked(scope, slot);
    if (site.arguments.size() > 1 && is_number(site.expr->getType()))
      scope.node(store(scope, site.arguments.back(), slot, Fit::converts)).memory = true;
    else if (site.arguments.size() > 1)
      scope.tie(slot, storage(scope, site.arguments.back()), TieReason::library_call);
    return Result{.slot = slot};
  }
  if (!name.starts_with("__shfl") || !is_number(site.expr->getType())) return rounded_call(scope, site);
  std::vector<NodeId> operands;
  for (const Expr *argument : site.arguments) {
    if (is_number(argument->getType()))
      operands.push_back(value(scope, argument));
    else
      walk(scope, argument);
  }
  return Result{.node = scope.add_node(Op::cheap, scalar_format(site.expr->getType()), site.expr, std::move(operands))};
}

bool is_dynamic_shared(const Decl *decl) {
  const auto *variable = dyn_cast<VarDecl>(decl);
  return variable != nullptr && variable->hasAttr<CUDASharedAttr>() && variable->hasExternalStorage();
}

SlotId shared_memory(Scope &scope, BodyId kernel) {
  return scope.shared_slot(shared::DynamicSharedMemory{kernel}, SlotKind::opaque, Format::follow);
}

} // namespace

std::optional<Result> cuda_call(Scope &scope, const CallSite &site) {
  const StringRef name = site.function_name();
  if (site.object != nullptr || site.name == nullptr || !top_namespace(site.callee).empty()) return std::nullopt;
  const bool sized = llvm::is_contained(calls_with_size, without_variant(name));
  if (sized || llvm::is_contained(calls_without_size, without_variant(name))) return runtime_call(scope, site, sized);
  return scope.unit.ast.getLangOpts().CUDA || name.starts_with("make_") ? device_call(scope, site) : std::nullopt;
}

bool declare_shared_memory(Scope &scope, const VarDecl *variable, SlotId slot) {
  if (!is_dynamic_shared(variable)) return false;
  const bool in_kernel = scope.current != nullptr && scope.current->hasAttr<CUDAGlobalAttr>();
  scope.tie(slot, shared_memory(scope, in_kernel ? scope.function : none), TieReason::same_storage);
  return true;
}

void walk_launch(Scope &scope, const CUDAKernelCallExpr *launch) {
  const CallExpr *configuration = launch->getConfig();
  const FunctionDecl *kernel = launch->getDirectCallee();
  for (const auto [position, argument] : llvm::enumerate(configuration->arguments())) {
    const auto *literal = dyn_cast<IntegerLiteral>(argument->IgnoreParenImpCasts());
    if (position != 2 || isa<CXXDefaultArgExpr>(argument) || (literal != nullptr && literal->getValue() == 0)) {
      walk(scope, argument);
      continue;
    }
    const FunctionDecl *definition = kernel == nullptr ? nullptr : kernel->getDefinition();
    SlotId memory = kernel == nullptr ? none : shared_memory(scope, function_id(scope.unit, kernel));
    if (definition == nullptr || llvm::none_of(definition->decls(), is_dynamic_shared))
      memory = scope.tie(memory, shared_memory(scope, none), TieReason::same_storage);
    use_size(scope, memory, counts(scope, argument), Purpose::allocation, argument->getExprLoc());
  }
}

} // namespace mixtune::analyze
