#include "tool/commands/check/record.h"

#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/stored_format.h"
#include "support/text.h"
#include "tool/config/table.h"
#include "tool/results/read/source.h"

#include <fmt/format.h>

namespace mixtune {

namespace {

namespace fs = std::filesystem;

StoredFormat<toml::table> record_format() { return {.name = "a record", .upgrades = {}}; }

constexpr std::string_view file_name = "record.toml";
constexpr const char *record_again = "record it again with 'mixtune check --update'";

RunFiles stored_run(const fs::path &folder, int input, int run) {
  const fs::path place = folder / fmt::format("input-{}/run-{}", input, run);
  return {place / "stdout", place / "stderr", place / "files"};
}

Error unreadable(const std::string &cause, const fs::path &path, const toml::source_region &where) {
  return {Status::usage, cause, fmt::format("{}:{}", path.string(), where.begin.line), record_again};
}

Record to_record(toml::table table, const fs::path &path) {
  record_format().upgrade(table, table["format"].value_or(std::int64_t{0}), Table(table, path).place("format"),
                          record_again);
  const toml::array *errors = table["errors"].as_array();
  const toml::array *statements = table["wide_statements"].as_array();
  if (errors == nullptr || statements == nullptr)
    throw unreadable("is not a record: it needs 'errors' and 'wide_statements'", path, table.source());
  Record record;
  for (const toml::node &node : *errors) {
    const toml::node_view entry(node);
    const RecordedError error{entry["check"].value_or(-1), entry["input"].value_or(-1),
                              entry["arguments"].value_or(std::string()), entry["error"].value_or(-1.0)};
    if (error.check < 0 || error.input < 0 || !(error.error >= 0))
      throw unreadable("an entry needs its 'check', 'input' and 'error'", path, node.source());
    record.errors.push_back(error);
  }
  for (const toml::node &node : *statements) record.wide_statements.insert(node.value_or(std::string()));
  return record;
}

} // namespace

std::optional<Record> read_record(const fs::path &folder) {
  const fs::path path = folder / file_name;
  if (!fs::exists(path)) return std::nullopt;
  return to_record(parse_toml(read_file(path), path, record_again), path);
}

void write_record(const Record &record, const fs::path &folder) {
  std::string text =
      fmt::format("# Written by 'mixtune check --update'.\nformat = {}\n\nerrors = [\n", record_format().version());
  for (const RecordedError &entry : record.errors)
    text += fmt::format("  {{ check = {}, input = {}, arguments = {}, error = {:e} }},\n", entry.check, entry.input,
                        toml_string(entry.arguments), entry.error);
  text += "]\n\n# The statements of tuned loops that are known to compute in fp64.\nwide_statements = [\n";
  for (const std::string &id : record.wide_statements) text += fmt::format("  {},\n", toml_string(id));
  fs::create_directories(folder);
  write_file(folder / file_name, text + "]\n");
}

void store_outputs(std::span<const Check> checks, std::span<const RunFiles> runs, const fs::path &folder, int input) {
  for (const int r : {0, 1}) {
    const RunFiles &run = r == 0 ? runs.front() : runs.back();
    const RunFiles stored = stored_run(folder, input, r);
    std::map<fs::path, fs::path> copies{{run.out, stored.out}, {run.err, stored.err}};
    for (const Check &check : checks)
      for (const auto &[file, name] : source_files(check, run)) {
        if (!copies.contains(file) && !is_under(file, run.folder))
          throw Error(Status::usage,
                      fmt::format("'{}' cannot be stored: it is outside the folder in which the program runs", name),
                      check.place);
        copies.emplace(file, stored.folder / file.lexically_relative(run.folder));
      }
    fs::remove_all(stored.out.parent_path());
    for (const auto &[from, to] : copies) {
      fs::create_directories(to.parent_path());
      fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    }
  }
}

std::vector<RunFiles> stored_outputs(const fs::path &folder, int input) {
  std::vector<RunFiles> runs;
  for (const int r : {0, 1})
    if (const RunFiles run = stored_run(folder, input, r); fs::exists(run.out)) runs.push_back(run);
  return runs;
}

} // namespace mixtune
