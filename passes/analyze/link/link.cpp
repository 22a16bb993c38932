#include "passes/analyze/link/link.h"

#include "passes/analyze/link/working_copies.h"

namespace mixtune::analyze {
namespace {

Program run_stages(Facts &facts) {
  pin_seen_outside(facts);
  judge_messages(facts);
  Program program = instantiate(facts);
  round_up_sizes(facts, program);
  tie_shared_text(facts, program);
  find_tails(facts, program);
  follow_addresses(facts, program);
  tie_downcasts(program);
  tie_tables(program);
  tie_routines(program);
  tie_byte_copies(facts, program);
  tie_sizes(facts, program);
  convert_untyped_files(facts, program);
  tie_views(facts, program);
  keep_bits(facts, program);
  keep_markers(facts, program);
  keep_tolerances(facts, program);
  translate_bounds(facts, program);
  tie_equalities(facts, program);
  pin_precautions(facts, program);
  return program;
}

} // namespace

Model link(Facts facts) {
  const bool any_offer =
      std::ranges::any_of(facts.functions, [](const FunctionFacts &each) { return each.offer.has_value(); });
  const Facts walked = any_offer ? facts : Facts();
  Program program = run_stages(facts);
  for (CopiedParameters wanted = choose_copies(facts, program); !wanted.empty();) {
    Facts with_copies = walked;
    accept_copies(wanted, with_copies);
    Program tried = run_stages(with_copies);
    if (!drop_useless_copies(with_copies, tried, wanted)) return make_model(with_copies, std::move(tried));
  }
  return make_model(facts, std::move(program));
}

} // namespace mixtune::analyze
