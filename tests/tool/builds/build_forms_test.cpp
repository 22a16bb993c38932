// The forms in which builds call their compilers.
#include "tests/tool/user_folder.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class BuildForms : public UserFolder {
protected:
  /// Outside the project, and with no space in its name.
  const Scratch tools;

  BuildForms() {
    write("shared.h", "#pragma once\nstatic double shared[4];\n");
    write("a.c", "#include \"shared.h\"\nint main(void) {\n#if ON\n  double on = 1;\n#endif\n  return shared[0]; }\n");
  }

  /// What `mixtune` prints, warnings included. The build is given as lines of its table.
  std::string run(const std::string &table, const std::string &arguments = "analyze") {
    write("mixtune.toml", "[build]\n" + table);
    return shell(tools_first() + "'" MIXTUNE_BIN_DIR "/mixtune' " + arguments);
  }

  std::string run_command(const std::string &command, const std::string &more = "") {
    return run("program = 'app'\ncommand = '''" + command + "'''\n" + more);
  }

  [[nodiscard]] std::string tools_first() const { return "PATH=" + tools.path().string() + ":$PATH "; }

  void add_tool(const std::string &name, const std::string &script) {
    write_file(tools.path() / name, "#!/bin/sh\n" + script + "\n");
    std::filesystem::permissions(tools.path() / name, std::filesystem::perms::owner_all);
  }

  static auto is_complete() {
    return AllOf(HasSubstr("shared.h::shared"), HasSubstr("a.c::main::on"), HasSubstr(" 0 pinned"),
                 Not(HasSubstr("warning")));
  }
};

TEST_F(BuildForms, ResponseFilesThatNinjaDeletes) {
  write("b.c", "int b;\n");
  write("build.ninja", "rule run\n command = $tool @$out.rsp\n rspfile = $out.rsp\n rspfile_content = $flags $out $in\n"
                       "tool = cc\nflags = -DON -c -o\nbuild a.o: run a.c\nbuild b.o: run b.c\n"
                       "build lib.a: run a.o b.o\n tool = ar\n flags = rc\nbuild app: run lib.a\n flags = -o\n");
  EXPECT_THAT(run_command("ninja"), is_complete());
}

TEST_F(BuildForms, AProgramLoadsTheLibraryThatWasBuiltWithIt) {
  write("lib/part.c", "double part(void) { return 0.25; }\n");
  write(
      "a.c",
      "#include <stdio.h>\ndouble part(void);\nint main(void) { printf(\"%.9f\", part()); return part() != 0.25; }\n");
  // The user's tree has an old build of it.
  shell("echo 'double part(void) { return 9; }' | cc -shared -xc - -o libpart.so");
  EXPECT_THAT(
      run("program = 'app'\ncommand = 'cc -shared -fPIC lib/part.c -o lib/libpart.so && cc a.c -Llib -lpart -Wl,-rpath,. -o app'\n"
          "[[check]]\nrel = 1e-3",
          "tune --objective model"),
      HasSubstr("unchanged: "));
}

TEST_F(BuildForms, OtherProgramsMayTakeAnyArguments) {
  write("notes", "it's prose");
  EXPECT_THAT(run_command("/bin/echo -c @notes && /bin/echo -o $(seq -s+ 3000) && cc -DON a.c -o app"), is_complete());
}

TEST_F(BuildForms, ABuildThatClearsItsEnvironment) {
  EXPECT_THAT(run_command("env -i PATH=\"$PATH\" sh -c 'cc -DON a.c -o app' "), is_complete());
}

TEST_F(BuildForms, AHeaderThatOnlyIncludePchNames) {
  write("a.c", "int main(void) { double on = 1; return shared[0]; }\n");
  EXPECT_THAT(run_command(MIXTUNE_CLANG " -c -x c-header shared.h -o all.pch && " MIXTUNE_CLANG
                                        " -include-pch all.pch a.c -o app"),
              is_complete());
}

TEST_F(BuildForms, HeadersThatCMakePrecompiles) {
  write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app a.c)\n"
                          "add_compile_definitions(ON)\ntarget_precompile_headers(app PRIVATE shared.h)\n");
  for (const std::string compiler : {MIXTUNE_CLANG, "gcc"})
    EXPECT_THAT(run_command("CC=" + compiler + " cmake -B b && cmake --build b && cp b/app ."), is_complete());
}

TEST_F(BuildForms, LaunchersInACompilationDatabase) {
  write("db.json", R"([{"directory": ")" + top.string() +
                       R"(", "file": "a.c", "command": "distcc ccache cc -DON -c a.c -o a.o"}])");
  add_tool("distcc", "exit 1");
  add_tool("ccache", "exit 1");
  EXPECT_THAT(run_command("cc -c a.c && cc a.o -o app", "compile_commands = 'db.json'"), is_complete());
}

