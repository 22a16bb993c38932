// Times the analyses of the value graph on programs of doubling size, in each of which all values are connected.
#include "passes/dataflow/hazards/families.h"
#include "passes/dataflow/hazards/instruments.h"
#include "passes/dataflow/sensitivity.h"
#include "tests/ga/synthetic.h"

#include <ctime>
#include <fmt/format.h>

namespace {

using namespace mixtune;

struct Program : Sketch {
  UnitId data = array();
  UnitId step = scalar();

  Program() { loop(1000); }

  NodeId steady(NodeId n) {
    ValueRange &values = weights.nodes[n].values;
    values.smallest = values.largest = values.mean;
    return n;
  }
  NodeId with(Role role, NodeId n) {
    model.nodes[n].role = role;
    return n;
  }
  NodeId call(const char *name, NodeId argument) {
    const NodeId n = apply(Op::math, {argument});
    model.nodes[n].name = name;
    return n;
  }
  NodeId setting() { return steady(load(step)); }
  NodeId minus(NodeId first, NodeId second, double size = 1) {
    return with(Role::subtraction, apply(Op::add, {first, second}, size));
  }
};

/// Each scalar is made from the last, and is used in ways that a family has to look into, and finds harmless.
void chain(Program &p, int links) {
  for (UnitId last = p.data; links-- > 0;) {
    const UnitId next = p.scalar();
    const UnitId sum = p.scalar();
    const NodeId slope = p.apply(Op::divide, {p.minus(p.load(last), p.load(p.data)), p.setting()});
    p.store(next, p.apply(Op::add, {p.apply(Op::multiply, {p.setting(), p.load(last)}), slope}));
    p.store(sum, p.apply(Op::add, {p.load(sum), p.apply(Op::multiply, {p.load(next), p.load(next)})}));
    p.with(Role::printed, p.apply(Op::sink, {p.call("sin", p.load(next))}));
    p.model.nodes[p.apply(Op::compare, {p.load(next), p.steady(p.apply(Op::constant, {}, 1e-3))})].exit =
        LoopExit::unbounded;
    last = next;
  }
}

/// Every statement reads and writes one array.
void shared_array(Program &p, int statements) {
  while (statements-- > 0) {
    p.store(p.data, p.apply(Op::add, {p.apply(Op::multiply, {p.setting(), p.load(p.data)}), p.load(p.data)}));
    p.store(p.data, p.apply(Op::add, {p.load(p.data), p.minus(p.load(p.data), p.load(p.data), 1e-4)}));
    const NodeId decay = p.apply(Op::multiply, {p.load(p.data), p.load(p.data)});
    p.weights.nodes[decay].values.smallest = 1e-30;
    p.store(p.data, decay);
    p.store(p.data, p.apply(Op::add, {p.load(p.data), p.steady(p.apply(Op::constant, {}, 1e-30))}));
    const NodeId draw = p.apply(Op::fixed, {}, 0.5);
    p.model.nodes[draw].name = "drand48";
    p.store(p.data, draw);
  }
}

/// One time step is made from many arrays, and goes into the stencil of each.
void many_arrays(Program &p, int arrays) {
  const UnitId dt = p.scalar();
  while (arrays-- > 0) {
    const UnitId field = p.array();
    p.store(dt, p.apply(Op::cheap, {p.load(dt), p.apply(Op::divide, {p.setting(), p.load(field)})}));
    const NodeId slope = p.minus(p.load(field), p.load(field), 1e-4);
    p.store(field, p.apply(Op::add, {p.apply(Op::multiply, {p.load(dt), slope}), p.load(field)}));
  }
}

/// The same time step moves each array by another, so only a search through the step shows its feedback.
void coupled_arrays(Program &p, int arrays) {
  const UnitId dt = p.scalar();
  while (arrays-- > 0) {
    const UnitId field = p.array();
    p.store(dt, p.apply(Op::cheap, {p.load(dt), p.apply(Op::divide, {p.setting(), p.load(field)})}));
    p.store(field, p.apply(Op::add, {p.apply(Op::multiply, {p.load(dt), p.load(p.data)}), p.load(field)}));
  }
}

/// Each scalar of a chain becomes an index, so the part of each hazard holds all the scalars before it.
void chain_of_hazards(Program &p, int links) {
  for (UnitId last = p.data; (links -= 2) >= 0;) {
    const UnitId next = p.scalar();
    p.store(next, p.apply(Op::multiply, {p.load(last), p.constant()}));
    p.with(Role::to_integer, p.apply(Op::sink, {p.load(next)}));
    last = next;
  }
}

using Family = void (*)(const Dataflow &, std::vector<Hazard> &);
const std::map<std::string, Family> families{{"sums", find_growing_sums},    {"integers", find_integers},
                                             {"random", find_random_edges},  {"domains", find_domain_edges},
                                             {"extremes", find_extremes},    {"cancellation", find_cancellations},
                                             {"tolerances", find_tolerances}};

/// Adds a cell to each row.
void measure(const Program &program, std::map<std::string, std::string> &rows) {
  const auto time = [&](const std::string &name, const auto &work) {
    const std::clock_t start = std::clock();
    work();
    rows[name] += fmt::format(" {:.0f} |", 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  };
  const Model &model = program.model;
  std::optional<Dataflow> flow;
  std::vector<Hazard> hazards;
  time("graph", [&] { flow.emplace(model, program.weights); });
  for (const auto &family : families) time(family.first, [&] { family.second(*flow, hazards); });
  time("instruments", [&] { find_instruments(model, {}, {}); });
  time("measuring parts", [&] { find_measuring_parts(model, {}, {}); });
  time("sensitivity", [&] { find_sources(model, program.weights); });
  rows["(nodes)"] += fmt::format(" {} |", model.nodes.size());
  rows["(hazards)"] += fmt::format(" {} |", hazards.size());
}

} // namespace

int main(int argc, char **argv) {
  const int smallest = argc > 1 ? std::stoi(argv[1]) : 250;
  const std::map<std::string, void (*)(Program &, int)> shapes{{"chain", chain},
                                                               {"chain of hazards", chain_of_hazards},
                                                               {"coupled arrays", coupled_arrays},
                                                               {"many arrays", many_arrays},
                                                               {"shared array", shared_array}};
  for (const auto &[shape, generate] : shapes) {
    std::map<std::string, std::string> rows;
    for (const int factor : {1, 2, 4, 8}) {
      Program program;
      generate(program, factor * smallest);
      measure(program, rows);
    }
    fmt::print("\n| Milliseconds for: {} | 1x | 2x | 4x | 8x |\n|---|---|---|---|---|\n", shape);
    for (const auto &[name, cells] : rows) fmt::print("| {} |{}\n", name, cells);
    (void)std::fflush(stdout);
  }
}
