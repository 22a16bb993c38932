#include "passes/profile/instrument.h"

#include "runtime/profile.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace mixtune {
namespace {

using namespace llvm;

bool is_real(const Value *value) { return value->getType()->isFloatTy() || value->getType()->isDoubleTy(); }

/// The C++ library is never tuned, and counting in its accessors would cost more than all else.
bool is_library(const Function *function) {
  if (function == nullptr) return false;
  const DISubprogram *source = function->getSubprogram();
  return function->isIntrinsic() || (source != nullptr && source->getFilename().contains("/include/c++/"));
}

mixtune_site_kind kind_of(const Instruction &instruction) {
  switch (instruction.getOpcode()) {
  case Instruction::Load: return mixtune_site_load;
  case Instruction::FAdd:
  case Instruction::FSub: return mixtune_site_add;
  case Instruction::FMul: return mixtune_site_multiply;
  case Instruction::FDiv: return mixtune_site_divide;
  default: return mixtune_site_other;
  }
}

struct Observation {
  mixtune_site_kind kind;
  Value *value; ///< Null when only the count matters.
  const DILocation *location;
};

std::vector<Observation> find_observations(BasicBlock &block) {
  std::vector<Observation> observations;
  for (Instruction &instruction : block) {
    const DILocation *location = instruction.getDebugLoc().get();
    if (location == nullptr || location->getLine() == 0) continue;
    const std::size_t before = observations.size();
    auto *store = dyn_cast<StoreInst>(&instruction);
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (store != nullptr && is_real(store->getValueOperand()))
      observations.push_back({mixtune_site_store, store->getValueOperand(), location});
    else if (is_real(&instruction) && !instruction.isTerminator())
      observations.push_back({kind_of(instruction), &instruction, location});
    else if (isa<FCmpInst, MemTransferInst>(instruction) ||
             (call != nullptr && (is_real(call) || !is_library(call->getCalledFunction()))))
      observations.push_back({mixtune_site_count, nullptr, location});

    // Taking the address of a local would keep it out of registers.
    Value *address = getLoadStorePointerOperand(&instruction);
    if (observations.size() > before && address != nullptr && !isa<AllocaInst>(address) && !isa<Constant>(address))
      observations.push_back({mixtune_site_address, address, location});
  }
  return observations;
}

/// A local only holds what was stored to it, and a store mostly has the value of an operation that is observationd
/// itself.
bool needs_extremes(const Observation &observation) {
  if (observation.kind >= mixtune_site_count) return false;
  if (observation.kind == mixtune_site_store) return !isa<BinaryOperator>(observation.value);
  const auto *load = dyn_cast<LoadInst>(observation.value);
  return load == nullptr || !isa<AllocaInst>(load->getPointerOperand());
}

bool passes_pointers(const FunctionType &type) {
  return any_of(type.params(), [](const Type *parameter) { return parameter->isPointerTy(); });
}

/// The calls that may hand their callee a buffer.
std::vector<CallBase *> find_calls(Function &function) {
  std::vector<CallBase *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction); call != nullptr && call->getDebugLoc() &&
                                                       !is_library(call->getCalledFunction()) &&
                                                       passes_pointers(*call->getFunctionType()))
      calls.push_back(call);
  return calls;
}

/// A block that ends by calling exit() must be counted before the call.
Instruction *last_reached(BasicBlock &block) {
  Instruction *before = block.getTerminator()->getPrevNode();
  const bool exits =
      isa<UnreachableInst>(block.getTerminator()) && isa_and_nonnull<CallInst>(before) && !is_real(before);
  return exits ? before : block.getTerminator();
}

class Instrumenter {
public:
  explicit Instrumenter(Module &module)
      : module_(module), builder_(module.getContext()), pointer_(builder_.getPtrTy()),
        rarely_(MDBuilder(module.getContext()).createUnlikelyBranchWeights()),
        attach_(declare("mixtune_profile_attach", pointer_, {pointer_})),
        sample_(declare("mixtune_profile_sample", builder_.getVoidTy(),
                        {pointer_, builder_.getInt32Ty(), pointer_, pointer_})),
        descriptor_(define(Constant::getNullValue(
            StructType::get(ArrayType::get(builder_.getInt32Ty(), 3), pointer_, pointer_, pointer_)))),
        thread_countdowns_(define(Constant::getNullValue(pointer_))),
        caller_(cast<GlobalVariable>(module.getOrInsertGlobal("mixtune_profile_caller", pointer_))) {
    caller_->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
    thread_countdowns_->setThreadLocal(true);
  }

