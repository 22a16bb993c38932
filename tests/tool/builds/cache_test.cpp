// What lasts from one command to the next, and that it never outlives what it was made from.
#include "tests/tool/user_folder.h"
#include "tool/build/workspace.h"

#include <future>
#include <sstream>

namespace mixtune {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Each run of the assembler leaves a symbol with its process id, so an object shows which run made it.
class Cache : public UserFolder {
protected:
  const Scratch outside;
  const std::string tools = outside.path();
  std::map<std::string, std::string> stamps;
  std::vector<std::string> compiled; ///< The sources that the last look found with a new stamp.

  Cache() {
    write_assembler("");
    write_file(outside.path() / "far.h", "#define FAR 1\n");
    write("include/near.h", "#define NEAR 2\n");
    write("main.c", "#include <far.h>\n#include <stdio.h>\nint part(void);\n"
                    "int main(void) { printf(\"%d%d\", FAR, part()); }\n");
    write("part.c", "#include <near.h>\nint part(void) { return NEAR; }\n");
    write_makefile("");
  }

  void write_assembler(const std::string &more) const {
    write_file(outside.path() / "as", "#!/bin/sh\n" + more + "\nexec as \"$@\" --defsym stamp_$$=1\n");
    fs::permissions(outside.path() / "as", fs::perms::owner_all);
  }

  void write_makefile(const std::string &flags) const {
    write("Makefile",
          "CFLAGS = -B" + tools + " -Ifirst -Iinclude -I" + tools + " " + flags +
              "\napp: main.o part.o\n\t$(CC) $^ -o $@\n%.o: %.c\n\t$(CC) $(CFLAGS) -c \"$(PWD)/$<\" -o $@\n");
  }

  Config by_make(const std::string &more = "") {
    return configure("[build]\ncommand = 'make'\nprogram = 'app'\n" + more);
  }

  /// What the program prints.
  std::string look_at(const Built &built) {
    if (!built.succeeded()) return built.log;
    std::istringstream symbols(capture({.arguments = {"nm", "-ap", built.program}}).output);
    compiled.clear();
    for (std::string word, source; symbols >> word;) {
      if (word.ends_with(".c")) source = word;
      if (word.starts_with("stamp_") && std::exchange(stamps[source], word) != word) compiled.push_back(source);
    }
    return capture({.arguments = {built.program}}).output;
  }

  /// As a new command would.
  std::string build_anew(const Config &config) { return look_at(Workspace(config).builder().original()); }
  std::string build_anew() { return build_anew(by_make()); }

