// What must be tied or pinned so that a patch keeps the program's meaning, and what need not be.
#include "tests/passes/marked_source.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

using testing::HasSubstr;

const std::string libc =
    "#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";

const Variable &named(const Model &model, const std::string &name) {
  const auto found = std::ranges::find(model.variables, name, &Variable::name);
  if (found == model.variables.end()) throw std::runtime_error("there is no " + name);
  return *found;
}

/// "tied", "apart", or the reason for a pin on either.
std::string x_and_y(const Model &model) {
  for (const char *name : {"x", "y"})
    if (const std::optional<Pin> &pin = model.units[named(model, name).unit].pin) return pin->reason;
  return named(model, "x").unit == named(model, "y").unit ? "tied" : "apart";
}

std::string in_c(const std::string &source) { return x_and_y(TestProgram({{"a.c", libc + source}}, {}).model); }
std::string in_cpp(const std::string &source) {
  return x_and_y(TestProgram({{"a.cpp", source}}, {"-std=c++20"}).model);
}
std::string pin_in_c(const std::string &source) { return pin_of_x(libc + source); }
std::string pin_in_cpp(const std::string &source) { return pin_of_x(source, "a.cpp"); }

TEST(Sizes, ThoseThatSizeNoBufferKeepTheirValue) {
  c(libc +
    "void f(int n) { [[double=>float]] **a = malloc(n * sizeof(double)); a[0] = malloc(n * sizeof([[double=>float]])); }");
  c(libc + "void f(int n) { [[double=>float]] **a = malloc(n * [[sizeof **a=>sizeof(double)]]); }");
  c(libc + "void f(FILE *in, [[double=>float]] *a) { fseek(in, 4 * [[sizeof a[0]=>sizeof(double)]], SEEK_SET); }");
  c(libc +
    "[[double=>float]] a[4]; _Static_assert([[sizeof a=>(sizeof a / sizeof(float) * sizeof(double))]] == 32, \"\");");
  c(libc +
    "void f([[double=>float]] *a) { posix_memalign((void **)&a, sizeof(double), 4 * sizeof([[double=>float]])); }");
  c(libc + "[[double=>float]] a[4]; char flags[sizeof a / sizeof *a]; void f(void) { printf(\"%zu\", sizeof a); }");
}

TEST(Sizes, OneWithASecondUsePinsItsBuffer) {
  const std::string start = "void f(FILE *out, int n) { int bytes = n * sizeof(double); double *x = malloc(bytes); ";
  for (const char *use : {"fwrite(&bytes, 4, 1, out);", "fprintf(out, \"%d\", bytes);",
                          "for (int i = 0; i < bytes; i++) {}", "long *k = malloc(bytes);", "int all[] = {bytes};",
                          "n = bytes * 0.125;", "printf(\"%zu\", bytes / sizeof(long));"})
    EXPECT_NE(pin_in_c(start + use + "}"), "") << use;
  for (const char *use :
       {"if (bytes == 0 || !bytes) return;", "printf(\"%g MB\", bytes / 1e6);", "n = bytes / sizeof *x;",
        "if (fread(x, 1, bytes, out) != bytes) return;", "x = aligned_alloc(64, (bytes + 63) / 64 * 64);"})
    EXPECT_EQ(pin_in_c(start + use + "}"), "") << use;
}

TEST(Sizes, MustBeExactWhereBytesAreCopied) {
  EXPECT_THAT(pin_in_c("void f(double *x, int n) { memset(x, 0, sizeof(double) + n * 8); }"), HasSubstr("sizeof"));
  EXPECT_THAT(pin_in_c("void f(double *x, int n) { memset(x, 0, n ? sizeof *x : 16); }"), HasSubstr("sizeof"));
  EXPECT_THAT(
      pin_in_c("struct A { double x; }; struct B { long k; }; struct A *f(void) { return malloc(sizeof(struct B)); }"),
      HasSubstr("sizeof"));
  EXPECT_THAT(
      pin_in_c("struct A { int k; double x; }; int at = offsetof(struct A, x);\nint f(char *p) { return p[at]; }"),
      HasSubstr("offset"));
}

