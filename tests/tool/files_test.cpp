// Builds, tests and runs change nothing but mixtune's own folders.
#include "support/folder_claim.h"
#include "support/paths.h"
#include "support/process/confinement.h"
#include "support/process/refused_writes.h"
#include "tests/tool/user_folder.h"
#include "tool/build/builders/tree_copy.h"
#include "tool/measure/original/baseline.h"
#include "tool/run/named_paths.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// The user's files lie in `home`, which is no Scratch, since confined programs may write there. In the text that the
/// helpers take, @ stands for it. The project is @/project.
class UsersFiles : public testing::Test {
protected:
  const Scratch scratch;
  const fs::path home = scratch.path().native() + "-home";
  Config config;
  int count = 0;

  UsersFiles() {
    write("project/a.c", "");
    write("data/mine.txt", "7.500000\n");
  }
  ~UsersFiles() override { fs::remove_all(home); }

  [[nodiscard]] std::string at_home(std::string text) const {
    RE2::GlobalReplace(&text, "@/", home.string() + "/");
    return text;
  }

  void write(const std::string &name, const std::string &text) const {
    fs::create_directories((home / name).parent_path());
    write_file(home / name, at_home(text));
  }

  [[nodiscard]] Captured attempt(const std::string &script, Confined confined = Confined::no) const {
    return capture_quietly({.arguments = shell_command(at_home(script)),
                            .directory = home / "project",
                            .environment = {{"PATH", MIXTUNE_BIN_DIR ":" + std::string(std::getenv("PATH"))}},
                            .confined = confined},
                           true);
  }

  std::string shell(const std::string &script) const {
    const Captured run = attempt(script);
    EXPECT_TRUE(run.exit.succeeded()) << script << "\n" << run.output;
    return run.output;
  }

  /// Names, modes, dates and contents, apart from what mixtune is asked to write.
  [[nodiscard]] std::string snapshot() const {
    return shell("find @/ -name 'mixtune*' -prune -o -type f -printf '%p %m %T@ ' -exec cksum {} ';' -o -print | sort");
  }

  fs::path program(const std::string &script) {
    fs::path file = scratch.path() / std::to_string(++count);
    write_file(file, "#!/bin/sh\n" + at_home(script));
    fs::permissions(file, fs::perms::owner_all);
    return file;
  }

  /// `tables` continues [build].
  Runner runner(const std::string &tables) {
    write("project/mixtune.toml", "[build]\nsources = ['a.c']\n" + tables);
    config = load_config({.file = home / "project/mixtune.toml"});
    return {config, config.inputs[0], scratch.path() / std::to_string(++count)};
  }

  Baseline baseline(const std::string &tables, const std::string &script) {
    Runner made = runner(tables);
    return {config, std::move(made), program(script)};
  }
};

class WatchedFiles : public UsersFiles {
protected:
  void SetUp() override {
    if (!kernel_protection().watcher) GTEST_SKIP() << "this system does not let mixtune watch system calls";
  }
};

const std::string any_check = "\n[[check]]\nrel = 1e-3\n";

TEST_F(WatchedFiles, EveryKindOfChangeIsRefusedWithItsPath) {
  shell("mkdir @/data/empty; ln -s @/data '" + scratch.path().string() + "/link'");
  const std::string before = snapshot();
  for (const auto &[script, path] : std::vector<std::pair<std::string, std::string>>{
           {"echo 0 > @/data/mine.txt", "data/mine.txt"},
           {"echo 0 >> ../data/mine.txt", "data/mine.txt"},
           {"echo 0 1<> @/data/mine.txt", "data/mine.txt"},
           {"cd @/data && echo 0 > new.txt", "data/new.txt"},
           {"echo 0 > '" + scratch.path().string() + "/link/mine.txt'", "data/mine.txt"},
           {"exec 3< @/data/mine.txt; echo 0 > /dev/fd/3", "data/mine.txt"},
           {"truncate -s 0 @/data/mine.txt", "data/mine.txt"},
           {"rm @/data/mine.txt", "data/mine.txt"},
           {"mv @/data/mine.txt $TMPDIR", "data/mine.txt"},
           {"echo 0 > $TMPDIR/x; mv $TMPDIR/x @/data/mine.txt", "data/mine.txt"},
           {"chmod 0 @/data/mine.txt", "data/mine.txt"},
           {"touch -c -d 2001-01-01 @/data/mine.txt", "data/mine.txt"},
           {"mkdir -p @/data/new/deeper", "data/new"},
           {"rmdir @/data/empty", "data/empty"},
           {"ln -s a.c b.c", "project/b.c"},
           {"mkfifo pipe", "project/pipe"}}) {
    const Exit exit = attempt(script + "; true", Confined::watched).exit;
    ASSERT_EQ(exit.writes.refused.size(), 1) << script;
    EXPECT_EQ(exit.writes.refused[0].path, home / path) << script;
  }
  EXPECT_FALSE(attempt("ln @/data/mine.txt $TMPDIR/x", Confined::watched).exit.succeeded());
  EXPECT_EQ(snapshot(), before);
}

