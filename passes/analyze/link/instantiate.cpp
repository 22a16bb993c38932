// Copies each function's facts once for each set of buffers that it serves. This is what keeps apart the buffers that
// pass through one allocator, one template or one kernel.
#include "passes/analyze/link/link.h"
#include "passes/analyze/link/specialise.h"

#include <algorithm>
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <map>

namespace mixtune::analyze {
namespace {

// Past these limits calls share an instance, which ties their buffers together.
constexpr std::size_t most_copied_facts_per_function = 20'000;
constexpr std::size_t most_copied_facts = 1'000'000;

std::size_t fact_count(const FunctionFacts &function) {
  return 1 + function.slots.size() + function.body.operations.size() + function.body.sites.size();
}

bool has_worker(const FunctionFacts &function) {
  return function.offer && function.offer->accepted && function.clonable && function.polymorphic;
}

/// The worker is static and has no prototype, so what binds the function's signature does not bind it.
Body worker_body(const FunctionFacts &function) {
  Body body = function.body;
  std::erase_if(body.sites, [&](const SiteFact &site) {
    return std::ranges::any_of(function.prototypes, [&](const Range &text) { return text.contains(site.range); });
  });
  std::erase_if(body.pins, [&](const SlotPin &pin) {
    return pin.of_signature && std::ranges::any_of(function.offer->buffers, [&](const CopyOffer::Buffer &buffer) {
             return buffer.copy != none && buffer.parameter == pin.slot;
           });
  });
  return body;
}

/// Another build may define the function, with the same typedefs, so their uses are left alone.
void follow_aliases(Body &body) {
  for (SiteFact &site : body.sites)
    if (site.alias() != none) site.subject = site.alias();
}

/// One text can be two functions, as where a macro makes it static in some files. They must agree on every format.
void refuse_shared_clones(Facts &facts) {
  std::map<std::pair<int, int>, FunctionFacts *> by_name;
  for (FunctionFacts &function : facts.functions)
    for (const Declaration &declaration : function.function.declarations)
      if (FunctionFacts *first =
              by_name.try_emplace({declaration.text.file, declaration.name_end}, &function).first->second;
          first != &function)
        first->clonable = function.clonable = false;
}

/// Callers before callees. A function that a cycle of calls returns to gets one instance only.
std::vector<BodyId> call_order(Facts &facts) {
  enum class Mark : std::uint8_t { fresh, open, done };
  std::vector<Mark> marks(facts.functions.size());
  std::vector<BodyId> order;
  const auto visit = [&](const auto &self, BodyId function) -> void {
    if (marks[function] == Mark::open) facts.functions[function].polymorphic = false;
    if (marks[function] != Mark::fresh) return;
    marks[function] = Mark::open;
    for (const CallFact &call : facts.functions[function].body.calls) self(self, call.callee);
    marks[function] = Mark::done;
    order.push_back(function);
  };
  for (const BodyId function : facts.functions.ids()) visit(visit, function);
  std::ranges::reverse(order);
  return order;
}

class Instantiator {
public:
  explicit Instantiator(Facts &facts) : facts_(facts), pending_(facts.functions.size()) {
    for (const SlotId slot : facts.slots.ids()) program_.base.add(slot);
    program_.instance_of.assign(facts.slots.size(), none);
    program_.function_of.resize(facts.functions.size());
    program_.classes.grow(facts.slots.size());
  }

  Program run() && {
    refuse_shared_clones(facts_);
    find_retained();
    append(facts_.outside, {});
    const std::vector<BodyId> order = call_order(facts_);
    specialised_ = find_specialised(facts_, order);
    for (const BodyId function : order) add_function(function);
    // Recursive calls arrive after their callee has been placed.
    for (const BodyId function : facts_.functions.ids())
      for (const PendingCall &call : pending_[function])
        connect(call, {.instance = program_.functions[program_.function_of[function]].instances.front()});
    for (auto &[call, site] : callee_names_) {
      const InstanceId callee = program_.calls[call].callee;
      site.form = site::Callee{callee};
      if (!program_.functions[program_.instances[callee].function].declarations.empty())
        program_.body.sites.push_back(std::move(site));
    }
    return std::move(program_);
  }

private:
  struct PendingCall {
    CallId call;
    std::vector<Link> links;
    bool only_numbers = false;
    Tags tags;
  };