  void add(Function &function) {
    std::vector<std::pair<Instruction *, std::vector<Observation>>> blocks;
    std::size_t most = 0;
    for (BasicBlock &block : function) {
      std::vector<Observation> observations = find_observations(block);
      most = std::max(most, observations.size());
      if (!observations.empty() && block.getTerminatingMustTailCall() == nullptr)
        blocks.emplace_back(last_reached(block), std::move(observations));
    }
    if (blocks.empty()) return;
    const std::vector<CallBase *> calls = find_calls(function);
    builder_.SetInsertPointPastAllocas(&function);
    builder_.SetCurrentDebugLocation({}); // Or it would keep the last function's.
    Value *values = builder_.CreateAlloca(builder_.getDoubleTy(), builder_.getInt32(most));
    Value *countdowns = find_countdowns();
    Value *extremes = builder_.CreateLoad(pointer_, builder_.CreateGEP(pointer_, countdowns, builder_.getInt64(-1)));
    Value *caller = passes_pointers(*function.getFunctionType()) ? take_caller() : Constant::getNullValue(pointer_);
    for (const auto &[end, observations] : blocks) {
      builder_.SetInsertPoint(end);
      for (std::size_t i = 0; i < observations.size(); ++i)
        if (needs_extremes(observations[i])) track_extremes(observations[i].value, extremes, first_site_.back() + i);
      count_block(end, observations, countdowns, values, caller);
    }
    for (CallBase *call : calls) announce(*call, countdowns);
    ++functions_;
  }

  /// Fills in the mixtune_module.
  void finish() {
    LLVMContext &context = module_.getContext();
    const std::vector<std::uint32_t> sizes{static_cast<std::uint32_t>(first_site_.size() - 1), first_site_.back(),
                                           static_cast<std::uint32_t>(names_.size())};
    descriptor_->setInitializer(ConstantStruct::getAnon(
        {ConstantDataArray::get(context, sizes), define(ConstantDataArray::get(context, first_site_)),
         define(ConstantDataArray::get(context, sites_)), define(ConstantDataArray::getString(context, names_))}));
  }

private:
  FunctionCallee declare(StringRef name, Type *result, ArrayRef<Type *> parameters) {
    const AttributeList attributes =
        AttributeList::get(module_.getContext(), AttributeList::FunctionIndex, {Attribute::NoUnwind, Attribute::Cold});
    return module_.getOrInsertFunction(name, FunctionType::get(result, parameters, false), attributes);
  }

  GlobalVariable *define(Constant *value) {
    return new GlobalVariable(module_, value->getType(), false, GlobalValue::PrivateLinkage, value, "mixtune.profile");
  }