TEST_F(UsersFiles, LandlockAloneRefusesToo) {
  if (!kernel_protection().landlock) GTEST_SKIP() << "this kernel has no Landlock";
  const std::string before = snapshot();
  const Captured run = attempt("echo 0 > @/data/mine.txt; truncate -s 0 @/data/mine.txt; rm a.c; mkdir new; "
                               "cd $TMPDIR && mkdir d && echo 1 > f && ln f d/g && echo fine",
                               Confined::unwatched);
  EXPECT_THAT(run.output, HasSubstr("fine"));
  EXPECT_EQ(run.exit.writes.calls, 0);
  EXPECT_EQ(snapshot(), before);
}

TEST_F(WatchedFiles, TemporaryFilesAndDevicesWorkAndLeaveNothing) {
  write("project/uses.c", R"c(
      #define _GNU_SOURCE
      #include <fcntl.h>
      #include <pthread.h>
      #include <semaphore.h>
      #include <stdio.h>
      #include <stdlib.h>
      #include <sys/mman.h>
      #include <unistd.h>
      int main(void) {
        char file[] = "/tmp/usesXXXXXX", folder[] = "/tmp/usesXXXXXX", name[40];
        sprintf(name, "/uses%d", getpid());
        if (!tmpfile() || mkstemp(file) < 0 || !mkdtemp(folder) || chdir(folder) || !fopen("f", "w")) return 1;
        if (shm_open(name, O_CREAT | O_RDWR, 0600) < 0 || !sem_open(name, O_CREAT, 0600, 0)) return 2;
        const int terminal = posix_openpt(O_RDWR);
        if (terminal < 0 || grantpt(terminal) || unlockpt(terminal) || open(ptsname(terminal), O_RDWR) < 0) return 3;
        if (!fopen("/proc/self/comm", "w") || !fopen("/dev/null", "w") || !fopen("/dev/stderr", "a")) return 4;
        printf("%s %s /dev/shm%s /dev/shm/sem.%s", file, folder, name, name + 1);
      })c");
  const Captured run = attempt(
      "mkdir -p @/data; rm -f @/data/none; cc -pthread uses.c -lrt -o $TMPDIR/uses && $TMPDIR/uses", Confined::watched);
  ASSERT_TRUE(run.exit.succeeded()) << describe(run.exit) << run.output;
  EXPECT_TRUE(run.exit.writes.refused.empty());
  EXPECT_EQ(shell("for each in " + run.output + "; do test -e $each || echo gone; done"), "gone\ngone\ngone\ngone\n");
}

TEST_F(WatchedFiles, AProgramThatIgnoresARefusalFailsAndTheHintAllowsIt) {
  const std::string script = "echo 2.5 > @/data/built-in.txt; echo 1.5";
  const std::string error = error_of([&] { baseline(any_check, script); });
  EXPECT_THAT(error, AllOf(testing::StartsWith("3 "), HasSubstr(at_home("not allowed to change @/data/built-in.txt"))));
  EXPECT_FALSE(fs::exists(home / "data/built-in.txt"));

  const std::string line = error.substr(error.find("writable = "));
  const WritablePlaces open(WritablePlaces::Owner::user, (runner(line), config.build.writable));
  Baseline original = baseline(line + any_check + "source = '@/data/built-in.txt'", script);
  EXPECT_EQ(read_file(home / "data/built-in.txt"), "2.5\n");
  EXPECT_EQ(original.judge(original.original()).failure, "");
  EXPECT_THAT(original.judge(program("echo 0.0 > @/data/built-in.txt")).failure, HasSubstr("built-in.txt"));
  EXPECT_THAT(original.judge(program("true")).failure, HasSubstr("did not write"));
  EXPECT_THAT(original.judge(program(script + "; rm @/data/mine.txt")).failure, HasSubstr("not allowed to change"));
}

