// mixtune-analyze REQUEST_FILE: prints the model of a program. It is a program of its own so that mixtune needs no
// LLVM.
#include "passes/analyze/frontend.h"
#include "passes/analyze/source/expression_limit.h"
#include "passes/model/error.h"
#include "passes/model/files.h"

#include <cstring>
#include <iostream>
#include <llvm/Support/thread.h>

namespace {

int print_model(int argc, char **argv) {
  using namespace mixtune;
  try {
    if (argc != 2)
      throw Error(Status::usage, "usage: mixtune-analyze REQUEST_FILE", "", "run 'mixtune analyze' instead");
    std::cout << to_json(analyze::analyze_program(parse_request(read_file(argv[1]), argv[1]))) << std::flush;
    if (!std::cout) throw Error(Status::usage, std::string("cannot write the model: ") + std::strerror(errno));
    return 0;
  } catch (const Error &error) {
    std::cerr << error.message();
    return static_cast<int>(error.status());
  }
}

} // namespace

int main(int argc, char **argv) {
  int status = 0;
  llvm::thread(std::optional(mixtune::analyze::analysis_stack_bytes), [&] { status = print_model(argc, argv); }).join();
  return status;
}
