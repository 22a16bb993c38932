#include "passes/model/stored/verify.h"

#include "support/error.h"

#include <algorithm>
#include <climits>

namespace mixtune {
namespace {

class Verifier {
public:
  /// With no `sources`, the files may have any length.
  Verifier(const Model &model, std::string origin, std::span<const std::string> sources)
      : model_(model), origin_(std::move(origin)), lengths_(model.files.size(), {INT_MAX, INT_MAX}) {
    for (const FileId f : model.files.ids())
      if (!sources.empty() && model.files[f].editable)
        lengths_[f] = {
            static_cast<int>(sources[f].size()),
            1 + static_cast<int>(std::ranges::count_if(sources[f], [](char c) { return c == '\n' || c == '\r'; }))};
  }

  /// Each list is checked after those whose contents its checks rely on.
  void run() {
    check_each("files", model_.files);
    check_each("configurations", model_.configurations);
    check_each("variables", model_.variables);
    check_each("units", model_.units);
    check_each("ties", model_.ties);
    check_each("instances", model_.instances);
    check_each("functions", model_.functions);
    check_each("loops", model_.loops);
    check_each("nodes", model_.nodes);
    check_each("calls", model_.calls);
    check_each("transfers", model_.transfers);
    check_each("routine_calls", model_.routine_calls);
    check_each("working_copies", model_.working_copies);
    check_each("marks", model_.marks);
    check_each("probes", model_.probes);
    check_each("aliases", model_.aliases);
    check_each("stored_records", model_.stored_records);
    check_each("sites", model_.sites);
  }

private:
  struct Length {
    int bytes;
    int lines;
  };

  void check_each(const char *name, const auto &list) {
    list_ = name;
    for (position_ = 0; position_ < std::ssize(list); ++position_) check(list.begin()[position_]);
  }

  void require(bool holds, const char *what) const {
    if (!holds)
      throw Error(Status::usage, fmt::format("the model is damaged: {}[{}] has a wrong '{}'", list_, position_, what),
                  origin_, "make the model again with 'mixtune analyze --json'");
  }

  template <class T> void require_in(const List<T> &list, Id<T> id, const char *what) const {
    require(list.has(id), what);
  }

  template <class T> void allow_in(const List<T> &list, Id<T> id, const char *what) const {
    require(id == none || list.has(id), what);
  }

  void check(const Place &place) const {
    allow_in(model_.files, place.file, "place");
    require(place.line >= 0 && place.column >= 0 && (place.file == none || place.line <= lengths_[place.file].lines),
            "place");
  }

  void check(const Range &range, const char *what) const {
    require_in(model_.files, range.file, what);
    require(0 <= range.begin && range.begin <= range.end && range.end <= lengths_[range.file].bytes, what);
  }

  void check_loop(LoopId loop, InstanceId instance) const {
    allow_in(model_.instances, instance, "instance");
    allow_in(model_.loops, loop, "loop");
    require(loop == none || model_.loops[loop].instance == instance, "loop");
  }

  void check(const SourceFile &file) const {
    for (const Range &range : file.skipped) {
      require(range.file == position_, "skipped");
      check(range, "skipped");
    }
  }

  void check(const Configuration &configuration) const {
    require(configuration.files.size() == configuration.commands.size(), "files");
    for (const std::vector<FileId> &files : configuration.files)
      for (const FileId file : files) require_in(model_.files, file, "files");
  }

  void check(const Variable &variable) const {
    require(variable.place.file != none, "place");
    check(variable.place);
    require_in(model_.units, variable.unit, "unit");
    require(std::ranges::binary_search(model_.units[variable.unit].variables, VariableId(position_)), "unit");
    allow_in(model_.functions, variable.function, "function");
  }

  void check(const Unit &unit) const {
    if (unit.pin) check(unit.pin->place);
    for (const VariableId variable : unit.variables)
      require(model_.variables.has(variable) && model_.variables[variable].unit == position_, "variables");
    allow_in(model_.units, unit.follows, "follows");
    if (unit.follows == none) return;
    const Unit &leader = model_.units[unit.follows];
    require(leader.follows == none && is_compute(leader) == is_compute(unit), "follows");
  }

