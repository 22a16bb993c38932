#include "passes/analyze/source/libraries.h"

#include <llvm/ADT/STLExtras.h>

namespace mixtune::analyze {
namespace {

/// The stem that makes the name from the pattern, which is empty if the pattern has no place for one.
std::optional<std::string> stem_in(llvm::StringRef name, llvm::StringRef pattern, const RoutineFamily &family) {
  const auto [prefix, suffix] = pattern.split("{}");
  if (!name.consume_front(prefix) || !name.consume_back(suffix)) return std::nullopt;
  if (family.stems.empty() ? !name.empty() : !llvm::is_contained(family.stems, name)) return std::nullopt;
  return name.str();
}

std::string with_stem(llvm::StringRef pattern, const std::string &stem) {
  const auto [prefix, suffix] = pattern.split("{}");
  return prefix.str() + stem + suffix.str();
}

Twins twins_of(Spelling names, llvm::StringRef name) {
  const Format format = names.fp32 == names.fp64 ? Format::follow : name == names.fp64 ? Format::fp64 : Format::fp32;
  return {std::move(names), format};
}

} // namespace

Libraries::Libraries(std::span<const Library> libraries, std::set<std::string> excluded)
    : libraries_(libraries), excluded_(std::move(excluded)) {
  for (const Library &library : libraries)
    for (const RoleEntry &entry : library.roles)
      for (const std::string &pattern : entry.names)
        for (const std::string &stem : entry.stems)
          if (const std::string name = with_stem(pattern, stem); !excluded_.contains(name))
            roles_[name].push_back({&library, entry.role, entry.position});
  for (const Library &library : libraries)
    for (const MathFamily &family : library.math)
      for (const Spelling &pattern : family.names)
        for (const std::string &stem : family.stems.empty() ? std::vector<std::string>(1) : family.stems) {
          const MathFunction function{{with_stem(pattern.fp32, stem), with_stem(pattern.fp64, stem)}, family.work};
          math_.try_emplace(function.names.fp64, function);
          math_.try_emplace(function.names.fp32, function);
        }
  for (const Library &library : llvm::reverse(libraries)) messaging_ = library.messages.value_or(messaging_);
}

const MathFunction *Libraries::math(llvm::StringRef name) const {
  const auto found = math_.find(name);
  return found == math_.end() ? nullptr : &found->second;
}

std::span<const RoleOf> Libraries::roles(llvm::StringRef routine) const {
  const auto found = roles_.find(routine);
  return found == roles_.end() ? std::span<const RoleOf>() : found->second;
}

bool Libraries::is_marker(llvm::StringRef attribute) const {
  return llvm::any_of(libraries_, [&](const Library &each) { return llvm::is_contained(each.markers, attribute); });
}

std::optional<Twins> Libraries::find(std::vector<Spelling> Library::*list, llvm::StringRef name) const {
  for (const Library &library : libraries_)
    for (const Spelling &names : library.*list)
      if (name == names.fp32 || name == names.fp64) return twins_of(names, name);
  return std::nullopt;
}

std::optional<Routine> Libraries::find_routine(llvm::StringRef name) const {
  for (const Library &library : libraries_)
    for (const RoutineFamily &family : library.routines)
      for (const Spelling &pattern : family.names) {
        std::optional<std::string> stem = stem_in(name, pattern.fp64, family);
        if (!stem) stem = stem_in(name, pattern.fp32, family);
        if (!stem) continue;
        const Spelling names{with_stem(pattern.fp32, *stem), with_stem(pattern.fp64, *stem)};
        if (excluded_.contains(names.fp32) || excluded_.contains(names.fp64)) return std::nullopt;
        return Routine{twins_of(names, name), &library, &family, *stem};
      }
  return std::nullopt;
}

const std::optional<Routine> &Libraries::routine(llvm::StringRef name) {
  const auto [entry, is_new] = routines_.try_emplace(name);
  if (is_new) entry->second = find_routine(name);
  return entry->second;
}

} // namespace mixtune::analyze
