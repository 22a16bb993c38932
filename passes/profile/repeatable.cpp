#include "passes/profile/repeatable.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace mixtune {
namespace {

using namespace llvm;

/// Such as "sin", also for llvm.sin.f64 and for sinf.
StringRef wide_name(const Function &callee) {
  StringRef name = callee.getName();
  if (name.consume_front("llvm.")) return name.split('.').first;
  return callee.getReturnType()->isFloatTy() && name.ends_with("f") ? name.drop_back() : name;
}

/// The compiler knows ways to work out some calls, such as pow(x, 2), which differ from the library's in a last digit.
void call_library_in_fp64(CallInst &call, StringRef name) {
  IRBuilder<> builder(&call);
  SmallVector<Value *> arguments;
  SmallVector<Type *> types;
  for (Value *argument : call.args()) {
    arguments.push_back(argument->getType()->isFloatTy() ? builder.CreateFPExt(argument, builder.getDoubleTy())
                                                         : argument);
    types.push_back(arguments.back()->getType());
  }
  CallInst *wide = builder.CreateCall(
      call.getModule()->getOrInsertFunction(name, FunctionType::get(builder.getDoubleTy(), types, false)), arguments);
  wide->addFnAttr(Attribute::NoBuiltin);
  call.replaceAllUsesWith(builder.CreateFPCast(wide, call.getType()));
  call.eraseFromParent();
}

} // namespace

void make_repeatable(Function &function, const StringSet<> &math_functions) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    // `omp simd` and its kin allow a reduction in any order.
    instruction.setMetadata(LLVMContext::MD_loop, nullptr);
    auto *call = dyn_cast<CallInst>(&instruction);
    const Function *callee = call == nullptr ? nullptr : call->getCalledFunction();
    if (callee == nullptr || !callee->isDeclaration() ||
        !(call->getType()->isFloatTy() || call->getType()->isDoubleTy()))
      continue;
    // A complex float is passed as a vector.
    if (any_of(call->args(), [](const Use &argument) { return argument->getType()->isVectorTy(); })) continue;
    if (const StringRef name = wide_name(*callee); math_functions.contains(name)) call_library_in_fp64(*call, name);
  }
}

} // namespace mixtune
