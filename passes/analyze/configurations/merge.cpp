#include "passes/analyze/configurations/merge.h"

#include <fmt/format.h>
#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>
#include <map>

namespace mixtune::analyze {
namespace {

/// For each node: its new number, or `none` if it is part of a tree that the body has already.
std::vector<NodeId> number_distinct_trees(const Facts &facts, const Body &body) {
  std::vector<std::size_t> hashes(body.operations.size());
  std::vector<bool> repeats(hashes.size());
  std::set<std::size_t> trees;
  for (const NodeId n : body.operations.ids()) {
    const Operation &operation = body.operations[n];
    const Node &node = operation.node;
    const VariableId variable = operation.named == none ? none : facts.slots[operation.named].variable;
    const bool is_named = variable != none && facts.variables[variable].variable.kind != VariableKind::cast;
    hashes[n] = llvm::hash_combine(hashes[n], node.op, node.original, int(node.place.file), node.place.line,
                                   node.place.column, node.name, is_named ? int(variable) : -1);
    if (node.parent != none)
      hashes[node.parent] = llvm::hash_combine(hashes[node.parent], hashes[n]);
    else
      repeats[n] = !trees.insert(hashes[n]).second && node.unbuilt;
  }
  for (const NodeId n : body.operations.reversed_ids())
    if (const NodeId parent = body.operations[n].node.parent; parent != none) repeats[n] = repeats[parent];
  std::vector<NodeId> numbers(hashes.size());
  int next = 0;
  for (const NodeId n : body.operations.ids())
    if (!repeats[n]) numbers[n] = NodeId(next++);
  return numbers;
}

void drop_repeated_trees(const Facts &facts, Body &body) {
  const std::vector<NodeId> numbers = number_distinct_trees(facts, body);
  const auto renumber = [&](NodeId &node) {
    if (node != none) node = numbers[node];
  };
  List<Operation, NodeId> kept;
  for (const NodeId n : body.operations.ids())
    if (numbers[n] != none) renumber(kept.emplace_back(std::move(body.operations[n])).node.parent);
  body.operations = std::move(kept);
  for (RoutineFact &routine : body.routines) renumber(routine.call.node);
  for (SiteFact &site : body.sites)
    for (SubjectFact *subject : {&site.subject, &site.other})
      if (auto *node = std::get_if<NodeId>(subject)) renumber(*node);
  std::erase_if(body.sites, [](const SiteFact &site) {
    return site.subject == SubjectFact(NodeId()) || site.other == SubjectFact(NodeId());
  });
}

/// One call's text can name only one copy of its function.
void tie_repeated_calls(Body &body) {
  std::map<std::tuple<Range, BodyId, std::size_t>, const CallFact *> by_text;
  for (const CallFact &call : body.calls) {
    if (!call.name_end) continue;
    const CallFact &first = *by_text.try_emplace({*call.name_end, call.callee, call.links.size()}, &call).first->second;
    if (&first == &call || !call.unbuilt) continue;
    for (const auto [one, other] : llvm::zip(first.links, call.links))
      if (one.buffer) body.ties.push_back({one.proxy, other.proxy, TieReason::shared_text, call.place});
  }
}

/// The code that converts a struct for a file spells out one list of fields.
void hold_varying_records(Body &body) {
  std::map<Range, std::set<StoredRecordId>> records;
  for (const SiteFact &site : body.sites)
    if (const auto *call = site.as<site::FileCall>()) records[site.range].insert(call->record);
  const auto kept_record = [](const Measure &measure) {
    return measure.keep_value ? measure.keep_value->as<site::FixedRecordSize>() : nullptr;
  };
  for (const Measure &measure : body.memory.measures)
    if (const auto *size = kept_record(measure)) records[measure.keep_value->range].insert(size->record);
  for (Measure &measure : body.memory.measures)
    if (kept_record(measure) != nullptr && records[measure.keep_value->range].size() > 1) measure.keep_value.reset();
  for (const SiteFact &site : body.sites)
    if (site.is<site::FileCall>() && records[site.range].size() > 1 && id_in<SlotId>(site.subject) != none)
      body.pins.push_back(
          {id_in<SlotId>(site.subject),
           {"its struct goes to a file, and has other fields in another configuration", {}, PinKind::interface}});
}

void drop_repeated_sites(Body &body, std::size_t built) {
  std::set<std::tuple<Range, std::size_t, SubjectFact, SubjectFact, AliasId>> seen;
  std::vector<SiteFact> kept;
  for (const auto [position, site] : llvm::enumerate(body.sites))
    if (seen.emplace(site.range, site.form.index(), site.subject, site.other, site.alias()).second || position < built)
      kept.push_back(std::move(site));
  body.sites = std::move(kept);
}

} // namespace

VersionMerger::VersionMerger(Facts &facts)
    : facts_(facts), timer_marks_(facts.timer_marks.size()), main_brace_(facts.main_brace) {
  const auto note = [&](const Body &body) {
    for (const CallFact &call : body.calls)
      facts.functions[call.callee].linked_in = !facts.functions[call.callee].defined;
    for (const RoutineFact &routine : body.routines) libraries_.insert(routine.call.library);
    return Built{body.operations.size(), body.calls.size(), body.transfers.size(), body.sites.size()};
  };
  outside_ = note(facts.outside);
  for (FunctionFacts &function : facts.functions) {
    functions_.push_back(note(function.body));
    function.linked_in |= !function.defined && !function.polymorphic;
  }
}

void VersionMerger::merge() {
  functions_.resize(facts_.functions.size());
  for (const BodyId function : facts_.functions.ids()) merge(facts_.functions[function].body, functions_[function]);
  merge(facts_.outside, outside_);
  facts_.timer_marks.resize(timer_marks_);
  facts_.main_brace = main_brace_;
}

void VersionMerger::merge(Body &body, const Built &built) {
  body.transfers.resize(built.transfers);
  if (body.operations.size() == built.operations && body.calls.size() == built.calls &&
      body.sites.size() == built.sites)
    return;
  for (Operation &operation : llvm::drop_begin(body.operations, built.operations)) {
    operation.node.unbuilt = true;
    operation.probe.reset();
  }
  for (CallFact &call : llvm::drop_begin(body.calls, built.calls)) call.unbuilt = true;
  for (const RoutineFact &routine : body.routines) {
    const auto differs = [](const Spelling &flag) { return flag.fp32 != flag.fp64; };
    if (!libraries_.contains(routine.call.library) && llvm::any_of(routine.call.link, differs))
      body.pins.push_back(
          {routine.slot,
           {fmt::format("another configuration passes it to {}, and would have to link with another part of that",
                        routine.call.library),
            routine.place, PinKind::interface}});
  }
  hold_varying_records(body);
  tie_repeated_calls(body);
  drop_repeated_sites(body, built.sites);
  drop_repeated_trees(facts_, body);
}

} // namespace mixtune::analyze
