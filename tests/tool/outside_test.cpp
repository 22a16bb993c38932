// What code that is not analysed can see of a program.
#include "tests/tool/user_folder.h"
#include "tool/build/builders/outside.h"

namespace mixtune {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Unanalysed : public UserFolder {
protected:
  Unanalysed() {
    write("api.h", "void scale(double *v);\n");
    write("private.h", "void helper(double *v);\n");
    write("lib.c", "#include \"api.h\"\n#include \"private.h\"\n#ifndef REAL\n#define REAL double\n#endif\nREAL gain;\n"
                   "void helper(double *v) { *v *= gain; }\nvoid scale(double *v) { helper(v); }\n");
    write("app.c", "#include \"api.h\"\ndouble data[4];\nint main(void) { scale(data); }\n");
    write("check.c", "#include \"api.h\"\ndouble data[2];\nint main(void) { scale(data); }\n");
  }

  /// Names are followed by "!" if their pin cannot be lifted.
  void find(const std::string &build) {
    const Config config = configure("[build]\n" + build);
    const Scratch work;
    const Outside outside = make_builder(config, work.path())->outside();
    const auto names = [](const std::vector<SeenOutside> &list) {
      std::vector<std::string> all;
      all.reserve(list.size());
      for (const SeenOutside &seen : list) all.push_back(seen.name + (seen.kind == PinKind::necessary ? "!" : ""));
      return all;
    };
    files = names(outside.files);
    symbols = names(outside.symbols);
    EXPECT_THAT(outside.warnings, IsEmpty());
  }

  void build_by(const std::string &script) {
    write("build.sh", "set -e\n" + script);
    find("command = 'sh build.sh'\nprogram = 'app'");
  }

  std::vector<std::string> files;
  std::vector<std::string> symbols;
};

TEST_F(Unanalysed, AnotherTargetSeesItsHeadersAndTheSymbolsThatItShares) {
  for (const std::string script :
       {"cc -c app.c check.c lib.c; cc check.o lib.o -o check; cc app.o lib.o -o app",
        "cc -c app.c check.c lib.c; ar rc libl.a lib.o; cc check.o -L. -ll -o check; cc app.o libl.a -o app; rm *.o",
        "cc -O1 -DUNUSED check.c lib.c -o check; cc -O2 app.c lib.c -o app"}) {
    build_by(script);
    EXPECT_THAT(files, ElementsAre("api.h", "check.c")) << script;
    EXPECT_THAT(symbols, ElementsAre("scale")) << script;
  }
}

TEST_F(Unanalysed, ASourceWithTwoMeaningsKeepsAllItsTypes) {
  build_by("cc -DREAL=float check.c lib.c -o check; cc app.c lib.c -o app");
  EXPECT_THAT(files, ElementsAre("api.h", "check.c", "lib.c", "private.h"));
  build_by(
      "cc -c lib.c; cc -c -DREAL=float -Dgain=g2 -Dhelper=h2 -Dscale=s2 lib.c -o two.o; cc app.c lib.o two.o -o app");
  EXPECT_THAT(files, ElementsAre("api.h!", "lib.c!", "private.h!"));
}

TEST_F(Unanalysed, ObjectsThatAreMovedOrMergedStayTheProgramsOwn) {
  for (const std::string script : {"cc -c app.c lib.c; mv lib.o other.o; cc app.o other.o -o app",
                                   "cc -c app.c lib.c; ar rc l.a lib.o; cp l.a m.a; cc app.o m.a -o app",
                                   "cc -c app.c lib.c; ld -r app.o lib.o -o all.o; cc all.o -o app"}) {
    build_by(script);
    EXPECT_THAT(files, IsEmpty()) << script;
    EXPECT_THAT(symbols, IsEmpty()) << script;
  }
}

TEST_F(Unanalysed, PrebuiltObjectsAndArchivesPinForGood) {
  write("user.c", "extern double data[];\ndouble own;\nvoid use(void) { own = data[0]; }\n");
  shell("cc -c user.c && mkdir libs && ar rc libs/libuser.a user.o && rm user.c");
  for (const std::string flags : {"'user.o'", "'-Llibs', '-luser'", "'-Llibs', '-l:libuser.a'"}) {
    find("sources = ['app.c', 'lib.c']\nflags = [" + flags + "]");
    EXPECT_THAT(symbols, ElementsAre("data!", "own!", "use!")) << flags;
  }
  build_by("cc -c lib.c; ar rc libs/libuser.a lib.o; cc app.c libs/libuser.a -o app");
  EXPECT_THAT(symbols, ElementsAre("data!", "own!", "use!"));
}

TEST_F(Unanalysed, AssemblyAndFortranAreLookedIntoOnACompileLine) {
  write("table.s", ".data\n.globl table\ntable: .quad data\n");
  find("sources = ['app.c', 'lib.c']\nflags = ['table.s']");
  EXPECT_THAT(symbols, ElementsAre("data!", "table!"));

  if (!capture({.arguments = {"gfortran", "--version"}}).exit.succeeded()) GTEST_SKIP() << "gfortran is not installed";
  write("f.f90", "module m\ncontains\nsubroutine f(x)\nreal(8) x\ncall back(x)\nend subroutine\nend module\n");
  find("sources = ['app.c', 'lib.c']\nflags = ['f.f90']");
  EXPECT_THAT(symbols, Contains("back_!"));
  EXPECT_FALSE(exists(top / "m.mod"));
}

TEST_F(Unanalysed, ASharedLibraryKeepsWhatItExports) {
  write("private.h", "__attribute__((visibility(\"hidden\"))) void helper(double *v);\n");
  build_by("cc -shared -fPIC lib.c -o libl.so; cc app.c -L. -ll -o app");
  EXPECT_THAT(symbols, ElementsAre("gain", "scale"));
}

TEST_F(Unanalysed, InterfaceTakesGlobsAndFoldersThatMustMatch) {
  write("include/deep/more.h", "");
  find("sources = ['app.c', 'lib.c']\ninterface = ['a*.h', 'include']");
  EXPECT_THAT(files, ElementsAre("api.h", "include/deep/more.h"));
  EXPECT_THAT(error_of([&] { find("sources = ['app.c']\ninterface = ['*.hpp']"); }),
              HasSubstr("mixtune.toml:3: error: '*.hpp' in 'interface' matches no file"));
}

} // namespace
} // namespace mixtune