  [[nodiscard]] int kept_runs() const { return std::stoi(shell("find mixtune-out/cache -mindepth 2 -type f | wc -l")); }
};

TEST_F(Cache, ServesLaterCommandsAndEveryLane) {
  write_makefile("-g -MMD");
  const Config config = by_make();
  const std::string before = snapshot();
  EXPECT_EQ(build_anew(config), "12");
  EXPECT_THAT(compiled, ElementsAre("main.c", "part.c"));
  Workspace workspace(config);
  Builder &builder = workspace.builder();
  EXPECT_EQ(look_at(builder.original()), "12");
  EXPECT_THAT(compiled, IsEmpty());
  EXPECT_GT(builder.seconds_saved(), 0);
  const Built candidate = builder.build(0, {{"include/near.h", "#define NEAR 3\n"}});
  EXPECT_EQ(look_at(candidate), "13");
  EXPECT_THAT(compiled, ElementsAre("part.c"));
  EXPECT_THAT(read_file(candidate.program.parent_path() / "main.d"), HasSubstr("/lane-0/"));
  EXPECT_EQ(look_at(builder.build_clean([](const fs::path &) {})), "12");
  EXPECT_THAT(compiled, ElementsAre("main.c", "part.c"));
  EXPECT_EQ(snapshot(), before);
  EXPECT_EQ(shell("git init -q && git status --short mixtune-out"), "");
}

TEST_F(Cache, ServesOneCompileLine) {
  const Config config =
      configure("[build]\nsources = ['*.c']\nflags = ['-B" + tools + "', '-Iinclude', '-I" + tools + "']");
  build_anew(config);
  write("include/near.h", "#define NEAR 4\n");
  EXPECT_EQ(build_anew(config), "14");
  EXPECT_THAT(compiled, ElementsAre("part.c"));
}

TEST_F(Cache, FollowsFilesThatChangeAppearOrGo) {
  build_anew();
  // With its size and its date.
  const fs::file_time_type date = fs::last_write_time(outside.path() / "far.h");
  write_file(outside.path() / "far.h", "#define FAR 5\n");
  fs::last_write_time(outside.path() / "far.h", date);
  EXPECT_EQ(build_anew(), "52");
  EXPECT_THAT(compiled, ElementsAre("main.c"));
  write("first/near.h", "#define NEAR 6\n");
  EXPECT_EQ(build_anew(), "56");
  fs::remove(top / "first/near.h");
  EXPECT_EQ(build_anew(), "52");
  fs::remove(top / "include/near.h");
  EXPECT_THAT(error_of([&] { build_anew(); }), HasSubstr("near.h"));
}

TEST_F(Cache, FollowsFlagsEnvironmentAndTools) {
  write(
      "part.c",
      "#if __has_include(<more.h>)\n#define N 8\n#elif !defined N\n#define N 2\n#endif\nint part(void) { return N; }\n");
  EXPECT_EQ(build_anew(), "12");
  write_makefile("-DN=7");
  EXPECT_EQ(build_anew(), "17");
  write_makefile("");
  write("more/more.h", "");
  EXPECT_EQ(build_anew(configure("[build]\ncommand = 'C_INCLUDE_PATH=more make'\nprogram = 'app'")), "18");
  EXPECT_EQ(build_anew(), "12");
  write_assembler("# a new version");
  build_anew();
  EXPECT_THAT(compiled, ElementsAre("main.c", "part.c"));
}

TEST_F(Cache, KeepsNothingThatDependsOnTheTimeOrOnTheCopysPath) {
  write("main.c", "#include <stdio.h>\nint main(void) { puts(HERE); }\n");
  write("part.c", "const char *when = __TIME__;\n");
  write("Makefile",
        "CFLAGS = -B" + tools + " -O2\napp: main.o part.o\n\t$(CC) $^ -o $@\nmain.o: CFLAGS += '-DHERE=\"$(PWD)\"'\n");
  const std::string first = build_anew();
  EXPECT_NE(build_anew(), first);
  EXPECT_THAT(compiled, ElementsAre("main.c", "part.c"));
}

TEST_F(Cache, KeepsNoCompilationThatHasOtherEffects) {
  write_assembler("echo once >> " + tools + "/log");
  build_anew();
  build_anew();
  EXPECT_EQ(read_file(outside.path() / "log"), "once\nonce\nonce\nonce\n");
}

TEST_F(Cache, KeepsNoCompilationWhoseInputChangesMeanwhile) {
  write_assembler("while [ -e " + tools + "/hold ]; do : > " + tools + "/waiting; sleep 0.01; done");
  write_file(outside.path() / "hold", "");
  auto first = std::async(std::launch::async, [&] { return build_anew(); });
  shell("while [ ! -e " + tools + "/waiting ]; do sleep 0.01; done; cd " + tools +
        "; echo '#define FAR 9' > far.h; rm hold");
  EXPECT_EQ(first.get(), "12");
  EXPECT_EQ(build_anew(), "92");
}

TEST_F(Cache, BearsDamageAndCommandsAtOnce) {
  const Config config = by_make();
  const auto build = [&] { return capture({.arguments = {Workspace(config).builder().original().program}}).output; };
  auto other = std::async(std::launch::async, build);
  EXPECT_EQ(build(), "12");
  EXPECT_EQ(other.get(), "12");
  shell("for run in mixtune-out/cache/*/*; do cp $run $run.killed; truncate -s -100 $run; done");
  EXPECT_EQ(build_anew(config), "12");
}

TEST_F(Cache, DropsWhatWasUsedLongestAgo) {
  const Config config = by_make();
  build_anew(config);
  write("include/near.h", "#define NEAR 3\n");
  shell("touch -d yesterday mixtune-out/cache/*/* && echo mine > mixtune-out/cache/notes");
  build_anew(config);
  ASSERT_EQ(kept_runs(), 3);
  BuildCache(config).trim(std::stoul(shell("cat mixtune-out/cache/*/* | wc -c")) - 1);
  EXPECT_EQ(kept_runs(), 2);
  build_anew(config);
  EXPECT_THAT(compiled, IsEmpty());
  BuildCache(config).trim(0);
  EXPECT_EQ(shell("LC_ALL=C ls mixtune-out/cache"), "CACHEDIR.TAG\nnotes\n");
}

TEST_F(Cache, IsAskedTheSameInWhateverOrderTheBuildCompiles) {
  const Config config = configure("[build]\ncommand = 'make part.o app'\nprogram = 'app'");
  EXPECT_THAT(Workspace(config).builder().recipe().commands.at(0).file, testing::EndsWith("main.c"));
}

#ifdef MIXTUNE_HAS_ANALYZER
TEST_F(Cache, KeepsTheAnalysisWhileAllThatItReadStays) {
  write("part.c",
        "#include <far.h>\n#if FAR == 1\ndouble one;\n#else\ndouble two;\n#endif\nint part(void) { return 0; }\n");
  by_make();
  const std::string analyze = "'" MIXTUNE_BIN_DIR "/mixtune' analyze";
  shell("MIXTUNE_CACHE=off " + analyze + " && MIXTUNE_CACHE=" + tools + " " + analyze + " && ls " + tools +
        "/mixtune-cache");
  EXPECT_FALSE(fs::exists(top / "mixtune-out"));
  const std::string first = shell(analyze);
  EXPECT_THAT(first, HasSubstr("part.c::one"));
  EXPECT_EQ(kept_runs(), 3);
  EXPECT_EQ(shell(analyze), first);
  EXPECT_EQ(kept_runs(), 3);
  write_file(outside.path() / "far.h", "#define FAR 2\n");
  EXPECT_THAT(shell(analyze), testing::AllOf(HasSubstr("part.c::two"), Not(HasSubstr("part.c::one"))));
}
#endif

} // namespace
} // namespace mixtune
