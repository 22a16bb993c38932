#include "tests/tool/user_folder.h"
#include "tool/build/builders/builder.h"

namespace mixtune {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

/// A program that prints a macro from a header, as two of its three sources see it.
class Builds : public UserFolder {
protected:
  const Scratch work;
  Config config;
  std::unique_ptr<Builder> builder;

  Builds() {
    write("include/value.h", "#define VALUE 1\n");
    write("src/main.c", "#include \"value.h\"\n#include <stdio.h>\nint part(void), other(void);\n"
                        "int main(void) { printf(\"%d%d%d\", VALUE, part(), other()); }\n");
    write("src/part.c", "#include \"../include/value.h\"\nint part(void) { return VALUE; }\n");
    write("src/other.c", "int other(void) { return 0; }\n");
  }

  void start(const std::string &table, const std::string &name = "mixtune.toml") {
    config = configure("[build]\n" + table, name);
    fs::remove_all(work.path() / "build");
    builder = make_builder(config, work.path() / "build");
  }

  static std::string output_of(const Built &built) {
    return built.succeeded() ? capture({.arguments = {built.program}}).output : "failed: " + built.log;
  }

  /// Edits take effect, are undone again, and leave the original and the user's files as they were.
  void expect_faithful_builds(const std::string &header = "include/value.h") {
    const std::string before = snapshot();
    EXPECT_EQ(output_of(builder->original()), "110");
    EXPECT_EQ(output_of(builder->build(0, {{header, "#define VALUE 2\n"}})), "220");
    EXPECT_THAT(output_of(builder->build(0, {{header, "#error broken\n"}})), HasSubstr("broken"));
    EXPECT_EQ(output_of(builder->build(0, {{"src/other.c", "int other(void) { return 7; }\n"}})), "117");
    EXPECT_EQ(
        output_of(builder->build_clean([&](const fs::path &root) { write_file(root / header, "#define VALUE 3"); })),
        "330");
    EXPECT_EQ(output_of(builder->original()), "110");
    EXPECT_EQ(snapshot(), before);
  }

  std::vector<std::string> analysed_files() {
    std::vector<std::string> names;
    for (const CompileCommand &command : builder->recipe().commands) names.push_back(fs::path(command.file).filename());
    std::ranges::sort(names);
    return names;
  }
};

const std::string compile_line = "sources = ['src/*.c']\nflags = ['-Iinclude']\n";
const std::string by_make = "command = 'make'\nprogram = 'app'\n";

// It knows nothing of the header.
const std::string careless_makefile = "CFLAGS = -Iinclude -fno-tree-pre\n"
                                      "app: src/main.o src/part.o src/other.o\n\t$(CC) $^ -o $@ -lm\n";

const std::string cmake_lists = R"(cmake_minimum_required(VERSION 3.16)
project(app C)
include_directories(include)
add_library(parts SHARED src/part.c src/other.c)
add_executable(app src/main.c)
target_link_libraries(app parts)
)";

TEST_F(Builds, ByOneCompileLine) {
  start(compile_line);
  expect_faithful_builds();
}

TEST_F(Builds, FromOutsideTheFolderAndByAbsolutePaths) {
  start("sources = ['../src/main.c', '" + (top / "src/part.c").string() + "', '../src/other.c']\nflags = ['-I" +
            (top / "include").string() + "', '-MMD', '-o', 'mine']",
        "tuning/mixtune.toml");
  expect_faithful_builds();
}

TEST_F(Builds, ThroughALinkedHeaderFolder) {
  shell("mv include real && ln -s real include");
  start(compile_line);
  expect_faithful_builds("real/value.h");
}

TEST_F(Builds, CompileOnlyWhatAnEditReaches) {
  const fs::path log = work.path() / "log";
  write("logging-cc", "#!/bin/sh\necho \"$*\" >> " + log.string() + "\nexec cc \"$@\"\n");
  shell("chmod +x logging-cc");
  start(compile_line + "compiler = './logging-cc'");
  builder->original();
  fs::remove(log);
  const Edits edits{{"include/value.h", "#define VALUE 2\n"}};
  builder->build(0, edits);
  builder->build(1, edits);
  EXPECT_EQ(shell("grep -o 'src/[a-z]*.c' " + log.string() + " | sort"), "src/main.c\nsrc/part.c\n");
}

