#include "passes/model/stored/json.h"

#include "passes/model/stored/migrate.h"
#include "passes/model/stored/text_sites.h"
#include "passes/model/stored/verify.h"
#include "support/error.h"
#include "support/files.h"
#include "support/nesting.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

template <class T> struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json &out, const std::optional<T> &value) { out = value ? json(*value) : json(); }
  static void from_json(const json &in, std::optional<T> &value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

namespace mixtune {

using nlohmann::json;

// NOLINTBEGIN: the library's macros
NLOHMANN_JSON_SERIALIZE_ENUM(Format, {{Format::follow, "follow"},
                                      {Format::bf16, "bf16"},
                                      {Format::fp16, "fp16"},
                                      {Format::fp32, "fp32"},
                                      {Format::fp64, "fp64"}})
NLOHMANN_JSON_SERIALIZE_ENUM(VariableKind, {{VariableKind::local, "local"},
                                            {VariableKind::global, "global"},
                                            {VariableKind::parameter, "parameter"},
                                            {VariableKind::result, "result"},
                                            {VariableKind::field, "field"},
                                            {VariableKind::cast, "cast"},
                                            {VariableKind::compute, "compute"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Op, {{Op::load, "load"},
                                  {Op::constant, "constant"},
                                  {Op::integer, "integer"},
                                  {Op::fixed, "fixed"},
                                  {Op::add, "add"},
                                  {Op::multiply, "multiply"},
                                  {Op::divide, "divide"},
                                  {Op::sqrt, "sqrt"},
                                  {Op::math, "math"},
                                  {Op::cheap, "cheap"},
                                  {Op::compare, "compare"},
                                  {Op::store, "store"},
                                  {Op::sink, "sink"},
                                  {Op::library, "library"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Language, {{Language::c, "c"}, {Language::cplusplus, "c++"}})
NLOHMANN_JSON_SERIALIZE_ENUM(CastNeed, {{CastNeed::exact, "exact"},
                                        {CastNeed::narrowing, "narrowing"},
                                        {CastNeed::operand, "operand"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Arithmetic, {{Arithmetic::add, "add"},
                                          {Arithmetic::subtract, "subtract"},
                                          {Arithmetic::multiply, "multiply"},
                                          {Arithmetic::divide, "divide"}})
NLOHMANN_JSON_SERIALIZE_ENUM(ConfigurationKind, {{ConfigurationKind::rewritten, "rewritten"},
                                                 {ConfigurationKind::float_build, "float_build"},
                                                 {ConfigurationKind::other_precision, "other_precision"},
                                                 {ConfigurationKind::unreadable, "unreadable"}})
NLOHMANN_JSON_SERIALIZE_ENUM(MarkKind, {{MarkKind::size, "size"}, {MarkKind::timer, "timer"}})
NLOHMANN_JSON_SERIALIZE_ENUM(ProbeKind, {{ProbeKind::start, "start"},
                                         {ProbeKind::fp64, "fp64"},
                                         {ProbeKind::fp32, "fp32"},
                                         {ProbeKind::target, "target"}})
NLOHMANN_JSON_SERIALIZE_ENUM(PinKind, {{PinKind::necessary, "necessary"},
                                       {PinKind::precaution, "precaution"},
                                       {PinKind::interface, "interface"},
                                       {PinKind::unread, "unread"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Role, {{Role::plain, "plain"},
                                    {Role::subtraction, "subtraction"},
                                    {Role::equality, "equality"},
                                    {Role::to_integer, "to_integer"},
                                    {Role::printed, "printed"},
                                    {Role::copied, "copied"},
                                    {Role::negation, "negation"},
                                    {Role::selection, "selection"}})
NLOHMANN_JSON_SERIALIZE_ENUM(LoopExit, {{LoopExit::stays, "stays"},
                                        {LoopExit::bounded, "bounded"},
                                        {LoopExit::unbounded, "unbounded"}})
NLOHMANN_JSON_SERIALIZE_ENUM(
    Helper, {{Helper::fread, "fread"}, {Helper::fwrite, "fwrite"}, {Helper::read, "read"}, {Helper::write, "write"}})

void to_json(json &out, TieReason reason) { out = to_string(reason); }
void from_json(const json &in, TieReason &reason) {
  for (int each = 0; each < tie_reason_count; ++each)
    if (in.get_ref<const std::string &>() == to_string(static_cast<TieReason>(each)))
      reason = static_cast<TieReason>(each);
}

// The small records that every node and site holds are arrays, which halves the size of a model.
void to_json(json &out, const Place &place) { out = {place.file, place.line, place.column}; }
void from_json(const json &in, Place &place) { place = {in.at(0).get<FileId>(), in.at(1), in.at(2)}; }
void to_json(json &out, const Range &range) { out = {range.file, range.begin, range.end}; }
void from_json(const json &in, Range &range) { range = {in.at(0).get<FileId>(), in.at(1), in.at(2)}; }

void to_json(json &out, const Subject &subject) {
  out = json::array({"nothing", -1});
  if (const auto *unit = std::get_if<UnitId>(&subject)) out = json::array({"unit", *unit});
  if (const auto *node = std::get_if<NodeId>(&subject)) out = json::array({"node", *node});
  if (const auto *alias = std::get_if<AliasId>(&subject)) out = json::array({"alias", *alias});
}
void from_json(const json &in, Subject &subject) {
  if (in.at(0) == "unit") subject = in.at(1).get<UnitId>();
  if (in.at(0) == "node") subject = in.at(1).get<NodeId>();
  if (in.at(0) == "alias") subject = in.at(1).get<AliasId>();
}

void to_json(json &out, const Pin &pin) {
  out = {{"reason", pin.reason}, {"place", pin.place}, {"kind", pin.kind}, {"liftable", pin.is_liftable()}};
  if (!pin.remedy.empty()) out["remedy"] = pin.remedy;
}
void from_json(const json &in, Pin &pin) {
  pin = {in.at("reason"), in.at("place"), in.at("kind"), in.value("remedy", "")};
}

void to_json(json &out, const Spelling &text) { out = json::array({text.fp32, text.fp64}); }
void from_json(const json &in, Spelling &text) { text = {in.at(0), in.at(1)}; }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CompileCommand, directory, file, arguments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Configuration, kind, flags, overrides, commands, files, name, failure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OtherConfigurations, named, ignored)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SeenOutside, name, reason, kind)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoutineFamily, names, stems, arguments, untyped, aligned, order, scope)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoleEntry, role, names, stems, position)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MathFamily, names, stems, work)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Messaging, prefix, collectives, point_to_point, datatype, numbers, bytes, no_buffer,
                                   operation, reductions, own_reduction)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Library, name, headers, link, types, handles, constants, routines, math, messages,
                                   roles, markers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AnalysisRequest, root, sources, clang, clang_resources, commands, interface_files,
                                   outside_symbols, libraries, others, configurations, jobs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceFile, path, hash, editable, shared, skipped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tie, unit, from, to, reason, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variable, id, name, scope, kind, buffer, place, unit, function)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Unit, original, pin, variables, follows, packable, precaution, opt_in, transparent,
                                   zeroed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Node, op, original, memory, rigid, unbuilt, parent, unit, variable, compute,
                                   spelling, instance, loop, place, name, role, exit, value, text, updates)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Loop, place, last_line, parent, instance)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Declaration, text, name_end, suits_template)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Function, name, place, last_line, instances, declarations, kernel, device)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Instance, function, buffers, locals)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Call, caller, callee, loop, place, compute)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Transfer, unit, instance, loop)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoutineCall, node, library, symbol, link, order, linked)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredElements::Level, counter, first, bound, step)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredElements, levels, index)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Extent, name, first, end, written, source, copy, stores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkingCopy, entry, worker, extents, parameters, conditions, result_type, result,
                                   before, top_level, body)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mark, kind, range, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Probe, kind, range, nodes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Alias, name, original, changeable, twin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FieldCount, by_list, by_bindings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredField, depth, name, type, bounds, is_number, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredRecord, type, name, fields, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TextSite, kind, range, subject, other, original, text, alias, instance, callee,
                                   specifiers, parentheses, exact, helper, definitions)
