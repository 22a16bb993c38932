#include "tool/build/compiler/executions.h"

#include "support/error.h"
#include "support/files.h"
#include "support/nesting.h"
#include "support/paths.h"
#include "support/words.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>
#include <set>
#include <sstream>
#include <unistd.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// The text of the file takes the place of "@FILE", or of nvcc's "--options-file FILE", at the end of the words.
void spell_out(std::vector<std::string> &words, const std::string &text) {
  try {
    const std::vector<std::string> held = split_words(text);
    words.resize(std::max<std::size_t>(1, words.size() - (words.back().starts_with('@') ? 1 : 2)));
    words.insert(words.end(), held.begin(), held.end());
  } catch (const Error &) {
    // Other programs write @FILE for prose, whose quotes need not pair.
    return;
  }
}

/// The format is described in runtime/build_recorder.c.
Execution read_execution(const fs::path &file) {
  std::istringstream fields(read_file(file));
  std::string directory;
  std::string program;
  std::getline(std::getline(fields, directory, '\0'), program, '\0');
  Execution execution{.directory = directory, .arguments = {program}, .started = fs::last_write_time(file)};
  std::vector<std::string> &words = execution.arguments;
  for (std::string field; std::getline(fields, field, '\0') && !field.empty();) {
    if (field.front() == 'a') {
      words.push_back(field.substr(1));
    } else if (words.size() > 1) {
      spell_out(words, field.substr(1));
    }
  }
  return execution;
}

/// Whether the word could start a command. Some file systems call every file executable, so inputs are ruled out.
bool names_program(const std::string &word, const fs::path &directory) {
  static const RE2 input(R"([-@].*|.*\.(o|obj|a|so[.\d]*|[sS]|[fF](or|tn|pp|\d\d)?))", RE2::Latin1);
  const auto is_program = [](const fs::path &file) {
    std::error_code missing;
    return fs::is_regular_file(file, missing) && access(file.c_str(), X_OK) == 0;
  };
  if (is_source_file(word) || is_header_file(word) || RE2::FullMatch(word, input)) return false;
  if (word.find('/') != std::string::npos) return is_program(directory / word);
  const char *path = std::getenv("PATH");
  std::istringstream folders(path == nullptr ? "" : path);
  for (std::string folder; std::getline(folders, folder, ':');)
    if (is_program(directory / folder / word)) return true;
  return false;
}

} // namespace

std::string preloading_recorder(const fs::path &folder) {
  const char *others = std::getenv("LD_PRELOAD");
  return fmt::format("{}:{}", others == nullptr ? "" : others, preloadable("build-recorder", folder).string());
}

std::map<std::string, std::string> recording_environment(const fs::path &folder) {
  fs::remove_all(folder);
  fs::create_directories(folder / "started");
  return {{"LD_PRELOAD", preloading_recorder(folder)}, {"MIXTUNE_EXECUTIONS", folder / "started"}};
}

std::vector<Execution> read_executions(const fs::path &folder) {
  const std::set<fs::path> files(fs::directory_iterator(folder / "started"), fs::directory_iterator{});
  std::vector<Execution> executions;
  executions.reserve(files.size());
  for (const fs::path &file : files) executions.push_back(read_execution(file));
  return executions;
}

std::vector<Execution> parse_compilation_database(const std::string &text, const std::string &origin) {
  using nlohmann::json;
  std::vector<Execution> executions;
  try {
    for (const json &entry : json::parse(shallow_json(text, origin))) {
      const std::vector<std::string> words = entry.contains("arguments")
                                                 ? entry["arguments"].get<std::vector<std::string>>()
                                                 : split_words(entry.at("command").get<std::string>());
      if (words.empty()) continue;
      executions.push_back(without_launchers(
          {.directory = entry.at("directory").get<std::string>(), .arguments = words, .listed = true}));
    }
  } catch (const json::exception &error) {
    throw Error(Status::usage, fmt::format("is not a compilation database: {}", error.what()), origin,
                "leave 'compile_commands' out, and mixtune captures the commands from the build");
  }
  return executions;
}

Execution without_launchers(Execution execution) {
  static const RE2 assignment(R"(\w+=.*)", RE2::Latin1);
  std::vector<std::string> &words = execution.arguments;
  for (std::size_t next = 1; next < words.size();) {
    if (RE2::FullMatch(words[next], assignment)) {
      ++next;
    } else if (names_program(words[next], execution.directory)) {
      words.erase(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(std::exchange(next, 1)));
    } else {
      break;
    }
  }
  return execution;
}

} // namespace mixtune