TEST_F(BuildForms, ALauncherThatCompilesOutOfSight) {
  add_tool("remote", "tool=$1; shift; $tool -DON -c a.c -o far.o && mv far.o a.o");
  EXPECT_THAT(run_command("remote cc -DON -c a.c -o a.o && cc a.o -o app"), is_complete());
}

TEST_F(BuildForms, ACompilerOfAnyName) {
  std::filesystem::create_symlink(MIXTUNE_CLANG, tools.path() / "vendor");
  EXPECT_THAT(run_command("vendor -DON -c a.c && vendor a.o -o app"), is_complete());
  EXPECT_THAT(run_command("env A=1 vendor -DON a.c -o app"), is_complete());
}

TEST_F(BuildForms, AProgramThatOnlyLooksLikeACompilerIsNotRunAgain) {
  std::filesystem::create_symlink(MIXTUNE_CLANG, tools.path() / "vendor");
  const std::string log = tools.path() / "log";
  add_tool("lint", "echo lint >> " + log);
  add_tool("wrap", "echo wrap >> " + log + "; vendor -DON \"$@\"");
  EXPECT_THAT(
      run_command("lint -c a.c && wrap -c a.c -o a.o && wrap a.o -o app && lint -c a.c", "writable = ['" + log + "']"),
      is_complete());
  EXPECT_EQ(read_file(log), "lint\nwrap\nwrap\nlint\n");
}

class NvccForms : public BuildForms {
protected:
  std::string toolkit;

  void SetUp() override {
    toolkit = shell("nvcc --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#$ TOP=//p' | tr -d '\\n'");
    if (toolkit.empty()) GTEST_SKIP() << "this needs an nvcc with a toolkit folder of its own";
    write("a.cu", "#include <shared.h>\n__global__ void k() {\n#if A == 1 && B == 2\n  double on = 1;\n#endif\n}\n"
                  "int main() { memset(shared, 0, sizeof shared); }\n");
  }

  /// An nvcc with these settings, beside a folder of headers that lacks cuRAND's.
  std::string other_nvcc(const std::string &profile) {
    shell("cd " + tools.path().string() + " && T='" + toolkit + "' && mkdir bin include && cp \"$T/bin/nvcc\" bin && " +
          "ln -s \"$T\"/include/* include && rm -f include/curand*");
    write_file(tools.path() / "bin/nvcc.profile",
               "CICC_PATH = " + toolkit + "/nvvm/bin\nNVVMIR_LIBRARY_DIR = " + toolkit + "/nvvm/libdevice\nPATH += " +
                   toolkit + "/bin:" + toolkit + "/nvvm/bin:\nLIBRARIES = -L" + toolkit + "/lib64\n" + profile);
    return "sources = ['a.cu']\nflags = ['-I.', '-DA=1,B=2']\ncompiler = '" + (tools.path() / "bin/nvcc").string() +
           "'";
  }

  static auto reads_the_kernel() { return AllOf(HasSubstr("a.cu::k::on"), Not(HasSubstr("warning"))); }
};

TEST_F(NvccForms, OnOneCompileLine) {
  EXPECT_THAT(run("sources = ['a.cu']\nflags = ['-isystem=" + top.string() +
                  "', '--define-macro', 'A=1', '-Xcompiler=-DB=2', '-std', 'c++17', '--threads', '4', '-ftz', 'true', "
                  "'-Werror', 'reorder', '--compiler-options', '-O1']"),
              reads_the_kernel());
}

TEST_F(NvccForms, InABuild) {
  EXPECT_THAT(run_command("nvcc -I=. --include-path /usr/share -DA=1,B=2 -t 2 --compile a.cu --output-file=k.o && "
                          "nvcc k.o --library m -o=app"),
              reads_the_kernel());
}

TEST_F(NvccForms, AToolkitWithoutCurand) {
  EXPECT_THAT(run(other_nvcc("TOP = $(_HERE_)/..\nINCLUDES = -I$(TOP)/include -I$(TOP)/include/cccl\n")),
              reads_the_kernel());
}

TEST_F(NvccForms, AnNvccThatNamesNoToolkit) {
  const std::string table = other_nvcc("");
  // On Debian, the host compiler finds the headers by itself.
  const std::string headers = tools.path() / "include";
  add_tool("gcc", "PATH=${PATH#*" + tools.path().string() + ":} exec gcc \"$@\" -idirafter " + headers +
                      " -idirafter " + headers + "/cccl");
  EXPECT_THAT(run(table), reads_the_kernel());
}

} // namespace
} // namespace mixtune