TEST_F(WatchedFiles, AFileThatIsOnlyReadMayBeAskedForBothWays) {
  const Baseline original = baseline(any_check, "(: <> @/data/mine.txt) 2> /dev/null; cat @/data/mine.txt");
  EXPECT_EQ(read_file(original.runs()[0].files.out), "7.500000\n");
}

TEST_F(WatchedFiles, AResultLeftInTmpIsTakenIntoTheRunFolder) {
  const std::string file = "/tmp/" + scratch.path().filename().string() + ".csv";
  Baseline original = baseline(any_check + "source = '" + file + "'", "echo 1.5 > " + file);
  EXPECT_TRUE(original.judge(original.original()).passed());
  EXPECT_FALSE(original.judge(program("echo 0.0 > " + file)).passed());
  EXPECT_FALSE(fs::exists(file));
}

TEST_F(WatchedFiles, AProgramThatWritesManyFilesIsWatchedOnlyOnce) {
  if (!kernel_protection().landlock) GTEST_SKIP() << "this kernel has no Landlock";
  Runner runs = runner("");
  const fs::path writer = program("for i in $(seq 200); do : > $i; done");
  EXPECT_GE(runs.run(writer, {}).exit.writes.calls, 200);
  EXPECT_EQ(runs.run(writer, {}).exit.writes.calls, 0);
  runs.run(program("echo 0 > @/data/mine.txt"), {});
  EXPECT_EQ(read_file(home / "data/mine.txt"), "7.500000\n");
}

