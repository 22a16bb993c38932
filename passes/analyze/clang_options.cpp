#include "passes/analyze/clang_options.h"

#include "passes/llvm_versions.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>

namespace mixtune::analyze {
namespace {

/// A flag with its values.
using Flag = std::vector<std::string>;

bool is_among(const llvm::opt::Option &option, std::initializer_list<options::ID> ids) {
  return llvm::any_of(ids, [&](options::ID id) { return option.matches(id); });
}

bool has_prefix(llvm::StringRef flag, std::initializer_list<llvm::StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return flag.starts_with(prefix); });
}

/// Warnings, reports, debug information, instrumentation and the steps after compiling. Most are told by their names,
/// since gcc has many that Clang does not know.
bool cannot_matter(const llvm::opt::Arg &argument, llvm::StringRef flag) {
  const llvm::opt::Option &option = argument.getOption();
  return option.getKind() == llvm::opt::Option::InputClass || option.hasFlag(options::LinkerInput) ||
         is_among(option,
                  {options::OPT_Diag_Group, options::OPT_DebugInfo_Group, options::OPT_Link_Group, options::OPT_M_Group,
                   options::OPT_Action_Group, options::OPT_pedantic_Group, options::OPT_w, options::OPT_v,
                   options::OPT_pipe, options::OPT__param, options::OPT_mllvm, options::OPT_Xassembler, options::OPT_pg,
                   options::OPT_p, options::OPT_coverage, options::OPT_J, options::OPT_rtlib_EQ,
                   options::OPT_unwindlib_EQ, options::OPT_cuda_path_EQ}) ||
         has_prefix(flag, {"-W",
                           "-g",
                           "-fdiagnostics",
                           "-fno-diagnostics",
                           "-fcolor",
                           "-fdump",
                           "-fopt-info",
                           "-fprofile",
                           "-ftest-coverage",
                           "-flto",
                           "-ftime-",
                           "-fsave-optimization",
                           "-fanalyzer",
                           "-fstack-usage",
                           "-fcallgraph-info",
                           "-fmax-errors",
                           "-ferror-limit",
                           "-fuse-ld",
                           "-save-temps",
                           "-qopt-report"});
}

/// Macros, headers and languages that the command names itself. They are Clang's to handle.
bool is_explicit(const llvm::opt::Option &option) {
  return is_among(option, {options::OPT_D, options::OPT_U, options::OPT_I, options::OPT_isystem, options::OPT_iquote,
                           options::OPT_idirafter, options::OPT_include, options::OPT_imacros, options::OPT_x,
                           options::OPT_iprefix, options::OPT_iwithprefix, options::OPT_iwithprefixbefore});
}

/// Flags that Clang knows and the analysis must not have: they load code, start more jobs, or would be ignored.
bool is_unfit(const llvm::opt::Option &option, const Flag &flag) {
  if (option.matches(options::OPT_Xclang)) return !flag.back().starts_with("-f");
  return option.getKind() == llvm::opt::Option::UnknownClass || option.hasFlag(options::Unsupported) ||
         has_prefix(flag.front(), {"-fplugin", "-fpass-plugin", "-fmodule", "-fopenmp-targets", "-foffload", "-fsycl",
                                   "-fopenacc", "-fsingle-precision-constant", "-specs", "--specs"});
}

bool clang_takes(llvm::ArrayRef<Flag> flags, const std::string &language) {
  std::vector<const char *> arguments{"clang", "-w"};
  for (const Flag &flag : flags)
    for (const std::string &word : flag) arguments.push_back(word.c_str());
  arguments.insert(arguments.end(), {"-x", language.c_str(), "/dev/null"});
  clang::IgnoringDiagConsumer silence;
  const auto diagnostics = llvm::makeIntrusiveRefCnt<clang::DiagnosticsEngine>(
      llvm::makeIntrusiveRefCnt<clang::DiagnosticIDs>(), default_diagnostic_options(), &silence, false);
  const std::unique_ptr<clang::CompilerInvocation> invocation =
      clang::createInvocation(arguments, {.Diags = diagnostics});
  if (invocation == nullptr || diagnostics->hasErrorOccurred()) return false;
  // The driver passes an unknown processor on.
  const auto wanted = std::make_shared<clang::TargetOptions>(invocation->getTargetOpts());
  const llvm::IntrusiveRefCntPtr<clang::TargetInfo> target =
      clang::TargetInfo::CreateTargetInfo(*diagnostics, for_target_info(wanted));
  return target != nullptr && !diagnostics->hasErrorOccurred();
}

} // namespace

ClangOptions choose_clang_options(const std::vector<std::string> &words, const std::string &language) {
  std::vector<const char *> pointers;
  pointers.reserve(words.size());
  for (const std::string &word : words) pointers.push_back(word.c_str());
  const llvm::opt::InputArgList list(pointers.data(), pointers.data() + pointers.size());

  ClangOptions chosen;
  std::vector<Flag> offered;
  for (unsigned next = 0; next < words.size();) {
    const unsigned first = next;
    const std::unique_ptr<llvm::opt::Arg> argument =
        getDriverOptTable().ParseOneArg(list, next, llvm::opt::Visibility(options::ClangOption));
    const Flag flag(words.begin() + first, words.begin() + std::min<std::size_t>(next, words.size()));
    if (argument == nullptr || flag.front().starts_with('@')) {
      chosen.not_taken.push_back(flag.front());
    } else if (is_explicit(argument->getOption())) {
      llvm::append_range(chosen.flags, flag);
    } else if (argument->getOption().matches(options::OPT_offload_arch_EQ)) {
      for (const llvm::StringRef name : llvm::split(argument->getValue(), ',')) chosen.gpu_names.emplace_back(name);
    } else if (!cannot_matter(*argument, flag.front())) {
      llvm::append_range(chosen.predefining, flag);
      if (is_unfit(argument->getOption(), flag))
        chosen.not_taken.push_back(llvm::join(flag, " "));
      else
        offered.push_back(flag);
    }
  }

  const bool takes_all = offered.empty() || clang_takes(offered, language);
  std::vector<Flag> taken;
  for (const Flag &flag : offered) {
    taken.push_back(flag);
    if (takes_all || clang_takes(taken, language)) {
      llvm::append_range(chosen.flags, flag);
    } else {
      taken.pop_back();
      chosen.not_taken.push_back(llvm::join(flag, " "));
    }
  }
  return chosen;
}

} // namespace mixtune::analyze
