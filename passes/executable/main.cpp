// mixtune-analyze REQUEST_FILE: prints the model of a program. With a PATCH_FILE after that, it prints the faults of
// that patch instead. It is a program of its own so that mixtune needs no LLVM.
#include "passes/analyze/analyze.h"
#include "passes/analyze/source/expression_limit.h"
#include "passes/validate/validate.h"
#include "support/error.h"
#include "support/files.h"

#include <cstring>
#include <iostream>
#include <llvm/Support/thread.h>
#include <malloc.h>

namespace {

int answer(int argc, char **argv) {
  using namespace mixtune;
  try {
    if (argc != 2 && argc != 3)
      throw Error(Status::usage, "usage: mixtune-analyze REQUEST_FILE [PATCH_FILE]", "",
                  "run 'mixtune analyze' instead");
    const AnalysisRequest request = parse_request(read_file(argv[1]), argv[1]);
    if (argc == 2)
      std::cout << to_json(analyze::analyze_program(request)) << std::flush;
    else
      std::cout << encode(validate::validate_patch(request, decode_patch(read_file(argv[2])))) << std::flush;
    if (!std::cout) throw Error(Status::usage, std::string("cannot write the model: ") + std::strerror(errno));
    return 0;
  } catch (const Error &error) {
    std::cerr << error.message();
    return static_cast<int>(error.status());
  }
}

} // namespace

int main(int argc, char **argv) {
  // Each syntax tree would otherwise grow and shrink the heap by thousands of system calls, which the cache traces.
  mallopt(M_TOP_PAD, 64 << 20);
  int status = 0;
  llvm::thread(std::optional(mixtune::analyze::analysis_stack_bytes), [&] { status = answer(argc, argv); }).join();
  return status;
}