TEST(Sizes, FollowFlexibleArraysAndRowAllocators) {
  c(libc +
    "struct W { int n; [[double=>float]] w[]; };\nstruct W *f(int n) { return malloc(sizeof(struct W) + n * sizeof([[double=>float]])); }");
  for (const char *memory :
       {"void **rows = malloc(n * sizeof(void *)); char *data = malloc(n * n * size);",
        "void **rows = malloc(n * sizeof(void *) + n * n * size); char *data = (char *)(rows + n);"})
    c(libc + "void *grid(int n, size_t size) { " + memory +
          " for (int i = 0; i < n; i++) rows[i] = data + i * n * size; return rows; }\n"
          "void f(void) { [[double=>float]] **a = grid(3, sizeof([[double=>float]])), **b = a; }\n"
          "void g(void) { double **other = grid(3, sizeof(double)); int **k = grid(3, sizeof(int)); }",
      {"a", "b"});
  const std::string arena = "void f(int n) { char *block = malloc(n * sizeof(double) + sizeof(double *)); ";
  EXPECT_THAT(pin_in_c(arena + "double *x = (double *)block, **end = (double **)(block + n * sizeof(double)); }"),
              HasSubstr("at an offset"));
  EXPECT_EQ(pin_in_c(arena + "double **row = (double **)block, *x = (double *)(block + sizeof(double *)); *row = x; }"),
            "");
  EXPECT_THAT(pin_in_c("int f(double *x) { char *p = (char *)x; return p[3]; }"), HasSubstr("'char'"));
  EXPECT_THAT(pin_in_c("double f(double *x) { char *p = (char *)x; p += 8; return *(double *)p; }"),
              HasSubstr("sizeof"));
}

const std::string bit_casts = "union U { long k; double d; };\n"
                              "double pack(long k) { union U u; u.k = k; return u.d; }\n"
                              "long unpack(double d) { long k; memcpy(&k, &d, 8); return k; }\n";

TEST(Bits, StayWideOnTheirWayFromOneUseToTheNext) {
  for (const char *body : {"x[0] = pack(7); y = x[0]; unpack(y); y = 2 * x[1];",
                           "x[0] = pack(7); fwrite(x, sizeof *x, 2, f); y = 2 * x[1];",
                           "fread(x, sizeof *x, 2, f); unpack(x[0]);", "x[0] = pack(7); if (x[0] == y) y = 2 * x[1];"})
    EXPECT_THAT(pin_in_c(bit_casts + "void g(FILE *f, double y) { double x[2]; " + body + " }"),
                HasSubstr("carry bits"))
        << body;
  EXPECT_THAT(
      pin_in_cpp(
          "long f(long k) { double x = __builtin_bit_cast(double, k), y = x; return __builtin_bit_cast(long, y); }"),
      HasSubstr("carry bits"));
}

TEST(Bits, ThoseOfANumberPinOnlyItsCopy) {
  EXPECT_EQ(pin_in_c(bit_casts + "long g(double y) { double x = 2 * y; return unpack(x); }"), "");
  EXPECT_EQ(pin_in_c(bit_casts + "double g(long k) { double x = pack(k); return 2 * x; }"), "");
}

TEST(Layouts, FieldsThatAreReadAsAnArrayAreTied) {
  const std::string pair = "struct P { double x, y; } p; ";
  EXPECT_EQ(in_c(pair + "double f(int i) { return (&p.x)[i]; }"), "tied");
  EXPECT_EQ(in_c(pair + "void g(double *v) { v[1] = 0; } void f(void) { g(&p.x); }"), "tied");
  EXPECT_EQ(in_c(pair + "void get(double **out) { *out = &p.x; } void f(void) { double *v; get(&v); v++; }"), "tied");
  EXPECT_EQ(in_c(pair + "void g(double *v) { *v = 0; } void f(double *a) { g(&p.x); g(a); a[1] = 0; }"), "apart");
  EXPECT_EQ(in_c("struct { int k; double x, y; } p; void f(void) { memset(&p.x, 0, 2 * sizeof(double)); }"), "tied");
  EXPECT_EQ(in_c("struct { double x[2], y; } p; void f(void) { memset(p.x, 0, 3 * sizeof(double)); }"), "tied");
  EXPECT_EQ(in_c("union { struct { double x, z; }; double y[2]; } p;"), "tied");
  EXPECT_EQ(in_c("struct A { int k; double x; }; struct B { int k; double y, r; };\n"
                 "double f(struct B *b) { void *any = b; struct A *a = any; return a->x; }"),
            "tied");
}

