#include "support/files.h"
#include "support/parallel.h"
#include "tool/measure/executor.h"
#include "tool/measure/gpu.h"
#include "tool/measure/trial_runner.h"

#include <fstream>

namespace mixtune {
namespace {

class LocalExecutor final : public Executor {
public:
  LocalExecutor(Workspace &workspace, InputSet &inputs, const Timer &timer, TrialStore &store)
      : workspace_(workspace), inputs_(inputs), store_(store), runner_(workspace.config().search, inputs, timer) {}

  [[nodiscard]] std::size_t width() const override {
    // Each lane of a project with its own build costs a copy of the tree.
    constexpr int most_lanes = 8;
    return std::min(workspace_.config().jobs, most_lanes);
  }

  [[nodiscard]] std::string identity() const override {
    std::ifstream info("/proc/cpuinfo");
    std::string line;
    while (std::getline(info, line) && !line.starts_with("model name") && !line.starts_with("CPU part")) {
    }
    return uses_cuda(workspace_.builder().recipe()) ? line + require_gpu() : line;
  }

  void run(const Attempts &attempts, const Finished &finished) override {
    std::vector<Built> built(attempts.candidates.size());
    parallel_for(built.size(), built.size(), [&](std::size_t i) {
      built[i] = workspace_.builder().build(static_cast<int>(i), attempts.candidates[i].edits);
    });
    for (std::size_t i = 0; i < built.size(); ++i) finished(i, try_out(attempts, attempts.candidates[i], built[i]));
  }

  void examine(const std::string & /*context*/, Confirmation &confirmation) override {
    examine_finalist(workspace_, inputs_, confirmation);
    test_finalist(workspace_, confirmation);
  }

private:
  /// Candidates that compile to the same machine code share one trial.
  StoredTrial try_out(const Attempts &attempts, const Attempt &candidate, const Built &built) {
    const Built &unchanged = workspace_.wide_edits().empty() ? workspace_.reference() : workspace_.builder().original();
    if (std::optional<StoredTrial> known = trial_without_a_run(built, unchanged)) return *known;
    const std::string fingerprint = built.fingerprint.empty() ? candidate.text_hash : built.fingerprint;
    const std::string key = hash_text(attempts.context + fingerprint);
    if (std::optional<StoredTrial> stored = store_.find(key)) return *stored;
    StoredTrial result = runner_.run(built.program, attempts.cost_to_beat);
    result.fingerprint = fingerprint;
    store_.save(key, result);
    return result;
  }

  Workspace &workspace_;
  InputSet &inputs_;
  TrialStore &store_;
  TrialRunner runner_;
};

} // namespace

std::unique_ptr<Executor> make_local_executor(Workspace &workspace, InputSet &inputs, const Timer &timer,
                                              TrialStore &store) {
  return std::make_unique<LocalExecutor>(workspace, inputs, timer, store);
}

} // namespace mixtune
