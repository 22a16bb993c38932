// Builds that copy or preprocess their sources first, and the builds of other configurations.
#include "tests/tool/user_folder.h"
#include "tool/build/builders/dependencies.h"
#include "tool/build/compiler/compiler.h"
#include "tool/build/workspace.h"

namespace mixtune {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Staging : public UserFolder {
protected:
  Config config;
  std::optional<Workspace> workspace;

  Staging() {
    write("v.h", "#define V 1\n");
    write("p.c", "#include \"v.h\"\n#include <stdio.h>\ndouble x;\nint main(void) { printf(\"%d\", V); }\n");
  }

  Builder &start(const std::string &makefile, const std::string &more = "") {
    write("Makefile", makefile);
    config = configure("[build]\ncommand = 'make'\nprogram = 'p'\n" + more);
    return workspace.emplace(config).builder();
  }

  /// The files of the project that the commands read, by their real paths.
  static std::set<std::string> files_read(Recipe recipe, const std::vector<CompileCommand> &commands) {
    recipe.commands = commands;
    recipe.tree.clear();
    std::set<std::string> files;
    for (Dependencies &each : find_dependencies(recipe, 1)) files.merge(each.editable);
    return files;
  }

  static std::set<std::string> files_read(const Recipe &recipe) { return files_read(recipe, recipe.commands); }

  static std::string printed_by(const Built &built) {
    return built.succeeded() ? capture({.arguments = {built.program}}).output : built.log;
  }

