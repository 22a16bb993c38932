// Preloaded into a program, this makes printf and C++ streams print every digit of a floating-point number. A field
// keeps its notation and its padding, so the text has the same words and numbers as before.
//
// MIXTUNE_DIGITS is "files", or "strings" to lengthen the numbers in strings too, where there is room. It acts only in
// the program MIXTUNE_DIGITS_PROGRAM and in those under MIXTUNE_DIGITS_FOLDER, and so not in a launcher.
// The file MIXTUNE_DIGITS_NOTES gets an empty line once this is loaded, and then one for each number that had to stay
// short, with its zeros at the end.
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE
#include "runtime/this_program.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <printf.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { all_digits = 17, longest_conversion = 48, most_notes = 100000 };

static enum { nowhere, in_files, in_strings } reach;
static const char *notes;

/// Set while a stream formats a number whose digits are settled already.
static _Thread_local bool in_stream;

static void note(const char *path, const char *line) {
  const int file = path == NULL ? -1 : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return;
  (void)!write(file, line, strlen(line));
  close(file);
}

__attribute__((constructor)) static void start(void) {
  const char *wanted = getenv("MIXTUNE_DIGITS");
  const char *folder = getenv("MIXTUNE_DIGITS_FOLDER");
  char running[PATH_MAX] = "";
  (void)!readlink("/proc/self/exe", running, sizeof running - 1);
  const bool was_built = folder != NULL && strncmp(running, folder, strlen(folder)) == 0;
  if (wanted != NULL && (was_built || is_this_program(getenv("MIXTUNE_DIGITS_PROGRAM"))))
    reach = strcmp(wanted, "strings") == 0 ? in_strings : in_files;
  note(getenv("MIXTUNE_DIGITS_NOTES"), "\n");
  if (reach != nowhere) notes = getenv("MIXTUNE_DIGITS_NOTES");
}

/// The C library's own. With a flag of 0, these check nothing that the plain functions do not.
static int true_vfprintf(FILE *file, const char *format, va_list arguments) {
  static int (*_Atomic function)(FILE *, int, const char *, va_list);
  if (function == NULL) function = dlsym(RTLD_NEXT, "__vfprintf_chk");
  return function(file, 0, format, arguments);
}

static int true_vsnprintf(char *text, size_t room, const char *format, va_list arguments) {
  static int (*_Atomic function)(char *, size_t, int, size_t, const char *, va_list);
  if (function == NULL) function = dlsym(RTLD_NEXT, "__vsnprintf_chk");
  return function(text, room, 0, room, format, arguments);
}

static int true_vsprintf(char *text, size_t room, const char *format, va_list arguments) {
  static int (*_Atomic function)(char *, int, size_t, const char *, va_list);
  if (function == NULL) function = dlsym(RTLD_NEXT, "__vsprintf_chk");
  return function(text, 0, room, format, arguments);
}

static int put(FILE *file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = true_vfprintf(file, format, arguments);
  va_end(arguments);
  return length;
}

static int spell(char *text, size_t room, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = true_vsnprintf(text, room, format, arguments);
  va_end(arguments);
  return length;
}

/// How one number is printed.
struct Field {
  char notation; ///< 'e', 'f' or 'g', in either case.
  bool keeps_zeros;
  long width;
  long precision; ///< Negative for the default.
};

static int length_in(struct Field field, long double value) {
  const char format[] = {'%', field.keeps_zeros ? '#' : '-', '.', '*', 'L', field.notation, 0};
  return spell(NULL, 0, format, (int)field.precision, value);
}

/// A whole number that is printed as one is a count, and stays as it is.
static struct Field lengthened(struct Field field, long double value) {
  if (!isfinite(value)) return field;
  const char notation = (char)(field.notation | ' ');
  if (fabsl(value) < 1e15L && value == (long double)(long long)value && !field.keeps_zeros && notation != 'e' &&
      length_in(field, value) == spell(NULL, 0, "%.0Lf", value) && (notation == 'f' || fabsl(value) < 1e5L))
    return field;
  int exponent = 0;
  (void)frexpl(value, &exponent);
  const long needed = notation == 'f' ? all_digits + 1 - (exponent * 30103L / 100000) : all_digits;
  struct Field longer = field;
  longer.keeps_zeros = true;
  if (longer.precision < needed) longer.precision = needed;
  if (field.width > 0) longer.width += length_in(longer, value) - length_in(field, value);
  return longer;
}

