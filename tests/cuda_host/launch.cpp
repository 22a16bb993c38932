#include "tests/cuda_host/launch.h"

#include <algorithm>
#include <cfenv>
#include <vector>

namespace mixtune::cuda_host {
namespace {

constexpr unsigned warp_size = 32;

/// Each thread runs until it waits. Those that wait for their warp go on first, since the barrier needs them all.
void run_block(const host_symbol &kernel, std::vector<host_thread> &threads, void **arguments) {
  std::vector<host_stop> stops(threads.size(), host_runs);
  for (host_stop released = host_runs; released != host_done;) {
    for (size_t t = 0; t < threads.size(); ++t)
      if (stops[t] == released) stops[t] = kernel.kernel(&threads[t], arguments);
    const auto some_are = [&](host_stop stop) { return std::ranges::find(stops, stop) != stops.end(); };
    released = some_are(host_at_barrier) ? host_at_barrier : host_done;
    if (!some_are(host_in_warp)) continue;
    released = host_in_warp;
    for (size_t t = 0; t < threads.size(); ++t)
      threads[t].received = threads[std::min(t - threads[t].laneid + threads[t].source, threads.size() - 1)].offered;
  }
}

} // namespace

void launch(const host_symbol &kernel, dim3 grid, dim3 block, size_t shared_bytes, void **arguments) {
  std::vector<host_thread> threads(size_t{block.x} * block.y * block.z);
  std::vector<char> registers(threads.size() * kernel.size);
  std::vector<char> shared(shared_bytes);
  // A card does not follow the host's rounding mode.
  const int rounding = std::fegetround();
  std::fesetround(FE_TONEAREST);
  for (unsigned b = 0; b < grid.x * grid.y * grid.z; ++b) {
    for (unsigned t = 0; t < threads.size(); ++t)
      threads[t] = {.tid = {t % block.x, t / block.x % block.y, t / block.x / block.y},
                    .ntid = {block.x, block.y, block.z},
                    .ctaid = {b % grid.x, b / grid.x % grid.y, b / grid.x / grid.y},
                    .nctaid = {grid.x, grid.y, grid.z},
                    .laneid = t % warp_size,
                    .shared = shared.data(),
                    .registers = registers.data() + (t * kernel.size)};
    run_block(kernel, threads, arguments);
  }
  std::fesetround(rounding);
}

} // namespace mixtune::cuda_host
