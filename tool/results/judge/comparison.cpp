#include "tool/results/judge/comparison.h"

#include "support/error.h"
#include "support/nesting.h"
#include "tool/results/judge/json_forms.h"

#include <cmath>

namespace mixtune {

using nlohmann::json;

namespace {

json store(const Difference &difference) {
  return {{"index", difference.index},
          {"place", difference.place},
          {"label", difference.label},
          {"expected", store_real(difference.expected)},
          {"actual", store_real(difference.actual)},
          {"integer", difference.integer},
          {"column", difference.column}};
}

Difference load_difference(const json &in) {
  return {
      in.at("index"),   in.at("place"),        in.at("label"), load_real(in.at("expected")), load_real(in.at("actual")),
      in.at("integer"), in.value("column", "")};
}

} // namespace

double excess(const Comparison &comparison) {
  return comparison.error == 0 ? 0 : comparison.error / comparison.threshold;
}

double excess(std::span<const Comparison> comparisons) {
  double largest = 0;
  for (const Comparison &comparison : comparisons) largest = std::max(largest, excess(comparison));
  return largest;
}

json store_real(double value) { return std::isfinite(value) ? json(value) : json(std::to_string(value)); }

double load_real(const json &stored) {
  return stored.is_string() ? std::strtod(stored.get<std::string>().c_str(), nullptr) : stored.get<double>();
}

void to_json(json &out, const Comparison &comparison) {
  out = {{"check", comparison.check},
         {"passed", comparison.passed},
         {"error", store_real(comparison.error)},
         {"threshold", comparison.threshold},
         {"reason", comparison.reason},
         {"compared", comparison.compared},
         {"failed", comparison.failed},
         {"worst", comparison.worst ? store(*comparison.worst) : json()},
         {"failures", json::array()}};
  if (comparison.undecided) out["undecided"] = true;
  for (const Difference &failure : comparison.failures) out["failures"].push_back(store(failure));
}

void from_json(const json &in, Comparison &comparison) {
  comparison = {in.at("check"),    in.at("passed"), load_real(in.at("error")), in.at("threshold"), in.at("reason"),
                in.at("compared"), in.at("failed")};
  comparison.undecided = in.value("undecided", false);
  if (!in.at("worst").is_null()) comparison.worst = load_difference(in.at("worst"));
  for (const json &failure : in.at("failures")) comparison.failures.push_back(load_difference(failure));
}

std::string to_json(std::span<const Comparison> comparisons) {
  json list = json::array();
  for (const Comparison &comparison : comparisons) list.push_back(comparison);
  return dump_json(list);
}

std::vector<Comparison> parse_comparisons(std::string_view text) {
  try {
    return json::parse(shallow_json(text, "a stored comparison"));
  } catch (const json::exception &error) {
    throw Error(Status::usage, std::string("a stored comparison is damaged: ") + error.what());
  }
}

} // namespace mixtune
