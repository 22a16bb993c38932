// Runs one program in a session of its own, under limits, and leaves none of its processes behind.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

struct rusage;

namespace mixtune {

/// Zero means no limit.
struct Limits {
  double seconds = 0;
  std::uint64_t memory = 0; ///< Resident bytes. An address-space limit would break sanitizers, MPI and OpenMP.
  std::uint64_t output = 0; ///< Bytes in each file that it writes, standard output and error included.
  std::uint64_t disk = 0;   ///< Bytes by which the free space under its directory may shrink.
  int tasks = 0;            ///< Processes and threads. With this limit, `memory` holds for all of them together.
};

/// Whether a command may change only the WritablePlaces. All that runs the user's code or tools is confined.
enum class Confined : std::uint8_t {
  no,
  watched,   ///< Refused writes are reported. Each call that changes a file waits for an answer.
  unwatched, ///< By Landlock alone, where the kernel has it.
};

struct Command {
  std::vector<std::string> arguments; ///< The program first. A bare name is looked up in PATH.
  std::filesystem::path directory;
  std::map<std::string, std::string> environment; ///< Added to mixtune's own.
  std::filesystem::path input = "/dev/null";
  std::filesystem::path output = "/dev/null";
  std::filesystem::path errors = "/dev/null"; ///< May be the same file as `output`.
  Limits limits;
  double grace = 0;               ///< On Ctrl-C it gets SIGTERM, and this many seconds before SIGKILL.
  bool waits_for_output = false;  ///< SIGTERM waits as long again, until it has written to `output`.
  bool despite_interrupt = false; ///< For cleaning up after Ctrl-C.
  Confined confined = Confined::no;
  std::filesystem::path mirror; ///< A tree that stands for "/", and gets the results that it leaves in /tmp.
};

struct RefusedWrite {
  std::filesystem::path path;
  std::filesystem::path place; ///< What `writable` must list to allow it.
  bool read_instead = false;   ///< It asked for reading and writing, and then opened the file for reading.
};

struct WatchedWrites {
  std::vector<RefusedWrite> refused;
  int calls = 0;         ///< The changes that it asked for, allowed or not.
  bool uses_tmp = false; ///< It made files in /tmp or /var/tmp, which only a watched command may.
};

enum class Ending : std::uint8_t {
  exited,
  signalled,
  not_started,
  time_limit,
  memory_limit,
  output_limit,
  task_limit,
  refused_write
};

struct Exit {
  Ending ending = Ending::exited;
  int code = 0; ///< The exit status, the signal, or errno.
  double seconds = 0;
  double processor_seconds = 0;
  std::uint64_t peak_memory = 0;
  int threads = 1; ///< The most that it was seen to have.
  long waits = 0;  ///< How often it gave up the processor of its own accord.
  /// What its first thread spent on a core, and ready to run but without one. Both are 0 if the kernel does not say.
  double main_thread_seconds = 0;
  double queued_seconds = 0;
  WatchedWrites writes;

  [[nodiscard]] bool succeeded() const { return ending == Ending::exited && code == 0; }
};

/// Completes "the program ...", as in "exited with status 3".
std::string describe(const Exit &exit);

double processor_seconds(const rusage &usage);

/// Throws Interrupted after Ctrl-C, and Error if a full disk may have cut its output short. Safe to call from several
/// threads.
Exit run_process(const Command &command);

struct Captured {
  Exit exit;
  std::string output;
  std::string errors;
};

/// Runs a tool such as a compiler, and returns what it printed. With `merge`, all of it is in `output`.
/// It warns of the writes that were refused.
Captured capture(const Command &command, bool merge = false);

/// The same, for a caller that deals with refused writes itself.
Captured capture_quietly(Command command, bool merge = false);

/// The arguments that run `text` in the shell.
std::vector<std::string> shell_command(const std::string &text);

/// Unwinds to main, so that scratch folders are removed.
struct Interrupted : std::exception {
  int signal = 0;
  explicit Interrupted(int number) : signal(number) {}
};

/// From here on, SIGINT, SIGTERM, SIGHUP and SIGPIPE stop running processes and raise Interrupted.
void catch_interrupts();
void interrupt_on(int signal);
void throw_if_interrupted();

/// Throws Interrupted after Ctrl-C.
void wait_seconds(double seconds);

} // namespace mixtune