namespace site {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Type, text, alias, lazy, exact)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Name, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Literal, digits, integer, lazy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NamedConstant, language, lazy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GenericConstant, parameter, lazy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(IntegerArgument, language)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScanConversion, letter)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Operand, need, language, complex, loose)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Comma, specifiers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Callee, instance)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileCall, helper, record, member, arrow, definitions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ByteCopy, counts_source, definitions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FixedSize, of_array)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FixedRecordSize, record, definitions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AlignedSize, alignment, loose)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkspaceSize, definitions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Prototype, declaration)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Update, arithmetic, symbol)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MergedConversion, unconverted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaneLoop, counter, start, test, suffix, block_head, block_start, body)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaneCall, products, definitions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VectorCall, arguments, glibc_minor, definitions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SolverCall, symbol, integer, result, declares, definitions)
} // namespace site
// NOLINTEND

/// In the order of SiteForm.
constexpr std::array<std::string_view, std::variant_size_v<SiteForm>> site_kinds{"type",
                                                                                 "name",
                                                                                 "literal",
                                                                                 "named_constant",
                                                                                 "generic_constant",
                                                                                 "integer_argument",
                                                                                 "scan_conversion",
                                                                                 "deduced",
                                                                                 "operand",
                                                                                 "comma",
                                                                                 "callee",
                                                                                 "file_call",
                                                                                 "byte_copy",
                                                                                 "fixed_size",
                                                                                 "fixed_record_size",
                                                                                 "aligned_size",
                                                                                 "workspace_size",
                                                                                 "prototype",
                                                                                 "load",
                                                                                 "store",
                                                                                 "update",
                                                                                 "merged_conversion",
                                                                                 "merged_copy",
                                                                                 "lane_loop",
                                                                                 "lane_sum",
                                                                                 "lane_call",
                                                                                 "vector_call",
                                                                                 "solver_call"};

