#include "ga/genome.h"

#include "ga/packing.h"
#include "ga/predict/parameters.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace mixtune {

void set_format(const Model &model, Vector &vector, const std::vector<UnitId> &units, Format format) {
  for (const UnitId unit : units)
    if (can_narrow(model.units[unit]) && (format != Format::fp32 || !is_packed(vector[unit]))) vector[unit] = format;
}

Vector boldest_vector(const Model &model, const std::vector<Source> &sources) {
  Vector vector = uniform_vector(model, Format::fp32);
  for (const Source &source : sources) {
    if (!is_fatal(source.weakness)) continue;
    if (source.root == none) {
      set_format(model, vector, source.units, Format::fp64);
      continue;
    }
    const UnitId compute = model.nodes[source.root].compute;
    const bool refinable = compute != none && is_tunable(model.units[leader(model, compute)]);
    if (refinable) vector[leader(model, compute)] = Format::fp64;
    if (!refinable || source.weakness == Weakness::large_integers)
      set_format(model, vector, source.units, Format::fp64);
  }
  return vector;
}

Vector with_casts_from(const Model &model, const Part &part, const Formats &formats, Vector vector) {
  const std::vector<NodeId> roots = find_roots(model);
  for (const NodeId n : model.nodes.ids()) {
    const Node &node = model.nodes[n];
    const UnitId compute = model.nodes[roots[n]].compute;
    if (node.op == Op::load && node.parent != none && compute != none && formats.nodes[node.parent] == Format::fp32 &&
        (part.units.contains(node.unit) || part.units.contains(leader(model, node.unit))) &&
        is_tunable(model.units[leader(model, compute)]))
      vector[leader(model, compute)] = Format::fp32;
  }
  return vector;
}

Genome::Genome(const SearchContext &context, const std::vector<Source> &sources)
    : model_(context.problem.model), sources_(sources), shares_(context.cost.unit_shares()),
      loop_genes_(find_loop_genes(context)), boldest_(boldest_vector(model_, sources)),
      moves_of_unit_(model_.units.size()), computes_of_unit_(model_.units.size()), linkage_(context.groups.of_unit),
      linkage_count_(context.groups.outermost + 1) {
  for (int g = 0; g < std::ssize(context.groups.all); ++g)
    if (context.groups.all[g].heat > 0) add_move(context.groups.all[g].units, g < context.groups.outermost);
  for (const Region &region : context.cost.regions())
    if (region.time_share >= parameters::hot_share) add_move(region.units, true);

  std::set<UnitId> refinable;
  for (const Source &source : sources) {
    if (source.root == none || model_.nodes[source.root].compute == none) continue;
    const UnitId compute = leader(model_, model_.nodes[source.root].compute);
    if (!source.units.empty()) {
      linkage_[compute] = context.groups.of_unit[source.units.back()];
      computes_of_unit_[source.units.back()].push_back(compute);
    }
    if (is_tunable(model_.units[compute]) && shares_[compute] >= parameters::hot_share) refinable.insert(compute);
  }
  // A statement has all of its time, which its operands share, so it counts as one of a few.
  for (const UnitId compute : refinable) moves_.push_back({{compute}, shares_[compute] / 4});
  for (const LoopGene &gene : loop_genes_) moves_.push_back({{gene.unit}, gene.time_share / 4});
  boldest_ = with_loop_changes(std::move(boldest_));
  // The cheaper format comes first, so a later one is of use only for more digits, or where the first does not fit.
  std::map<UnitId, int> digits;
  for (const Format format : packed_formats(context.problem))
    for (const UnitId unit : worth_packing(context.problem, context.cost, boldest_, format))
      if (std::exchange(digits[unit], traits(format).digits) < traits(format).digits)
        moves_.push_back({{unit}, shares_[unit], true, format});

  std::ranges::stable_sort(moves_, std::greater{}, &Move::time_share);
  for (int m = 0; m < std::ssize(moves_); ++m)
    if (!is_packed(moves_[m].format))
      for (const UnitId unit : moves_[m].units) moves_of_unit_[unit].push_back(m);
}

Vector Genome::with_loop_changes(Vector vector) const {
  for (const LoopGene &gene : loop_genes_) vector[gene.unit] = Format::fp32;
  return vector;
}

void Genome::add_move(const std::vector<UnitId> &units, bool outermost) {
  Move move{.outermost = outermost};
  for (const UnitId unit : units)
    if (can_narrow(model_.units[unit])) {
      move.units.push_back(unit);
      move.time_share += shares_[unit];
    }
  std::ranges::sort(move.units);
  if (const auto same = std::ranges::find(moves_, move.units, &Move::units); same != moves_.end())
    same->outermost |= outermost;
  else if (!move.units.empty())
    moves_.push_back(std::move(move));
}

