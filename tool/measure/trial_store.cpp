#include "tool/measure/trial_store.h"

#include "support/folder_claim.h"
#include "support/stored_format.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <sqlite3.h>
#include <variant>

namespace mixtune {
namespace {

/// A step adds the statements that it needs. They run in one transaction, so a store is upgraded wholly or not at all.
StoredFormat<std::vector<std::string>> store_format() { return {.name = "a trial store", .upgrades = {}}; }

constexpr std::array schema{
    "CREATE TABLE IF NOT EXISTS trials (key TEXT PRIMARY KEY, status TEXT NOT NULL, error REAL, time REAL, time_noise REAL, "
    "failure TEXT NOT NULL, comparisons TEXT NOT NULL, fingerprint TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS numbers (key TEXT PRIMARY KEY, value REAL NOT NULL)",
    "CREATE TABLE IF NOT EXISTS profiles (search TEXT PRIMARY KEY, bytes BLOB NOT NULL)",
    "CREATE TABLE IF NOT EXISTS unfinished (search TEXT, fingerprint TEXT, PRIMARY KEY (search, fingerprint))"};

/// In the order of TrialStatus.
constexpr std::array<std::string_view, 4> status_names{"passed", "inaccurate", "failed", "unbuildable"};

using Value = std::variant<std::string, std::optional<double>>;

Error store_error(sqlite3 *database, const std::filesystem::path &file) {
  switch (sqlite3_errcode(database)) {
  case SQLITE_BUSY:
    return {Status::usage, "another mixtune is running in this folder", file.parent_path(),
            "wait for it to finish, or choose another folder with --out"};
  case SQLITE_NOTADB:
  case SQLITE_CORRUPT:
    return {Status::usage, "the trial store is damaged", file, "delete it; the search then starts from the beginning"};
  default:
    return {Status::usage, fmt::format("cannot use the trial store: {}", sqlite3_errmsg(database)), file,
            "make room or choose another folder with --out; finished trials are kept"};
  }
}

} // namespace

/// Runs up to its first row as it is made.
class TrialStore::Statement {
public:
  Statement(const TrialStore &store, const std::string &sql, std::initializer_list<Value> values = {}) : store_(store) {
    sqlite3_stmt *statement = nullptr;
    if (sqlite3_prepare_v2(store.database_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) fail();
    statement_.reset(statement, sqlite3_finalize);
    int index = 0;
    for (const Value &value : values) {
      ++index;
      if (const auto *text = std::get_if<std::string>(&value))
        sqlite3_bind_text64(statement, index, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
      else if (const auto &number = std::get<std::optional<double>>(value))
        sqlite3_bind_double(statement, index, *number);
    }
    next();
  }

  void next() {
    const int code = sqlite3_step(statement_.get());
    if (code != SQLITE_ROW && code != SQLITE_DONE) fail();
    has_row_ = code == SQLITE_ROW;
  }

  [[nodiscard]] bool has_row() const { return has_row_; }

  [[nodiscard]] std::string text(int column) const {
    const auto *bytes = static_cast<const char *>(sqlite3_column_blob(statement_.get(), column));
    return {bytes, bytes + sqlite3_column_bytes(statement_.get(), column)};
  }

  [[nodiscard]] std::optional<double> number(int column) const {
    if (sqlite3_column_type(statement_.get(), column) == SQLITE_NULL) return std::nullopt;
    return sqlite3_column_double(statement_.get(), column);
  }

private:
  [[noreturn]] void fail() const { throw store_error(store_.database_.get(), store_.file_); }

  const TrialStore &store_;
  std::shared_ptr<sqlite3_stmt> statement_;
  bool has_row_ = false;
};

TrialStore::TrialStore(const std::filesystem::path &folder) : file_(folder / "trials.sqlite") {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure)
    throw Error(Status::usage, "cannot make this folder: " + failure.message(), folder, "choose another with --out");
  // Where SQLite cannot lock, it is told not to try, and a claim that lasts as long as the connection does that job.
  const auto claim = has_locks(folder) ? nullptr : std::make_shared<FolderClaim>(folder);
  if (!claim) require_unclaimed(folder);
  sqlite3 *database = nullptr;
  const int code = sqlite3_open_v2(file_.c_str(), &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                                   claim ? "unix-none" : nullptr);
  database_.reset(database, [claim](sqlite3 *open) { sqlite3_close(open); });
  if (code != SQLITE_OK) throw store_error(database, file_);

  // The lock lasts until the process ends, however it ends.
  for (const char *sql : {"PRAGMA locking_mode = EXCLUSIVE", "BEGIN EXCLUSIVE"}) const Statement step(*this, sql);
  const auto format = static_cast<std::int64_t>(Statement(*this, "PRAGMA user_version").number(0).value_or(0));
  std::vector<std::string> upgrades;
  const bool is_new = format == 0;
  if (!is_new) store_format().upgrade(upgrades, format, file_, "choose another folder with --out");
  for (const std::string &sql : upgrades) const Statement step(*this, sql);
  for (const char *sql : schema) const Statement create(*this, sql);
  const Statement mark(*this, fmt::format("PRAGMA user_version = {}", store_format().version()));
  const Statement commit(*this, "COMMIT");
}

std::optional<StoredTrial> TrialStore::find(const std::string &key) const {
  const Statement row(
      *this, "SELECT status, error, time, time_noise, failure, comparisons, fingerprint FROM trials WHERE key = ?",
      {key});
  if (!row.has_row()) return std::nullopt;
  const auto status = static_cast<TrialStatus>(std::ranges::find(status_names, row.text(0)) - status_names.begin());
  return StoredTrial{.trial = {.status = status,
                               .error = row.number(1).value_or(0),
                               .cost = row.number(2),
                               .cost_noise = row.number(3).value_or(0)},
                     .failure = row.text(4),
                     .comparisons = parse_comparisons(row.text(5)),
                     .fingerprint = row.text(6)};
}

void TrialStore::save(const std::string &key, const StoredTrial &trial) {
  const std::string status(status_names.at(static_cast<std::size_t>(trial.trial.status)));
  const Statement insert(*this, "INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                         {key, status, trial.trial.error, trial.trial.cost, trial.trial.cost_noise, trial.failure,
                          to_json(trial.comparisons), trial.fingerprint});
}

double TrialStore::remember(const std::string &key, double value) {
  const Statement insert(*this, "INSERT OR IGNORE INTO numbers VALUES (?, ?)", {key, value});
  return Statement(*this, "SELECT value FROM numbers WHERE key = ?", {key}).number(0).value_or(value);
}

void TrialStore::add_to_search(const std::string &search, const std::string &fingerprint) {
  const Statement insert(*this, "INSERT OR IGNORE INTO unfinished VALUES (?, ?)", {search, fingerprint});
}

std::vector<std::string> TrialStore::programs_of_search(const std::string &search) const {
  std::vector<std::string> programs;
  for (Statement row(*this, "SELECT fingerprint FROM unfinished WHERE search = ?", {search}); row.has_row(); row.next())
    programs.push_back(row.text(0));
  return programs;
}

void TrialStore::save_profile(const std::string &search, const std::string &bytes) {
  const Statement insert(*this, "INSERT OR REPLACE INTO profiles VALUES (?, CAST(? AS BLOB))", {search, bytes});
}

std::optional<std::string> TrialStore::profile_of_search(const std::string &search) const {
  const Statement row(*this, "SELECT bytes FROM profiles WHERE search = ?", {search});
  return row.has_row() ? std::optional(row.text(0)) : std::nullopt;
}

void TrialStore::finish_search(const std::string &search) {
  const Statement forget(*this, "DELETE FROM profiles WHERE search IN (?, ?)", {search, search + probes_suffix});
  const Statement erase(*this, "DELETE FROM unfinished WHERE search = ?", {search});
}

} // namespace mixtune
