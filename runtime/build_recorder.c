// Preloaded into the user's build. For each program that the build starts, it writes one file into the folder that
// MIXTUNE_EXECUTIONS names; tool/build/compiler/executions.cpp reads them. A file is a row of strings, each ended by
// NUL: the working directory, the program, and then for each argument 'a' and its text. The name of a response file is
// followed by 'r' and what the file holds, since Ninja deletes it as soon as the command ends.
//
// It can also give the build's compilers more flags. MIXTUNE_ADDED_FLAGS has a line for the file name of each compiler,
// an empty line, and a line for each flag.
//
// If MIXTUNE_CACHE_SETTING is set, gcc and Clang are started through the program that its first line names, which is
// tool/build/cache/main.cpp.
//
// These functions also run between vfork and exec, so they allocate nothing.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef int Exec(const char *, char *const[], char *const[]);
typedef int Spawn(pid_t *, const char *, const posix_spawn_file_actions_t *, const posix_spawnattr_t *, char *const[],
                  char *const[]);

#define FOLDER_KEY "MIXTUNE_EXECUTIONS="
#define SETTING_KEY "MIXTUNE_CACHE_SETTING="
#define ADDED_KEY "MIXTUNE_ADDED_FLAGS="
#define PRELOAD_KEY "LD_PRELOAD="

static Exec *real_execve, *real_execvpe;
static Spawn *real_spawn, *real_spawnp;
static char folder_entry[PATH_MAX] = FOLDER_KEY;
static char setting_entry[4 * PATH_MAX] = SETTING_KEY;
static char added_entry[4 * PATH_MAX] = ADDED_KEY;
static const char *own_path = "";

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

__attribute__((constructor)) static void start(void) {
  if (real_execve != NULL) return;
  *(void **)&real_execvpe = dlsym(RTLD_NEXT, "execvpe");
  *(void **)&real_spawn = dlsym(RTLD_NEXT, "posix_spawn");
  *(void **)&real_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
  *(void **)&real_execve = dlsym(RTLD_NEXT, "execve");
  // Not getenv: bash has its own, which knows nothing yet.
  for (char **entry = environ; entry != NULL && *entry != NULL; ++entry) {
    if (starts_with(*entry, FOLDER_KEY)) snprintf(folder_entry, sizeof folder_entry, "%s", *entry);
    if (starts_with(*entry, SETTING_KEY)) snprintf(setting_entry, sizeof setting_entry, "%s", *entry);
    if (starts_with(*entry, ADDED_KEY)) snprintf(added_entry, sizeof added_entry, "%s", *entry);
  }
  Dl_info library;
  if (dladdr(folder_entry, &library) != 0) own_path = library.dli_fname;
}

static bool is_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool is_program(const char *path) { return is_file(path) && access(path, X_OK) == 0; }

static bool find_in_path(const char *name, char found[PATH_MAX]) {
  const char *rest = getenv("PATH");
  if (rest == NULL) rest = "/bin:/usr/bin";
  for (;; ++rest) {
    const int length = (int)strcspn(rest, ":");
    snprintf(found, PATH_MAX, "%.*s/%s", length == 0 ? 1 : length, length == 0 ? "." : rest, name);
    if (is_program(found)) return true;
    rest += length;
    if (*rest == 0) return false;
  }
}

static bool put(int file, const char *text, size_t size) { return write(file, text, size) == (ssize_t)size; }

static void put_string(int file, const char *tag, const char *text) {
  if (put(file, tag, strlen(tag))) put(file, text, strlen(text) + 1);
}

/// Other programs write @FILE for data, so the copy ends where the text does.
static void put_response_file(int file, const char *name) {
  const int source = is_file(name) ? open(name, O_RDONLY | O_CLOEXEC) : -1;
  if (source < 0) return;
  put(file, "r", 1);
  char block[1024];
  for (ssize_t size = 0; (size = read(source, block, sizeof block)) > 0;) {
    const size_t text = strnlen(block, (size_t)size);
    if (!put(file, block, text) || text < (size_t)size) break;
  }
  put(file, "", 1);
  close(source);
}

static void record(const char *program, char *const arguments[]) {
  char path[PATH_MAX + 64];
  const char *folder = folder_entry + strlen(FOLDER_KEY);
  if (*folder == 0 || arguments == NULL || arguments[0] == NULL || !is_program(program)) return;
  // The names sort in the order of starting.
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  snprintf(path, sizeof path, "%s/%012ld.%09ld-%d", folder, (long)now.tv_sec, now.tv_nsec, (int)getpid());
  const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return;
  put_string(file, "", getcwd(path, sizeof path) == NULL ? "" : path);
  put_string(file, "", program);
  for (char *const *word = arguments + 1; *word != NULL; ++word) {
    put_string(file, "a", *word);
    if (**word == '@')
      put_response_file(file, *word + 1);
    else if (strcmp(word[-1], "--options-file") == 0 || strcmp(word[-1], "-optf") == 0)
      put_response_file(file, *word);
  }
  close(file);
}

