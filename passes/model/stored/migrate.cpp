#include "passes/model/stored/migrate.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace mixtune {
namespace {

using nlohmann::json;

/// Format 2 added ties, the kind of a pin, the role and value of a node, the compute format of a call, the helper
/// and definitions of a site, calls of routines, and working copies.
void from_format_1(std::string_view list, json &record) {
  if (list == "units" && !record.at("pin").is_null())
    record["pin"]["kind"] = record["pin"].at("liftable").get<bool>() ? "precaution" : "necessary";
  if (list == "nodes") record.update({{"role", "plain"}, {"exit", "stays"}, {"value", nullptr}});
  if (list == "calls") record["compute"] = -1;
  if (list != "sites") return;
  record["helper"] = nullptr;
  record["definitions"] = json::array();
  if (record.at("kind") != "helper") return;
  // Its text was a name such as mixtune_fread_fp32.
  const std::string name = record.at("text").at(0);
  const std::size_t start = name.find('_') + 1;
  record["helper"] = name.substr(start, name.rfind('_') - start);
}

/// Format 3 added the lists of marks and of probes, which may be empty.
void from_format_2(std::string_view /*list*/, json & /*record*/) {}

/// Format 4 says which elements a working copy stores, which functions can be templates, and what frames need to know.
/// It also gave sites their forms, which takes the whole list: see text_sites.h.
void from_format_3(std::string_view list, json &record) {
  if (list == "files") record["shared"] = false;
  if (list == "nodes") record.update({{"unbuilt", false}, {"text", {-1, 0, 0}}, {"updates", false}});
  if (list == "units")
    record.update({{"precaution", nullptr}, {"opt_in", false}, {"transparent", false}, {"zeroed", true}});
  if (list == "functions")
    for (json &declaration : record.at("declarations")) declaration["suits_template"] = false;
  if (list == "working_copies")
    for (json &extent : record.at("extents")) extent["stores"] = json::array();
}

/// Each leads from one format to the next.
constexpr std::array<void (*)(std::string_view, json &), model_format - 1> steps{from_format_1, from_format_2,
                                                                                 from_format_3};

} // namespace

void add_unread_branches(int format, Model &model) {
  if (format <= 3 && std::ranges::any_of(model.files, [](const SourceFile &file) { return !file.skipped.empty(); }))
    model.configurations.push_back({.kind = ConfigurationKind::unreadable,
                                    .name = "skipped #if branches",
                                    .failure = "the saved model is from before mixtune read them"});
}

void migrate_record(int format, std::string_view list, json &record) {
  for (; format < model_format; ++format) steps.at(format - 1)(list, record);
}

} // namespace mixtune