TEST(Layouts, ThoseThatCannotFollowArePinned) {
  EXPECT_THAT(pin_in_c("struct { double y; int k; double x; } p; double f(int i) { return (&p.y)[i]; }"),
              HasSubstr("reach others"));
  EXPECT_THAT(pin_in_c("struct { double y; long k; double x; } p; void f(void) { memset(&p.y, 0, 24); }"),
              HasSubstr("across"));
  EXPECT_THAT(pin_in_c("union { struct { double x; }; long bits; } p;"), HasSubstr("union"));
  EXPECT_THAT(pin_in_c("void f(double *x, void *next) { void *p = x; *(void **)p = next; }"), HasSubstr("pointers"));
  EXPECT_THAT(pin_in_c("uintptr_t f(double *x) { return (uintptr_t)x; }"), HasSubstr("integer"));
  EXPECT_EQ(in_c("void g(double *x) {} void f(double _Complex y) { g(&__imag__ y); }"), "tied");
  EXPECT_THAT(pin_in_cpp("struct S { double x; static void *operator new(unsigned long); }; S *s = new S;"),
              HasSubstr("operator new"));
  cpp("void f([[double=>float]] *p) { ::operator delete(p, 4 * sizeof([[double=>float]])); }");
}

TEST(Layouts, AnAlignedPointerMayNotComeFromAnOffset) {
  const std::string promise = "void g(double *v) { double *w = __builtin_assume_aligned(v, 32); w[1] = 0; }\n";
  EXPECT_THAT(pin_in_c(promise + "double x[4][4]; void f(int i) { g(x[i]); }"), HasSubstr("aligned"));
  EXPECT_EQ(pin_in_c(promise + "void f(double *x) { g(x); }"), "");
}

TEST(Layouts, TwoStructsOfOneNameAreTwoStructs) {
  const std::string first = "struct p { double u, x; }; double f(struct p *q) { return ((double *)q)[1]; }";
  const std::string second = "struct p { double v, w, y; }; ";
  EXPECT_EQ(
      x_and_y(
          TestProgram({{"a.c", first}, {"b.c", second + "double g(struct p *q) { return *(double *)q; }"}}, {}).model),
      "apart");
  EXPECT_THAT(x_and_y(TestProgram({{"a.c", first}, {"b.c", second + "double f(struct p *);"}}, {}).model),
              HasSubstr("two different types"));
}

TEST(Dispatch, WhatAsksForATypePinsIt) {
  EXPECT_THAT(pin_in_c("int f(double x) { return _Generic(x, double: 1, default: 0); }"), HasSubstr("_Generic"));
  EXPECT_THAT(pin_in_c("int f(double x) { return __builtin_types_compatible_p(__typeof__(x), double); }"),
              HasSubstr("trait"));
  const std::string call = " double y; int f(double x) { return g(x); }";
  for (
      const char *asks :
      {"template <class T> int g(T &) { return std::is_same_v<T, double>; }",
       "template <std::same_as<double> T> int g(T &) { return 0; }",
       "template <class T> constexpr bool wide = std::is_same<T, double>::value; template <class T> int g(T &) { return wide<T>; }",
       "template <class T> struct K { enum { k }; }; template <> struct K<double> { enum { k = 1 }; }; template <class T> int g(T &) { return K<T>::k; }",
       "template <class T> int g(T &) { return 0; } int g(float &) { return 1; }",
       "auto g = [](auto &v) { return std::is_same_v<decltype(v), double &>; };"})
    EXPECT_THAT(in_cpp(std::string("#include <concepts>\n") + asks + call), HasSubstr("tells float from double"))
        << asks;
  EXPECT_EQ(
      in_cpp("#include <concepts>\ntemplate <std::floating_point T> int g(T &) { return std::is_same_v<T, int>; }" +
             call),
      "apart");
  EXPECT_THAT(in_cpp("template <class T> int g(T &) { return __PRETTY_FUNCTION__[9]; }" + call),
              HasSubstr("name of its type"));
  EXPECT_THAT(
      in_cpp("#include <typeinfo>\ntemplate <class T> int g(T &) { return typeid(T) == typeid(double); }" + call),
      HasSubstr("typeid"));
  EXPECT_THAT(pin_in_cpp("#include <variant>\nstd::variant<int, double> x;"), HasSubstr("variant"));
  EXPECT_THAT(pin_in_cpp("#include <any>\nstd::any f(double &x) { return x; }"), HasSubstr("any"));
  EXPECT_THAT(pin_in_cpp("struct M { operator double(); operator int(); } m; double x = m;"),
              HasSubstr("conversion operator"));
  EXPECT_EQ(pin_in_cpp("struct M { operator float(); operator int(); } m; float x = m;"), "");
  EXPECT_THAT(pin_in_cpp("template <class T> struct S { S(T); }; S(double) -> S<double>; S x(1.0);"),
              HasSubstr("tells float"));
  EXPECT_THAT(pin_in_cpp("void f() { try {} catch (double *p) { double *x = p; } }"), HasSubstr("declared where"));
}

