#include "passes/analyze/in_order.h"

#include "passes/analyze/source/expression_limit.h"
#include "passes/model/stored/json.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <fstream>
#include <llvm/Support/thread.h>
#include <mutex>

namespace mixtune::analyze {

void work_in_order(std::size_t count, unsigned jobs, const std::function<void(std::size_t, const AwaitTurn &)> &work) {
  std::mutex mutex;
  std::condition_variable moved;
  std::size_t turn = 0;
  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
  const auto serve = [&] {
    for (std::size_t item = next++; item < count; item = next++) {
      const AwaitTurn await_turn = [&] {
        std::unique_lock lock(mutex);
        moved.wait(lock, [&] { return turn == item; });
      };
      std::exception_ptr thrown;
      try {
        work(item, await_turn);
      } catch (...) {
        thrown = std::current_exception();
        next = count;
      }
      await_turn();
      const std::lock_guard lock(mutex);
      if (!failure) failure = thrown;
      ++turn;
      moved.notify_all();
    }
  };
  std::vector<llvm::thread> threads;
  while (threads.size() + 1 < std::min<std::size_t>(jobs, count))
    threads.emplace_back(std::optional(analysis_stack_bytes), serve);
  serve();
  for (llvm::thread &thread : threads) thread.join();
  if (failure) std::rethrow_exception(failure);
}

void report_progress(const std::string &step) {
  if (const char *file = std::getenv(analyzer_progress_variable)) std::ofstream(file, std::ios::app) << step + "\n";
}

} // namespace mixtune::analyze