  void check(const Tie &tie) const {
    require_in(model_.units, tie.unit, "unit");
    require_in(model_.variables, tie.from, "from");
    allow_in(model_.variables, tie.to, "to");
    check(tie.place);
  }

  void check(const Instance &instance) const {
    require_in(model_.functions, instance.function, "function");
    require(std::ranges::binary_search(model_.functions[instance.function].instances, InstanceId(position_)),
            "function");
    for (const UnitId buffer : instance.buffers) require_in(model_.units, buffer, "buffers");
    for (const UnitId local : instance.locals)
      require(model_.units.has(local) && model_.units[local].follows != none, "locals");
  }

  void check(const Function &function) const {
    check(function.place);
    for (const InstanceId instance : function.instances)
      require(model_.instances.has(instance) && model_.instances[instance].function == position_, "instances");
    for (const Declaration &declaration : function.declarations) {
      check(declaration.text, "declarations");
      require(declaration.text.begin < declaration.name_end && declaration.name_end <= declaration.text.end,
              "declarations");
    }
  }

  void check(const Loop &loop) const {
    check(loop.place);
    require(loop.parent < position_, "parent");
    check_loop(loop.parent, loop.instance);
  }

  void check(const Node &node) const {
    const bool is_root = node.op >= Op::compare;
    allow_in(model_.nodes, node.parent, "parent");
    require(node.parent == none || (!is_root && node.parent > position_), "parent");
    require(node.parent == none || model_.nodes[node.parent].instance == node.instance, "parent");
    const bool accesses = node.op == Op::load || node.op == Op::store || node.op == Op::library;
    require(accesses ? model_.units.has(node.unit) && !is_compute(model_.units[node.unit]) : node.unit == none, "unit");
    require(node.compute == none || (model_.units.has(node.compute) && is_compute(model_.units[node.compute])),
            "compute");
    allow_in(model_.variables, node.variable, "variable");
    allow_in(model_.nodes, node.spelling, "spelling");
    check_loop(node.loop, node.instance);
    check(node.place);
    if (node.text.file != none) check(node.text, "text");
  }

  void check(const Call &call) const {
    require_in(model_.instances, call.callee, "callee");
    require(call.compute == none ||
                (call.caller != none && model_.units.has(call.compute) && is_compute(model_.units[call.compute])),
            "compute");
    check_loop(call.loop, call.caller);
    check(call.place);
  }

  void check(const Mark &mark) const { check(mark.range, "range"); }

  void check(const Probe &probe) const {
    check(probe.range, "range");
    for (const NodeId node : probe.nodes) require_in(model_.nodes, node, "nodes");
  }

  void check(const Transfer &transfer) const {
    allow_in(model_.units, transfer.unit, "unit");
    check_loop(transfer.loop, transfer.instance);
  }

  void check(const RoutineCall &call) const {
    require(model_.nodes.has(call.node) && model_.nodes[call.node].op == Op::library, "node");
  }

  void check(const WorkingCopy &copy) const {
    require_in(model_.instances, copy.entry, "entry");
    require_in(model_.instances, copy.worker, "worker");
    const Function &function = model_.functions[model_.instances[copy.entry].function];
    require(function.instances == std::vector{copy.worker, copy.entry} && function.declarations.size() == 1, "worker");
    for (const Extent &extent : copy.extents) {
      require_in(model_.units, extent.source, "extents");
      allow_in(model_.units, extent.copy, "extents");
    }
    allow_in(model_.units, copy.result, "result");
    for (const Range &range : {copy.before, copy.top_level, copy.body}) {
      check(range, "body");
      require(model_.files[range.file].editable, "body");
    }
  }

  void check(const Alias &alias) const {
    if (alias.end.file != none) check(alias.end, "end");
  }

  void check(const Subject &subject, const char *what) const {
    if (const auto *unit = std::get_if<UnitId>(&subject)) require_in(model_.units, *unit, what);
    if (const auto *node = std::get_if<NodeId>(&subject)) require_in(model_.nodes, *node, what);
    if (const auto *alias = std::get_if<AliasId>(&subject)) require_in(model_.aliases, *alias, what);
  }

