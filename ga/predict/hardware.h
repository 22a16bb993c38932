// Hardware profiles: what each operation costs on a machine, in cycles.
#pragma once

#include "passes/model/format.h"

#include <optional>
#include <string>
#include <vector>

namespace mixtune {

struct FormatCosts {
  double fp32 = 0;
  double fp64 = 0;

  [[nodiscard]] double in(Format format) const { return format == Format::fp64 ? fp64 : fp32; }
};

/// Cycles for each number that is processed, with many operations in flight.
struct OperationCosts {
  FormatCosts add;
  FormatCosts multiply;
  FormatCosts divide;
  FormatCosts sqrt;
  FormatCosts access; ///< A load or store that hits the first cache.
  double cast = 0;
};

/// Cycles for each number that is converted from or to a 16-bit format.
struct Conversions {
  double load = 0;
  double store = 0;
};

/// The cost of streaming through a working set of `bytes`.
struct MemoryLevel {
  double bytes = 0;
  double cycles_per_byte = 0;
};

struct Hardware {
  std::string name;
  double gigahertz = 0; ///< Zero when cycles cannot be compared with a measured time.
  OperationCosts scalar;
  OperationCosts vector;           ///< In a loop that the compiler vectorised.
  FormatCosts math;                ///< A call such as exp.
  double iteration = 0;            ///< The counter and branch of a scalar loop.
  double add_latency = 0;          ///< A sum that must keep its order waits this long for each term.
  bool fused = false;              ///< A product costs nothing beside the sum that it feeds.
  std::vector<MemoryLevel> memory; ///< By rising size.
  double transfer = 0;             ///< Cycles for each byte that is copied between host and device.
  std::optional<Conversions> fp16;
  std::optional<Conversions> bf16;
  bool native_fp16 = false; ///< The user's compiler converts fp16 by the processor's instructions. The caller sets it.
};

/// As the profile states them, or else the instructions of mixtune16.h at the price of an addition in `costs`.
Conversions conversions(const Hardware &hardware, Format format, const OperationCosts &costs);

constexpr std::string_view default_hardware = "cpu";

/// The profile that ships under this name, or else the one in this file. Throws Error.
Hardware load_hardware(const std::string &name_or_file);

/// The names of the profiles that ship.
std::vector<std::string> hardware_names();

/// `origin` names the text in errors.
Hardware parse_hardware(std::string_view text, const std::string &origin);
std::string to_toml(const Hardware &hardware);

} // namespace mixtune
