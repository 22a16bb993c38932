// The kinds of change to a program's arithmetic, and the loops that the analyzer offers them for.
#pragma once

#include "passes/model/resolve.h"

#include <array>

namespace mixtune {

enum class Transform : std::uint8_t { sums, math, scale, offset, refine };

/// As `[search] transform` lists them, in the order of Transform.
constexpr std::array<std::string_view, 5> transform_names{"sums", "math", "scale", "offset", "refine"};

inline std::string_view to_string(Transform kind) { return transform_names.at(static_cast<std::size_t>(kind)); }

// The names in the code that sums in lanes. The analyzer knows a merged patch by them.
constexpr std::string_view lane_name = "lane";
constexpr std::string_view lane_row_name = "lane_row";
constexpr std::string_view lane_block_name = "lane_block";
constexpr std::string_view lanes_suffix = "_lanes";
/// That code repeats a loop's body, so its variables have the ids of a narrow copy of their function.
constexpr std::string_view lanes_scope_suffix = "_fp32";

constexpr std::string_view vector_math_prefix = "vector_";
constexpr std::string_view refined_prefix = "refined_";

/// A change that lets the compiler vectorise one loop, or puts a loop of corrections around a solver. Its gene is a
/// unit like that of a compute format, which a vector turns on with fp32.
struct LoopChange {
  UnitId gene;
  Transform kind = Transform::sums;
  std::vector<NodeId> nodes; ///< The terms of its sums, or its calls.
};

std::vector<LoopChange> find_loop_changes(const Model &model);

/// Whether the variable stands for a gene, and then of which kind. Its name is such as "sums#3fa2c1".
std::optional<Transform> gene_kind(std::string_view name);

/// Arithmetic is changed only where it narrows. Refinement narrows by itself, so its buffers stay wide.
bool is_applied(const Model &model, const LoopChange &change, const Formats &formats);
bool is_applied(const Model &model, const Frame &frame, const Formats &formats);

Vector without_loop_changes(const Model &model, Vector vector);

} // namespace mixtune