  [[nodiscard]] bool is_operand(const Subject &subject) const {
    const auto node = id_in<NodeId>(subject);
    return node != none && model_.nodes[node].parent != none;
  }

  void check(const Site &site) const {
    check(site.range, "range");
    require(model_.files[site.range.file].editable, "range");
    check(site.subject, "subject");
    check(site.other, "other");
    allow_in(model_.aliases, site.alias(), "alias");
    allow_in(model_.instances, site.instance, "instance");
    if (const std::optional<Range> place = definitions_place(site.form)) {
      check(*place, "definitions");
      require(model_.files[place->file].editable, "definitions");
    }
    std::visit([&](const auto &form) { check_form(site, form); }, site.form);
  }

  void check(const StoredRecord &record) const {
    int deepest = 0;
    for (const StoredField &field : record.fields) {
      require(0 <= field.depth && field.depth <= deepest, "fields");
      deepest = field.depth + (field.type.empty() ? 1 : 0);
    }
  }

  void check_beside(const Site &site, const Range &range, const char *what) const {
    check(range, what);
    require(range.file == site.range.file, what);
  }

  void require_node(const Subject &subject, const char *what) const {
    require(std::holds_alternative<NodeId>(subject), what);
  }

  void check_form(const Site & /*site*/, const auto & /*form*/) const {}

  void check_form(const Site &site, const site::Type &type) const {
    require(!type.exact || is_operand(site.subject), "subject");
  }

  void check_form(const Site &site, const site::Deduced & /*form*/) const { require_node(site.other, "other"); }

  void check_form(const Site &site, const site::Operand &operand) const {
    require_node(site.other, "other");
    if (operand.need == CastNeed::operand) require_node(site.subject, "subject");
  }

  void check_form(const Site &site, const site::Comma &comma) const {
    check_beside(site, comma.specifiers, "specifiers");
    require(site.range.begin < site.range.end, "range");
  }

  void check_form(const Site & /*site*/, const site::Callee &callee) const {
    require_in(model_.instances, callee.instance, "instance");
  }

  void check_form(const Site &site, const site::FileCall &call) const {
    allow_in(model_.stored_records, call.record, "record");
    if (call.helper >= Helper::read) check_beside(site, call.member, "member");
  }

  void check_form(const Site & /*site*/, const site::FixedRecordSize &size) const {
    require_in(model_.stored_records, size.record, "record");
  }

  void check_form(const Site &site, const site::Load & /*form*/) const { require(is_operand(site.subject), "subject"); }

  void check_form(const Site &site, const site::Store & /*form*/) const {
    require_node(site.subject, "subject");
    require(is_operand(site.other), "other");
  }

  void check_form(const Site &site, const site::Update &update) const {
    require_node(site.subject, "subject");
    check_beside(site, update.symbol, "symbol");
  }

  void require_gene(const Site &site) const {
    const auto gene = id_in<UnitId>(site.subject);
    require(gene != none && is_compute(model_.units[gene]), "subject");
    if (!site.is<site::LaneLoop>()) require_node(site.other, "other");
  }

  void check_form(const Site &site, const site::LaneLoop &loop) const {
    require_gene(site);
    check_beside(site, loop.body, "body");
  }

  void check_form(const Site &site, const site::LaneSum & /*form*/) const {
    require_gene(site);
    require(is_operand(site.other), "other");
  }

  void check_form(const Site &site, const site::LaneCall & /*form*/) const { require_gene(site); }
  void check_form(const Site &site, const site::VectorCall & /*form*/) const { require_gene(site); }
  void check_form(const Site &site, const site::SolverCall & /*form*/) const { require_gene(site); }

  const Model &model_;
  std::string origin_;
  std::vector<Length> lengths_;
  const char *list_ = "";
  int position_ = 0;
};

} // namespace

void verify(const Model &model, const std::string &origin) { Verifier(model, origin, {}).run(); }

void verify_text(const Model &model, std::span<const std::string> sources) { Verifier(model, "", sources).run(); }

} // namespace mixtune