TEST(Dispatch, ObjectsAndOverloadsStayThoseThatAreFound) {
  const std::string fields = "struct B { virtual ~B(); }; template <class T> struct F : B { T v; }; F<double> x; ";
  EXPECT_EQ(in_cpp(fields + "void f(B *b) { F<double> *y = dynamic_cast<F<double> *>(b); }"), "tied");
  EXPECT_EQ(in_cpp(fields + "void f(B &b) { F<double> &y = static_cast<F<double> &>(b); }"), "tied");
  EXPECT_EQ(in_cpp("struct B {}; template <class T> struct F : B { T v; }; F<double> x; F<double> y;"), "apart");
  EXPECT_EQ(
      in_cpp(
          "template <class T> int count(T &) { static int n; return ++n; } void f(double x, double y) { count(x); count(y); }"),
      "tied");
  EXPECT_EQ(in_cpp("void f(double x, int) {} void f(double y, long) {}"), "tied");
  EXPECT_EQ(in_cpp("struct A; struct B; void f(double x, A &) {} void f(double y, B &) {}"), "apart");
  EXPECT_EQ(in_cpp("template <class D> struct B { void run(double *v) { static_cast<D *>(this)->step(v); } };\n"
                   "struct S : B<S> { void step(double *x) { *x = 0; } }; void f(S s, double *y) { s.run(y); }"),
            "tied");
  EXPECT_EQ(in_cpp("template <class D> struct B { double at(double t) { return static_cast<D *>(this)->step(t); } };\n"
                   "struct S : B<S> { double step(double x) { return x; } }; void f(S s, double y) { s.at(y); }"),
            "apart");
}

TEST(Equality, BothSidesRoundAlike) {
  EXPECT_EQ(in_c("int f(double *x, double y) { return x[0] != y; }"), "tied");
  EXPECT_EQ(in_c("int f(double *x, double y) { return x[0] < y || x[0] == 0 || y == 1; }"), "apart");
  EXPECT_EQ(in_c("int f(double y) { double x = y, z = x; return z == y; }"), "tied");
  EXPECT_EQ(in_c("int f(void) { double x = -999.9, y = x; return y == -999.9; }"), "tied");
  EXPECT_THAT(pin_in_c("int f(double x, char *s) { return x == atof(s); }"), HasSubstr("comparison"));
  EXPECT_THAT(pin_in_c("#include <float.h>\nint f(void) { double x = DBL_MAX; return x < 1e300; }"),
              HasSubstr("comparison"));
  EXPECT_EQ(in_c("#include <float.h>\nconst double x = 4 * DBL_EPSILON; int f(double y) { return y < x; }"), "tied");
  EXPECT_EQ(in_cpp("#include <algorithm>\nlong f(double *x, double y) { return std::count(x, x + 3, y); }"), "tied");
  EXPECT_EQ(in_cpp("#include <set>\nlong f(std::set<double> &x, double y) { return x.count(y); }"), "tied");
  cpp("#include <algorithm>\nvoid f([[double=>float]] *a) { std::find(a, a + 3, [[0.3=>0.3f]]); }");
}

TEST(Equality, TricksWithTheLastDigitStayWide) {
  EXPECT_THAT(pin_in_c("#include <math.h>\nvoid f(double y) { double x = nextafter(y, 9); }"), HasSubstr("nextafter"));
  EXPECT_THAT(pin_in_c("double f(double y) { double x = y + 0x1.8p52; return x - 0x1.8p52; }"), HasSubstr("rounded"));
  EXPECT_THAT(pin_in_c("#include <float.h>\nconst double x = 1.5 / DBL_EPSILON;"), HasSubstr("rounded"));
}