  /// Where one instance's facts go. With no `first_slot`, it uses the slots of the facts themselves.
  struct Placement {
    BodyId function;
    InstanceId instance;
    SlotId first_slot;
    Tags tags;
  };

  [[nodiscard]] SlotId place(SlotId slot, const Placement &at) const {
    const bool copied = slot != none && at.first_slot != none && facts_.slots[slot].owner == at.function;
    return copied ? SlotId(at.first_slot + facts_.slots[slot].index) : slot;
  }

  /// A number that is handed over beside buffers, such as a norm, is not worth a copy of the function.
  void tie_single_numbers(const std::vector<PendingCall> &calls) {
    std::map<SlotId, SlotId> first_proxy;
    for (const PendingCall &call : calls) {
      if (std::ranges::none_of(call.links, [](const Link &link) { return link.buffer && !link.one_number; })) continue;
      for (const Link &link : call.links) {
        const SlotId parameter = facts_.slots[program_.base[link.proxy]].proxied;
        if (link.one_number)
          program_.tie(link.proxy, first_proxy.try_emplace(parameter, link.proxy).first->second,
                       TieReason::same_function, program_.calls[call.call].place);
      }
    }
  }

  /// A function of numbers has an instance for each line that calls it, and for each copy of such a caller.
  using Line = std::tuple<int, int, int>;
  [[nodiscard]] Line line_of(const PendingCall &pending) const {
    if (!pending.only_numbers) return {};
    const Call &call = program_.calls[pending.call];
    return {call.place.file, call.place.line, of_numbers_.contains(call.caller) ? call.caller : InstanceId()};
  }

  std::vector<std::vector<PendingCall>> group_calls(BodyId f) {
    const FunctionFacts &function = facts_.functions[f];
    if (!function.templated) tie_single_numbers(pending_[f]);
    const bool may_differ = function.defined && function.polymorphic && !function.unprototyped &&
                            (function.clonable || function.templated || function.opaque) && !has_worker(function);
    const std::size_t room = std::min(most_copied_facts_per_function, most_copied_facts - copied_facts_);
    const std::size_t limit = may_differ ? std::max<std::size_t>(1, room / fact_count(function)) : 1;
    std::map<std::pair<std::vector<SlotId>, Line>, std::size_t> by_use;
    std::vector<std::vector<PendingCall>> groups(1);
    for (PendingCall &call : std::exchange(pending_[f], {})) {
      std::vector<SlotId> buffers;
      for (const Link &link : call.links)
        if (link.buffer) buffers.push_back(program_.find(link.proxy));
      const std::size_t group =
          by_use.try_emplace({buffers, line_of(call)}, std::min(by_use.size(), limit - 1)).first->second;
      groups.resize(std::max(groups.size(), group + 1));
      groups[group].push_back(std::move(call));
    }
    // Callers that the build does not have still need the function as it is.
    if (may_differ && function.clonable && function.external && specialised_.contains(f) && !groups.front().empty())
      groups.emplace_back();
    copied_facts_ += (groups.size() - 1) * fact_count(function);
    return groups;
  }