static void note_short(struct Field field, long double value) {
  static atomic_int count;
  if (!isfinite(value) || atomic_fetch_add(&count, 1) >= most_notes) return;
  const char format[] = {'%', '#', '.', '*', 'L', field.notation, '\n', 0};
  char line[2 * longest_conversion];
  const int length = spell(line, sizeof line, format, (int)field.precision, value);
  if (length < (int)sizeof line) note(notes, line);
}

static long read_count(const char **at, va_list *arguments) {
  if (**at == '*') {
    ++*at;
    return va_arg(*arguments, int);
  }
  long count = 0;
  for (; **at >= '0' && **at <= '9' && count < INT_MAX / 16; ++*at) count = (10 * count) + (**at - '0');
  return count;
}

/// Prints the conversion that starts at `at`, and returns its end. Null if it is of a kind that is not handled here.
static const char *convert(FILE *out, const char *at, va_list *arguments, bool noting) {
  const char *flags = at + 1;
  const int flag_count = (int)strspn(flags, "-+ #0'");
  at = flags + flag_count;
  const long width = read_count(&at, arguments);
  struct Field field = {.keeps_zeros = memchr(flags, '#', flag_count) != NULL, .width = labs(width), .precision = -1};
  if (*at == '.') {
    ++at;
    field.precision = read_count(&at, arguments);
  }
  const int size_count = (int)strspn(at, "hlLqjzt");
  field.notation = at[size_count];
  if (flag_count + size_count > longest_conversion / 2 || field.notation == 0 ||
      strchr("diouxXcspaAeEfFgG", field.notation) == NULL)
    return NULL;

  char format[longest_conversion];
  spell(format, sizeof format, "%%%.*s%s*.*%.*s", flag_count, flags, width < 0 ? "-" : "", size_count + 1, at);
  int types[3] = {0};
  parse_printf_format(format, 3, types);
  const int shown = (int)field.width;
  const int precision = (int)field.precision;
  if ((types[2] & ~PA_FLAG_MASK) == PA_DOUBLE) {
    const bool is_long = (types[2] & PA_FLAG_LONG_DOUBLE) != 0;
    const long double value = is_long ? va_arg(*arguments, long double) : va_arg(*arguments, double);
    if ((field.notation | ' ') == 'a') return NULL;
    const struct Field longer = lengthened(field, value);
    if (noting && longer.precision != field.precision) note_short(field, value);
    field = longer;
    spell(format, sizeof format, "%%%.*s%s%s*.*L%c", flag_count, flags, width < 0 ? "-" : "",
          field.keeps_zeros ? "#" : "", field.notation);
    put(out, format, (int)field.width, (int)field.precision, value);
  } else if (field.notation == 's' || field.notation == 'p') { // NOLINT(bugprone-branch-clone): the types differ
    put(out, format, shown, precision, va_arg(*arguments, void *));
  } else if (size_count > 0 && *at != 'h' && field.notation != 'c') {
    put(out, format, shown, precision, va_arg(*arguments, long long));
  } else {
    put(out, format, shown, precision, va_arg(*arguments, int));
  }
  return at + size_count + 1;
}

static bool may_print_reals(const char *format) {
  for (const char *at = strchr(format, '%'); at != NULL; at = strchr(at + 1, '%')) {
    at += 1 + strspn(at + 1, "-+ #0'123456789.*lL");
    if (*at == 0) return false;
    if (strchr("eEfFgG", *at) != NULL) return true;
  }
  return false;
}