TEST(References, NoneIsGivenACopyThatItOutlives) {
  EXPECT_EQ(in_cpp("#include <algorithm>\nvoid f(double x, double y) { auto both = std::minmax(x, y); }"), "tied");
  const std::string keeps = "const double *x; void keep(const double &v) { x = &v; } ";
  EXPECT_EQ(in_cpp(keeps + "void f(double y) { keep(y); }"), "tied");
  EXPECT_EQ(in_cpp(keeps + "void pass(const double &v) { keep(v); } void f(double y) { pass(y); }"), "tied");
  EXPECT_EQ(
      in_cpp("void scale(double *v, const double &x) { v[0] *= x; v[1] *= x; } void f(double *y) { scale(y, y[0]); }"),
      "tied");
  EXPECT_EQ(in_cpp("double twice(const double &x) { return 2 * x; } void f(double y) { twice(y); }"), "apart");
  const std::string make = " v; V(const double &x) : v(x) {} }; void f(double y) { V made(y); }";
  EXPECT_EQ(in_cpp("struct V { const double &" + make), "tied");
  EXPECT_EQ(in_cpp("struct V { double" + make), "apart");
}

TEST(Ties, AConvertingCopyIsNone) {
  const std::string start = "#include <algorithm>\n#include <vector>\nvoid f(std::vector<double> &x) { std::vector";
  EXPECT_EQ(
      in_cpp(
          start +
          "<double> y(x.begin(), x.end()); y.assign(x.begin(), x.end()); std::copy(y.begin(), y.end(), x.begin()); }"),
      "apart");
  EXPECT_EQ(in_cpp(start + " y(x.begin(), x.end()); }"), "tied");
}

TEST(Ties, AMacroThatIsACastIsNone) {
  c("#define FIXED (const double **)\nvoid f([[double=>float]] **a, double **b) {\n"
    "const [[double=>float]] **c = [[FIXED=>(const float **)]] a; const double **d = FIXED b; }",
    {"a"});
  c("#define FIXED (const [[double=>float]] **)\nvoid f([[double=>float]] **a) { const [[double=>float]] **c = FIXED a; }");
}

TEST(Ties, AThreadsResultIsFollowed) {
  EXPECT_EQ(
      in_c(
          "#include <pthread.h>\nvoid *work(void *unused) { double *x = malloc(sizeof *x); return x; }\n"
          "void f(pthread_t t) { void *got; pthread_create(&t, 0, work, 0); pthread_join(t, &got); double *y = got; }"),
      "tied");
}

TEST(Text, StaysWhereItServesSomethingElse) {
  c("typedef double R; typedef R V __attribute__((vector_size(16))); [[R=>float]] a; [[R=>float]] b; [[R=>float]] c;");
  c("#define NAMED(t, n) t n; const char *type = #t\nNAMED(double, a);");
  c("#include <math.h>\n#define logf(s) s\nvoid f([[double=>float]] x) { enum { expf }; x = log(x) + exp(x); }", {"x"});
  EXPECT_EQ(in_c("void f(void) { double x, g(int), y; } double g(int k) { return k; }"), "tied");
  EXPECT_EQ(pin_in_c("#include <stdatomic.h>\n_Atomic(double) peak; void f(void) { double x = atomic_load(&peak); }"),
            "");
}

TEST(UnanalysedCode, KeepsWhatItCanName) {
  EXPECT_THAT(pin_in_c("void g(double x) {} void h(double) __attribute__((alias(\"g\")));"), HasSubstr("alias"));
  EXPECT_THAT(pin_in_c("__attribute__((visibility(\"default\"))) void g(double x) {}"), HasSubstr("attributes"));
  EXPECT_THAT(pin_in_c("#include <dlfcn.h>\ndouble x; void *f(char *name) { return dlsym(0, name); }"),
              HasSubstr("dlsym"));
  EXPECT_THAT(pin_in_c("extern struct { double x; } block_;"), HasSubstr("defined outside"));
}

TEST(UnanalysedCode, ALibrarysOwnAllocatorWorksAsMallocDoes) {
  const Scratch library;
  write_file(library.path() / "pool.h", "void *pool_malloc(unsigned long);\nvoid pool_free(void *);\n");
  const TestProgram program(
      {{"a.c", "#include <pool.h>\nvoid f(int n) { double *x = pool_malloc(n * sizeof(double)); pool_free(x); }"}},
      {"-I" + library.path().string()});
  EXPECT_THAT(program.patch(uniform_vector(program.model, Format::fp32)),
              HasSubstr("float *x = pool_malloc(n * sizeof(float))"));
}

