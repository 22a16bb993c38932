#include "passes/analyze/configurations/project_tree.h"

#include "passes/model/plain_flags.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/words.h"

#include <llvm/ADT/StringExtras.h>
#include <unistd.h>

namespace mixtune::analyze {
namespace {

namespace fs = std::filesystem;

/// A root may be a home folder, if that is all that the sources have in common.
constexpr int most_listed_files = 100'000;

enum class Dialect : std::uint8_t { c, cplusplus, cuda };

Dialect dialect_of(const CompileCommand &command) {
  return is_cuda(command) ? Dialect::cuda : is_c(command) ? Dialect::c : Dialect::cplusplus;
}

std::ptrdiff_t shared_folders(const fs::path &one, const fs::path &other) {
  return std::distance(one.begin(), std::mismatch(one.begin(), one.end(), other.begin(), other.end()).first);
}

fs::path source_of(const CompileCommand &command) {
  return (fs::path(command.directory) / command.file).lexically_normal();
}

std::vector<fs::path> include_folders(const CompileCommand &command) {
  std::vector<fs::path> folders;
  const std::vector<std::string> &words = command.arguments;
  for (std::size_t i = 1; i < words.size(); ++i)
    if (llvm::StringRef flag = words[i]; flag.consume_front("-I") || flag.consume_front("-iquote"))
      folders.push_back(fs::path(command.directory) / (flag.empty() && i + 1 < words.size() ? words[++i] : flag.str()));
  return folders;
}

/// Empty if none of the folders has it.
fs::path find_include(const Include &include, const fs::path &from, std::vector<fs::path> folders) {
  if (include.quoted) folders.insert(folders.begin(), from.parent_path());
  for (const fs::path &folder : folders)
    if (std::error_code absent; fs::is_regular_file(folder / include.name, absent))
      return fs::canonical(folder / include.name);
  return {};
}

} // namespace

void ProjectTree::list_files() {
  std::error_code unreadable;
  int count = 0;
  for (fs::recursive_directory_iterator entry(index_.root, fs::directory_options::skip_permission_denied, unreadable),
       end;
       entry != end && ++count < most_listed_files; entry.increment(unreadable)) {
    const fs::path &path = entry->path();
    if (path.filename().native().starts_with('.') || path.filename() == "mixtune-out")
      entry.disable_recursion_pending();
    if (entry->is_symlink(unreadable) || !entry->is_regular_file(unreadable)) continue;
    if (is_one_of(path.extension().native(), {".c", ".cc", ".cpp", ".cxx", ".C", ".cu", ".hip"}))
      sources_.insert(path);
    else
      others_.emplace(path.filename(), path);
  }
}

const std::vector<Include> &ProjectTree::includes_in(const fs::path &file) {
  const auto [known, is_new] = includes_.try_emplace(file);
  if (!is_new || access(file.c_str(), R_OK) != 0) return known->second;
  const std::string text = read_file(file);
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    if (Include include = read_include(line); !include.name.empty()) known->second.push_back(std::move(include));
  return known->second;
}

std::set<fs::path> ProjectTree::headers_behind(const std::vector<Include> &includes, const fs::path &file,
                                               const CompileCommand &command) {
  const std::vector<fs::path> folders = include_folders(command);
  std::set<fs::path> headers;
  std::vector<fs::path> waiting;
  const auto follow = [&](const std::vector<Include> &lines, const fs::path &from) {
    for (const Include &include : lines)
      if (const fs::path header = find_include(include, from, folders);
          !header.empty() && is_under(header, index_.root) && headers.insert(header).second)
        waiting.push_back(header);
  };
  for (follow(includes, file); !waiting.empty();) {
    const fs::path header = std::move(waiting.back());
    waiting.pop_back();
    follow(includes_in(header), header);
  }
  return headers;
}

CompileCommand ProjectTree::borrow_command(const fs::path &source) const {
  const Dialect dialect = source.extension() == ".cu"  ? Dialect::cuda
                          : source.extension() == ".c" ? Dialect::c
                                                       : Dialect::cplusplus;
  const CompileCommand &nearest = *std::ranges::max_element(request_.commands, {}, [&](const CompileCommand &each) {
    return std::pair(dialect_of(each) == dialect, shared_folders(source_of(each), source));
  });
  CompileCommand command{nearest.directory, source, nearest.arguments};
  if (dialect_of(nearest) == dialect) {
    std::erase_if(command.arguments, [&](const std::string &word) {
      return fs::path(word).filename() == fs::path(nearest.file).filename();
    });
  } else {
    command.arguments = {dialect == Dialect::cuda ? "nvcc" : dialect == Dialect::c ? "cc" : "c++", "-c"};
    for (const fs::path &folder : include_folders(nearest)) command.arguments.push_back("-I" + folder.string());
    std::ranges::copy_if(nearest.arguments, std::back_inserter(command.arguments),
                         [](const std::string &word) { return word.size() > 2 && word.starts_with("-D"); });
  }
  // One backend's header stands in for that of another.
  command.arguments.insert(command.arguments.begin() + 1, "-I" + source.parent_path().string());
  command.arguments.push_back(source);
  return command;
}

/// Its own build would have told the compiler where the project's headers are.
void ProjectTree::add_missing_folders(UnbuiltSource &source) {
  for (const Include &include : includes_in(source.path)) {
    if (!find_include(include, source.path, include_folders(source.command)).empty()) continue;
    std::vector<fs::path> fitting;
    for (auto [each, end] = others_.equal_range(fs::path(include.name).filename()); each != end; ++each)
      if (each->second.native().ends_with("/" + include.name) &&
          (include.quoted || index_.files.contains(each->second.native())))
        fitting.push_back(each->second);
    if (fitting.empty()) continue;
    const std::string header =
        std::ranges::max(fitting, {}, [&](const fs::path &each) { return shared_folders(each, source.path); });
    source.command.arguments.push_back("-I" + header.substr(0, header.size() - include.name.size() - 1));
  }
}

std::vector<UnbuiltSource> ProjectTree::unbuilt_sources() {
  std::set<fs::path> changeable;
  const auto add_files = [&](const Body &body) {
    FileId last;
    for (const SiteFact &site : body.sites)
      if (std::exchange(last, site.range.file) != site.range.file)
        changeable.insert(index_.root / index_.facts.files[last].path);
  };
  add_files(index_.facts.outside);
  for (const FunctionFacts &function : index_.facts.functions) add_files(function.body);
  std::set<fs::path> built_folders;
  for (const CompileCommand &command : request_.commands) {
    changeable.erase(fs::weakly_canonical(source_of(command)));
    built_folders.insert(fs::weakly_canonical(source_of(command)).parent_path());
  }
  for (const SeenOutside &file : request_.interface_files) changeable.erase(index_.root / file.name);
  if (changeable.empty()) return {};

  list_files();
  std::vector<UnbuiltSource> found;
  for (const fs::path &path : sources_) {
    const fs::path relative = path.lexically_relative(index_.root);
    if (index_.files.contains(path.native()) || !fs::exists(index_.sources / relative)) continue;
    UnbuiltSource source{built_folders.contains(path.parent_path()) || !relative.has_parent_path()
                             ? relative
                             : relative.parent_path() / "*",
                         path,
                         {},
                         borrow_command(path)};
    add_missing_folders(source);
    const std::set<fs::path> headers = headers_behind(includes_in(path), path, source.command);
    if (llvm::none_of(headers, [&](const fs::path &header) { return changeable.contains(header); })) continue;
    for (const fs::path &header : headers) {
      if (const auto known = index_.files.find(header.native()); known != index_.files.end())
        source.built_headers.insert(known->second);
      else
        source.headers.push_back(header);
    }
    found.push_back(std::move(source));
  }
  return found;
}

} // namespace mixtune::analyze