struct Launch {
  const char *program;
  bool search;
  char *const *arguments;
  bool spawns;
  pid_t *child;
  const posix_spawn_file_actions_t *actions;
  const posix_spawnattr_t *attributes;
};

/// As in "gcc", "x86_64-linux-gnu-g++-12" or "clang-19".
static bool has_drivers_name(const char *path) {
  static const char *const names[] = {"cc", "c++", "gcc", "g++", "clang", "clang++"};
  const char *end = path + strlen(path);
  while (end > path && strchr("-.0123456789", end[-1]) != NULL) --end;
  const char *name = end;
  while (name > path && name[-1] != '/' && name[-1] != '-') --name;
  for (size_t i = 0; i < sizeof names / sizeof *names; ++i)
    if (strlen(names[i]) == (size_t)(end - name) && starts_with(name, names[i])) return true;
  return false;
}

/// A wrapper must run each time, so that the compiler that it starts is recorded.
static bool is_driver(const char *program) {
  char real[PATH_MAX];
  if (!has_drivers_name(program) || !is_program(program) || realpath(program, real) == NULL || !has_drivers_name(real))
    return false;
  char first = '#';
  const int file = open(real, O_RDONLY | O_CLOEXEC);
  const bool is_machine_code = read(file, &first, 1) == 1 && first == '\177';
  if (file >= 0) close(file);
  return is_machine_code;
}

/// SCons and `env -i` start programs with an environment of their own, so this library is put back into it.
static int launch_recorded(struct Launch call, char *const given[]) {
  size_t count = 0;
  const char *preloaded = "";
  for (; given != NULL && given[count] != NULL; ++count)
    if (strncmp(given[count], PRELOAD_KEY, strlen(PRELOAD_KEY)) == 0) preloaded = given[count] + strlen(PRELOAD_KEY);
  char preload_entry[sizeof PRELOAD_KEY + strlen(preloaded) + 1 + strlen(own_path)];
  char *end = stpcpy(stpcpy(preload_entry, PRELOAD_KEY), preloaded);
  if (strstr(preloaded, own_path) == NULL) stpcpy(stpcpy(end, ":"), own_path);

  char *environment[count + 5];
  size_t kept = 0;
  bool has_folder = false;
  bool has_added = false;
  bool has_setting = false;
  for (size_t i = 0; i < count; ++i) {
    has_folder = has_folder || starts_with(given[i], FOLDER_KEY);
    has_setting = has_setting || starts_with(given[i], SETTING_KEY);
    has_added = has_added || starts_with(given[i], ADDED_KEY);
    if (!starts_with(given[i], PRELOAD_KEY)) environment[kept++] = given[i];
  }
  environment[kept++] = preload_entry;
  if (!has_folder) environment[kept++] = folder_entry;
  if (!has_setting) environment[kept++] = setting_entry;
  if (!has_added && added_entry[strlen(ADDED_KEY)] != 0) environment[kept++] = added_entry;
  environment[kept] = NULL;
  if (!call.spawns) return (call.search ? real_execvpe : real_execve)(call.program, call.arguments, environment);
  return (call.search ? real_spawnp : real_spawn)(call.child, call.program, call.actions, call.attributes,
                                                  call.arguments, environment);
}

static int launch_cached(struct Launch call, const char *program, char *const given[]) {
  char *setting = setting_entry + strlen(SETTING_KEY);
  char cached[PATH_MAX];
  snprintf(cached, sizeof cached, "%.*s", (int)strcspn(setting, "\n"), setting);
  size_t count = 0;
  while (call.arguments[count] != NULL) ++count;
  char *arguments[count + 5];
  arguments[0] = cached;
  arguments[1] = "compile";
  arguments[2] = setting;
  arguments[3] = (char *)program;
  for (size_t i = 0; i <= count; ++i) arguments[i + 4] = call.arguments[i];
  call.program = cached;
  call.arguments = arguments;
  return launch_recorded(call, given);
}

static int launch_as_given(struct Launch call, char *const given[]) {
  char found[PATH_MAX];
  const bool searches = call.search && strchr(call.program, '/') == NULL;
  const char *program = searches && find_in_path(call.program, found) ? found : call.program;
  record(program, call.arguments);
  if (setting_entry[strlen(SETTING_KEY)] != 0 && call.arguments != NULL && call.arguments[0] != NULL &&
      is_driver(program))
    return launch_cached(call, program, given);
  return launch_recorded(call, given);
}

