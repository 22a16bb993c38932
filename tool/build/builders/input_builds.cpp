#include "tool/build/builders/input_builds.h"

#include "tool/build/builders/outside.h"

namespace mixtune {

InputBuilds::InputBuilds(const Config &config, const std::filesystem::path &scratch) {
  const auto folder = [&](int input) {
    std::filesystem::create_directory(scratch / std::to_string(input));
    return scratch / std::to_string(input);
  };
  main_ = make_builder(config, folder(0));
  for (int input = 1; input < std::ssize(config.inputs); ++input) {
    const std::optional<BuildConfig> &build = config.inputs[input].build;
    if (!build) continue;
    OwnBuild &own = own_[input] = {config};
    own.config.build = *build;
    own.builder = make_builder(own.config, folder(input));
  }
}

void InputBuilds::add_input(int input, Config config, const std::filesystem::path &folder,
                            const std::vector<std::string> &link_flags) {
  OwnBuild &own = own_[input] = {std::move(config)};
  own.builder = make_builder(own.config, folder);
  if (!link_flags.empty()) own.builder->link_also(link_flags);
}

Outside InputBuilds::outside() { return main_->outside(); }

void InputBuilds::link_also(const std::vector<std::string> &flags) {
  main_->link_also(flags);
  for (auto &[input, own] : own_) own.builder->link_also(flags);
}

const Built &InputBuilds::original() {
  const Built &built = main_->original();
  remember(built, [](Builder &builder) { return builder.original(); });
  return built;
}

Built InputBuilds::build(int lane, const Edits &edits) {
  return remember(main_->build(lane, edits), [lane, edits](Builder &builder) {
    builder.original();
    return builder.build(lane, edits);
  });
}

Built InputBuilds::build_clean(const std::function<void(const std::filesystem::path &)> &change) {
  return remember(main_->build_clean(change), [change](Builder &builder) { return builder.build_clean(change); });
}

Built InputBuilds::remember(Built built, std::function<Built(Builder &)> build) {
  const std::scoped_lock lock(mutex_);
  if (built.succeeded()) versions_[built.program] = {std::move(build)};
  return built;
}

bool InputBuilds::knows(const std::filesystem::path &program) {
  const std::scoped_lock lock(mutex_);
  return versions_.contains(program);
}

Built InputBuilds::for_input(int input, const std::filesystem::path &program) {
  if (!own_.contains(input)) return {program};
  const std::scoped_lock lock(mutex_);
  Version &version = versions_.at(program);
  if (!version.by_input.contains(input)) version.by_input.emplace(input, version.build(*own_.at(input).builder));
  return version.by_input.at(input);
}

} // namespace mixtune