TEST_F(Builds, ThatDifferOnlyInTextHaveOneFingerprint) {
  start("sources = ['src/*.c']\nflags = ['-Iinclude', '-g']");
  const std::string original = builder->original().fingerprint;
  EXPECT_EQ(builder->build(0, {{"include/value.h", "\n#define VALUE (2 - 1)\n"}}).fingerprint, original);
  EXPECT_NE(builder->build(0, {{"include/value.h", "#define VALUE 2\n"}}).fingerprint, original);
}

TEST_F(Builds, HaveAnIdentityThatFollowsSourcesAndFlags) {
  const auto identity = [&](const std::string &table) {
    start(table);
    return builder->identity();
  };
  const std::string first = identity(compile_line);
  EXPECT_EQ(identity(compile_line), first);
  EXPECT_NE(identity("sources = ['src/*.c']\nflags = ['-Iinclude', '-DX']"), first);
  write("include/value.h", "#define VALUE 1 // one\n");
  EXPECT_NE(identity(compile_line), first);
}

TEST_F(Builds, ByAMakefileWithStaleObjectsAndNoHeaderDependencies) {
  write("Makefile", careless_makefile);
  shell("make CFLAGS='-Iinclude -Dreturn=return-' && touch src/*.o app");
  start(by_make);
  expect_faithful_builds();
  EXPECT_THAT(builder->recipe().link.arguments, ElementsAre("-lm"));
}

TEST_F(Builds, ByMakeAndByCMakeCompileOnlyWhatAnEditReaches) {
  write("Makefile", careless_makefile);
  write("CMakeLists.txt", cmake_lists);
  for (const std::string &table :
       {by_make, std::string("command = 'cmake -B build && cmake --build build'\nprogram = 'build/app'")}) {
    start(table);
    builder->original();
    builder->build(0, {{"include/value.h", "#define VALUE 2\n"}});
    const Built built = builder->build(0, {{"include/value.h", "#define VALUE 3\n"}});
    EXPECT_EQ(output_of(built), "330");
    EXPECT_THAT(built.log, testing::AllOf(HasSubstr("part.c"), testing::Not(HasSubstr("other.c"))));
  }
}

TEST_F(Builds, ByAMakefileThatKeepsAStalePrecompiledHeader) {
  write("include/all.h", "#include \"value.h\"\n");
  write("src/main.c", "#include <stdio.h>\nint part(void), other(void);\n"
                      "int main(void) { printf(\"%d%d%d\", VALUE, part(), other()); }\n");
  write("Makefile", careless_makefile + "src/main.o: src/main.c include/all.h.gch\n"
                                        "\t$(CC) -include include/all.h -c $< -o $@\n"
                                        "include/all.h.gch:\n\t$(CC) include/all.h\n");
  start(by_make);
  expect_faithful_builds();
}

TEST_F(Builds, ByAMakefileThatNamesTheUsersFolder) {
  write("Makefile", "app:\n\tcd '" + top.string() + "' && $(CC) -Iinclude src/*.c -o \"$(PWD)/app\"\n");
  start(by_make);
  expect_faithful_builds();
}

TEST_F(Builds, WithAGeneratorLeaveItOutOfTheProgram) {
  write("sys/gen.c", "#include <stdio.h>\nint main(void) { puts(\"#define ZERO 0\"); }\n");
  write("src/other.c", "#include \"made.h\"\nint other(void) { return ZERO; }\n");
  write("Makefile", "all:\n\tcd sys && $(CC) gen.c -o gen\n\t$(MAKE) -C src\n\tmkdir -p bin && cp src/app bin/\n");
  write("src/Makefile", "CFLAGS = -I../include\napp: main.o libparts.a\n\t$(CC) main.o -L. -lparts -o $@\n"
                        "libparts.a: part.o other.o\n\tar rcs $@ $^\nother.o: made.h\nmade.h:\n\t../sys/gen > $@\n");
  start("command = 'make'\nprogram = 'bin/app'");
  expect_faithful_builds();
  EXPECT_THAT(analysed_files(), ElementsAre("main.c", "other.c", "part.c"));
}