/// The whole text with its numbers lengthened, to be freed. Null if the C library should print it as it is.
static char *format_fully(const char *format, va_list given, size_t *length, bool noting) {
  if (in_stream || !may_print_reals(format)) return NULL;
  const int error = errno;
  char *text = NULL;
  FILE *out = open_memstream(&text, length);
  if (out == NULL) return NULL;
  va_list arguments;
  va_copy(arguments, given);
  while (format != NULL && *format != 0) {
    if (format[0] == '%' && format[1] != '%') {
      format = convert(out, format, &arguments, noting);
    } else {
      fputc(*format, out);
      format += *format == '%' ? 2 : 1;
    }
  }
  va_end(arguments);
  if (fclose(out) != 0 || format == NULL) {
    free(text);
    text = NULL;
  }
  errno = error;
  return text;
}

static int print_to_file(FILE *file, const char *format, va_list arguments) {
  size_t length = 0;
  char *text = reach >= in_files ? format_fully(format, arguments, &length, false) : NULL;
  if (text == NULL) return true_vfprintf(file, format, arguments);
  const size_t written = fwrite(text, 1, length, file);
  free(text);
  return written == length ? (int)length : -1;
}

static void note_numbers(const char *format, va_list arguments) {
  size_t length = 0;
  if (notes != NULL) free(format_fully(format, arguments, &length, true));
}

/// Nothing says how much room sprintf has.
static int print_unbounded(char *into, size_t size, const char *format, va_list arguments) {
  note_numbers(format, arguments);
  return true_vsprintf(into, size, format, arguments);
}

/// A caller that first asks how much room it needs is told of the longer text.
static int print_to_string(char *into, size_t room, const char *format, va_list arguments) {
  size_t length = 0;
  char *text = reach >= in_strings ? format_fully(format, arguments, &length, false) : NULL;
  const bool fits = text != NULL && (length < room || room == 0);
  if (fits && room > 0) memcpy(into, text, length + 1);
  free(text);
  if (fits) return (int)length;
  note_numbers(format, arguments);
  return true_vsnprintf(into, room, format, arguments);
}

#define WITH_ARGUMENTS(call)                                                                                           \
  va_list arguments;                                                                                                   \
  va_start(arguments, format);                                                                                         \
  const int length = call;                                                                                             \
  va_end(arguments);                                                                                                   \
  return length

/// <stdio.h> declares some of these inline, so they get their names only in the library.
#define STANDS_FOR(name, ...)                                                                                          \
  int own_##name(__VA_ARGS__) __asm__(#name);                                                                          \
  int own_##name(__VA_ARGS__)

#define UNUSED __attribute__((unused))

// clang-format off
STANDS_FOR(printf, const char *format, ...) { WITH_ARGUMENTS(print_to_file(stdout, format, arguments)); }
STANDS_FOR(fprintf, FILE *file, const char *format, ...) { WITH_ARGUMENTS(print_to_file(file, format, arguments)); }
STANDS_FOR(vprintf, const char *format, va_list list) { return print_to_file(stdout, format, list); }
STANDS_FOR(vfprintf, FILE *file, const char *format, va_list list) { return print_to_file(file, format, list); }
STANDS_FOR(snprintf, char *into, size_t room, const char *format, ...) {
  WITH_ARGUMENTS(print_to_string(into, room, format, arguments));
}
STANDS_FOR(vsnprintf, char *into, size_t room, const char *format, va_list list) {
  return print_to_string(into, room, format, list);
}
STANDS_FOR(sprintf, char *into, const char *format, ...) {
  WITH_ARGUMENTS(print_unbounded(into, SIZE_MAX, format, arguments));
}
STANDS_FOR(vsprintf, char *into, const char *format, va_list list) {
  return print_unbounded(into, SIZE_MAX, format, list);
}
STANDS_FOR(__sprintf_chk, char *into, UNUSED int flag, size_t size, const char *format, ...) {
  WITH_ARGUMENTS(print_unbounded(into, size, format, arguments));
}
STANDS_FOR(__vsprintf_chk, char *into, UNUSED int flag, size_t size, const char *format, va_list list) {
  return print_unbounded(into, size, format, list);
}
STANDS_FOR(__printf_chk, UNUSED int flag, const char *format, ...) {
  WITH_ARGUMENTS(print_to_file(stdout, format, arguments));
}
STANDS_FOR(__fprintf_chk, FILE *file, UNUSED int flag, const char *format, ...) {
  WITH_ARGUMENTS(print_to_file(file, format, arguments));
}
STANDS_FOR(__vprintf_chk, UNUSED int flag, const char *format, va_list list) {
  return print_to_file(stdout, format, list);
}
STANDS_FOR(__vfprintf_chk, FILE *file, UNUSED int flag, const char *format, va_list list) {
  return print_to_file(file, format, list);
}
STANDS_FOR(__snprintf_chk, char *into, size_t room, UNUSED int flag, UNUSED size_t size, const char *format, ...) {
  WITH_ARGUMENTS(print_to_string(into, room, format, arguments));
}
STANDS_FOR(__vsnprintf_chk, char *into, size_t room, UNUSED int flag, UNUSED size_t size, const char *format,
           va_list list) {
  return print_to_string(into, room, format, list);
}
// clang-format on