/// The lines of the flags that the call is to get, or null. Clang starts itself again with options of another kind.
static const char *flags_for(struct Launch call) {
  if (call.arguments == NULL || call.arguments[0] == NULL) return NULL;
  if (call.arguments[1] != NULL && strncmp(call.arguments[1], "-cc1", 4) == 0) return NULL;
  const char *slash = strrchr(call.program, '/');
  const char *name = slash == NULL ? call.program : slash + 1;
  const char *line = added_entry + strlen(ADDED_KEY);
  const char *gap = strstr(line, "\n\n");
  for (; gap != NULL && line < gap; line += strcspn(line, "\n") + 1)
    if (strncmp(line, name, strlen(name)) == 0 && line[strlen(name)] == '\n') return gap + 2;
  return NULL;
}

static bool sets_macro(const char *word) { return word[0] == '-' && (word[1] == 'D' || word[1] == 'U'); }

/// Whether one of the flags defines or undefines the macro with which `definition` starts.
static bool is_overridden(const char *definition, char *const flags[], size_t count) {
  const size_t length = strcspn(definition, "=");
  for (size_t i = 0; i < count; ++i)
    if (sets_macro(flags[i]) && strcspn(flags[i] + 2, "=") == length && strncmp(flags[i] + 2, definition, length) == 0)
      return true;
  return false;
}

/// A compiler gets the added flags last, and loses the build's own values for their macros.
static int launch(struct Launch call, char *const given[]) {
  start();
  const char *lines = flags_for(call);
  if (lines == NULL) return launch_as_given(call, given);
  char text[strlen(lines) + 1];
  memcpy(text, lines, sizeof text);
  char *flags[sizeof text];
  size_t added = 0;
  for (char *rest = NULL, *flag = strtok_r(text, "\n", &rest); flag != NULL; flag = strtok_r(NULL, "\n", &rest))
    flags[added++] = flag;

  size_t count = 0;
  while (call.arguments[count] != NULL) ++count;
  char *arguments[count + added + 1];
  size_t kept = 0;
  for (size_t i = 0; i < count; ++i) {
    char *word = call.arguments[i];
    const bool is_split = sets_macro(word) && word[2] == 0 && i + 1 < count;
    if (sets_macro(word) && is_overridden(is_split ? call.arguments[i + 1] : word + 2, flags, added))
      i += is_split;
    else
      arguments[kept++] = word;
  }
  for (size_t i = 0; i < added; ++i) arguments[kept++] = flags[i];
  arguments[kept] = NULL;
  call.arguments = arguments;
  return launch_as_given(call, given);
}

/// For execl and its relatives. With `has_environment`, that follows the null pointer which ends the arguments.
static int launch_list(const char *program, bool search, bool has_environment, const char *first, va_list rest) {
  size_t count = 1;
  va_list counted;
  va_copy(counted, rest);
  while (va_arg(counted, char *) != NULL) ++count;
  va_end(counted);
  char *arguments[count + 1];
  arguments[0] = (char *)first;
  for (size_t i = 1; i <= count; ++i) arguments[i] = va_arg(rest, char *);
  return launch((struct Launch){.program = program, .search = search, .arguments = arguments},
                has_environment ? va_arg(rest, char **) : environ);
}

// The C library's functions do not call each other through these names, so each needs its own replacement.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int execve(const char *program, char *const arguments[], char *const environment[]) {
  return launch((struct Launch){.program = program, .arguments = arguments}, environment);
}

int execvpe(const char *program, char *const arguments[], char *const environment[]) {
  return launch((struct Launch){.program = program, .search = true, .arguments = arguments}, environment);
}

int execv(const char *program, char *const arguments[]) { return execve(program, arguments, environ); }

int execvp(const char *program, char *const arguments[]) { return execvpe(program, arguments, environ); }

#define LIST_FORM(name, search, has_environment)                                                                       \
  int name(const char *program, const char *first, ...) {                                                              \
    va_list rest;                                                                                                      \
    va_start(rest, first);                                                                                             \
    const int result = launch_list(program, search, has_environment, first, rest);                                     \
    va_end(rest);                                                                                                      \
    return result;                                                                                                     \
  }

LIST_FORM(execl, false, false)
LIST_FORM(execlp, true, false)
LIST_FORM(execle, false, true)

int posix_spawn(pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
  return launch((struct Launch){program, false, arguments, true, child, actions, attributes}, environment);
}

int posix_spawnp(pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
  return launch((struct Launch){program, true, arguments, true, child, actions, attributes}, environment);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
