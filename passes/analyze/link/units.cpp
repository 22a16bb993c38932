// Turns classes of tied slots into the model's units.
#include "passes/analyze/link/arithmetic.h"
#include "passes/analyze/link/ids.h"
#include "passes/analyze/link/link.h"
#include "passes/analyze/link/packing.h"
#include "passes/analyze/link/tie_chains.h"

#include <algorithm>
#include <array>
#include <map>

namespace mixtune::analyze {
namespace {

/// A unit shows the pin that is hardest to lift.
std::ptrdiff_t firmness(const Pin &pin) {
  constexpr std::array order{PinKind::precaution, PinKind::unread, PinKind::interface, PinKind::necessary};
  return std::ranges::find(order, pin.kind) - order.begin();
}

class UnitMaker {
public:
  UnitMaker(const Facts &facts, Program program) : facts_(facts), program_(std::move(program)) {}

  Model run() && {
    withdraw_loop_changes(facts_, program_.body);
    model_.marks = find_marks(facts_, program_);
    model_.probes = gather_probes(facts_, program_);
    find_locals();
    list_originals();
    make_units();
    export_instances();
    link_locals();
    const Packing packing = find_packing(facts_, program_);
    describe_storage(facts_, program_, unit_of_, model_.units);
    model_.files = facts_.files;
    model_.aliases = facts_.aliases;
    model_.stored_records = facts_.stored_records;
    model_.functions = std::move(program_.functions);
    export_calls();
    model_.loops = std::move(program_.body.loops);
    export_variables();
    model_.ties = find_tie_chains(facts_, program_, unit_of_, pinned_at_);
    export_code();
    export_routines();
    export_working_copies();
    export_packing(packing);
    std::vector<std::string> signatures(facts_.functions.size());
    for (const BodyId f : facts_.functions.ids()) signatures[program_.function_of[f]] = facts_.functions[f].signature;
    name_variables(model_, signatures);
    return std::move(model_);
  }

private:
  /// A class that lies wholly within one copy of a cloned function and what that copy calls.
  struct Local {
    InstanceId instance = none;
    SlotId original = none; ///< The slot of the facts that users set.
  };

  [[nodiscard]] const Slot &slot(SlotId index) const { return facts_.slots[program_.base[index]]; }
  [[nodiscard]] FunctionId function_of(InstanceId instance) const { return program_.instances[instance].function; }

  void find_locals() {
    // Instances are numbered with callers first, so the lowest is the outermost; `none` is lower still.
    std::map<SlotId, InstanceId> outermost;
    for (const SlotId s : program_.base.ids()) {
      if (slot(s).proxied != none || slot(s).kind == SlotKind::count) continue;
      InstanceId &instance = outermost.try_emplace(program_.find(s), program_.instance_of[s]).first->second;
      instance = std::min(instance, program_.instance_of[s]);
    }
    std::map<SlotId, std::vector<SlotId>> members;
    for (const SlotId s : program_.base.ids()) {
      const InstanceId instance = program_.instance_of[s];
      if (instance == none || slot(s).variable == none) continue;
      const InstanceId outer = outermost[program_.find(s)];
      if (outer != none && function_of(instance) == function_of(outer)) members[program_.find(s)].push_back(s);
    }
    for (const auto &[storage, slots] : members) {
      const InstanceId instance = outermost[storage];
      const bool cloned = !program_.functions[function_of(instance)].declarations.empty();
      if (!cloned || std::ranges::any_of(slots, [&](SlotId s) { return program_.instance_of[s] != instance; }))
        continue;
      locals_[storage] = {instance, program_.base[slots.front()]};
      for (const SlotId s : slots) {
        followed_.emplace(program_.base[s], program_.base[slots.front()]);
      }
    }
  }

