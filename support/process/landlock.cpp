#include "support/process/landlock.h"

#include "support/error.h"

#include <cstring>
#include <fcntl.h>
#include <sys/stat.h>

namespace mixtune {
namespace {

// From <linux/landlock.h>, which the older systems that mixtune builds on lack.
constexpr long create_ruleset = 444;
constexpr long add_rule = 445;
constexpr long restrict_self = 446;
constexpr int ask_version = 1;
constexpr int rule_path_beneath = 1;
constexpr std::uint64_t file_rights = (1U << 1U) | (1U << 14U); ///< WRITE_FILE and TRUNCATE.
constexpr std::uint64_t folder_rights = 0x3ffU << 4U;           ///< From REMOVE_DIR, over all MAKE_*, to REFER.

struct [[gnu::packed]] PathBeneath {
  std::uint64_t rights;
  std::int32_t place;
};

} // namespace

bool has_landlock() {
  static const bool has = syscall(create_ruleset, nullptr, 0, ask_version) >= 3;
  return has;
}

Descriptor landlock_rules(const std::vector<std::filesystem::path> &places) {
  constexpr std::uint64_t all_rights = file_rights | folder_rights;
  Descriptor rules(syscall(create_ruleset, &all_rights, sizeof all_rights, 0));
  if (!rules.is_open()) throw Error(Status::usage, std::string("cannot confine a program: ") + std::strerror(errno));
  for (const std::filesystem::path &path : places) {
    const Descriptor place(open(path.c_str(), O_PATH | O_CLOEXEC));
    struct stat status{};
    if (fstat(place.get(), &status) != 0) continue;
    const PathBeneath rule{S_ISDIR(status.st_mode) ? all_rights : file_rights, place.get()};
    if (syscall(add_rule, rules.get(), rule_path_beneath, &rule, 0) != 0)
      throw Error(Status::usage, std::string("cannot be made writable: ") + std::strerror(errno), path);
  }
  return rules;
}

bool enter_landlock(const Descriptor &rules) { return syscall(restrict_self, rules.get(), 0) == 0; }

} // namespace mixtune
