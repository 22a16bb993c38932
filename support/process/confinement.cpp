#include "support/process/confinement.h"

#include "support/error.h"
#include "support/paths.h"
#include "support/process/landlock.h"

#include <array>
#include <cstring>
#include <mutex>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> listed_places() { return WritablePlaces::of(WritablePlaces::Owner::user); }

bool is_turned_off() { return is_under_any("/", listed_places()); }

/// A rule needs something that exists, so what is yet to be made takes a rule for the folder above.
std::vector<fs::path> places_for_landlock(bool watched) {
  std::vector<fs::path> places = WritablePlaces::of(WritablePlaces::Owner::mixtune);
  places.insert(places.end(), {"/dev", "/proc", "/sys"});
  std::error_code unreadable;
  for (const fs::path &place : listed_places())
    places.push_back(nearest_existing(watched && !fs::is_directory(place, unreadable) ? place.parent_path() : place));
  if (watched) places.insert(places.end(), shared_folders().begin(), shared_folders().end());
  // Landlock cannot tell a program's files in /tmp from the user's, and tmpfile() knows no other folder.
  if (!can_watch_writes() && !is_under(fs::current_path(), "/tmp")) places.emplace_back("/tmp");
  return places;
}

void say_what_is_missing(const Protection &protection) {
  if (protection.watcher || is_turned_off()) return;
  std::fputs(protection.landlock
                 ? "mixtune: warning: this system does not let mixtune watch system calls, so a write outside the "
                   "scratch folders fails without being reported\n"
                 : "mixtune: warning: this system has neither Landlock nor seccomp's notifications, so a build or a "
                   "program that writes to a built-in absolute path is not stopped\n",
             stderr);
}

/// A message that carries one descriptor.
struct Parcel {
  char byte = 0;
  iovec content{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &content, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = sizeof control};
};

bool send_descriptor(const Descriptor &socket, int descriptor) {
  Parcel parcel;
  cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
  header->cmsg_len = CMSG_LEN(sizeof descriptor);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  return descriptor >= 0 && sendmsg(socket.get(), &parcel.message, 0) == 1;
}

Descriptor receive_descriptor(const Descriptor &socket) {
  Parcel parcel;
  int descriptor = -1;
  if (recvmsg(socket.get(), &parcel.message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) == 1)
    if (const cmsghdr *header = CMSG_FIRSTHDR(&parcel.message))
      std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
  return Descriptor(descriptor);
}

} // namespace

Protection kernel_protection() {
  return is_turned_off() ? Protection{} : Protection{.landlock = has_landlock(), .watcher = can_watch_writes()};
}

std::map<std::string, std::string> cache_environment(const fs::path &folder) {
  const char *home = std::getenv("HOME");
  std::map<std::string, std::string> environment;
  for (const auto &[name, in_home] : {std::pair{"XDG_CACHE_HOME", ".cache"}, {"CUDA_CACHE_PATH", ".nv/ComputeCache"}}) {
    const char *set = std::getenv(name);
    std::error_code unreadable;
    const fs::path usual = set != nullptr ? fs::path(set) : fs::path(home == nullptr ? "/" : home) / in_home;
    if (!is_under_any(fs::weakly_canonical(usual, unreadable), listed_places())) environment[name] = folder / in_home;
  }
  return environment;
}

Confinement::Confinement(Confined how) {
  const Protection protection = kernel_protection();
  static std::once_flag said;
  std::call_once(said, say_what_is_missing, protection);
  const bool watched = protection.watcher && (how == Confined::watched || !protection.landlock);
  if (protection.landlock) rules_ = landlock_rules(places_for_landlock(watched));
  if (!watched) return;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error(Status::usage, std::string("cannot confine a program: ") + std::strerror(errno));
  child_end_ = Descriptor(ends[0]);
  watcher_end_ = Descriptor(ends[1]);
}

Confinement::~Confinement() { stop_watching(); }

std::map<std::string, std::string> Confinement::environment() const {
  std::map<std::string, std::string> environment = cache_environment(temporary_.path());
  environment["TMPDIR"] = temporary_.path();
  for (const char *name : {"TMP", "TEMP", "TEMPDIR"})
    if (std::getenv(name) != nullptr) environment[name] = temporary_.path();
  environment["PYTHONDONTWRITEBYTECODE"] = "1";
  return environment;
}

bool Confinement::enter() const {
  if (!rules_.is_open() && !child_end_.is_open()) return true;
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && (!rules_.is_open() || enter_landlock(rules_)) &&
         (!child_end_.is_open() || send_descriptor(child_end_, hold_write_calls()));
}

void Confinement::start_watching() {
  if (!watcher_end_.is_open()) return;
  watcher_ = std::thread([this, calls = receive_descriptor(watcher_end_)] {
    std::array<pollfd, 2> waiting{{{calls.get(), POLLIN, 0}, {watcher_end_.get(), POLLIN, 0}}};
    while (calls.is_open()) {
      if (poll(waiting.data(), waiting.size(), -1) < 0) continue;
      if (waiting[1].revents != 0 || (waiting[0].revents & POLLIN) == 0) return;
      answer_write_call(calls, [&](const FileChange &change) { return judge_.judge(change); });
    }
  });
}

void Confinement::stop_watching() {
  if (!watcher_.joinable()) return;
  shutdown(child_end_.get(), SHUT_RDWR);
  watcher_.join();
}

WatchedWrites Confinement::finish(const fs::path &tree) {
  stop_watching();
  return judge_.conclude(tree);
}

} // namespace mixtune
