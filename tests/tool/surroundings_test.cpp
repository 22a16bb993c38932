// The commands, on a machine that is busy or full, and in a repository whose folders mislead git.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using Surroundings = Commands;

TEST_F(Surroundings, TheControlAndTheLoadAreReportedAndStored) {
  configure_waves();
  const nlohmann::json conditions = tune()["conditions"];
  EXPECT_EQ(conditions["control"]["median"], 1);
  EXPECT_EQ(conditions["control"]["rounds"], 3);
  EXPECT_EQ(conditions["load"]["widened_by"], 1);
  EXPECT_THAT(summary, AllOf(HasSubstr("control: the original measured 1.00x"), HasSubstr("load: ")));
  shell("rm mixtune-out/report.json");
  EXPECT_EQ(mixtune("report").exit.code, 0);
  EXPECT_EQ(read_results()["conditions"], conditions);
}

TEST_F(Surroundings, ASecondBuildThatDiffersStopsAGainOfThatSize) {
  // A build of the original outside its first folder says that it takes 40 rather than 16.
  write("moody-cc", R"(#!/bin/sh
case "$*" in *lane-0/waves.out*) if ! grep -q 'static float' waves.c; then
  sed 's/(int)(sizeof wave.0./(int)(24 + sizeof wave[0]/' waves.c | cc -x c - -o "$2"; exit
fi;; esac
exec cc "$@"
)");
  shell("chmod +x moody-cc");
  configure_waves("", "sources = ['waves.c']\nflags = ['-O3']\ncompiler = './moody-cc'");
  const nlohmann::json report = tune();
  EXPECT_THAT(report["reason"].dump(), HasSubstr("no gain could be confirmed, because the original measured 0.40x"));
  EXPECT_NEAR(report["conditions"]["control"]["widened_by"], 2.5, 1e-3);
}

TEST_F(Surroundings, APatchAppliesInAFolderThatIsNamedLikeItsSubfolder) {
  shell("git init -q && mkdir -p src/src && cp waves.c src/src/w.c && cp waves.c src/w.c");
  for (const std::string format : {"fp32", "bf16"}) {
    const Captured run = script("cd src && mixtune apply src/w.c --uniform " + format + R"( > ../p &&
        git apply ../p && ! cmp -s src/w.c ../waves.c && cmp w.c ../waves.c && cc -c src/w.c -o /dev/null &&
        git apply -R ../p && cmp src/w.c ../waves.c &&
        patch -p1 < ../p && cc -c src/w.c -o /dev/null && patch -R -p1 < ../p && cmp src/w.c ../waves.c)");
    EXPECT_EQ(run.exit.code, 0) << format << run.output;
  }
}

TEST_F(Surroundings, AFullScratchDiskIsNamedWhereverItIsFirstMet) {
  const std::vector<std::string> own_mounts{"unshare", "--map-root-user", "--mount"};
  if (const Captured attempt = script("mount -t tmpfs small \"$TMPDIR\"", own_mounts); !attempt.exit.succeeded())
    GTEST_SKIP() << "cannot mount a small file system: " << attempt.output;
  write("loud.c", "#include <stdio.h>\nint main(void) { for (int i = 0; i < 2000000; i++) puts(\"1.5\"); }\n");
  for (const auto &[room, command] : {std::pair{"size=32k", "analyze waves.c"},
                                      {"size=64k", "tune waves.c --rel 1e-4 --args 0"},
                                      {"size=4m", "tune loud.c --rel 1e-4"}}) {
    const Captured run =
        script(std::string("mount -t tmpfs -o ") + room + " small \"$TMPDIR\"; mixtune " + command + "; echo status $?",
               own_mounts);
    EXPECT_THAT(run.output, AllOf(testing::ContainsRegex("error: .*(disk.* is full|No space left)"),
                                  HasSubstr("status 2"), Not(HasSubstr("JSON"))))
        << command;
  }
}

using OtherToolchains = Commands;

TEST_F(OtherToolchains, ClangIsTheOneThatTheEnvironmentNames) {
  write("my-clang", "#!/bin/sh\necho \"$1\" >> \"$MARKS/asked\"\nexec " MIXTUNE_CLANG " \"$@\"\n");
  write("old-clang", "#!/bin/sh\necho 14.0.6\n");
  shell("chmod +x my-clang old-clang");
  EXPECT_EQ(script("MIXTUNE_CLANG=./my-clang mixtune analyze waves.c").exit.code, 0);
  EXPECT_THAT(read_file(scratch.path() / "asked"), testing::HasSubstr("-print-resource-dir"));
  const Captured refused = script("MIXTUNE_CLANG=./old-clang mixtune analyze waves.c");
  EXPECT_EQ(refused.exit.code, 2);
  EXPECT_THAT(refused.output, testing::HasSubstr("'./old-clang' is not Clang"));
}

TEST_F(OtherToolchains, TheCppLibraryIsThatOfTheUsersGcc) {
  // A second installation of gcc, as a module gives, whose library has a header that the first one lacks.
  shell(R"sh(folder=module/lib/gcc/$(gcc -dumpmachine)/99 && mkdir -p $folder module/include/c++/99 &&
    touch $folder/crtbegin.o && echo 'typedef double newest;' > module/include/c++/99/newest &&
    printf '#!/bin/sh\n[ "$1" != -print-file-name=crtbegin.o ] || exec echo "%s"\nexec g++ -isystem "%s" "$@"\n' \
      "$PWD/$folder/crtbegin.o" "$PWD/module/include/c++/99" > module/g++ && chmod +x module/g++)sh");
  write("a.cpp", "#include <newest>\nnewest a;\ndouble b;\nint main() {}\n");
  const Captured run = mixtune("analyze a.cpp --compiler module/g++");
  EXPECT_EQ(run.exit.code, 0) << run.errors;
  EXPECT_THAT(run.output, testing::HasSubstr("a.cpp::b"));
}

} // namespace
} // namespace mixtune