  /// A variable that exists only in copies is listed with the unit of one of them, an unpinned one if there is any.
  void list_originals() {
    for (const auto &[original, first] : followed_) program_.tie(original, first, TieReason::same_function);
    for (const SlotPin &pin : program_.body.pins) {
      if (pin.pin.kind == PinKind::precaution) precautions_.try_emplace(program_.find(pin.slot), pin.pin);
      const auto [kept, is_new] = pins_.try_emplace(program_.find(pin.slot), pin.pin);
      if (!is_new && firmness(pin.pin) <= firmness(kept->second)) continue;
      kept->second = pin.pin;
      pinned_at_[kept->first] = pin.slot;
    }
    // A working copy has a variable of its own, so the parameter stands for what callers pass.
    std::set<SlotId> copied;
    for (const WorkerFacts &worker : program_.workers)
      copied.insert(worker.copied_parameters.begin(), worker.copied_parameters.end());
    for (const SlotId s : program_.base.ids()) {
      if (program_.instance_of[s] == none || slot(s).variable == none || followed_.contains(program_.base[s]) ||
          copied.contains(s))
        continue;
      const auto local = locals_.find(program_.find(s));
      const SlotId listed = local == locals_.end() ? s : local->second.original;
      SlotId &chosen = listed_with_.try_emplace(program_.base[s], listed).first->second;
      if (pins_.contains(program_.find(chosen))) chosen = listed;
    }
  }

  void make_units() {
    unit_of_.assign(program_.base.size(), none);
    for (const SlotId s : program_.base.ids()) {
      if (slot(s).kind != SlotKind::number && slot(s).kind != SlotKind::compute) continue;
      const SlotId storage = program_.find(s);
      const bool unused = program_.instance_of[s] == none && slot(s).owner != none && !followed_.contains(s) &&
                          program_.functions[program_.function_of[slot(s).owner]].instances.size() > 1;
      if (unused && !slot(s).leaked) continue;
      if (unit_of_[storage] == none) {
        const auto pin = pins_.find(storage);
        unit_of_[storage] =
            model_.units.add({slot(s).format, pin == pins_.end() ? std::nullopt : std::optional(pin->second)});
        if (precautions_.contains(storage) && pin->second.guards_other_code())
          model_.units.back().precaution = precautions_.at(storage);
      }
      Unit &unit = model_.units[unit_of_[storage]];
      if (unit.original != slot(s).format) unit.pin = Pin{"its storage is used as both fp32 and fp64"};
    }
  }

  void link_locals() {
    std::map<UnitId, std::optional<Pin>> common_pins;
    for (const auto &[storage, local] : locals_) {
      Unit &copy = model_.units[unit(storage)];
      copy.follows = unit(local.original);
      model_.instances[local.instance].locals.push_back(unit(storage));
      std::optional<Pin> &common = common_pins.try_emplace(copy.follows, copy.pin).first->second;
      if (!copy.pin) common.reset();
      if (common && firmness(*copy.pin) > firmness(*common) && copy.pin->is_liftable()) common = copy.pin;
      if (precautions_.contains(storage)) model_.units[copy.follows].precaution = precautions_.at(storage);
    }
    // A pin that every copy has moves to the original, where users can see and lift it.
    for (const auto &[original, pin] : common_pins) model_.units[original].pin = pin;
    for (Unit &copy : model_.units)
      if (copy.follows != none && model_.units[copy.follows].pin && copy.pin && copy.pin->is_liftable())
        copy.pin.reset();
  }

  [[nodiscard]] UnitId unit(SlotId s) const { return s == none ? none : unit_of_[program_.find(s)]; }

  void export_calls() {
    for (const CallId call : program_.calls.ids()) {
      program_.calls[call].compute = unit(program_.call_computes[call]);
      if (!program_.unbuilt_calls.contains(call)) model_.calls.push_back(program_.calls[call]);
    }
  }

  void export_instances() {
    for (const InstanceFacts &facts : program_.instances) {
      Instance instance{facts.function};
      for (const SlotId buffer : facts.buffers)
        if (unit(buffer) != none) instance.buffers.push_back(unit(buffer));
      model_.instances.add(std::move(instance));
    }
  }

  void export_variables() {
    for (auto [variable, home, function] : facts_.variables) {
      const auto listed = listed_with_.find(home);
      variable.unit = unit(listed == listed_with_.end() ? home : listed->second);
      if (function != none) variable.function = program_.function_of[function];
      if (std::optional<Pin> &pin = model_.units[variable.unit].pin; pin && pin->place.file == none)
        pin->place = variable.place;
      model_.variables.push_back(std::move(variable));
    }
  }