  /// This thread's countdowns, which the runtime makes on first use.
  Value *find_countdowns() {
    Instruction *rest = &*builder_.GetInsertPoint();
    // Locals must stay in the entry block to reach registers.
    for (Instruction &instruction : make_early_inc_range(make_range(rest->getIterator(), rest->getParent()->end())))
      if (auto *local = dyn_cast<AllocaInst>(&instruction); local != nullptr && local->isStaticAlloca())
        local->moveBefore(*rest->getParent(), rest->getIterator());
    Value *cell = builder_.CreateThreadLocalAddress(thread_countdowns_);
    Value *missing = builder_.CreateIsNull(builder_.CreateLoad(pointer_, cell));
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(missing, rest, false, rarely_));
    builder_.CreateStore(builder_.CreateCall(attach_, {descriptor_}), cell);
    builder_.SetInsertPoint(rest);
    return builder_.CreateLoad(pointer_, cell);
  }

  /// It is cleared, so that a function that a library calls back charges nobody.
  Value *take_caller() {
    Value *cell = builder_.CreateThreadLocalAddress(caller_);
    Value *caller = builder_.CreateLoad(pointer_, cell);
    builder_.CreateStore(Constant::getNullValue(pointer_), cell);
    return caller;
  }

  /// The call gets a block of its own, which only its callee's samples count down.
  void announce(CallBase &call, Value *countdowns) {
    builder_.SetInsertPoint(&call);
    builder_.CreateStore(builder_.CreateConstGEP1_32(builder_.getInt64Ty(), countdowns, first_site_.size() - 1),
                         builder_.CreateThreadLocalAddress(caller_));
    first_site_.push_back(first_site_.back() + 1);
    add_site(mixtune_site_callee, *call.getDebugLoc());
  }

  void add_site(mixtune_site_kind kind, const DILocation &location) {
    sites_.insert(sites_.end(), {kind, functions_, name_offset(location), location.getLine(), location.getColumn()});
  }

  /// One maximum updates both halves of a mixtune_extremes. Adding 2^63 - 1 to the bits of a magnitude negates it,
  /// and turns zero into a NaN, which loses every comparison.
  void track_extremes(Value *value, Value *extremes, std::size_t site) {
    constexpr std::uint64_t all_but_sign = (std::uint64_t{1} << 63) - 1;
    auto *reals = FixedVectorType::get(builder_.getDoubleTy(), 2);
    Value *both = builder_.CreateVectorSplat(2, as_double(value));
    Value *sizes = builder_.CreateAnd(builder_.CreateBitCast(both, VectorType::getInteger(reals)), all_but_sign);
    Value *shift = ConstantDataVector::get(module_.getContext(), ArrayRef<std::uint64_t>{0, all_but_sign});
    Value *seen = builder_.CreateBitCast(builder_.CreateAdd(sizes, shift), reals);
    Value *cell = builder_.CreateConstGEP1_64(reals, extremes, site);
    Value *known = builder_.CreateLoad(reals, cell);
    builder_.CreateStore(builder_.CreateSelect(builder_.CreateFCmpOGT(seen, known), seen, known), cell);
  }

  void count_block(Instruction *end, const std::vector<Observation> &observations, Value *countdowns, Value *values,
                   Value *caller) {
    const std::size_t block = first_site_.size() - 1;
    first_site_.push_back(first_site_.back() + observations.size());
    builder_.SetInsertPoint(end);
    Value *countdown = builder_.CreateConstGEP1_32(builder_.getInt64Ty(), countdowns, block);
    Value *left = builder_.CreateSub(builder_.CreateLoad(builder_.getInt64Ty(), countdown), builder_.getInt64(1));
    builder_.CreateStore(left, countdown);
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(builder_.CreateIsNull(left), end, false, rarely_));
    for (std::size_t i = 0; i < observations.size(); ++i) {
      const Observation &observation = observations[i];
      builder_.CreateStore(as_double(observation.value),
                           builder_.CreateConstGEP1_32(builder_.getDoubleTy(), values, i));
      add_site(observation.kind, *observation.location);
    }
    builder_.CreateCall(sample_, {countdowns, builder_.getInt32(block), values, caller});
  }

  Value *as_double(Value *value) {
    Type *real = builder_.getDoubleTy();
    if (value == nullptr) return ConstantFP::get(real, 0.0);
    if (is_real(value)) return builder_.CreateFPExt(value, real);
    return builder_.CreateSIToFP(builder_.CreatePtrToInt(value, builder_.getInt64Ty()), real);
  }

  std::uint32_t name_offset(const DILocation &location) {
    std::string path = location.getFilename().str();
    if (!sys::path::is_absolute(path)) path = location.getDirectory().str() + '/' + path;
    const auto [entry, is_new] = offsets_.try_emplace(path, names_.size());
    if (is_new) names_ += path + '\0';
    return entry->second;
  }

  Module &module_;
  IRBuilder<> builder_;
  PointerType *pointer_;
  MDNode *rarely_;
  FunctionCallee attach_;
  FunctionCallee sample_;
  GlobalVariable *descriptor_;
  GlobalVariable *thread_countdowns_;
  GlobalVariable *caller_;
  std::uint32_t functions_ = 0;
  std::vector<std::uint32_t> first_site_{0};
  std::vector<std::uint32_t> sites_; ///< The fields of each mixtune_site in turn.
  std::string names_;
  StringMap<std::uint32_t> offsets_;
};

} // namespace

void instrument(Module &module) {
  Instrumenter instrumenter(module);
  for (Function &function : module)
    if (!function.isDeclaration() && !is_library(&function) && !function.hasFnAttribute(Attribute::Naked))
      instrumenter.add(function);
  instrumenter.finish();
}

} // namespace mixtune
