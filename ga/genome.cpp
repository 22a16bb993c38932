#include "ga/genome.h"

#include "ga/packing.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace mixtune {
namespace {

/// Only statements and loops with this share of the time get moves of their own.
constexpr double hot_share = 0.004;

constexpr double widening_mutations = 0.4;
constexpr double first_risk_limit = 0.125;

} // namespace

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

Genome::Genome(const SearchContext &context, const std::vector<Source> &sources)
    : model_(context.problem.model), sources_(sources), shares_(context.cost.unit_shares()),
      moves_of_unit_(model_.units.size()), linkage_(context.groups.of_unit),
      linkage_count_(context.groups.outermost + 1) {
  for (int g = 0; g < std::ssize(context.groups.all); ++g)
    if (context.groups.all[g].heat > 0) add_move(context.groups.all[g].units, g < context.groups.outermost);
  for (const Region &region : context.cost.regions())
    if (region.time_share >= hot_share) add_move(region.units, true);

  std::set<UnitId> refinable;
  for (const Source &source : sources) {
    if (source.root == none || model_.nodes[source.root].compute == none) continue;
    const UnitId compute = leader(model_, model_.nodes[source.root].compute);
    if (!source.units.empty()) linkage_[compute] = context.groups.of_unit[source.units.back()];
    if (is_tunable(model_.units[compute]) && shares_[compute] >= hot_share) refinable.insert(compute);
  }
  refinable_.assign(refinable.begin(), refinable.end());
  for (const UnitId compute : refinable_) moves_.push_back({{compute}, shares_[compute] / 4});
  add_packing_moves(context);

  std::ranges::stable_sort(moves_, std::greater{}, &Move::time_share);
  std::vector<double> chances;
  for (int m = 0; m < std::ssize(moves_); ++m) {
    chances.push_back(std::sqrt(moves_[m].time_share) + 0.01);
    if (is_packed(moves_[m].format)) continue;
    for (const UnitId unit : moves_[m].units) moves_of_unit_[unit].push_back(m);
  }
  pick_move_ = {chances.begin(), chances.end()};
}

void Genome::add_move(const std::vector<UnitId> &units, bool outermost) {
  Move move{.outermost = outermost};
  for (const UnitId unit : units)
    if (can_narrow(model_.units[unit])) {
      move.units.push_back(unit);
      move.time_share += shares_[unit];
    }
  if (!move.units.empty()) moves_.push_back(std::move(move));
}

void Genome::add_packing_moves(const SearchContext &context) {
  for (const Format format : packed_formats(context.problem)) {
    packable_[format] = worth_packing(context.problem, context.cost, boldest_vector(model_, sources_), format);
    for (const UnitId unit : packable_[format]) moves_.push_back({{unit}, shares_[unit], true, format});
  }
}

void Genome::unpack(Vector &vector, UnitId unit) const {
  vector[unit] = std::min(Format::fp32, model_.units[unit].original);
}

Vector Genome::packed(Vector start, Format format, const std::vector<double> &risks, double limit) const {
  const std::vector<UnitId> &units = packable_.at(format);
  for (std::size_t s = 0; s < sources_.size(); ++s)
    if (const Source &source = sources_[s]; source.format == format && risks[s] <= limit &&
                                            !is_packed(start[source.unit]) &&
                                            std::ranges::count(units, source.unit) > 0)
      start[source.unit] = format;
  return start;
}

void Genome::toggle(Vector &vector, const Move &move) const {
  if (const UnitId unit = move.units.front(); is_packed(move.format)) {
    if (std::exchange(vector[unit], move.format) == move.format) unpack(vector, unit);
    return;
  }
  if (is_compute(model_.units[move.units.front()])) {
    Format &format = vector[move.units.front()];
    format = format == Format::follow ? Format::fp32 : Format::follow;
    return;
  }
  const bool all_narrow = std::ranges::all_of(move.units, [&](UnitId unit) { return vector[unit] != Format::fp64; });
  set_format(model_, vector, move.units, all_narrow ? Format::fp64 : Format::fp32);
}

void Genome::widen_around(Vector &vector, const Source &source, Random &random) const {
  if (is_packed(source.format)) return unpack(vector, source.unit);
  if (source.root != none && model_.nodes[source.root].compute != none) {
    const UnitId compute = leader(model_, model_.nodes[source.root].compute);
    const bool is_set = vector[compute] == Format::fp32;
    if (is_set || (std::ranges::binary_search(refinable_, compute) && flip(random, 0.3))) {
      vector[compute] = is_set ? Format::follow : Format::fp64;
      return;
    }
  }
  if (source.units.empty()) return;
  const UnitId unit = source.units[draw(random, source.units.size())];
  const std::vector<int> &around = moves_of_unit_[unit];
  if (around.empty() || flip(random, 0.4))
    set_format(model_, vector, source.units, Format::fp64);
  else
    set_format(model_, vector, moves_[around[draw(random, around.size())]].units, Format::fp64);
}

void Genome::mutate(Vector &vector, const std::vector<int> &active, const std::vector<double> &risks, Random &random) {
  if (!active.empty() && flip(random, widening_mutations)) {
    double total = 0;
    for (const int source : active) total += risks[source];
    double left = std::uniform_real_distribution<double>(0, total)(random);
    auto chosen = active.begin();
    while (std::next(chosen) != active.end() && left > risks[*chosen]) left -= risks[*chosen++];
    widen_around(vector, sources_[*chosen], random);
  } else if (!moves_.empty()) {
    toggle(vector, moves_[pick_move_(random)]);
  }
}

std::vector<Vector> Genome::advances(Vector start, const std::vector<int> &active,
                                     const std::vector<double> &risks) const {
  std::vector<double> unit_risks(start.size());
  for (int s = 0; s < std::ssize(sources_); ++s)
    if (!sources_[s].units.empty() && !is_packed(sources_[s].format) && !std::ranges::binary_search(active, s))
      unit_risks[sources_[s].units.back()] += risks[s];

  std::vector<std::tuple<double, double, const Move *>> ranked;
  for (const Move &move : moves_) {
    double share = 0;
    double risk = 0;
    for (const UnitId unit : move.units) {
      share += start[unit] == Format::fp64 ? shares_[unit] : 0;
      risk += unit_risks[unit];
    }
    if (move.outermost && !is_packed(move.format) && share > 0)
      ranked.emplace_back(std::log1p(risk) / share, std::log1p(risk), &move);
  }
  std::ranges::sort(ranked);
  std::vector<Vector> steps;
  double taken = 0;
  double limit = first_risk_limit;
  for (const auto &[price, risk, move] : ranked) {
    if (taken + risk > limit) steps.push_back(start);
    while (taken + risk > limit) limit *= 2;
    taken += risk;
    set_format(model_, start, move->units, Format::fp32);
  }
  return steps;
}

Vector Genome::cross(const Vector &first, const Vector &second, Random &random) const {
  std::vector<bool> from_second(linkage_count_);
  for (auto &&each : from_second) each = (random() & 1) != 0;
  Vector child = first;
  for (std::size_t u = 0; u < child.size(); ++u)
    if (from_second[linkage_[u] + 1]) child[u] = second[u];
  return child;
}

int Genome::refinements(const Vector &vector) const {
  return static_cast<int>(
      std::ranges::count_if(refinable_, [&](UnitId unit) { return vector[unit] != Format::follow; }));
}

} // namespace mixtune
