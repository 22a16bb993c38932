#include "ga/predict/gpu_weights.h"

#include "ga/predict/cost.h"

#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>
#include <charconv>

namespace mixtune {
namespace {

/// About what a kernel with no work takes. No format saves that.
constexpr double seconds_of_empty_kernel = 2e-6;

/// The host's time is not measured by itself. This much of what the GPU leaves is taken to be floating-point work.
constexpr double host_part_of_the_rest = 0.5;

/// "solver::step" for "void solver::step<double>(double*)".
std::string bare_name(std::string name) {
  boost::erase_all(name, "(anonymous namespace)::");
  std::string bare;
  int depth = 0;
  for (const char c : name) {
    if (c == '(' && depth == 0) break;
    if (c == '<') ++depth;
    if (depth == 0) bare += c;
    if (c == '>') --depth;
  }
  return bare.substr(bare.rfind(' ') + 1);
}

/// With -rdc=true, a static kernel's symbol has "__nv_static_N_", N characters that name its module, and "_" before it.
std::string without_module(const std::string &symbol) {
  constexpr std::string_view prefix = "__nv_static_";
  if (!symbol.starts_with(prefix)) return symbol;
  std::size_t length = 0;
  const char *end = std::from_chars(symbol.data() + prefix.size(), symbol.data() + symbol.size(), length).ptr;
  return symbol.substr(std::min(symbol.size(), static_cast<std::size_t>(end - symbol.data()) + length + 2));
}

/// The kernels of one name, which overloads and the instances of a template share.
struct Kernel {
  std::vector<FunctionId> functions;
  Launches launches;
  double seconds = 0;
};

struct Matched {
  std::vector<Kernel> kernels;
  std::vector<int> owners;      ///< By instance: the kernel that it runs in, the slowest if several, or `none`.
  double unmatched_seconds = 0; ///< In kernels that the model lacks, such as a library's.
};

Matched match(const Model &model, const GpuTrace &trace) {
  std::map<std::string, Kernel> by_name;
  for (const FunctionId f : model.functions.ids())
    if (model.functions[f].kernel) by_name[bare_name(model.functions[f].name)].functions.push_back(f);
  Matched matched{.owners = std::vector<int>(model.instances.size(), none)};
  for (const KernelTrace &traced : trace.kernels) {
    const auto found = by_name.find(bare_name(boost::core::demangle(without_module(traced.name).c_str())));
    if (found == by_name.end()) {
      matched.unmatched_seconds += traced.seconds;
      continue;
    }
    found->second.launches.count += traced.launches.count;
    found->second.launches.threads += traced.launches.threads;
    found->second.seconds += traced.seconds;
  }
  for (const auto &[name, kernel] : by_name) {
    // A kernel that seems idle may have run under a name that was not recognised.
    if (kernel.launches.count == 0 && matched.unmatched_seconds > 0) continue;
    for (const FunctionId f : kernel.functions)
      for (const InstanceId instance : model.functions[f].instances)
        matched.owners[instance] = static_cast<int>(matched.kernels.size());
    matched.kernels.push_back(kernel);
  }

  const auto seconds = [&](int kernel) { return kernel == none ? -1 : matched.kernels[kernel].seconds; };
  const std::vector<std::vector<const Call *>> calls_to = calls_by_callee(model);
  for (const Function &function : model.functions)
    for (const InstanceId instance : function.instances)
      for (const Call *call : calls_to[instance])
        if (!function.kernel && call->caller != none &&
            seconds(matched.owners[call->caller]) > seconds(matched.owners[instance]))
          matched.owners[instance] = matched.owners[call->caller];
  return matched;
}

} // namespace

std::optional<Weights> gpu_weights(const Model &model, const GpuTrace &trace) {
  const Matched matched = match(model, trace);
  if (std::ranges::none_of(matched.kernels, [](const Kernel &kernel) { return kernel.launches.count > 0; }))
    return std::nullopt;
  std::map<FunctionId, Launches> launches;
  for (const Kernel &kernel : matched.kernels)
    for (const FunctionId f : kernel.functions) launches[f] = kernel.launches;
  Weights weights = static_weights(model, launches);
  // Each thread is taken to have an element of its own.
  for (const NodeId n : model.nodes.ids()) {
    const Node &node = model.nodes[n];
    if (!node.memory || node.instance == none || matched.owners[node.instance] == none) continue;
    const Launches &all = matched.kernels[matched.owners[node.instance]].launches;
    if (all.count > 0) weights.nodes[n].footprint = all.threads / all.count * size_in_bytes(node.original);
  }
  return weights;
}

TimeScales fit_time_scales(const Model &model, const Weights &weights, const Hardware &hardware,
                           const GpuTrace &trace) {
  const Matched matched = match(model, trace);
  // The parts are the kernels, then the transfers, then the host.
  const std::size_t transfers = matched.kernels.size();
  const std::size_t host = transfers + 1;
  const auto part_of = [&](InstanceId instance) -> std::size_t {
    return instance == none || matched.owners[instance] == none ? host : matched.owners[instance];
  };

  std::vector<double> measured;
  double busy = matched.unmatched_seconds;
  for (const Kernel &kernel : matched.kernels) {
    measured.push_back(
        std::max(kernel.seconds / 10, kernel.seconds - (kernel.launches.count * seconds_of_empty_kernel)));
    busy += kernel.seconds;
  }
  // Kernels may overlap, and the program's own timer may leave out the transfers.
  const double whole = std::max(weights.seconds, busy);
  measured.push_back(std::min(trace.transfer_seconds, whole - busy));
  measured.push_back(host_part_of_the_rest * (whole - busy - measured.back()));

  std::vector<double> modelled(measured.size());
  for (const CostModel cost({model, weights, hardware}); const Region &region : cost.regions())
    modelled[region.transfer ? transfers : part_of(region.instance)] += region.time_share;
  const auto time_scale = [&](std::size_t part) {
    return modelled[part] > 0 ? measured[part] / whole / modelled[part] : 0;
  };

  TimeScales time_scales{.transfers = time_scale(transfers), .fixed_share = 1};
  for (const InstanceId instance : model.instances.ids())
    time_scales.instances.push_back(time_scale(part_of(instance)));
  for (std::size_t part = 0; part < measured.size(); ++part)
    time_scales.fixed_share -= time_scale(part) * modelled[part];
  return time_scales;
}

} // namespace mixtune
