#include "passes/analyze/configurations/needs.h"

namespace mixtune::analyze {
namespace {

/// Branches within branches are followed this far.
constexpr std::size_t most_switches = 4;

Switches joined(Switches outer, const Switches &inner) {
  for (const auto &[name, flag] : inner) outer[name] = flag;
  return outer;
}

/// Neither `((void)0)` nor a word such as `__restrict__` gives its uses anything to depend on.
bool does_anything(const MacroText &macro) {
  const bool has_parameters = macro.body.begin() != macro.name + 1;
  if (macro.body.empty() || llvm::is_contained({"__attribute__", "__declspec", "_Pragma"}, macro.body.front().text()))
    return false;
  return llvm::any_of(macro.body, [&](const Word &word) {
    const llvm::StringRef text = word.text();
    return word.is_name() && (has_parameters || !text.starts_with("__")) &&
           !llvm::is_contained({"void", "do", "while", "inline", "static", "extern", "const", "restrict", "register"},
                               text);
  });
}

bool returns_something(Words text) {
  return std::ranges::adjacent_find(text, [](const Word &word, const Word &next) {
           return word.text() == "return" && next.is_name();
         }) != text.end();
}

} // namespace

NeedFinder::NeedFinder(const AnalysisRequest &request, const Index &index, Branches &branches,
                       std::vector<OtherSource> &sources)
    : index_(index), branches_(branches), sources_(sources), tree_(request, index), macros_(index, branches),
      mentions_(index, macros_) {
  for (std::size_t source = 0; source < request.commands.size(); ++source)
    for (const FileId file : branches.traits(source).files) readers_[file].push_back(source);
  add_unbuilt_sources();
}

std::vector<Need> NeedFinder::take() {
  std::vector<SkippedArm> arms = branches_.take_skipped();
  std::erase_if(arms, [&](const SkippedArm &each) { return branches_.is_taken(each.file, each.arm); });
  for (const SkippedArm &skipped : arms) {
    const LexedFile &file = branches_.lexed(skipped.file);
    if (skipped.change && skipped.reading.switches.empty() && sources_[skipped.reading.source].group.empty())
      outer_arms_[skipped.file].emplace_back(file.arms[skipped.arm].text, *skipped.change);
    for (const MacroText &macro : file.macros)
      if (skipped.change && holds(file.arms[skipped.arm].text, macro.name) &&
          !skipped.change->contains(macro.name->text().str()))
        definers_.try_emplace(macro.name->text().str(), joined(skipped.reading.switches, *skipped.change));
  }
  for (const SkippedArm &skipped : arms) add_arm(skipped);
  if (std::exchange(is_first_round_, false)) add_asserts_and_pragmas();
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

/// A use in a skipped branch needs that branch's switches as well.
void NeedFinder::add_use(const MacroUse &use, Words body, std::size_t source, std::vector<Switches> ways) {
  const LexedFile &file = branches_.lexed(use.file);
  const Range name{use.file, file.offset(*use.name), file.offset(*use.name) + use.name->length};
  if (llvm::any_of(index_.facts.files[use.file].skipped, [&](const Range &range) { return range.contains(name); })) {
    const auto &arms = outer_arms_[use.file];
    const auto arm = llvm::find_if(arms, [&](const auto &each) { return holds(each.first, use.name); });
    // The branch that defines the macro, or one for the same switch, is read anyway.
    if (arm == arms.end() || llvm::is_contained(ways, arm->second)) return;
    for (Switches &way : ways) way = joined(arm->second, way);
  }
  add_if_it_matters({{use.file, whole_statements(file.words, {use.name, 1}), {body}}, source, std::move(ways)});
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
  for (const MacroUse &use : macros_.uses("assert"))
    if (const auto source = first_source(use.file, [](const SourceTraits &traits) { return !traits.has_asserts; }))
      add_use(use, {}, *source, {{{"NDEBUG", "-UNDEBUG"}}});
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
  const llvm::StringRef name = macro.name->text();
  // `#ifndef MAX` only supplies what is missing.
  if (skipped.change && skipped.change->contains(name.str())) return false;
  if (!does_anything(macro) && (macro.body.empty() || !macros_.is_edited(name))) return false;
  const std::size_t before = needs_.size();
  const auto sees_arm = [&](const SourceTraits &traits) { return traits.files.contains(skipped.file); };
  for (const MacroUse &use : macros_.uses(name))
    if (const auto source = first_source(use.file, sees_arm)) add_use(use, macro.body, *source, ways);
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
  const Passage passage{skipped.file, whole_statements(file.words, arm.text)};
  bool matters = !headers.empty() || returns_something(arm.text) || mentions_.any(passage, files_of(source));
  for (const MacroText &macro : file.macros)
    if (is_own && holds(arm.text, macro.name)) matters |= add_macro_uses(skipped, macro, ways);
  for (const std::filesystem::path &header : headers) {
    const LexedFile &included = branches_.lexed(header);
    add_if_it_matters({.passage = {.text = included.words}, .source = source, .ways = ways, .path = header});
    for (const MacroText &macro : included.macros)
      if (is_own) add_macro_uses(skipped, macro, ways);
  }
  if (matters) needs_.push_back({passage, source, ways, skipped.arm});
}

} // namespace mixtune::analyze