  void add_function(BodyId f) {
    const FunctionFacts &facts = facts_.functions[f];
    const std::vector<std::vector<PendingCall>> groups = group_calls(f);
    program_.function_of[f] = program_.functions.add(facts.function);
    if (has_worker(facts)) return add_worker(f, groups.front());
    if (groups.size() == 1 || !facts.clonable) program_.functions.back().declarations.clear();
    // A header may declare what this build neither defines nor uses.
    const bool used = !groups.front().empty() || !facts.polymorphic;
    const bool is_only_for_others =
        used && facts.polymorphic && std::ranges::all_of(groups.front(), [&](const PendingCall &call) {
          return program_.unbuilt_calls.contains(call.call);
        });
    for (const SlotId slot : facts.defined ? std::vector<SlotId>() : facts.exposed) {
      const Pin pin{fmt::format("{}() is defined outside the analysed sources", facts.function.name),
                    facts.function.place, is_only_for_others ? PinKind::interface : PinKind::necessary,
                    "add its source to the build, or describe its float version in a file under 'libraries'"};
      if (facts_.slots[slot].kind == SlotKind::count)
        program_.body.memory.observations.push_back({slot, pin});
      else if (used || facts_.slots[slot].owner == f)
        program_.pin(slot, pin);
    }

    if (!facts.defined && !used) follow_aliases(facts_.functions[f].body);

    // Without a prototype, C passes every float as a double.
    for (const SlotId slot : facts.unprototyped ? facts.slots : std::vector<SlotId>{})
      if (const VariableId variable = facts_.slots[slot].variable;
          variable != none && facts_.variables[variable].variable.kind == VariableKind::parameter &&
          !facts_.variables[variable].variable.buffer)
        program_.body.pins.push_back({slot, {"its function is declared without a prototype"}});

    add_instances(f, groups);
  }

  void add_instances(BodyId f, const std::vector<std::vector<PendingCall>> &groups) {
    const FunctionFacts &facts = facts_.functions[f];
    const FunctionId index = program_.function_of[f];
    std::vector<Tags> tags;
    for (const std::vector<PendingCall> &calls : groups) {
      std::vector<Tags> given;
      std::ranges::transform(calls, std::back_inserter(given), &PendingCall::tags);
      tags.push_back(common_tags(facts_, facts, given));
    }
    for (const auto &[calls, own] : llvm::zip(groups, tags)) {
      Placement at{f, program_.instances.add({.function = index}), none, own};
      program_.functions[index].instances.push_back(at.instance);
      if (groups.size() > 1) at.first_slot = copy_slots(facts, at.instance);
      for (const PendingCall &call : calls) connect(call, at);
      if (groups.size() > 1) describe_instance(calls, at);
      append(specialise(facts.body, own, tags), at);
    }
  }

  /// For one of several instances.
  void describe_instance(const std::vector<PendingCall> &calls, const Placement &at) {
    if (calls.empty()) {
      const FunctionFacts &function = facts_.functions[at.function];
      for (const SlotId slot : function.exposed)
        if (facts_.slots[slot].kind == SlotKind::opaque)
          program_.pin(place(slot, at),
                       {fmt::format("{}() must go on serving memory of any type", function.function.name),
                        function.function.place, PinKind::interface});
      return;
    }
    if (calls.front().only_numbers) of_numbers_.insert(at.instance);
    for (const Link &link : calls.front().links)
      if (link.buffer) program_.instances[at.instance].buffers.push_back(link.proxy);
  }

  /// Both instances take every argument, but the worker has a copy in place of each copied buffer.
  void add_worker(BodyId f, const std::vector<PendingCall> &calls) {
    const FunctionFacts &facts = facts_.functions[f];
    WorkerFacts made{*facts.offer};
    std::array<Placement, 2> both;
    for (Placement &at : both) {
      at = {f, program_.instances.add({.function = program_.function_of[f]})};
      program_.functions.back().instances.push_back(at.instance);
      at.first_slot = copy_slots(facts, at.instance);
    }
    const auto &[worker, entry] = both;
    for (const PendingCall &call : calls) {
      connect(call, entry);
      connect({call.call, pass_copies(call, made.offer)}, worker);
    }
    for (const Link &link : calls.front().links)
      if (link.buffer)
        for (const Placement &at : both)
          program_.instances[at.instance].buffers.push_back(place(facts_.slots[program_.base[link.proxy]].proxied, at));
    for (CopyOffer::Buffer &buffer : made.offer.buffers) {
      if (buffer.copy != none)
        program_.tie(made.copied_parameters.emplace_back(place(buffer.parameter, worker)), buffer.copy,
                     TieReason::argument, facts.function.place);
      buffer.parameter = place(buffer.parameter, entry);
    }
    made.offer.result = place(made.offer.result, worker);
    made.offer.text.worker = worker.instance;
    made.offer.text.entry = entry.instance;
    program_.workers.push_back(std::move(made));
    append(worker_body(facts), worker);
    append(facts.body, entry);
  }

