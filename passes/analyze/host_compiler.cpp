#include "passes/analyze/host_compiler.h"

#include "passes/analyze/clang_options.h"
#include "passes/analyze/nvcc.h"
#include "passes/model/plain_flags.h"
#include "support/error.h"
#include "support/files.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>

namespace mixtune::analyze {
namespace {

using Macros = std::map<std::string, std::string>;

/// From the output of `-E -dM`. A name includes its parameters.
Macros defined_macros(llvm::StringRef output) {
  Macros macros;
  for (llvm::StringRef line : llvm::split(output, '\n'))
    if (line.consume_front("#define ")) macros.emplace(line.split(' ').first, line.split(' ').second);
  return macros;
}

bool is_one_number(llvm::StringRef value) {
  return !value.empty() && llvm::isDigit(value.front()) && llvm::all_of(value, llvm::isAlnum);
}

/// From the output of `-E -v`. They come last in the search, so that Clang keeps its own stddef.h and intrinsics. It
/// finds the C++ library by itself.
void add_include_folders(llvm::StringRef output, HostCompiler &host) {
  for (const llvm::StringRef line : llvm::split(output, '\n'))
    if (std::error_code no_path;
        line.starts_with(" /") && !line.contains("/c++/") && std::filesystem::is_directory(line.trim().str(), no_path))
      host.flags.push_back("-idirafter" + line.trim().str());
}

/// `plain` are the compiler's macros without the command's flags, and `macros` with them.
void add_macros(const Macros &plain, const Macros &macros, HostCompiler &host) {
  for (const char *name :
       {"__clang__", "__clang_major__", "__clang_minor__", "__clang_patchlevel__", "__llvm__", "__GNUC__",
        "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__", "__INTEL_COMPILER", "__INTEL_LLVM_COMPILER", "__NVCOMPILER"})
    host.identity[name] = macros.contains(name) ? macros.at(name) : "";
  for (const auto &[name, value] : plain)
    if (!macros.contains(name) && name.starts_with('_')) host.identity[name] = "";
  for (const auto &[name, value] : macros) {
    // No compiler has such names of its own. A wrapper script or a specs file has added them.
    if (!name.starts_with('_') && name != "linux" && name != "unix")
      host.flags.insert(host.flags.begin(), fmt::format("-D{}={}", name, value));
    else if (is_one_number(value) && (!plain.contains(name) || plain.at(name) != value))
      host.identity[name] = value;
  }
  // Whichever flag asked for it, such as Intel's -qopenmp.
  if (macros.contains("_OPENMP")) host.flags.emplace_back("-fopenmp");
}

/// What the command defines or undefines itself is the same for every file.
void leave_explicit_macros(HostCompiler &host) {
  for (std::size_t i = 0; i < host.flags.size(); ++i) {
    llvm::StringRef flag = host.flags[i];
    if (!flag.consume_front("-D") && !flag.consume_front("-U")) continue;
    if (flag.empty() && i + 1 < host.flags.size()) flag = host.flags[++i];
    host.identity.erase(flag.split('=').first.str());
  }
}

/// The headers of this machine would not parse as those of another compiler or system, so only the project's files
/// see a reserved name such as _WIN32.
void force_macro(llvm::StringRef flag, HostCompiler &host) {
  const auto [name, given] = flag.drop_front(2).split('=');
  const std::string value = flag.starts_with("-U") ? "" : given.empty() ? "1" : given.str();
  const std::string defining = "-D" + name.str();
  // Without the command's own value, the project may well supply a default.
  if (!value.empty() ||
      llvm::none_of(host.flags, [&](llvm::StringRef each) { return each.split('=').first == defining; }))
    host.forced[name.str()] = value;
  if (name.starts_with('_'))
    host.identity[name.str()] = value;
  else
    host.flags.push_back(flag.str());
}

/// gcc lists these with its optimisations, but they change what a source means.
bool changes_the_language(llvm::StringRef flag) {
  return flag == "-fsingle-precision-constant" || flag.starts_with("-fplugin") || flag.starts_with("-foffload");
}

/// The folder above the one in which the host compiler finds CUDA's headers.
std::string toolkit_of_headers(const HostCompiler &host, const CompileCommand &command) {
  for (llvm::StringRef flag : host.flags) {
    if (!flag.consume_front("-I") && !flag.consume_front("-isystem")) flag.consume_front("-idirafter");
    const std::filesystem::path folder = std::filesystem::path(command.directory) / flag.str();
    if (std::error_code no_path; std::filesystem::exists(folder / "cuda_runtime.h", no_path))
      return (folder / "..").lexically_normal();
  }
  throw Error(Status::original_failed, "nvcc names no toolkit, and its host compiler does not find cuda_runtime.h",
              command.file, "name the folder of CUDA's headers with -I");
}

} // namespace

const HostCompilers::Answer &HostCompilers::ask(const std::string &directory,
                                                const std::vector<std::string> &arguments) {
  std::vector<std::string> key = arguments;
  key.push_back(directory);
  if (const auto known = answers_.find(key); known != answers_.end()) return known->second;

  const std::string &compiler = arguments.front();
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(
      compiler.find('/') == std::string::npos ? compiler : (std::filesystem::path(directory) / compiler).string());
  llvm::SmallString<128> output;
  if (!program || llvm::sys::fs::createTemporaryFile("mixtune-macros", "txt", output))
    throw Error(Status::usage, "cannot run the compiler '" + compiler + "'", "",
                "install it, or name another compiler");
  const llvm::FileRemover remover(output);
  // Flags may name files from the command's folder, and the answers are read in English.
  std::vector<llvm::StringRef> words{"sh", "-c", R"(cd "$0" && LC_ALL=C exec "$@")", directory, *program};
  words.insert(words.end(), arguments.begin() + 1, arguments.end());
  const int status =
      llvm::sys::ExecuteAndWait("/bin/sh", words, std::nullopt, {llvm::StringRef(), output.str(), output.str()});
  return answers_[key] = {status == 0, read_file(output.str().str())};
}

/// A flag that only steers the optimiser or the choice of instructions has no effect on a source but through macros.
void HostCompilers::warn_about(const std::string &flag, const CompileCommand &command) {
  if (flag.starts_with("-m") || flag.starts_with("-O") || flag == "-qopenmp" || flag == "-fiopenmp") return;
  if (llvm::StringRef name = llvm::StringRef(flag).split('=').first;
      name.consume_front("-f") && !changes_the_language(flag)) {
    name.consume_front("no-");
    const std::string &listed = ask(command.directory, {command.arguments.front(), "--help=common"}).text;
    for (const char *after : {" ", "=", "[", "\n"})
      if (listed.find(fmt::format("\n  -f{}{}", name.str(), after)) != std::string::npos) return;
  }
  warnings_.insert(fmt::format("Clang cannot analyse the sources with '{}'; the macros that it defines are kept, "
                               "and any other effect on their meaning is not",
                               flag));
}

HostCompiler HostCompilers::reading(const CompileCommand &command, std::vector<std::string> *gpu_names) {
  const std::string language = is_c(command) ? "c" : "c++";
  const ClangOptions chosen = choose_clang_options(plain_flags(command), language);
  if (gpu_names != nullptr) *gpu_names = chosen.gpu_names;
  const auto preprocess = [&](std::vector<std::string> arguments) -> const Answer & {
    arguments.insert(arguments.begin(), command.arguments.front());
    arguments.insert(arguments.end(), {"-w", "-E", "-dM", "-v", "-x", language, "/dev/null"});
    return ask(command.directory, arguments);
  };
  const Answer &plain = preprocess({});
  std::vector<std::string> flags = chosen.predefining;
  if (!preprocess(flags).succeeded) {
    // Such as a flag that only the compiler's preprocessor takes, or that names a file which is gone.
    std::erase_if(flags,
                  [&](const std::string &flag) { return flag.starts_with('-') && !preprocess({flag}).succeeded; });
    if (!preprocess(flags).succeeded) flags.clear();
  }
  const Answer &answer = preprocess(flags);

  HostCompiler host{.flags = toolchain_flags([&](const std::string &flag) {
                      const Answer &printed = ask(command.directory, {command.arguments.front(), flag});
                      return printed.succeeded ? std::optional(printed.text) : std::nullopt;
                    })};
  llvm::append_range(host.flags, chosen.flags);
  add_macros(defined_macros(plain.text), defined_macros(answer.text), host);
  leave_explicit_macros(host);
  add_include_folders(answer.text, host);
  for (const std::string &flag : chosen.not_taken) {
    if (flag.starts_with('@'))
      throw Error(Status::original_failed, fmt::format("the flags in '{}' cannot be read", flag), command.file,
                  "have the build keep that file, as 'ninja -d keeprsp' does");
    warn_about(flag, command);
  }
  return host;
}

std::vector<HostCompiler> HostCompilers::nvcc_readings(const CompileCommand &command) {
  std::vector<std::string> arguments = command.arguments;
  arguments.insert(arguments.begin() + 1, "--dryrun");
  const Answer &answer = ask(command.directory, arguments);
  const NvccSteps steps = read_nvcc_steps(answer.text, command);
  if (!answer.succeeded || steps.passes.empty())
    throw Error(Status::original_failed, "'" + arguments.front() + " --dryrun' fails:\n" + answer.text.substr(0, 1000),
                command.file, "check that nvcc takes these flags");
  std::vector<HostCompiler> all;
  for (const NvccPass &pass : steps.passes) {
    HostCompiler &host = all.emplace_back(reading(pass.command));
    host.gpu = pass.gpu;
    for (const auto &[name, value] : pass.macros) {
      if (is_one_number(value))
        host.identity[name] = value;
      else
        host.flags.push_back(fmt::format("-D{}={}", name, value));
    }
    if (!steps.toolkit.empty())
      for (const char *folder : {"/include", "/include/cccl"})
        host.flags.push_back("-isystem" + steps.toolkit + folder);
    if (is_cuda(command))
      host.flags.push_back("--cuda-path=" +
                           (steps.toolkit.empty() ? toolkit_of_headers(host, command) : steps.toolkit));
  }
  return all;
}

std::vector<HostCompiler> HostCompilers::own_readings(const CompileCommand &command) {
  // Builds also call nvcc through a script of another name.
  const std::string &compiler = command.arguments.front();
  if (std::filesystem::path(compiler).filename() == "nvcc" ||
      (is_cuda(command) && ask(command.directory, {compiler, "--version"}).text.starts_with("nvcc:")))
    return nvcc_readings(command);
  std::vector<std::string> gpu_names;
  std::vector<HostCompiler> all{reading(command, &gpu_names)};
  if (!is_cuda(command)) return all;
  // Clang's default.
  if (gpu_names.empty()) gpu_names.emplace_back("sm_52");
  for (const std::string &name : gpu_names) {
    int number = 0;
    if (llvm::StringRef digits = name; !digits.consume_front("sm_") || digits.consumeInteger(10, number)) {
      warnings_.insert(fmt::format("the branches that the architecture '{}' selects are not analysed", name));
      continue;
    }
    HostCompiler device = all.front();
    device.gpu = 10 * number;
    device.identity["__CUDA_ARCH__"] = std::to_string(device.gpu);
    all.push_back(std::move(device));
  }
  return all;
}

std::vector<HostCompiler> HostCompilers::readings(CompileCommand command, const std::vector<std::string> &switches) {
  const std::lock_guard lock(mutex_);
  if (llvm::is_contained(switches, "-fopenmp")) command.arguments.emplace_back("-fopenmp");
  std::vector<HostCompiler> all = own_readings(command);
  for (HostCompiler &host : all)
    for (const std::string &flag : switches)
      if (flag != "-fopenmp") force_macro(flag, host);
  return all;
}

} // namespace mixtune::analyze
