// Nodes that share their text share a probe: a value and its store, and the copies of one function.
#include "passes/analyze/link/link.h"

#include <map>

namespace mixtune::analyze {

std::vector<Probe> gather_probes(const Facts &facts, const Program &program) {
  if (!facts.has_cuda || !facts.main_brace) return {};
  std::vector<Probe> probes{{ProbeKind::start, *facts.main_brace}};
  std::map<Range, std::size_t> by_text;
  for (const NodeId node : program.body.operations.ids()) {
    const std::optional<Probe> &probe = program.body.operations[node].probe;
    if (!probe) continue;
    const auto [entry, is_new] = by_text.try_emplace(probe->range, probes.size());
    if (is_new) probes.push_back(*probe);
    probes[entry->second].nodes.push_back(node);
  }
  return probes;
}

} // namespace mixtune::analyze
