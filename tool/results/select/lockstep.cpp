#include "tool/results/select/lockstep.h"

#include <fmt/format.h>

namespace mixtune {

bool same_shape(const Token &first, const Token &second) {
  return first.kind == second.kind && (first.kind != Token::Kind::word || first.text == second.text);
}

std::string mismatch(const Token *expected, const Token *actual) {
  if (expected == nullptr && actual == nullptr) return {};
  if (expected != nullptr && actual != nullptr && same_shape(*expected, *actual)) return {};
  const auto quote = [](const Token &token) { return fmt::format("'{:.60}'", token.text); };
  if (expected == nullptr) return fmt::format("goes on with {} where the original ends", quote(*actual));
  if (actual == nullptr) return fmt::format("ends where the original goes on with {}", quote(*expected));
  return fmt::format("has {} where the original has {}", quote(*actual), quote(*expected));
}

std::optional<Mismatch> read_in_step(const CheckSource &source, const std::vector<RunFiles> &runs,
                                     const std::function<void(const NumberInRuns &)> &visit) {
  std::vector<std::unique_ptr<Stream>> streams;
  streams.reserve(runs.size());
  for (const RunFiles &run : runs) streams.push_back(source.open(run));
  std::vector<const Token *> tokens(runs.size());
  for (std::uint64_t index = 0;;) {
    tokens[0] = streams[0]->next();
    for (std::size_t run = 1; run < runs.size(); ++run) {
      tokens[run] = streams[run]->next();
      if (std::string cause = mismatch(tokens[0], tokens[run]); !cause.empty())
        return Mismatch{streams[tokens[0] != nullptr ? 0 : run]->place(), std::move(cause)};
    }
    if (tokens[0] == nullptr) return std::nullopt;
    if (tokens[0]->is_number()) visit({index++, tokens, *streams[0]});
  }
}

bool lines_up(const CheckSource &source, const std::vector<RunFiles> &runs,
              const std::function<void(const NumberInRuns &)> &visit) {
  try {
    return !read_in_step(source, runs, visit);
  } catch (const Error &unreadable) {
    if (unreadable.status() != Status::original_failed) throw;
    return false;
  }
}

} // namespace mixtune
