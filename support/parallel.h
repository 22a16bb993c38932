// A parallel loop for work that waits on other processes.
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace mixtune {

/// Calls `work(i)` for each i below `count`, on at most `jobs` threads, and passes on the first exception.
template <class Work> void parallel_for(std::size_t count, std::size_t jobs, const Work &work) {
  std::atomic<std::size_t> next{0};
  std::vector<std::future<void>> workers(std::min(count, jobs));
  for (std::future<void> &worker : workers)
    worker = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    });
  for (std::future<void> &worker : workers) worker.get();
}

} // namespace mixtune
