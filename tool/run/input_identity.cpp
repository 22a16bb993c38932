#include "tool/run/input_identity.h"

#include "support/files.h"
#include "support/words.h"

#include <fmt/format.h>
#include <fstream>
#include <sys/inotify.h>
#include <unistd.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

std::string hash_file(const fs::path &file) {
  std::ifstream in(file, std::ios::binary);
  std::string hashes;
  std::string block(1U << 20U, 0);
  while (in.read(block.data(), std::ssize(block)).gcount() > 0)
    hashes += hash_text(std::string_view(block).substr(0, in.gcount()));
  return hash_text(hashes);
}

} // namespace

InputWatcher::InputWatcher(Runner &runner)
    : input_(runner.input()), origins_(runner.folder().origins()), notifier_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  for (const auto &[copy, origin] : origins_) {
    const int watch = inotify_add_watch(notifier_, copy.c_str(), IN_ACCESS | IN_CLOSE_NOWRITE | IN_ONESHOT);
    if (watch < 0)
      opened_.insert(origin);
    else
      watched_[watch] = origin;
  }
}

InputWatcher::~InputWatcher() { close(notifier_); }

const std::set<fs::path> &InputWatcher::opened() {
  // An event on a watched file carries no name, so all have one size.
  inotify_event event{};
  while (read(notifier_, &event, sizeof event) == sizeof event) {
    if ((event.mask & IN_Q_OVERFLOW) != 0)
      for (const auto &[watch, origin] : watched_) opened_.insert(origin);
    if ((event.mask & (IN_ACCESS | IN_CLOSE_NOWRITE)) != 0) opened_.insert(watched_.at(event.wd));
  }
  return opened_;
}

std::string InputWatcher::identity() {
  std::string facts = fmt::format("{}\n{}\n{}\n{}\n", quote_words(input_.launcher), quote_words(input_.args),
                                  input_.standard_input, input_.exit_status);
  if (const std::optional<BuildConfig> &build = input_.build)
    facts += fmt::format("{}\n{}\n{}\n", quote_words(build->flags), build->command, build->program);
  if (input_.runs > 0) facts += fmt::format("{} runs, {}\n", input_.runs, input_.perturbation);
  for (const auto &[name, value] : input_.env) facts += fmt::format("{}={}\n", name, value);
  std::set<fs::path> files = opened();
  for (const std::string &word : input_.args) {
    const fs::path named = word.substr(word.find('=') + 1);
    std::error_code no_path;
    if (named.is_absolute() && fs::is_regular_file(named, no_path)) files.insert(named);
  }
  for (const fs::path &file : files) facts += file.filename().string() + hash_file(file);
  return hash_text(facts);
}

std::string runtime_settings() {
  std::set<std::string> settings;
  for (char **entry = environ; *entry != nullptr; ++entry)
    for (const char *prefix : {"OMP_", "GOMP_", "KMP_", "MKL_", "OPENBLAS_", "LD_"})
      if (std::string_view(*entry).starts_with(prefix)) settings.insert(*entry);
  return quote_words(std::vector(settings.begin(), settings.end()));
}

} // namespace mixtune
