#include "tool/config/config_file.h"

#include "tool/config/build_variant.h"
#include "tool/config/check_table.h"
#include "tool/config/table.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sstream>

namespace mixtune {
namespace {

std::optional<double> read_duration(const Table &table, std::string_view key) {
  if (table.node(key) == nullptr) return std::nullopt;
  return parse_duration(table.node(key)->is_number() ? std::to_string(*table.number(key, 0)) : *table.text(key),
                        table.place(key));
}

BuildVariant read_variant(const toml::table &values, const Config &config) {
  BuildVariant variant = parse_build_variant(values, config.file);
  if (!variant.command.empty() && config.build.command.empty())
    throw Table(values, config.file)
        .error("command", "be left out: [build] has 'sources'", "give this configuration 'flags'");
  return variant;
}

void read_build(const toml::table &values, Config &config) {
  const Table table(values, config.file,
                    {"sources", "compiler", "flags", "command", "program", "compile_commands", "root", "exclude",
                     "interface", "libraries", "test", "writable", "single", "also", "ignore_configurations"});
  config.root = table.text("root").value_or("");
  config.build = {.sources = table.words("sources"),
                  .compiler = table.text("compiler").value_or(""),
                  .flags = table.words("flags"),
                  .command = table.text("command").value_or(""),
                  .program = table.text("program").value_or(""),
                  .compile_commands = table.text("compile_commands").value_or(""),
                  .exclude = table.words("exclude"),
                  .interface = table.words("interface"),
                  .libraries = table.words("libraries"),
                  .test = table.text("test").value_or(""),
                  .ignore_configurations = table.words("ignore_configurations"),
                  .interface_place = table.place("interface"),
                  .test_place = table.place("test"),
                  .place = table.place("sources")};
  for (const std::string &name : table.words("writable")) {
    if (name.empty()) throw table.error("writable", "list files and folders, and one of its names is empty");
    config.build.writable.emplace_back(name);
  }
  if (const toml::table *single = table.table("single")) config.build.single = read_variant(*single, config);
  for (const toml::table *also : table.tables("also")) config.build.also.push_back(read_variant(*also, config));
  if (config.build.command.empty()) {
    if (config.build.sources.empty())
      throw Error(Status::usage, "[build] needs 'sources' or 'command'", table.place(),
                  R"(write sources = ["main.c"], or command = "make" and program = "path/of/the/result")");
    for (const char *key : {"program", "compile_commands"})
      if (table.node(key) != nullptr) throw table.error(key, "go with 'command', not with 'sources'");
    if (table.node("exclude") != nullptr && config.build.test.empty())
      throw table.error("exclude", "go with 'command' or 'test', which run in a copy of the whole tree");
    return;
  }
  for (const char *key : {"sources", "compiler", "flags"})
    if (table.node(key) != nullptr) throw table.error(key, "be left out: with 'command', the build decides that");
  if (config.build.program.empty()) throw table.error("program", "name the executable that 'command' builds");
}

Input read_input(const toml::table &values, const std::string &file) {
  const Table table(values, file,
                    {"args", "stdin", "env", "launcher", "files", "holdout", "production", "exit_status", "timeout",
                     "flags", "command", "program", "runs", "perturbation"});
  const bool production = table.flag("production").value_or(false);
  return {.args = table.words("args"),
          .standard_input = table.text("stdin").value_or(""),
          .env = table.variables("env"),
          .launcher = table.words("launcher"),
          .files = table.words("files"),
          .holdout = table.flag("holdout").value_or(false) || production,
          .production = production,
          .exit_status = static_cast<int>(table.integer("exit_status", 0, 255).value_or(0)),
          .timeout = read_duration(table, "timeout"),
          .flags = table.words("flags"),
          .command = table.text("command").value_or(""),
          .program = table.text("program").value_or(""),
          .runs = static_cast<int>(table.integer("runs", 10, 10'000).value_or(0)),
          .perturbation = table.number("perturbation", 0).value_or(Input().perturbation),
          .place = table.place()};
}

SearchConfig read_search(const toml::table &values, const std::string &file) {
  const Table table(values, file,
                    {"keep", "only", "unpin", "formats", "strategy", "hardware", "budget", "max_candidates",
                     "max_emulated", "seed", "min_gain", "objective", "max_slowdown", "widen", "float_build", "stretch",
                     "transform"});
  SearchConfig search{.keep = table.words("keep"),
                      .only = table.words("only"),
                      .unpin = table.words("unpin"),
                      .hardware = table.text("hardware").value_or(""),
                      .budget = read_duration(table, "budget"),
                      .max_candidates = table.integer("max_candidates", 1, INT32_MAX),
                      .place = table.place()};
  if (table.node("formats") != nullptr) search.formats.clear();
  for (const std::string &name : table.words("formats"))
    search.formats.push_back(parse_storage_format(name, table.place("formats")));
  if (table.node("transform") != nullptr) search.transform.clear();
  for (const std::string &name : table.words("transform")) {
    const auto *known = std::ranges::find(transform_names, name);
    if (known == transform_names.end())
      throw table.error("transform", fmt::format("list only {}, and has '{}'", fmt::join(transform_names, ", "), name));
    search.transform.insert(static_cast<Transform>(known - transform_names.begin()));
  }
  search.strategy = table.text("strategy").value_or(search.strategy);
  search.max_emulated = table.integer("max_emulated", 0, INT32_MAX).value_or(search.max_emulated);
  search.seed = table.integer("seed", 0, INT64_MAX).value_or(search.seed);
  search.min_gain = table.number("min_gain", 1).value_or(search.min_gain);
  search.objective = parse_objective(table.text("objective").value_or("time"), table.place("objective"));
  search.max_slowdown = table.number("max_slowdown", 1).value_or(search.max_slowdown);
  if (const toml::node *stretch = table.node("stretch"))
    search.stretch =
        stretch->value<double>() == 0.0 || stretch->value<std::string>() == "0" ? 0 : read_duration(table, "stretch");
  search.widen = table.flag("widen").value_or(false);
  search.float_build = table.flag("float_build").value_or(search.float_build);
  return search;
}

std::vector<VaryingArgument> read_varying_arguments(const Table &table) {
  if (table.node("args") == nullptr) return {};
  const auto wrong = [&] {
    return table.error("args", "be a list of strings and [low, high] ranges",
                       R"(write, for example, args = ["--size", [500, 900], [0.1, 0.2]])");
  };
  if (!table.node("args")->is_array()) throw wrong();
  std::vector<VaryingArgument> arguments;
  for (const toml::node &element : *table.node("args")->as_array()) {
    if (const std::optional<std::string> word = as_word(element)) {
      arguments.push_back({.text = *word});
      continue;
    }
    const toml::array *range = element.as_array();
    if (range == nullptr || range->size() != 2) throw wrong();
    const double low = range->front().value_or(std::nan(""));
    const double high = range->back().value_or(std::nan(""));
    if (!std::isfinite(high - low) || low > high) throw wrong();
    const bool whole = range->front().is_integer() && range->back().is_integer();
    arguments.push_back(
        {.low = low, .high = high, .kind = whole ? VaryingArgument::Kind::integer : VaryingArgument::Kind::real});
  }
  return arguments;
}

ConfidenceConfig read_confidence(const toml::table &values, const Config &config) {
  const Table table(values, config.file, {"input", "samples", "args", "files", "noise", "generator"});
  ConfidenceConfig confidence{.args = read_varying_arguments(table),
                              .files = table.words("files"),
                              .noise = table.number("noise", 0).value_or(0),
                              .generator = table.text("generator").value_or(""),
                              .place = table.place()};
  confidence.input = static_cast<int>(table.integer("input", 0, std::ssize(config.inputs) - 1).value_or(0));
  confidence.samples = static_cast<int>(table.integer("samples", 1, 100'000).value_or(confidence.samples));
  if (confidence.files.empty() != (confidence.noise == 0))
    throw Error(Status::usage, "'files' and 'noise' go together", table.place());
  const auto is_range = [](const VaryingArgument &argument) { return argument.low < argument.high; };
  if (std::ranges::none_of(confidence.args, is_range) && confidence.files.empty() && confidence.generator.empty())
    throw Error(Status::usage, "[confidence] lets nothing vary", table.place(),
                "give a range in 'args', or 'files' and 'noise', or a 'generator'");
  return confidence;
}

SlurmConfig read_slurm(const toml::table &values, const std::string &file) {
  const Table table(
      values, file,
      {"partition", "account", "time", "gpus", "ranks", "cpus", "exclusive", "in_flight", "retries", "options"});
  const auto word = [&](std::string_view key) {
    const std::optional<std::string> value = table.node(key) == nullptr ? "" : as_word(*table.node(key));
    if (!value) throw table.error(key, "be a string in quotes, as sbatch takes it");
    return *value;
  };
  SlurmConfig slurm{.partition = word("partition"),
                    .account = word("account"),
                    .time = word("time"),
                    .gpus = word("gpus"),
                    .options = table.words("options"),
                    .place = table.place()};
  slurm.ranks = static_cast<int>(table.integer("ranks", 1, 4096).value_or(slurm.ranks));
  slurm.cpus = static_cast<int>(table.integer("cpus", 1, 4096).value_or(slurm.cpus));
  slurm.exclusive = table.flag("exclusive").value_or(slurm.exclusive);
  slurm.in_flight = static_cast<int>(table.integer("in_flight", 1, 1000).value_or(slurm.in_flight));
  slurm.retries = static_cast<int>(table.integer("retries", 0, 1000).value_or(slurm.retries));
  return slurm;
}

} // namespace

Config parse_config(std::string_view text, const std::string &file) {
  const toml::table document = parse_toml(text, file, R"(the file is TOML, with lines such as compiler = "gcc")");
  const Table top(document, file, {"build", "input", "check", "time", "search", "confidence", "slurm"});
  Config config{.file = file, .text = std::string(text)};
  if (top.table("build") == nullptr)
    throw Error(Status::usage, "has no [build] table", file, "'mixtune init' writes a configuration to start from");
  read_build(*top.table("build"), config);

  for (const toml::table *input : top.tables("input")) config.inputs.push_back(read_input(*input, file));
  if (config.inputs.empty()) config.inputs.push_back({.place = file});
  if (config.inputs.front().holdout)
    throw Error(Status::usage, "the first input steers the search, so it cannot be held out",
                config.inputs.front().place, "put another [[input]] before it");
  if (std::ranges::count(config.inputs, true, &Input::production) > 1)
    throw Error(Status::usage, "only one input can have production = true", config.inputs.back().place);

  for (const toml::table *check : top.tables("check")) {
    config.checks.push_back(parse_check(*check, file));
    config.checks_text += (std::ostringstream() << *check << "\n\n").str();
  }
  if (const toml::table *values = top.table("time")) {
    const Table time(*values, file, {"pattern"});
    config.time_pattern = time.text("pattern").value_or("");
    config.time_place = time.place("pattern");
  }
  if (const toml::table *search = top.table("search")) config.search = read_search(*search, file);
  if (const toml::table *confidence = top.table("confidence")) config.confidence = read_confidence(*confidence, config);
  if (const toml::table *slurm = top.table("slurm")) config.slurm = read_slurm(*slurm, file);
  return config;
}

double parse_duration(const std::string &text, const std::string &place) {
  const std::map<char, double> units{{'s', 1}, {'m', 60}, {'h', 3600}};
  double seconds = 0;
  const char *at = text.c_str();
  while (std::isdigit(static_cast<unsigned char>(*at)) != 0) {
    char *end = nullptr;
    const double count = std::strtod(at, &end);
    const bool has_unit = units.contains(*end);
    seconds += count * (has_unit ? units.at(*end) : 1);
    at = has_unit ? end + 1 : end;
  }
  if (*at != 0 || seconds <= 0 || !std::isfinite(seconds))
    throw Error(Status::usage, fmt::format("'{}' is not a length of time", text), place, "write 90s, 10m or 1h30m");
  return seconds;
}

ObjectiveKind parse_objective(const std::string &name, const std::string &place) {
  const auto *found = std::ranges::find(objective_names, name);
  if (found != objective_names.end()) return static_cast<ObjectiveKind>(found - objective_names.begin());
  throw Error(Status::usage, fmt::format("unknown objective '{}'", name), place,
              "the objectives are time, memory and model");
}

Format parse_storage_format(const std::string &name, const std::string &place) {
  const std::optional<Format> format = parse_format(name);
  if (format && format != Format::follow) return *format;
  throw Error(Status::usage, fmt::format("unknown format '{}'", name), place,
              "the formats are fp64, fp32, fp16 and bf16");
}

} // namespace mixtune