TEST(UnanalysedCode, AHeaderOutsideTheProjectIsALibrarys) {
  const Scratch library;
  write_file(library.path() / "lib.h", "static inline void fill(double *theirs) {}\nvoid hook(double);\n");
  const TestProgram program({{"a.c", "#include <lib.h>\nvoid f(double *x) { fill(x); }\nvoid hook(double y) {}"}},
                            {"-I" + library.path().string()});
  EXPECT_EQ(program.model.variables.size(), 2);
  EXPECT_EQ(program.patch(uniform_vector(program.model, Format::fp32)), "");
}

std::string in_mpi(const std::string &body) {
  const Captured flags = capture({.arguments = {"mpicc", "--showme:incdirs"}});
  const std::string source = "#include <mpi.h>\n#define W MPI_COMM_WORLD\n#define REAL MPI_DOUBLE\n"
                             "void f(double *x, double *y, MPI_Op op, MPI_Status *s, int n, char *stage) { " +
                             body + " }";
  return x_and_y(
      TestProgram({{"a.c", source}}, {"-I" + flags.output.substr(0, flags.output.find_first_of(" \n"))}).model);
}

TEST(Mpi, AClockDoesNotPassFromOneReductionToAnother) {
  const std::string sums = R"(double t = MPI_Wtime(), all_t, e = n, all_e;
    MPI_Allreduce(&t, &all_t, 1, MPI_DOUBLE, MPI_SUM, W);
    MPI_Allreduce(&e, &all_e, 1, MPI_DOUBLE, MPI_SUM, W);)";
  EXPECT_EQ(in_mpi(sums + "x[0] = all_e;"), "apart");
  EXPECT_THAT(in_mpi(sums + "x[0] = all_t;"), HasSubstr("clock"));
}

TEST(Mpi, BuffersThatCouldMeetAreTiedOrPinned) {
  EXPECT_EQ(in_mpi("MPI_Send(x, n, REAL, 0, 0, W); MPI_Recv(y, n * sizeof *y, MPI_BYTE, 0, 0, W, s);"), "tied");
  const std::string sum = "MPI_Allreduce(MPI_IN_PLACE, x, n, MPI_DOUBLE, MPI_SUM, W); ";
  EXPECT_EQ(in_mpi(sum + "MPI_Allreduce(MPI_IN_PLACE, y, n, MPI_DOUBLE, MPI_MAX, W);"), "apart");
  EXPECT_EQ(in_mpi(sum + "MPI_Allreduce(MPI_IN_PLACE, y, n, MPI_DOUBLE, op, W);"), "tied");
  EXPECT_THAT(in_mpi(sum + "MPI_Op_create(0, 1, &op); MPI_Allreduce(MPI_IN_PLACE, y, n, MPI_DOUBLE, op, W);"),
              HasSubstr("program's own"));
  EXPECT_THAT(in_mpi("int at[] = {sizeof(double)}; MPI_Allgatherv(x, sizeof *x, MPI_BYTE, y, at, at, MPI_BYTE, W);"),
              HasSubstr("byte count"));
  EXPECT_THAT(in_mpi("MPI_Recv(x, sizeof *x, MPI_BYTE, 0, 0, W, s); MPI_Get_count(s, MPI_BYTE, &n);"),
              HasSubstr("counts the bytes"));
  EXPECT_THAT(in_mpi("MPI_Send(x, n, MPI_DOUBLE, 0, 0, W); MPI_Probe(0, 0, W, s); MPI_Get_elements(s, MPI_CHAR, &n);"),
              HasSubstr("counts the bytes"));
  EXPECT_THAT(in_mpi("MPI_Send(stage, n, MPI_BYTE, 0, 0, W); MPI_Recv(x, 1, MPI_DOUBLE, 0, 0, W, s);"),
              HasSubstr("fixed layout"));
  EXPECT_THAT(in_mpi("MPI_Aint at; MPI_Pack_external(\"external32\", x, 1, MPI_DOUBLE, stage, n, &at);"),
              HasSubstr("MPI_Pack_external"));
}