TEST_F(UsersFiles, NamedOutputsAreLedIntoTheRunFolder) {
  for (const char *name : {"old/result.csv", "folder/kept.txt", "series/step_1.txt", "case/input.txt", "above.txt"})
    write(name, "9.5\n");
  const std::string before = snapshot();
  Runner runs = runner(R"([[input]]
      args = ["--out=@/old/result.csv", "-o@/data/new.csv", "@/folder/", "@/series/step", "../above.txt", "@/data/a/b"]
      env = { LOG = "@/data/log.txt" }
      launcher = ["env", "MORE=x=1,y=@/data/listed.txt"])");
  const auto run = runs.keep(runs.run(program(R"(set -e; cat "${1#*=}" "$3/kept.txt"; echo "$2"; mkdir -p "$6"
      for file in "${1#*=}" "${2#-o}" "$3/made.txt" "$4_1.txt" "$5" "$6/c" "$LOG" "${MORE##*=}"; do
        echo 1.5 > "$file"
      done)"),
                                      {}));
  ASSERT_TRUE(run.exit.succeeded()) << describe(run.exit) << read_file(run.files.err);
  EXPECT_THAT(run.files.written,
              testing::UnorderedElementsAre("../old/result.csv", "../data/new.csv", "../folder/made.txt",
                                            "../series/step_1.txt", "../above.txt", "../data/a/b/c", "../data/log.txt",
                                            "../data/listed.txt"));
  EXPECT_EQ(read_file(run.files.out), at_home("9.5\n9.5\n-o@/data/new.csv\n"));
  EXPECT_EQ(snapshot(), before);
}

TEST_F(WatchedFiles, ANamedInputIsNotCopiedUntilSomethingIsWrittenBesideIt) {
  write("data/grid.txt", "8.5\n");
  Runner runs = runner("[[input]]\nargs = ['@/data/mine.txt', '/group/name']");
  const std::string reads = R"(test "$2" = /group/name && cat "$1" "${1%/*}/grid.txt")";
  EXPECT_TRUE(runs.run(program(reads + " && test $1 = @/data/mine.txt"), {}).exit.succeeded());
  const auto run = runs.keep(runs.run(program(reads + R"( > "${1%/*}/out.txt")"), {}));
  EXPECT_THAT(run.files.written, ElementsAre("../data/out.txt"));
  EXPECT_EQ(read_file(run.files.folder / "../data/out.txt"), "7.500000\n8.5\n");
}

TEST_F(UsersFiles, ACheckOnAnAbsolutePathReadsTheRunsOwnFile) {
  Baseline original =
      baseline("[[input]]\nargs = ['@/data/mine.txt']" + any_check + "source = '@/data/mine.txt'", "echo 7.5 > $1");
  EXPECT_TRUE(original.judge(program("echo 7.5001 > $1")).passed());
  EXPECT_FALSE(original.judge(program("echo 0.0 > $1")).passed());
  EXPECT_FALSE(original.judge(program("true")).passed());
  EXPECT_EQ(read_file(home / "data/mine.txt"), "7.500000\n");
}

TEST_F(UsersFiles, AnOutputMayBeNamedAfterItsSeed) {
  Runner runs = runner("[[input]]\nruns = 10\nargs = ['@/data/out_{seed}.txt']" + any_check + "ensemble = true");
  EXPECT_THAT(runs.keep(runs.run(program("echo 1.5 > $1"), {}, {}, 7)).files.written, ElementsAre("../data/out_7.txt"));
}

TEST_F(UsersFiles, WhatADaemonStartsGetsCopiesFromTheStart) {
  Runner runs = runner("[[input]]\nargs = ['@/data/mine.txt']\nlauncher = ['srun']");
  const fs::path led = runs.folder().translate(home / "data/mine.txt");
  EXPECT_TRUE(is_under(led, scratch.path()));
  EXPECT_EQ(read_file(led), "7.500000\n");
}

TEST_F(UsersFiles, AGeneratorAndACheckCommandWriteToCopies) {
  write("project/judge.sh", "diff $1 $2 > difference.txt");
  const std::string before = snapshot();
  Runner runs = runner("[[input]]\nargs = ['@/data/mine.txt']");
  EXPECT_TRUE(runs.prepare(at_home("echo 1.5 > @/data/mine.txt"), {}).exit.succeeded());
  runs.folder().adopt(scratch.path() / "drawn");
  EXPECT_EQ(read_file(runs.run(program("cat $1"), {}).files.out), "1.5\n");

  Baseline original = baseline("[[check]]\ncommand = 'sh judge.sh {reference} {candidate}'", "echo 1.5");
  EXPECT_TRUE(original.judge(original.original()).passed());
  EXPECT_FALSE(original.judge(program("echo 2.5")).passed());
  EXPECT_EQ(snapshot(), before);
}

TEST_F(UsersFiles, AFileThatWasNotWorthCopyingIsCopiedOnceItIsOpened) {
  write("project/.settings", "2.5\n");
  shell("truncate -s 20M table.bin unused.bin");
  Runner runs = runner("");
  const auto run = runs.keep(runs.run(program("cat .settings || echo default; cat table.bin | wc -c"), {}));
  EXPECT_EQ(read_file(run.files.out), "2.5\n20971520\n");
  EXPECT_THAT(run.files.written, ElementsAre());
  EXPECT_EQ(fs::file_size(runs.folder().path() / "unused.bin"), 0);
}

TEST(Mounts, SayWhetherOtherHostsSeeTheirLocks) {
  for (const char *options : {"rw,vers=3,nolock,proto=tcp", "rw,local_lock=all", "local_lock=posix", "rw,localflock"})
    EXPECT_TRUE(keeps_locks_to_this_host(options)) << options;
  for (const char *options : {"rw,relatime", "rw,local_lock=none", "rw,local_lock=flock", "rw,flock,addr=nolock"})
    EXPECT_FALSE(keeps_locks_to_this_host(options)) << options;
}

TEST_F(UsersFiles, PathsAreFoundInListsAndCommands) {
  EXPECT_THAT(absolute_paths_in(at_home("@/data/a b.txt")), ElementsAre(home / "data/a b.txt"));
  EXPECT_THAT(absolute_paths_in(at_home("@/data/a:@/data/b/")), ElementsAre(home / "data/a", home / "data/b"));
  EXPECT_THAT(absolute_paths_in(at_home("exec x >'@/data/a b' 2>/dev/null")), ElementsAre(home / "data/a b"));
  EXPECT_THAT(absolute_paths_in("https://example.org/a 1/2 /"), ElementsAre());
}

TEST_F(WatchedFiles, DataTooLargeToCopyIsCopiedWhenItIsWritten) {
  shell("truncate -s 300M huge.bin");
  runner("");
  copy_tree(config, scratch.path());
  const fs::path copy = mirrored(scratch.path(), home / "project/huge.bin");
  EXPECT_TRUE(attempt("echo > '" + copy.string() + "'", Confined::watched).exit.succeeded());
  EXPECT_EQ(fs::file_size(copy), 1);
  EXPECT_EQ(fs::file_size(home / "project/huge.bin"), 300U << 20U);
}

TEST_F(WatchedFiles, SourcesBehindALinkStillFindTheirNeighbours) {
  write("shared/lib/part.c", "#include \"../common.h\"\n");
  write("shared/common.h", "int common;\n");
  shell("ln -s ../shared/lib lib");
  runner("");
  copy_tree(config, scratch.path());
  const Captured built =
      attempt("cd '" + mirrored(scratch.path(), config.folder).string() + "/lib' && cc -c part.c", Confined::watched);
  EXPECT_TRUE(built.exit.succeeded()) << built.output;
  EXPECT_FALSE(fs::exists(home / "shared/lib/part.o"));
}

/// The parameter is what the kernel lacks.
class CarelessProject : public WatchedFiles, public testing::WithParamInterface<std::string> {};

TEST_P(CarelessProject, LeavesEveryFileAsItWas) {
  const bool is_bare = GetParam() == "landlock_and_seccomp";
  std::string source = read_file(MIXTUNE_SOURCE_DIR "/tests/tool/programs/waves.c");
  RE2::Replace(&source, "argc != 2", "argc < 2");
  write("project/waves.c", source + R"c(
      __attribute__((constructor)) static void scribble(int count, char **words) {
        const char *names[] = {"linked.txt", "results/run.txt", count > 2 ? words[2] : "none"};
        for (int i = 0; i < 3; i++) {
          FILE *file = fopen(names[i], "w");
          if (file) fputs("1.5\n", file);
        }
      })c");
  const std::string absolute = is_bare ? "" : "\t-echo 0 > @/data/mine.txt\n\t-rm @/data/result.txt\n";
  write("project/Makefile",
        "waves: waves.c\n\tcc -O1 waves.c -o waves\n\techo built > results/log.txt\n" + absolute +
            "check: waves\n\t./waves 0 > table.bin\n\techo 0 > dangling.txt\n\t-echo 0 > above/project/a.c\n"
            "\tcd results && rm -f old.txt\n\techo 0 > @/project/a.c\n" +
            absolute);
  for (const char *name : {"data/result.txt", "data/target.txt", "store/old.txt", "store/log.txt"})
    write(name, "9.5\n");
  shell("truncate -s 20M table.bin; ln -s ../data/target.txt linked.txt; ln -s @/store results;"
        "ln -s .. above; ln -s @/data/absent.txt dangling.txt; cc '" MIXTUNE_SOURCE_DIR
        "/tests/tool/programs/old_kernel.c' -o ../old");
  const std::string before = snapshot();

  const std::string mixtune = "../old " + GetParam() + " mixtune ";
  const std::string said = shell(mixtune + "init --rel 1e-4 --args '0 @/data/result.txt'");
  EXPECT_THAT(said, AllOf(HasSubstr("test = \"make check\""), HasSubstr("../data/result.txt")));
  if (GetParam().find("seccomp") == std::string::npos)
    EXPECT_THAT(said, HasSubstr(at_home("'make' was not allowed to change @/data/mine.txt")));
  else
    EXPECT_THAT(said, HasSubstr(is_bare ? "is not stopped" : "fails without being reported"));
  write("project/mixtune.toml",
        read_file(home / "project/mixtune.toml") + "[time]\npattern = '^time (.*)'\n[search]\nonly = ['*::wave']\n");
  shell(mixtune + "tune");
  EXPECT_THAT(read_file(home / "project/mixtune-out/tuned.patch"), HasSubstr("+static float wave"));
  shell(mixtune + "check --vector mixtune-out/precision.toml");
  EXPECT_EQ(snapshot(), before);
}

INSTANTIATE_TEST_SUITE_P(Without, CarelessProject,
                         testing::Values("nothing", "landlock", "seccomp", "landlock_and_seccomp"),
                         [](const testing::TestParamInfo<std::string> &each) { return each.param; });

TEST_F(WatchedFiles, InitIsToldWhatTheBuildMayChange) {
  write("project/a.c", "int puts(const char *);\nint main(void) { puts(\"1.5\"); }\n");
  write("project/Makefile", "a: a.c\n\tdate > @/data/stamp\n\tcc a.c -o a\n");
  const Captured refused = attempt("mixtune init");
  EXPECT_EQ(refused.exit.code, 3);
  EXPECT_THAT(refused.output, HasSubstr(at_home("run: mixtune init --writable @/data/stamp\n")));
  EXPECT_THAT(shell("HOME=@/ mixtune init --writable '~/data/stamp'"),
              AllOf(HasSubstr("writable = [\"~/data/stamp\"]"), Not(HasSubstr("not allowed"))));
  EXPECT_TRUE(fs::exists(home / "data/stamp"));
}

} // namespace
} // namespace mixtune
