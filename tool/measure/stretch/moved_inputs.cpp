#include "tool/measure/stretch/moved_inputs.h"

#include "support/error.h"
#include "support/files.h"
#include "support/machine.h"
#include "support/paths.h"
#include "support/stopwatch.h"

#include <algorithm>
#include <fmt/format.h>
#include <fstream>
#include <thread>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t mebibyte = 1U << 20U;

/// A file with more holds data, and not settings.
constexpr std::uintmax_t largest_settings = 32U << 10U;
constexpr std::size_t most_settings = 100;

/// The original's results that are kept for the next patch.
constexpr std::uintmax_t most_kept_bytes = 256 * mebibyte;

/// What the machine has free, or what a container or a batch job allows if that is less.
std::uint64_t available_memory() {
  std::uint64_t bytes = machine_memory();
  std::ifstream info("/proc/meminfo");
  for (std::string word; info >> word;)
    if (std::uint64_t kibibytes = 0; word == "MemAvailable:" && info >> kibibytes) bytes = kibibytes << 10U;
  const auto lower_to = [&](const fs::path &file) {
    if (std::uint64_t limit = 0; std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  };
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);)
    for (fs::path group = line.substr(line.rfind(':') + 1);; group = group.parent_path()) {
      lower_to("/sys/fs/cgroup" / group.relative_path() / "memory.max");
      lower_to("/sys/fs/cgroup/memory" / group.relative_path() / "memory.limit_in_bytes");
      if (!group.has_relative_path()) break;
    }
  return bytes;
}

Limits limits_beside(const Baseline &given, const fs::path &scratch, double seconds) {
  const Exit &usual = given.runs().front().exit;
  // The ranks of a launcher each have the usual peak, and size their shared memory as files.
  const std::uint64_t floor = (given.input().launcher.empty() ? 1 : 8) * (512 * mebibyte);
  const std::uint64_t disk = std::min(fs::space(scratch).available / 8, floor + (20 * given.largest_output()));
  const auto processors = static_cast<int>(std::thread::hardware_concurrency());
  return {.seconds = seconds,
          .memory = std::min(available_memory() / 3, (2 * floor) + (16 * usual.peak_memory)),
          .output = std::min(disk, (floor / 4) + (20 * given.largest_output())),
          .disk = disk,
          .tasks = 32 + (4 * std::max(processors, usual.threads))};
}

Runner make_moved_runner(const Config &config, Input input, const GivenNumber &number, double value,
                         const fs::path &scratch) {
  if (number.where == GivenNumber::Where::argument)
    input.args[number.word] = with_value(input.args[number.word], number, value);
  Runner runner(config, std::move(input), scratch);
  runner.keep_to_scratch();
  if (number.where != GivenNumber::Where::file) return runner;
  const fs::path copy = mirrored(scratch / "tree", number.file);
  fs::create_directories(copy.parent_path());
  fs::remove(copy);
  write_file(copy, with_value(read_file(number.file), number, value));
  runner.folder().adopt(scratch / "moved");
  return runner;
}

} // namespace

MovedInputs::MovedInputs(Workspace &workspace, InputSet &inputs, bool cheap_build)
    : workspace_(workspace), inputs_(inputs) {
  const Config &config = workspace.default_build().config();
  for (const int input : std::set{0, inputs.confirming()}) {
    const std::size_t first = numbers_.size();
    std::ranges::move(numbers_in_arguments(config.inputs[input].args), std::back_inserter(numbers_));
    for (const fs::path &file : inputs.baseline(input).opened()) add_file(input, file);
    if (cheap_build && config.build.command.empty() && !config.inputs[input].build)
      std::ranges::move(numbers_in_flags(config.build.flags), std::back_inserter(numbers_));
    for (GivenNumber &number : std::span(numbers_).subspan(first)) number.input = input;
  }
}

void MovedInputs::add_file(int input, const fs::path &file) {
  const Config &config = workspace_.config();
  const std::string name = file.lexically_proximate(config.folder);
  std::error_code gone;
  const std::string text = fs::file_size(file, gone) <= largest_settings ? read_file(file) : std::string(1, 0);
  // A launcher's script is no input of the program.
  if (text.starts_with("#!") || std::ranges::count(config.inputs[input].launcher, name) > 0) return;
  std::vector<GivenNumber> found = numbers_in_text(text, name);
  if (text.find('\0') != std::string::npos || found.size() > most_settings) {
    reads_data_ = true;
    return;
  }
  for (GivenNumber &number : found) {
    number.file = file;
    numbers_.push_back(std::move(number));
  }
}

std::string MovedInputs::prepare(const fs::path &passing) {
  if (obstacle_) return *obstacle_;
  obstacle_.emplace();
  const GivenNumber &number = numbers_.front();
  const Baseline &given = inputs_.baseline(number.input);
  traces_ = given.reference().has_commands();
  if (!given.reference().leaves_numbers_out() && workspace_.config().build.writable.empty()) return {};
  const Made same = run_original(number, number.value, 2 + (5 * given.seconds()));
  if (same.input.baseline && same.input.baseline->judge_once(passing).passed()) return {};
  if (!same.input.baseline && !workspace_.config().build.writable.empty())
    return *obstacle_ = "the program writes to a place under 'writable', which a stretched run may not";
  traces_ = true;
  return {};
}

MovedInputs::Made MovedInputs::make(const GivenNumber &number, double value, double seconds) {
  const std::string description = fmt::format("{} stretched to {:.15g}{}", number.name, value,
                                              number.input == 0 ? "" : fmt::format(" in input {}", number.input));
  if (made_.contains(description)) return made_.at(description);
  Made made = run_original(number, value, seconds);
  made.input.description = description;
  const std::uintmax_t bytes =
      !made.input.baseline
          ? 0
          : size_within({made.input.baseline->scratch()}, 100'000, most_kept_bytes).value_or(most_kept_bytes);
  if (kept_bytes_ + bytes < most_kept_bytes) {
    kept_bytes_ += bytes;
    made_[description] = made;
  }
  return made;
}

MovedInputs::Made MovedInputs::run_original(const GivenNumber &number, double value, double seconds) {
  const Config &config = workspace_.config();
  const Baseline &given = inputs_.baseline(number.input);
  Input input = config.inputs[number.input];
  Baseline::OwnBuild builds = workspace_.builds_for(number.input);
  if (number.where == GivenNumber::Where::flag) {
    const std::string &usual = workspace_.default_build().config().build.flags[number.word];
    input.flags = {with_value(usual, number, value)};
    input.build = BuildConfig{.flags = input.flags};
    builds = workspace_.builds_with(usual, input.flags[0]);
  }
  Made made;
  made.input.make_runner = std::bind_front(make_moved_runner, std::cref(config), input, number, value);
  const fs::path scratch = workspace_.new_folder("stretched");
  const Stopwatch clock;
  try {
    auto baseline = std::make_unique<Baseline>(config, made.input.make_runner(scratch), given,
                                               limits_beside(given, scratch, seconds), builds,
                                               traces_ ? &workspace_.marked_programs() : nullptr);
    made.input.baseline = {baseline.release(), [scratch](const Baseline *done) {
                             delete done;
                             remove_tree(scratch);
                           }};
  } catch (const Error &error) {
    remove_tree(scratch);
    made.failure = error.what();
    made.too_slow = clock.seconds() > seconds;
  }
  if (input.build) made.input.make_runner = nullptr;
  return made;
}

} // namespace mixtune