/// The start of libstdc++'s std::ios_base, whose layout is part of that library's binary interface.
struct StreamState {
  void *table;
  long precision;
  long width;
  int flags;
};

enum { flag_fixed = 1 << 2, flag_scientific = 1 << 8, flag_showpoint = 1 << 10 };

/// Before its functions, a class's table has the offset of its virtual base, its own offset, and its type.
static struct StreamState *state_of(void *stream) {
  return (struct StreamState *)((char *)stream + (*(intptr_t **)stream)[-3]);
}

static bool is_string_stream(void *stream) {
  const char *const *type = (*(const char *const ***)stream)[-1];
  return type != NULL && strstr(type[1], "stringstream") != NULL;
}

/// Returns what to put back afterwards.
static struct StreamState enter_stream(void *stream, long double value) {
  struct StreamState *state = state_of(stream);
  const struct StreamState before = *state;
  in_stream = true;
  const int style = state->flags & (flag_fixed | flag_scientific);
  if (reach == nowhere || style == (flag_fixed | flag_scientific)) return before;
  const char notation = (char)(style == 0 ? 'g' : (style == flag_fixed ? 'f' : 'e'));
  const struct Field given = {notation, (state->flags & flag_showpoint) != 0, state->width, state->precision};
  const struct Field field = lengthened(given, value);
  if (reach < in_strings && is_string_stream(stream)) {
    if (notes != NULL && field.precision != given.precision) note_short(given, value);
    return before;
  }
  state->width = field.width;
  state->precision = field.precision;
  if (field.keeps_zeros) state->flags |= flag_showpoint;
  return before;
}

static void leave_stream(void *stream, struct StreamState before) {
  state_of(stream)->precision = before.precision;
  state_of(stream)->flags = before.flags;
  in_stream = false;
}

/// std::ostream::_M_insert, and the operator<< that a program calls where that is not inlined. A library that was
/// loaded for itself alone has no next definition.
#define STREAM_INSERTER(name, Real)                                                                                    \
  void *name(void *stream, Real value) {                                                                               \
    static void *(*_Atomic function)(void *, Real);                                                                    \
    if (function == NULL) function = dlsym(RTLD_NEXT, #name);                                                          \
    if (function == NULL) function = dlsym(dlopen("libstdc++.so.6", RTLD_LAZY), #name);                                \
    const struct StreamState before = enter_stream(stream, value);                                                     \
    function(stream, value);                                                                                           \
    leave_stream(stream, before);                                                                                      \
    return stream;                                                                                                     \
  }

STREAM_INSERTER(_ZNSo9_M_insertIdEERSoT_, double)
STREAM_INSERTER(_ZNSo9_M_insertIeEERSoT_, long double)
STREAM_INSERTER(_ZNSolsEd, double)
STREAM_INSERTER(_ZNSolsEe, long double)
STREAM_INSERTER(_ZNSolsEf, float)
