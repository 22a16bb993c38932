#include "passes/analyze/configurations/needs.h"

namespace mixtune::analyze {
namespace {

/// Branches within branches are followed this far.
constexpr std::size_t most_switches = 4;

Switches joined(Switches outer, const Switches &inner) {
  for (const auto &[name, flag] : inner) outer[name] = flag;
  return outer;
}

/// A macro such as `((void)0)` gives its uses nothing to depend on.
bool does_anything(Words body) {
  return llvm::any_of(body, [](const Word &word) {
    return word.is_name() && !llvm::is_contained({"void", "do", "while"}, word.text());
  });
}

} // namespace

NeedFinder::NeedFinder(const AnalysisRequest &request, const Index &index, Branches &branches,
                       std::vector<OtherSource> &sources)
    : index_(index), branches_(branches), sources_(sources), tree_(request, index), macros_(index, branches),
      mentions_(index, macros_) {
  for (std::size_t source = 0; source < request.commands.size(); ++source)
    for (const FileId file : branches.traits(source).files) readers_[file].push_back(source);
  add_asserts_and_pragmas();
  add_unbuilt_sources();
}

std::vector<Need> NeedFinder::take() {
  std::vector<SkippedArm> arms = branches_.take_skipped();
  std::erase_if(arms, [&](const SkippedArm &each) { return branches_.is_taken(each.file, each.arm); });
  for (const SkippedArm &skipped : arms) {
    const LexedFile &file = branches_.lexed(skipped.file);
    for (const MacroText &macro : file.macros)
      if (skipped.change && holds(file.arms[skipped.arm].text, macro.name) &&
          !skipped.change->contains(macro.name->text().str()))
        definers_.try_emplace(macro.name->text().str(), joined(skipped.reading.switches, *skipped.change));
  }
  for (const SkippedArm &skipped : arms) add_arm(skipped);
  return std::exchange(needs_, {});
}

std::optional<std::size_t> NeedFinder::first_source(FileId file,
                                                    const std::function<bool(const SourceTraits &)> &fits) {
  for (const std::size_t source : readers_[file])
    if (fits(branches_.traits(source))) return source;
  return std::nullopt;
}

const std::set<FileId> &NeedFinder::files_of(std::size_t source) {
  const std::set<FileId> &read = branches_.traits(source).files;
  return read.empty() ? included_[source] : read;
}

void NeedFinder::add_if_it_matters(Need need) {
  if (mentions_.any(need.passage, files_of(need.source))) needs_.push_back(std::move(need));
}

bool NeedFinder::is_built(const std::filesystem::path &file) {
  const auto known = index_.files.find(file.native());
  return known != index_.files.end() && !readers_[known->second].empty();
}

/// A header that includes nothing of the build, such as a test framework, has its own use for the names in it.
bool NeedFinder::knows_the_build(const std::filesystem::path &file, const CompileCommand &command) {
  const auto [known, is_new] = knowing_.try_emplace(file);
  if (is_new)
    known->second =
        is_built(file) || llvm::any_of(tree_.headers_behind(branches_.lexed(file).includes, file, command),
                                       [&](const std::filesystem::path &header) { return is_built(header); });
  return known->second;
}

void NeedFinder::add_unbuilt_sources() {
  for (UnbuiltSource &source : tree_.unbuilt_sources()) {
    source.headers.insert(source.headers.begin(), source.path);
    included_[sources_.size()] = std::move(source.built_headers);
    const std::size_t before = needs_.size();
    for (const std::filesystem::path &file : source.headers)
      if (knows_the_build(file, source.command))
        add_if_it_matters(
            {.passage = {.text = branches_.lexed(file).words}, .source = sources_.size(), .ways = {{}}, .path = file});
    if (needs_.size() == before) included_.erase(sources_.size());
    if (needs_.size() > before) sources_.push_back({std::move(source.command), source.name});
  }
}

/// The build's compiler throws this text away, though no #if of the project shows it.
void NeedFinder::add_asserts_and_pragmas() {
  for (const Passage &use : macros_.uses("assert"))
    if (const auto source = first_source(use.file, [](const SourceTraits &traits) { return !traits.has_asserts; });
        source)
      add_if_it_matters({use, *source, {{{"NDEBUG", "-UNDEBUG"}}}});
  for (const FileId file : index_.facts.files.ids()) {
    const auto source = first_source(file, [](const SourceTraits &traits) { return !traits.has_openmp; });
    // Any other directive works alike for every format.
    for (const Words pragma : branches_.lexed(file).openmp_pragmas)
      if (source && llvm::any_of(pragma, [](const Word &word) {
            return llvm::is_contained({"atomic", "declare", "aligned", "reduction"}, word.text());
          })) {
        needs_.push_back({{.file = file}, *source, {{{"_OPENMP", "-fopenmp"}}}});
        break;
      }
  }
}

/// Where `#ifdef USE_MPI` includes a header and defines HAVE_COMM, the branch for HAVE_COMM is reached through USE_MPI.
std::vector<Switches> NeedFinder::ways_to(const SkippedArm &skipped) {
  if (!skipped.change) return {};
  std::vector<Switches> ways;
  if (const auto definer = definers_.find(skipped.change->begin()->first); definer != definers_.end())
    ways.push_back(joined(skipped.reading.switches, definer->second));
  ways.push_back(joined(skipped.reading.switches, *skipped.change));
  std::erase_if(ways, [](const Switches &way) { return way.size() > most_switches; });
  return ways;
}

/// Returns whether the macro has any such use.
bool NeedFinder::add_macro_uses(const SkippedArm &skipped, const MacroText &macro, const std::vector<Switches> &ways) {
  // `#ifndef MAX` only supplies what is missing.
  if (!does_anything(macro.body) || (skipped.change && skipped.change->contains(macro.name->text().str())))
    return false;
  const std::size_t before = needs_.size();
  for (Passage &use : macros_.uses(macro.name->text())) {
    use.bodies = {macro.body};
    const auto source =
        first_source(use.file, [&](const SourceTraits &traits) { return traits.files.contains(skipped.file); });
    if (source) add_if_it_matters({std::move(use), *source, ways});
  }
  return needs_.size() > before;
}

void NeedFinder::add_arm(const SkippedArm &skipped) {
  const LexedFile &file = branches_.lexed(skipped.file);
  const Arm &arm = file.arms[skipped.arm];
  const std::vector<Switches> ways = ways_to(skipped);
  const std::size_t source = skipped.reading.source;
  const std::filesystem::path path = index_.root / index_.facts.files[skipped.file].path;
  if (!sources_[source].group.empty() && !knows_the_build(path, sources_[source].command)) return;

  const Range start{skipped.file, file.offset(arm.text.front()), file.offset(arm.text.front())};
  for (const std::size_t reader : readers_[skipped.file])
    if (llvm::any_of(branches_.traits(reader).measured, [&](const Range &record) { return record.contains(start); }))
      needs_.push_back({{.file = skipped.file}, reader, ways});
  if (arm.implied) return;

  std::vector<Include> includes;
  std::ranges::copy_if(file.includes, std::back_inserter(includes),
                       [&](const Include &each) { return holds(arm.text, each.at); });
  std::set<std::filesystem::path> headers = tree_.headers_behind(includes, path, sources_[source].command);
  std::erase_if(headers, [&](const std::filesystem::path &header) { return is_built(header); });
  const bool is_own = sources_[source].group.empty();
  bool matters = mentions_.any({skipped.file, arm.text}, files_of(source));
  for (const MacroText &macro : file.macros)
    if (is_own && holds(arm.text, macro.name)) matters |= add_macro_uses(skipped, macro, ways);
  for (const std::filesystem::path &header : headers) {
    const LexedFile &included = branches_.lexed(header);
    add_if_it_matters({.passage = {.text = included.words}, .source = source, .ways = ways, .path = header});
    for (const MacroText &macro : included.macros)
      if (is_own) add_macro_uses(skipped, macro, ways);
  }
  if (matters) needs_.push_back({{skipped.file, arm.text}, source, ways, skipped.arm});
}

} // namespace mixtune::analyze