TEST_F(Builds, ByCMakeFromAnExistingCacheWithASharedLibrary) {
  write("CMakeLists.txt", cmake_lists);
  shell("cmake -B build -G Ninja -DCMAKE_C_FLAGS=-DMY_OPTION -DCMAKE_EXPORT_COMPILE_COMMANDS=ON && ninja -C build");
  start("command = 'cmake --build build'\nprogram = 'build/app'\ncompile_commands = 'build/compile_commands.json'");
  expect_faithful_builds();
  EXPECT_THAT(builder->recipe().commands.at(0).arguments, testing::Contains("-DMY_OPTION"));
  EXPECT_NE(builder->build(0, {{"src/other.c", "int other(void) { return 8; }\n"}}).fingerprint,
            builder->original().fingerprint);
}

TEST_F(Builds, ByCMakeLeaveItsCompilerTestsOut) {
  write("CMakeLists.txt", cmake_lists);
  start("command = 'cmake -B build && cmake --build build'\nprogram = 'build/app'");
  EXPECT_THAT(analysed_files(), ElementsAre("main.c", "other.c", "part.c"));
}

/// The kernel is never launched, so no GPU is needed.
class CudaBuilds : public Builds {
protected:
  void SetUp() override {
    if (!run_process({.arguments = {"nvcc", "--version"}}).succeeded()) GTEST_SKIP() << "nvcc is not in PATH";
    fs::remove(top / "src/part.c");
    write("src/part.cu", "#include \"value.h\"\n__global__ void fill(int *out) { *out = VALUE + DEVICE; }\n"
                         "extern \"C\" int part(void) { return VALUE; }\n");
  }

  void expect_cuda_builds() {
    EXPECT_THAT(analysed_files(), ElementsAre("main.c", "other.c", "part.cu"));
    EXPECT_EQ(output_of(builder->original()), "110");
    EXPECT_EQ(output_of(builder->build(0, {{"include/value.h", "#define VALUE 2\n"}})), "220");
  }
};

TEST_F(CudaBuilds, ByOneCompileLineWithNvccsOwnFlags) {
  start(
      "sources = ['src/*']\nflags = ['-Iinclude', '-DDEVICE=0', '-arch', 'sm_80', '-lineinfo', '-Xcompiler', '-Wall']");
  expect_cuda_builds();
}

TEST_F(CudaBuilds, ByAMakefileLeaveOutWhatNvccRuns) {
  write("Makefile", "CFLAGS = -Iinclude\napp: src/main.o src/other.o part.o\n\tnvcc $^ -o $@\n"
                    "part.o: src/part.cu\n\tnvcc --options-file flags.rsp -dc $< -o $@\n");
  write("flags.rsp", "-Iinclude -DDEVICE=0");
  start(by_make);
  expect_cuda_builds();
  EXPECT_THAT(builder->recipe().commands.back().arguments, testing::Contains("-DDEVICE=0"));
}

TEST_F(Builds, ThatGoWrongSayWhy) {
  const auto failure = [&](const std::string &table) {
    return error_of([&] {
      start(table);
      builder->original();
    });
  };
  write("Makefile", careless_makefile);
  EXPECT_THAT(failure("sources = ['src/*.c']"), testing::AllOf(testing::StartsWith("3 "), HasSubstr("value.h")));
  EXPECT_THAT(failure("sources = ['src/main.c']\nflags = ['-Iinclude']"), HasSubstr("name every source file"));
  EXPECT_THAT(failure(compile_line + "compiler = 'no-such-cc'"), HasSubstr("'no-such-cc' could not be started"));
  EXPECT_THAT(failure("command = 'make nothing'\nprogram = 'app'"), HasSubstr("No rule to make target"));
  EXPECT_THAT(failure("command = 'make'\nprogram = 'other'"), HasSubstr("did not make 'other'"));
  EXPECT_THAT(failure("command = 'cp /bin/true app'\nprogram = 'app'"), HasSubstr("compiled no C or C++ file"));
  EXPECT_THAT(failure("command = 'make'\nprogram = '../app'"), HasSubstr("lies outside the tree"));
}

} // namespace
} // namespace mixtune