  /// Storage that is used in two formats is pinned, and its unit has only one of them.
  [[nodiscard]] UnitId unit_in(SlotId slot, Format format) const {
    return unit(slot) != none && model_.units[unit(slot)].original == format ? unit(slot) : none;
  }

  [[nodiscard]] Subject export_subject(const SubjectFact &subject, Format format) const {
    if (const auto *node = std::get_if<NodeId>(&subject)) return *node;
    if (const auto *alias = std::get_if<AliasId>(&subject)) return *alias;
    const UnitId found = unit_in(id_in<SlotId>(subject), format);
    return found == none ? Subject() : found;
  }

  void export_code() {
    model_.nodes.reserve(program_.body.operations.size());
    for (Operation &operation : program_.body.operations) {
      Node &node = model_.nodes.emplace_back(std::move(operation.node));
      node.unit = unit_in(operation.slot, node.original);
      node.compute = unit(operation.compute);
      if (operation.named != none) node.variable = facts_.slots[operation.named].variable;
      if (operation.slot != none && node.unit == none) node.op = node.op == Op::load ? Op::fixed : Op::sink;
    }
    for (const TransferFact &transfer : program_.body.transfers)
      model_.transfers.push_back({unit(transfer.slot), transfer.instance, transfer.loop});
    for (SiteFact &site : program_.body.sites)
      model_.sites.push_back({site.range, export_subject(site.subject, site.original),
                              export_subject(site.other, site.original), site.original, site.instance,
                              std::move(site.form)});
  }

  void export_routines() {
    for (RoutineFact &routine : program_.body.routines)
      if (routine.call.node != none && model_.nodes[routine.call.node].op == Op::library &&
          !model_.nodes[routine.call.node].unbuilt)
        model_.routine_calls.push_back(std::move(routine.call));
  }

  void export_working_copies() {
    for (const WorkerFacts &worker : program_.workers) {
      WorkingCopy &function = model_.working_copies.emplace_back(worker.offer.text);
      function.result = unit(worker.offer.result);
      for (const CopyOffer::Buffer &buffer : worker.offer.buffers) {
        Extent &extent = function.extents.emplace_back(buffer.extent);
        extent.source = unit(buffer.parameter);
        extent.copy = unit(buffer.copy);
      }
    }
  }

  /// Until here, what is stored in 16 bits has passed for fp32.
  void export_packing(const Packing &packing) {
    for (const SlotId s : program_.base.ids()) {
      if (unit_of_[s] == none) continue;
      Unit &unit = model_.units[unit_of_[s]];
      if (const auto stored = packing.stored.find(s); stored != packing.stored.end())
        unit.original = stored->second;
      else
        unit.packable = packing.possible.contains(s);
    }
    const auto repack = [&](UnitId unit, Format &original) {
      if (unit != none && is_packed(model_.units[unit].original)) original = model_.units[unit].original;
    };
    for (Node &node : model_.nodes) repack(node.unit, node.original);
    for (Site &site : model_.sites) repack(id_in<UnitId>(site.subject), site.original);
    std::erase_if(model_.sites, [&](const Site &site) {
      if (!site.is<site::Load, site::Store, site::Update>()) return false;
      const UnitId unit = model_.nodes[std::get<NodeId>(site.subject)].unit;
      return unit == none || !model_.units[unit].packable;
    });
  }

  const Facts &facts_;
  Program program_;
  Model model_;
  std::map<SlotId, Local> locals_;         ///< By class.
  std::multimap<SlotId, SlotId> followed_; ///< Slots of the facts that locals follow, each with one that it is tied to.
  std::map<SlotId, SlotId> listed_with_;   ///< By slot of the facts.
  std::map<SlotId, Pin> pins_;             ///< By class.
  std::map<SlotId, Pin> precautions_;      ///< By class.
  std::map<SlotId, SlotId> pinned_at_;     ///< By class: the slot that has that pin.
  List<UnitId, SlotId> unit_of_;           ///< By class.
};

} // namespace

Model make_model(const Facts &facts, Program program) { return UnitMaker(facts, std::move(program)).run(); }

} // namespace mixtune::analyze