void Genome::set_burdens(std::vector<double> burdens) {
  burdens_ = std::move(burdens);
  std::vector<double> of_unit(shares_.size());
  for (std::size_t s = 0; s < sources_.size(); ++s)
    if (const Source &source = sources_[s]; source.unit != none && !is_packed(source.format))
      of_unit[source.units.front()] = std::max(of_unit[source.units.front()], burdens_[s]);
  std::vector<double> chances;
  for (const Move &move : moves_) {
    double burden = 0;
    for (const UnitId unit : move.units) burden = std::max(burden, of_unit[unit]);
    // No move is ruled out, since either model may be wrong about it.
    chances.push_back(std::sqrt(move.time_share * (1 - burden)) + parameters::hot_share);
  }
  pick_move_ = {chances.begin(), chances.end()};
}

Vector Genome::boldest(double burden, double share) const {
  Vector vector = boldest_;
  for (std::size_t s = 0; s < sources_.size(); ++s)
    if (const Source &source = sources_[s]; source.unit != none && !is_packed(source.format) && burdens_[s] > burden &&
                                            shares_[source.units.front()] < share)
      set(vector, source.units, Format::fp64);
  return vector;
}

/// The statements that store to the units go along, or their old compute formats would leave casts behind.
void Genome::set(Vector &vector, const std::vector<UnitId> &units, Format format) const {
  set_format(model_, vector, units, format);
  for (const UnitId unit : units)
    for (const UnitId compute : computes_of_unit_[unit])
      vector[compute] = format == Format::fp32 ? boldest_[compute] : Format::follow;
}

void Genome::unpack(Vector &vector, UnitId unit) const {
  vector[unit] = std::min(Format::fp32, model_.units[unit].original);
}

bool Genome::is_narrow(const Vector &vector, const Move &move) const {
  return std::ranges::all_of(move.units, [&](UnitId unit) {
    return is_packed(move.format) || is_compute(model_.units[unit]) ? vector[unit] == move.format
                                                                    : vector[unit] != Format::fp64;
  });
}

void Genome::toggle(Vector &vector, const Move &move) const {
  const UnitId unit = move.units.front();
  if (is_compute(model_.units[unit]))
    vector[unit] = vector[unit] == Format::follow ? Format::fp32 : Format::follow;
  else if (!is_packed(move.format))
    set(vector, move.units, is_narrow(vector, move) ? Format::fp64 : Format::fp32);
  else if (std::exchange(vector[unit], move.format) == move.format)
    unpack(vector, unit);
}

/// Widens the source's statement, its own units, or any move that has one of them.
void Genome::widen_around(Vector &vector, const Source &source, Random &random) const {
  if (is_packed(source.format)) return unpack(vector, source.unit);
  if (source.root != none && model_.nodes[source.root].compute != none) {
    const UnitId compute = leader(model_, model_.nodes[source.root].compute);
    const bool is_set = vector[compute] == Format::fp32;
    if (is_set || (!moves_of_unit_[compute].empty() && draw(random, 3) == 0)) {
      vector[compute] = is_set ? Format::follow : Format::fp64;
      return;
    }
  }
  if (source.units.empty()) return;
  const std::vector<int> &around = moves_of_unit_[source.units[draw(random, source.units.size())]];
  const std::size_t chosen = draw(random, around.size() + 1);
  set(vector, chosen == around.size() ? source.units : moves_[around[chosen]].units, Format::fp64);
}

void Genome::mutate(Vector &vector, const std::vector<int> &active, Random &random) {
  if (!active.empty() && flip(random, parameters::widening_mutations)) {
    double total = 0;
    for (const int source : active) total += burdens_[source];
    double left = std::uniform_real_distribution<double>(0, total)(random);
    auto chosen = active.begin();
    while (std::next(chosen) != active.end() && left > burdens_[*chosen]) left -= burdens_[*chosen++];
    return widen_around(vector, sources_[*chosen], random);
  }
  const Move *move = &moves_[pick_move_(random)];
  while (is_narrow(vector, *move) && !flip(random, parameters::undoing_mutations)) move = &moves_[pick_move_(random)];
  toggle(vector, *move);
}

Vector Genome::cross(const Vector &first, const Vector &second, Random &random) const {
  std::vector<bool> from_second(linkage_count_);
  for (auto &&each : from_second) each = (random() & 1) != 0;
  Vector child = first;
  for (std::size_t u = 0; u < child.size(); ++u)
    if (from_second[linkage_[u] + 1]) child[u] = second[u];
  return child;
}

} // namespace mixtune