TEST(Mpi, MessagesWithDifferentTagsNeverMeet) {
  const std::string two = "MPI_Send(x, n, REAL, 0, 1, W); MPI_Recv(y, n, REAL, 0, 2, W, s);";
  EXPECT_EQ(in_mpi(two + "MPI_Send(stage, n, MPI_CHAR, 0, 3, W);"), "apart");
  for (const std::string tag : {"n", "MPI_ANY_TAG"}) {
    const std::string any = "double z; MPI_Recv(&z, 1, REAL, 0, " + tag + ", W, s);";
    EXPECT_EQ(in_mpi(two + any), "tied");
    EXPECT_EQ(in_mpi(any + two), "tied");
    EXPECT_THAT(in_mpi("MPI_Recv(stage, n, MPI_CHAR, 0, " + tag + ", W, s);" + two), HasSubstr("fixed layout"));
  }
}

TEST(Mpi, CollectivesThatServeAllRanksInOnePlaceMeetNoOtherSuch) {
  const auto sum = [](const std::string &from, const std::string &to) {
    return "MPI_Reduce(" + from + ", " + to + ", 1, REAL, MPI_SUM, 0, W);";
  };
  const auto for_all = [&](const std::string &buffer) {
    return "if (rank == 0) " + sum("MPI_IN_PLACE", buffer) + " else " + sum(buffer, "0");
  };
  const auto with_other_function = [&](const std::string &body) {
    return in_mpi("int rank = n; " + for_all("x") +
                  " void g(double *, int); g(y, n); } void g(double *z, int rank) { " + body);
  };
  EXPECT_EQ(with_other_function(for_all("z")), "apart");
  EXPECT_EQ(with_other_function("if (rank > 0) " + sum("z", "0")), "tied");
  EXPECT_EQ(with_other_function(for_all("z") + " double idle = 0; " + sum("&idle", "0")), "tied");
}

TEST(Mpi, ANumberWithItsLocationFollowsItsDatatype) {
  const std::string reduce =
      "MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE_INT, MPI_MINLOC, W); if (least.v == *x) n++;";
  EXPECT_EQ(in_mpi("struct { double v; int at; } least;" + reduce), "apart");
  EXPECT_THAT(in_mpi("struct { double v; int at, spare; } least;" + reduce), HasSubstr("sent through MPI"));
  EXPECT_THAT(in_mpi("MPI_Allreduce(x, y, 1, MPI_DOUBLE_INT, MPI_MINLOC, W);"), HasSubstr("sent through MPI"));
}

TEST(Equality, TiesAConstantOnlyFromWhereItsWaysPart) {
  const auto ways = [](const std::string &names) {
    return in_c(fmt::format(
        fmt::runtime(
            "int f(int i) {{ double {0} = 0.1, {1} = {0}, b = {0}, {2}[2]; {2}[0] = {1}; {2}[1] = b; return {2}[0] == {2}[i]; }}"),
        names[0], names[1], names[2]));
  };
  EXPECT_EQ(ways("xay"), "apart");
  EXPECT_EQ(ways("axy"), "tied");
}

TEST(Mpi, BytesMayBeCountedInLocalArrays) {
  const auto gather = [](const std::string &more) {
    return in_mpi(
        "int sizes[9], at[9] = {0}; for (int i = 0; i < 8; i++) { sizes[i] = n * sizeof *y; at[i + 1] = at[i] + sizes[i]; }" +
        more + "MPI_Gatherv(x, n * sizeof *x, MPI_BYTE, y, sizes, &at[0], MPI_BYTE, 0, W);");
  };
  EXPECT_EQ(gather(""), "tied");
  for (const char *use :
       {"at[1] = 8 * n;", "int *other = at; other[1] = 16;", "int *one = &sizes[1]; *one = 8;", "stage[at[1]] = 0;",
        "MPI_Bcast(sizes, 9, MPI_INT, 0, W);", "MPI_Scatterv(stage, sizes, at, MPI_INT, &n, 1, MPI_INT, 0, W);"})
    EXPECT_THAT(gather(use), testing::AnyOf(HasSubstr("byte count"), HasSubstr("plain number"))) << use;
}

TEST(Globals, MayBeDefinedByTheLineThatDeclaresThem) {
  const TestProgram program({{"all.h", "EXTERN double x INIT(0.5);\nEXTERN double y;\nEXTERN double a, b;\n"},
                             {"a.c", "#define EXTERN extern\n#define INIT(value)\n#include \"all.h\"\n"},
                             {"b.c", "#define EXTERN\n#define INIT(value) = value\n#include \"all.h\"\n"}},
                            {});
  EXPECT_EQ(x_and_y(program.model), "apart");
}

} // namespace
} // namespace mixtune
