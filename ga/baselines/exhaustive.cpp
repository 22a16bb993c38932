// Runs every combination of the units in use.
#include "ga/baselines/classic.h"
#include "support/error.h"

#include <fmt/format.h>
#include <utility>

namespace mixtune {
namespace {

constexpr std::size_t most_units = 16;
constexpr std::size_t batch_size = 32;

} // namespace

void search_exhaustive(SearchContext &context) {
  const Model &model = context.problem.model;
  const Genes genes = unit_genes(model, context.groups);
  if (genes.size() > most_units)
    throw Error(Status::usage,
                fmt::format("the strategy 'exhaustive' takes at most {} units, and this program uses {}", most_units,
                            genes.size()),
                {}, "choose fewer with 'only' or 'keep' under [search], or use the strategy 'ga'");
  std::vector<Vector> batch;
  for (std::size_t mask = (std::size_t{1} << genes.size()) - 1; mask > 0 && context.history.is_open(); --mask) {
    Bits bits;
    for (std::size_t g = 0; g < genes.size(); ++g) bits.push_back(((mask >> g) & 1) != 0);
    batch.push_back(decode(model, genes, bits));
    if (batch.size() == std::max<std::size_t>(batch_size, context.options.batch) || mask == 1)
      context.history.run(std::exchange(batch, {}));
  }
}

} // namespace mixtune
