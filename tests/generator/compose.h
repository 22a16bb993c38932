// Composes a C, C++ or CUDA program from a seed and the idioms under programs/.
#pragma once

#include "tests/generator/expand.h"

#include <filesystem>

namespace mixtune::generator {

/// One file under programs/any, programs/c, programs/cpp or programs/cuda. docs/development.md says how to write one.
struct Idiom {
  std::string name;
  std::string text;
  std::string other_file; ///< What follows its line `@other_file`.
  std::vector<std::string> flags;
};

struct Program {
  std::string compiler;
  std::vector<std::string> flags;
  std::map<std::string, std::string> files;
  std::vector<std::string> idioms;
};

class Composer {
public:
  explicit Composer(const std::filesystem::path &folder);

  /// The same program for the same seed, as long as the folder stays the same.
  [[nodiscard]] Program compose(unsigned seed) const;

  /// It has every CUDA idiom, since nvcc takes as long for a small program as for a large one.
  [[nodiscard]] Program compose_cuda(unsigned seed) const;

  /// This many seeds, from 0 on, use every idiom.
  [[nodiscard]] unsigned covering_count() const;

  [[nodiscard]] std::vector<std::string> idiom_names() const;

private:
  [[nodiscard]] std::vector<const Idiom *> choose_idioms(unsigned seed, std::mt19937 &random) const;
  [[nodiscard]] Program join(Program program, const std::vector<const Idiom *> &idioms, const std::string &extension,
                             std::mt19937 &random) const;

  std::vector<Idiom> any_; ///< Those that are both C and C++.
  std::vector<Idiom> c_;   ///< All that are C, `any_` included.
  std::vector<Idiom> cpp_only_;
  std::vector<Idiom> cuda_;
  Phrases phrases_;
  std::string header_;
  std::string main_;
};

} // namespace mixtune::generator
