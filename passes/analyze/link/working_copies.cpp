#include "passes/analyze/link/working_copies.h"

namespace mixtune::analyze {
namespace {

class CopyChooser {
public:
  CopyChooser(const Facts &facts, const Program &program) : facts_(facts), program_(program) {
    for (const SlotPin &pin : program.body.pins) {
      pinned_.insert(program.find(pin.slot));
      if (pin.pin.kind != PinKind::precaution) shared_.insert(program.find(pin.slot));
    }
    for (const SlotId slot : program.base.ids())
      if (program.instance_of[slot] != none) copies_.emplace(program.base[slot], slot);
  }

  [[nodiscard]] CopiedParameters run() const {
    std::map<BodyId, std::vector<SlotId>> offered;
    for (const BodyId f : facts_.functions.ids())
      if (std::vector<SlotId> parameters = copyable(f); !parameters.empty()) offered[f] = std::move(parameters);
    // The outermost function converts least often.
    std::set<BodyId> called;
    for (const auto &[f, parameters] : offered) add_callees(f, called);
    CopiedParameters chosen;
    for (const auto &[f, parameters] : offered)
      if (!called.contains(f)) chosen.insert(parameters.begin(), parameters.end());
    return chosen;
  }

private:
  /// The slot's class in each instance.
  [[nodiscard]] std::vector<SlotId> classes(SlotId slot) const {
    std::vector<SlotId> found;
    for (auto [copy, end] = copies_.equal_range(slot); copy != end; ++copy)
      found.push_back(program_.find(copy->second));
    return found.empty() ? std::vector{program_.find(slot)} : found;
  }

  [[nodiscard]] bool is_pinned(SlotId slot) const {
    return std::ranges::all_of(classes(slot), [&](SlotId each) { return pinned_.contains(each); });
  }

  /// Memory that code outside has seen may have any other name.
  [[nodiscard]] bool may_overlap(const CopyOffer::Buffer &buffer, const CopyOffer::Neighbour &neighbour) const {
    if (!buffer.extent.written && !neighbour.written) return false;
    return std::ranges::any_of(classes(neighbour.slot), [&](SlotId each) {
      return std::ranges::count(classes(buffer.parameter), each) > 0 ||
             (!neighbour.one_number && shared_.contains(each));
    });
  }

  [[nodiscard]] std::vector<SlotId> copyable(BodyId f) const {
    const FunctionFacts &function = facts_.functions[f];
    if (!function.offer || !function.polymorphic || function.unprototyped ||
        !facts_.files[function.offer->text.body.file].editable)
      return {};
    const Function &linked = program_.functions[program_.function_of[f]];
    const auto calls_it = [&](const Call &call) { return call.callee == linked.instances.front(); };
    // All calls will share one instance, which must not tie buffers that could have differed.
    const auto is_free_buffer = [&](SlotId slot) {
      const VariableId variable = facts_.slots[slot].variable;
      return variable != none && facts_.variables[variable].variable.buffer && !is_pinned(slot);
    };
    if (std::ranges::none_of(program_.calls, calls_it) ||
        (linked.instances.size() > 1 && std::ranges::any_of(function.exposed, is_free_buffer)))
      return {};
    std::vector<SlotId> parameters;
    for (const CopyOffer::Buffer &buffer : function.offer->buffers)
      if (buffer.stores_known && is_pinned(buffer.parameter) && !facts_.slots[buffer.parameter].leaked &&
          std::ranges::none_of(function.offer->neighbours, [&](const auto &each) { return may_overlap(buffer, each); }))
        parameters.push_back(buffer.parameter);
    return parameters;
  }

  void add_callees(BodyId f, std::set<BodyId> &called) const {
    for (const CallFact &call : facts_.functions[f].body.calls)
      if (called.insert(call.callee).second) add_callees(call.callee, called);
  }

  const Facts &facts_;
  const Program &program_;
  std::set<SlotId> pinned_; ///< Classes.
  std::set<SlotId> shared_; ///< Those of them whose pin is more than a precaution.
  std::multimap<SlotId, SlotId> copies_;
};

} // namespace

CopiedParameters choose_copies(const Facts &facts, const Program &program) { return CopyChooser(facts, program).run(); }

void accept_copies(const CopiedParameters &parameters, Facts &facts) {
  for (FunctionFacts &function : facts.functions) {
    if (!function.offer) continue;
    for (CopyOffer::Buffer &buffer : function.offer->buffers) {
      if (!parameters.contains(buffer.parameter)) continue;
      VariableFact copy = facts.variables[facts.slots[buffer.parameter].variable];
      copy.variable.name += "#copy";
      copy.variable.kind = VariableKind::local;
      copy.slot = buffer.copy =
          facts.slots.add({.format = Format::fp64, .variable = VariableId(facts.variables.size())});
      facts.variables.add(std::move(copy));
      function.offer->accepted = function.clonable = true;
      function.function.declarations = {function.offer->definition};
    }
  }
}

bool drop_useless_copies(const Facts &facts, const Program &program, CopiedParameters &parameters) {
  std::set<SlotId> useless;
  for (const SlotPin &pin : program.body.pins) useless.insert(program.find(pin.slot));
  // A copy is aligned only as malloc aligns it.
  for (const AddressFact &address : program.body.memory.addresses)
    if (address.use == AddressUse::promised) useless.insert(program.find(address.slot));
  const std::size_t before = parameters.size();
  for (const FunctionFacts &function : facts.functions)
    for (const CopyOffer::Buffer &buffer : function.offer ? function.offer->buffers : std::vector<CopyOffer::Buffer>())
      if (buffer.copy != none &&
          (!function.clonable || !function.polymorphic || useless.contains(program.find(buffer.copy))))
        parameters.erase(buffer.parameter);
  return parameters.size() < before;
}

} // namespace mixtune::analyze