  /// Adds the operations that stand for the copying, and gives the links of the other arguments.
  std::vector<Link> pass_copies(const PendingCall &pending, const CopyOffer &offer) {
    const Call &call = program_.calls[pending.call];
    const auto convert = [&](SlotId to, SlotId from) {
      Node node{.memory = true,
                .rigid = true,
                .instance = call.caller,
                .loop = call.loop,
                .place = call.place,
                .role = Role::copied};
      node.parent = NodeId(program_.body.operations.size() + 1);
      program_.body.operations.add({node, from});
      node.op = Op::store;
      node.parent = none;
      program_.body.operations.add({node, to});
    };
    std::vector<Link> others;
    for (const Link &link : pending.links) {
      const auto buffer = std::ranges::find(offer.buffers, facts_.slots[program_.base[link.proxy]].proxied,
                                            &CopyOffer::Buffer::parameter);
      if (buffer == offer.buffers.end() || buffer->copy == none) {
        others.push_back(link);
        continue;
      }
      convert(buffer->copy, link.proxy);
      if (buffer->extent.written) convert(link.proxy, buffer->copy);
    }
    return others;
  }

  SlotId copy_slots(const FunctionFacts &function, InstanceId instance) {
    const SlotId first(program_.base.size());
    program_.classes.grow(first + function.slots.size());
    for (const SlotId slot : function.slots) {
      const bool same_text = facts_.slots[slot].variable != none && !function.clonable && !function.templated;
      const SlotId copy = program_.base.add(slot);
      if (same_text || facts_.slots[slot].leaked)
        program_.tie(slot, copy, TieReason::same_function, function.function.place);
      program_.instance_of.push_back(instance);
    }
    return first;
  }

  void connect(const PendingCall &call, const Placement &at) {
    program_.calls[call.call].callee = at.instance;
    const Place &where = program_.calls[call.call].place;
    for (const Link &link : call.links) {
      const SlotId declared = facts_.slots[program_.base[link.proxy]].proxied;
      if (link.reason == TieReason::result)
        program_.tie(link.proxy, place(declared, at), link.reason, where);
      else
        program_.tie(place(declared, at), link.proxy, link.reason, where);
      if (link.referent == none) continue;
      // A converted copy would dangle if the callee kept its address, and would miss what it writes to the original.
      const auto reaches_referent = [&](const Link &other) {
        return other.buffer && program_.find(other.proxy) == program_.find(link.referent);
      };
      if (retained_.contains(declared) || std::ranges::any_of(call.links, reaches_referent))
        program_.tie(link.proxy, link.referent, TieReason::argument, where);
    }
  }

  /// A const reference is retained too if it is passed on to one that is.
  void find_retained() {
    for (const FunctionFacts &function : facts_.functions)
      retained_.insert(function.body.retained.begin(), function.body.retained.end());
    for (bool changed = true; changed;) {
      changed = false;
      for (const FunctionFacts &function : facts_.functions)
        for (const CallFact &call : function.body.calls)
          for (const Link &link : call.links)
            if (link.referent != none && retained_.contains(facts_.slots[link.proxy].proxied))
              changed |= retained_.insert(link.referent).second;
    }
  }