  void expect_origins(const std::string &makefile) {
    SCOPED_TRACE(makefile);
    Builder &builder = start(makefile);
    EXPECT_THAT(files_read(builder.recipe()), ElementsAre("p.c", "v.h"));
    for (const std::string value : {"2", "3"})
      EXPECT_EQ(printed_by(builder.build(0, {{"v.h", "#define V " + value + "\n"}})), value);
    EXPECT_EQ(printed_by(builder.build_clean([](const fs::path &root) { write_file(root / "v.h", "#define V 4\n"); })),
              "4");
    EXPECT_THAT(files_read(builder.clean_recipe()), ElementsAre("p.c", "v.h"));
  }
};

const std::string copying = "p: p.c\n\tmkdir -p Obj && cp -p p.c v.h Obj/\n\tcd Obj && $(CC) p.c -o ../p\n";

TEST_F(Staging, CopiesLeadToTheirOriginsAndNotToTheirTwins) {
  shell("mkdir old && cp p.c v.h old");
  expect_origins(copying);
  expect_origins(
      "p: Obj/main.o\n\t$(CC) $^ -o $@\nObj/main.c:\n\tmkdir Obj\n\tinstall -m 444 v.h Obj\n\tcat p.c > $@\n");
}

TEST_F(Staging, CopiesThatTheUsersOwnBuildHasLeftAreNoOrigins) {
  shell("touch -d yesterday p.c v.h && mkdir Obj && cp p.c v.h Obj");
  expect_origins("p: Obj/p.c Obj/v.h\n\t$(CC) $< -o $@\nObj/%: %\n\tcp $< $@\n");
}

TEST_F(Staging, AFileThatOnlyEqualsAnotherIsNoCopyOfIt) {
  write("expected/v.h", "#define V 1\n");
  fs::remove(top / "v.h");
  EXPECT_THAT(files_read(start("p:\n\techo '#define V 1' > v.h\n\t$(CC) p.c -o p\n").recipe()),
              ElementsAre("p.c", "v.h"));
}

TEST_F(Staging, PreprocessedTextLeadsToItsSource) {
  expect_origins("p: p.o\np.o: p.c\n\t$(CC) -E p.c > p.2.c\n\t$(CC) -O2 -c p.2.c -o p.o\n");
  expect_origins(
      "p: Obj/q.o\n\t$(CC) $^ -o $@\nObj/q.o:\n\tmkdir -p Obj && cpp -P p.c Obj/q.i\n\tcd Obj && $(CC) -c q.i\n");
  expect_origins("MAKEFLAGS += -r\np: p.o\n\t$(CC) $^ -o $@\n%.o: %.i\n\t$(CC) -c $<\n%.i: %.c\n\t$(CC) -E $< -o $@\n");
}

TEST_F(Staging, PreprocessedTextStaysGeneratedIfItsSourceWouldMeanAnotherThing) {
  EXPECT_THAT(files_read(start("p:\n\t$(CC) -E p.c | sed s/double/float/ > q.c\n\t$(CC) q.c -o p\n").recipe()),
              ElementsAre("q.c"));
  write("v.h", "#ifndef V\n#define V 1\n#endif\n");
  EXPECT_THAT(files_read(start("p:\n\t$(CC) -E p.c > q.c\n\t$(CC) -DV=2 q.c -o p\n").recipe()), ElementsAre("q.c"));
}

TEST_F(Staging, AMacroMayExpandToAPragma) {
  write("v.h", "#define PACKED #pragma pack(1)\n");
  write(
      "p.c",
      "#include \"v.h\"\nPACKED\nstruct s { char c; int i; };\n_Static_assert(sizeof(struct s) == 5, \"\");\nint main(void) {}\n");
  const Recipe &recipe =
      start("p:\n\tmkdir Obj && cp p.c v.h Obj\n\tcd Obj && $(CC) -E p.c > q.c && $(CC) q.c -o ../p\n").recipe();
  EXPECT_THAT(files_read(recipe), AllOf(Contains("p.c"), Contains("v.h")));
  EXPECT_TRUE(run_compiler(recipe.commands.at(0), {"-fsyntax-only"}).exit.succeeded());
  EXPECT_THAT(files_read(start("p:\n\t$(CC) -E p.c > q.c && $(CC) q.c -o p\n").recipe()), ElementsAre("q.c"));
}

#ifdef MIXTUNE_HAS_ANALYZER
TEST_F(Staging, ThePatchIsForTheOrigin) {
  start(copying);
  EXPECT_THAT(shell("'" MIXTUNE_BIN_DIR "/mixtune' apply --uniform fp32"),
              AllOf(HasSubstr("+++ b/p.c"), HasSubstr("+float x;"), Not(HasSubstr("Obj"))));
}
#endif

TEST_F(Staging, NamedConfigurationsReadTheMainCopyAndWhatTheyGenerate) {
  fs::remove(top / "v.h");
  write("mpi.c", "int ranks;\n");
  Builder &builder =
      start("V = 1\nNAME = p\nall:\n\techo '#define V $(V)' > v.h\n\t$(CC) -DWAY=$(V) p.c $(MORE) -o $(NAME)\n",
            "[[build.also]]\nflags = ['-DA', '-DB']\n"
            "[[build.also]]\ncommand = 'make V=2 MORE=mpi.c NAME=q'\nprogram = 'q'\n");
  const std::vector<Configuration> &all = workspace->named_configurations();
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[0].name, "-DA -DB");
  EXPECT_THAT(all[0].flags, ElementsAre("-DA", "-DB"));
  EXPECT_THAT(all[0].commands, IsEmpty());
  EXPECT_EQ(all[1].name, "make V=2 MORE=mpi.c NAME=q");
  EXPECT_THAT(all[1].commands.at(0).arguments, Contains("-DWAY=2"));
  EXPECT_THAT(files_read(builder.recipe(), all[1].commands), ElementsAre(testing::EndsWith("/v.h"), "mpi.c", "p.c"));
  EXPECT_THAT(run_compiler(all[1].commands[0], {"-E", "-dM"}).output, HasSubstr("#define V 2"));
  EXPECT_EQ(printed_by(builder.build(0, {})), "1");
}

TEST_F(Staging, ANamedConfigurationThatFailsSaysWhere) {
  start(copying, "[[build.also]]\ncommand = 'make mpi'\n");
  EXPECT_THAT(error_of([&] { workspace->named_configurations(); }),
              AllOf(testing::StartsWith("3 "), HasSubstr("mixtune.toml:4: error: in this configuration"),
                    HasSubstr("No rule to make target")));
}

} // namespace
} // namespace mixtune