void to_json(json &out, const Site &site) {
  out = {{"kind", site_kinds.at(site.form.index())},
         {"range", site.range},
         {"subject", site.subject},
         {"other", site.other},
         {"original", site.original},
         {"instance", site.instance}};
  std::visit(
      [&]<class Form>(const Form &form) {
        if constexpr (!std::is_empty_v<Form>) out["form"] = form;
      },
      site.form);
}

template <std::size_t index = 0> SiteForm read_site_form(const json &in) {
  using Form = std::variant_alternative_t<index, SiteForm>;
  if (in.at("kind").get_ref<const std::string &>() == site_kinds[index]) {
    if constexpr (std::is_empty_v<Form>)
      return Form();
    else
      return in.at("form").get<Form>();
  }
  if constexpr (index + 1 < site_kinds.size()) return read_site_form<index + 1>(in);
  throw json::other_error::create(0, "a site has an unknown kind", nullptr);
}

void from_json(const json &in, Site &site) {
  site = {in.at("range"),    in.at("subject").get<Subject>(),     in.at("other").get<Subject>(),
          in.at("original"), in.at("instance").get<InstanceId>(), read_site_form(in)};
}

namespace {

/// Calls `visit(key, list)` for each list of a model.
template <class M, class Visit> void for_each_list(M &model, Visit visit) {
  visit("commands", model.commands);
  visit("configurations", model.configurations);
  visit("files", model.files);
  visit("variables", model.variables);
  visit("units", model.units);
  visit("ties", model.ties);
  visit("nodes", model.nodes);
  visit("loops", model.loops);
  visit("functions", model.functions);
  visit("instances", model.instances);
  visit("calls", model.calls);
  visit("transfers", model.transfers);
  visit("routine_calls", model.routine_calls);
  visit("working_copies", model.working_copies);
  visit("marks", model.marks);
  visit("probes", model.probes);
  visit("aliases", model.aliases);
  visit("stored_records", model.stored_records);
  visit("sites", model.sites);
}

std::string dump(const json &value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

/// A hash for each list, of its records as they are dumped. So a model that a JSON tool has laid out anew still agrees.
class Checksums {
public:
  void add(const std::string &list, const std::string &record) { sums_[list] = hash_text(sums_[list] + record); }
  [[nodiscard]] json value() const { return sums_; }

private:
  std::map<std::string, std::string> sums_;
};

constexpr const char *make_again = "make the model again with 'mixtune analyze --json'";

/// The format decides how records are read, and a JSON tool may have sorted it behind them.
int read_format(std::string_view text, const std::string &origin) {
  for (int format = 1; format <= model_format; ++format)
    if (text.starts_with(fmt::format("{{\"format\": {},", format))) return format;
  const json top = json::parse(text, [](int depth, json::parse_event_t, json &) { return depth < 2; });
  if (!top.contains("format"))
    throw Error(Status::usage, "is not a model", origin, "make one with 'mixtune analyze --json'");
  if (!top["format"].is_number_integer() || top["format"] < 1 || top["format"] > model_format)
    throw Error(Status::usage,
                fmt::format("is a model of format {}, and this mixtune reads formats 1 to {}", dump(top["format"]),
                            model_format),
                origin, make_again);
  return top["format"];
}

Model read_lists(std::string_view text, const std::string &origin) {
  const int format = read_format(text, origin);
  Model model;
  Checksums checksums;
  std::string section;
  std::vector<TextSite> text_sites;
  const auto take_record = [&](int depth, json::parse_event_t event, json &value) {
    if (depth == 1 && event == json::parse_event_t::key) section = value;
    if (depth != 2 || event != json::parse_event_t::object_end) return true;
    for_each_list(model, [&](const char *key, auto &list) {
      if (section != key) return;
      // Some tools write 2.0 as 2.
      if (value.contains("value") && value["value"].is_number()) value["value"] = value["value"].get<double>();
      checksums.add(section, dump(value));
      migrate_record(format, section, value);
      if (section == "sites" && format <= last_format_with_text_sites)
        value.get_to(text_sites.emplace_back());
      else
        value.get_to(list.emplace_back());
    });
    return false;
  };
  const json rest = json::parse(text, take_record);
  if (!rest.contains("sites"))
    throw Error(Status::usage, "is not a model", origin, "make one with 'mixtune analyze --json'");
  if (rest.value("checksums", json()) != (format == 1 ? json() : checksums.value()))
    throw Error(Status::usage, "is a damaged model: it has changed since it was written", origin, make_again);
  add_typed_sites(text_sites, model, origin);
  add_unread_branches(format, model);
  return model;
}

} // namespace

// Written and read one record at a time: a whole model as a JSON tree takes ten times its own memory.
std::string to_json(const Model &model) {
  std::string text = fmt::format("{{\"format\": {}", model_format);
  Checksums checksums;
  for_each_list(model, [&](const char *key, const auto &list) {
    text += fmt::format(",\n\"{}\": [", key);
    for (const auto &record : list) {
      const std::string line = dump(record);
      checksums.add(key, line);
      text += (&record == list.data() ? "\n" : ",\n") + line;
    }
    text += "]";
  });
  return text + ",\n\"checksums\": " + dump(checksums.value()) + "}\n";
}

Model parse_model_excerpt(std::string_view text, const std::string &origin) {
  try {
    return read_lists(shallow_json(text, origin), origin);
  } catch (const json::exception &error) {
    throw Error(Status::usage, fmt::format("is not a model: {}", error.what()), origin,
                "make one with 'mixtune analyze --json'");
  }
}

Model parse_model(std::string_view text, const std::string &origin) {
  Model model = parse_model_excerpt(text, origin);
  verify(model, origin);
  return model;
}

std::string to_json(const AnalysisRequest &request) {
  for (const CompileCommand &command : request.commands)
    if (const std::string path = command.directory + "/" + command.file; json::parse(dump(path)) != path)
      throw Error(Status::usage, "its path is not UTF-8, so a model and a precision vector cannot name it",
                  command.file, "rename the file or its folder");
  return dump(request);
}

AnalysisRequest parse_request(std::string_view text, const std::string &origin) {
  try {
    return json::parse(shallow_json(text, origin));
  } catch (const json::exception &error) {
    throw Error(Status::usage, fmt::format("is not an analysis request: {}", error.what()), origin);
  }
}

} // namespace mixtune