  void append(Body body, const Placement &at) {
    for_each_slot(body, [&](SlotId &slot) { slot = place(slot, at); });
    for (const SlotTie &tie : body.ties) program_.tie(tie.to, tie.from, tie.reason, tie.place);
    for (SiteFact &site : body.sites) renumber_site(site, at);
    for (Measure &measure : body.memory.measures)
      if (measure.keep_value) renumber_site(*measure.keep_value, at);
    renumber_code(body, at);

    Body &all = program_.body;
    const auto extend = [](auto &to, auto &from) { std::ranges::move(from, std::back_inserter(to)); };
    extend(all.pins, body.pins);
    extend(all.unpacked, body.unpacked);
    extend(all.zeroed, body.zeroed);
    extend(all.packed, body.packed);
    extend(all.memory.views, body.memory.views);
    extend(all.memory.measures, body.memory.measures);
    extend(all.memory.flows, body.memory.flows);
    extend(all.memory.size_uses, body.memory.size_uses);
    extend(all.memory.copies, body.memory.copies);
    extend(all.memory.agreements, body.memory.agreements);
    extend(all.memory.observations, body.memory.observations);
    extend(all.memory.printed, body.memory.printed);
    extend(all.memory.addresses, body.memory.addresses);
    extend(all.memory.header_steps, body.memory.header_steps);
    extend(all.memory.header_sizes, body.memory.header_sizes);
    extend(all.memory.files, body.memory.files);
    extend(all.objects, body.objects);
    extend(all.operations, body.operations);
    extend(all.loops, body.loops);
    extend(all.transfers, body.transfers);
    extend(all.routines, body.routines);
    extend(all.roles, body.roles);
    extend(all.sites, body.sites);
  }

  template <class Tag> static void shift(Id<Tag> &id, std::size_t offset) {
    if (id != none) id = Id<Tag>(id + offset);
  }

  void renumber_site(SiteFact &site, const Placement &at) const {
    for (SubjectFact *subject : {&site.subject, &site.other})
      if (auto *node = std::get_if<NodeId>(subject)) shift(*node, program_.body.operations.size());
    site.instance = program_.owner_of_text(site.range, at.instance);
  }

  void renumber_code(Body &body, const Placement &at) {
    const std::size_t first_loop = program_.body.loops.size();
    for (Operation &operation : body.operations) {
      Node &node = operation.node;
      node.instance = at.instance;
      shift(node.parent, program_.body.operations.size());
      shift(node.loop, first_loop);
    }
    for (Loop &loop : body.loops) {
      shift(loop.parent, first_loop);
      loop.instance = at.instance;
    }
    for (RoutineFact &routine : body.routines) shift(routine.call.node, program_.body.operations.size());
    for (TransferFact &transfer : body.transfers) {
      transfer.instance = at.instance;
      shift(transfer.loop, first_loop);
    }
    for (CallFact &call : body.calls) {
      shift(call.loop, first_loop);
      const CallId id = program_.calls.add({.caller = at.instance, .loop = call.loop, .place = call.place});
      if (call.unbuilt) program_.unbuilt_calls.insert(id);
      for (const Link &link : call.links) program_.call_of[link.proxy] = id;
      if (call.name_end)
        callee_names_.emplace_back(
            id, SiteFact{.range = *call.name_end, .instance = program_.owner_of_text(*call.name_end, at.instance)});
      pending_[call.callee].push_back({id, std::move(call.links), call.only_numbers, tags_of(call.tags, at.tags)});
      program_.call_computes.push_back(place(call.compute, at));
    }
  }

  Facts &facts_;
  Program program_;
  std::vector<std::vector<PendingCall>> pending_; ///< By function: the calls that await an instance.
  std::vector<std::pair<CallId, SiteFact>> callee_names_;
  std::set<SlotId> retained_;
  std::set<InstanceId> of_numbers_;
  std::set<BodyId> specialised_;
  std::size_t copied_facts_ = 0;
};

} // namespace

Program instantiate(Facts &facts) { return Instantiator(facts).run(); }

} // namespace mixtune::analyze
