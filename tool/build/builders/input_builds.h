// Gives each input that has a build of its own the same version of the program that the main build has made.
#pragma once

#include "tool/build/builders/builder.h"

#include <mutex>

namespace mixtune {

/// It builds with the first input's build, and remembers what each program was made from.
class InputBuilds final : public Builder {
public:
  /// `scratch` is a folder for it alone. `config` must outlive it.
  InputBuilds(const Config &config, const std::filesystem::path &scratch);

  const Recipe &recipe() override { return main_->recipe(); }
  Outside outside() override;
  std::string identity() override { return main_->identity(); }
  const Built &original() override;
  [[nodiscard]] double seconds_saved() const override { return main_->seconds_saved(); }
  Built build(int lane, const Edits &edits) override;
  Built build_clean(const std::function<void(const std::filesystem::path &)> &change) override;
  void link_also(const std::vector<std::string> &flags) override;
  Recipe clean_recipe() override { return main_->clean_recipe(); }

  /// The version that `program` is, built for this input on first use. It lasts as long as `program` does.
  Built for_input(int input, const std::filesystem::path &program);

  /// Gives a build of its own to an input that the configuration does not have. `folder` is for that build alone.
  void add_input(int input, Config config, const std::filesystem::path &folder,
                 const std::vector<std::string> &link_flags);

  /// Whether for_input() can turn this program into that of an input with a build of its own.
  [[nodiscard]] bool knows(const std::filesystem::path &program);

private:
  struct Version {
    std::function<Built(Builder &)> build;
    std::map<int, Built> by_input;
  };

  struct OwnBuild {
    Config config;
    std::unique_ptr<Builder> builder;
  };

  Built remember(Built built, std::function<Built(Builder &)> build);

  std::unique_ptr<Builder> main_;
  std::map<int, OwnBuild> own_; ///< By input.
  std::mutex mutex_;
  std::map<std::filesystem::path, Version> versions_; ///< By the main build's program.
};

} // namespace mixtune
