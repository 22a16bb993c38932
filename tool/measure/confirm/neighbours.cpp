#include "tool/measure/confirm/neighbours.h"

#include "support/error.h"
#include "support/files.h"
#include "support/words.h"
#include "tool/measure/timing/statistics.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_failures_kept = 3;

std::string draw(const VaryingArgument &argument, std::mt19937_64 &random) {
  if (argument.kind == VaryingArgument::Kind::text) return argument.text;
  if (argument.kind == VaryingArgument::Kind::real)
    return fmt::format("{:.10g}", std::uniform_real_distribution(argument.low, argument.high)(random));
  return std::to_string(std::uniform_int_distribution(std::llround(argument.low), std::llround(argument.high))(random));
}

void disturb_files(const ConfidenceConfig &confidence, const fs::path &folder, std::mt19937_64 &random) {
  for (const std::string &name : confidence.files) {
    const std::string text = read_file(folder / name);
    const std::string noisy = add_noise(text, confidence.noise, random);
    if (noisy == text || text.find('\0') != std::string::npos)
      throw Error(Status::usage, fmt::format("'{}' is not text with real numbers, so it cannot take noise", name),
                  confidence.place, "write a 'generator' for it");
    fs::remove(folder / name);
    write_file(folder / name, noisy);
  }
}

void generate(const ConfidenceConfig &confidence, Runner &runner, std::uint32_t seed) {
  std::string command = confidence.generator;
  RE2::GlobalReplace(&command, R"(\{seed\})", std::to_string(seed));
  const Captured run = runner.prepare(command, {.seconds = 600});
  if (!run.exit.succeeded())
    throw Error(Status::usage, fmt::format("the generator '{}' {}{}", command, describe(run.exit), excerpt(run.errors)),
                confidence.place);
  if (std::vector<std::string> args = split_words(run.output); !args.empty()) runner.set_arguments(std::move(args));
}

Runner draw_input(const Config &config, const fs::path &scratch, std::uint32_t seed) {
  const ConfidenceConfig &confidence = *config.confidence;
  std::mt19937_64 random(seed);
  Input input = config.inputs[confidence.input];
  if (!confidence.args.empty()) input.args.clear();
  for (const VaryingArgument &argument : confidence.args) input.args.push_back(draw(argument, random));
  for (const std::string &name : confidence.files) input.files.push_back(name);

  Runner runner(config, input, scratch);
  if (!confidence.generator.empty()) generate(confidence, runner, seed);
  disturb_files(confidence, runner.folder().path(), random);
  runner.folder().adopt(scratch / "drawn");
  return runner;
}

} // namespace

Neighbour draw_neighbour(Workspace &workspace, std::uint32_t seed) {
  const Config &config = workspace.config();
  const fs::path scratch = workspace.new_folder("neighbour");
  return {.seed = seed,
          .baseline =
              std::make_unique<Baseline>(config, draw_input(config, scratch, seed), workspace.reference().program, 2,
                                         workspace.builds_for(config.confidence->input), workspace.marked_programs()),
          .scratch = scratch};
}

NeighbourSample sample_neighbours(Workspace &workspace, const fs::path &program, std::mt19937_64 &random) {
  const Config &config = workspace.config();
  NeighbourSample sample{.summary = {.confidence = confidence_level}};
  for (int i = 0; i < config.confidence->samples; ++i) {
    try {
      Neighbour neighbour = draw_neighbour(workspace, static_cast<std::uint32_t>(random() >> 33U));
      Judgement judgement = neighbour.baseline->judge(program);
      ++sample.summary.runs;
      sample.summary.passed += judgement.passed() ? 1 : 0;
      if (!judgement.passed() && sample.failures.size() < most_failures_kept)
        sample.failures.push_back({std::move(neighbour), std::move(judgement)});
      else
        fs::remove_all(neighbour.scratch);
    } catch (const Error &error) {
      if (error.status() != Status::original_failed) throw;
      ++sample.unusable;
      sample.why_unusable = error.what();
    }
  }
  if (sample.summary.runs == 0)
    throw Error(Status::original_failed, "no neighbour can be used: " + sample.why_unusable, config.confidence->place,
                "let inputs vary only as far as the program allows; finished trials are kept");
  sample.summary.low = lowest_pass_rate(sample.summary.passed, sample.summary.runs);
  return sample;
}

std::string add_noise(std::string_view text, double noise, std::mt19937_64 &random) {
  const RE2 words(R"(([^\w.]*)([\d.]+[eEdD][-+]\d+|[\w.]+))", RE2::Latin1);
  const RE2 real(R"((\d+\.\d*|\.\d+)([eEdD][-+]?\d+)?|\d+[eEdD][-+]?\d+)");
  std::uniform_real_distribution factor(1 - noise, 1 + noise);
  std::string result;
  re2::StringPiece rest(text.data(), text.size());
  for (std::string gap, word; RE2::Consume(&rest, words, &gap, &word);) {
    if (RE2::FullMatch(word, real)) {
      RE2::Replace(&word, "[dD]", "e");
      word = fmt::format("{:#.17g}", std::strtod(word.c_str(), nullptr) * factor(random));
    }
    result += gap + word;
  }
  return result.append(rest.data(), rest.size());
}

} // namespace mixtune
