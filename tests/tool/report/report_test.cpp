#include "support/error.h"
#include "support/files.h"
#include "support/process/process.h"
#include "support/process/scratch.h"
#include "support/text.h"
#include "tests/tool/report/sample_outcome.h"
#include "tool/report/reports.h"
#include "tool/report/stored/precision_file.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace mixtune {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Reports : public testing::Test {
protected:
  Vector read_vector(const std::string &text) {
    write_file(folder / "p.toml", text);
    return read_precision_file(outcome.model, folder / "p.toml");
  }

  std::string vector_error(const std::string &text) {
    try {
      read_vector(text);
    } catch (const Error &error) {
      EXPECT_EQ(error.status(), Status::usage);
      return error.message();
    }
    return "no error";
  }

  static std::string line(const std::string &id, const std::string &format = "fp32") {
    return "'a.c::" + id + "' = { original = 'fp64', format = '" + format + "' }\n";
  }

  std::string written(const std::string &name) {
    write_reports(outcome, folder);
    return read_file(folder / name);
  }

  Scratch scratch;
  const std::filesystem::path folder = scratch.path();
  Outcome outcome = sample_outcome(12);
  const std::string head = "format = 1\n[variables]\n";
};

TEST_F(Reports, VectorSurvivesItsFile) {
  outcome = sample_outcome(12, "it's \"odd\"\\\t.c");
  EXPECT_THAT(written("precision.toml"), Not(HasSubstr("compute")));
  outcome.vector.back() = Format::fp64;
  const std::string text = written("precision.toml");
  EXPECT_THAT(text, HasSubstr(R"(compute#1" = { original = "follow", format = "fp64" })"));
  EXPECT_EQ(read_vector(text), outcome.vector);
  const Vector original = original_vector(outcome.model);
  EXPECT_EQ(read_vector(to_precision_file(outcome.model, original)), original);
}

TEST_F(Reports, OneLineSetsAllThatAreTied) {
  EXPECT_EQ(read_vector("\xEF\xBB\xBF"
                        "format = 1\r\n[variables]\r\n" +
                        line("main::v1"))[0],
            Format::fp32);
}

TEST_F(Reports, EachMistakeInAVectorHasItsLine) {
  EXPECT_THAT(vector_error(head + line("main::v0") + line("main::old")),
              HasSubstr("p.toml:4: error: unknown id 'a.c::main::old'; did you mean 'a.c::main::v1'?"));
  EXPECT_THAT(vector_error(head + line("main::v2")),
              HasSubstr("is pinned to fp64: its bytes are passed to send() (a.c:1)"));
  EXPECT_THAT(vector_error(head + line("main::v0") + line("main::v1", "fp64")), HasSubstr("tied to 'a.c::main::v0'"));
  EXPECT_THAT(vector_error(head + line("main::v0", "float")), HasSubstr("p.toml:3: error: 'format' must be \"fp64\""));
  EXPECT_THAT(vector_error(head + line("main::v0", "follow")), HasSubstr("only a statement"));
  EXPECT_THAT(vector_error(head + "x = 'fp32'"), HasSubstr("must have its original"));
  EXPECT_THAT(vector_error(head + "x = {"), HasSubstr("p.toml:3"));
  EXPECT_THAT(vector_error("format = 2"), HasSubstr("of format 2, from a newer mixtune"));
  EXPECT_THAT(vector_error(""), HasSubstr("not a precision vector"));
  EXPECT_THAT(vector_error("format = 1\n[variable]"), HasSubstr("did you mean 'variables'"));
}

TEST_F(Reports, AnIdMeansTheCopyOnceThereIsOne) {
  outcome.model.variables[VariableId(4)] = {
      .id = "a.c::main_fp32::v0", .name = "v0", .scope = "main_fp32", .unit = UnitId(2)};
  const Vector copy = read_vector(head + line("main::v0"));
  EXPECT_EQ(copy[0], Format::fp64);
  EXPECT_EQ(copy[2], Format::fp32);
  EXPECT_EQ(read_vector(to_precision_file(outcome.model, outcome.vector)), outcome.vector);
}

TEST_F(Reports, JsonKeepsTheContract) {
  outcome.checks[1].comparison.error = HUGE_VAL;
  const json report = json::parse(written("report.json"));
  EXPECT_EQ(report["format"], 1);
  EXPECT_EQ(report["outcome"], "tuned");
  EXPECT_EQ(report["speedup"], json::parse(R"({"median": 1.9, "low": 1.8, "high": 2.0})"));
  EXPECT_EQ(report["checks"][0]["error"], 5e-8);
  EXPECT_TRUE(report["checks"][1]["error"].is_null());
  EXPECT_EQ(report["search"]["executed"], 5);
  ASSERT_EQ(report["variables"].size(), 12);
  EXPECT_EQ(report["variables"][0]["format"], "fp32");
  EXPECT_TRUE(report["variables"][0]["pinned"].is_null());
  EXPECT_EQ(report["variables"][2]["pinned"], "its bytes are passed to send()");
  std::vector<bool> front;
  for (const json &trial : report["trials"]) front.push_back(trial["front"]);
  EXPECT_THAT(front, testing::ElementsAre(true, false, true, false, false));
}

TEST_F(Reports, UnchangedClaimsNoGain) {
  outcome.patch.clear();
  outcome.reason = "nothing hot tolerates float";
  outcome.vector = original_vector(outcome.model);
  const json report = json::parse(written("report.json"));
  EXPECT_EQ(report["outcome"], "unchanged");
  EXPECT_EQ(report["speedup"]["median"], 1);
  EXPECT_THAT(summarize(outcome, "out", "."), AllOf(StartsWith("unchanged: nothing hot"), Not(HasSubstr("git apply"))));
}

TEST_F(Reports, JsonFitsItsSchema) {
  const std::string schema = MIXTUNE_SOURCE_DIR "/tool/report/report.schema.json";
  const auto misfit = [&] {
    const Captured done = capture(
        {.arguments = {MIXTUNE_PYTHON, "-m", "jsonschema", "-i", "report.json", schema}, .directory = folder}, true);
    return done.exit.succeeded() ? "" : "misfit: " + done.output;
  };
  outcome.vector.back() = Format::fp64;
  outcome.checks[0].comparison.worst = Difference{0, "stdout:1", "e", 1, HUGE_VAL};
  written("report.json");
  EXPECT_EQ(misfit(), "");
  outcome = {};
  json report = json::parse(written("report.json"));
  EXPECT_EQ(misfit(), "");
  report["outcome"] = "better";
  write_file(folder / "report.json", report.dump());
  EXPECT_THAT(misfit(), HasSubstr("'better' is not one of"));
}

TEST_F(Reports, SummaryStaysShortAndPlain) {
  const std::string summary = summarize(sample_outcome(5000), "my out", ".");
  EXPECT_THAT(summary, StartsWith("tuned: 1.90x faster (95% interval 1.80x to 2.00x)"));
  EXPECT_THAT(summary, AllOf(HasSubstr("5.0e-08 <= 1e-06"), HasSubstr("Next: git apply 'my out/tuned.patch'")));
  EXPECT_LT(std::ranges::count(summary, '\n'), 45);
  EXPECT_THAT(summary, AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\xFF"))));
  EXPECT_THAT(summarize(outcome, "sub/out", "sub"), HasSubstr("git -C sub apply out/tuned.patch"));
}

TEST_F(Reports, EachVerdictNamesWhatIsNotChecked) {
  outcome.unchecked = {"u.csv", "v.csv"};
  EXPECT_THAT(written("report.md"), StartsWith("# mixtune: tuned, but u.csv and v.csv are NOT CHECKED"));
  write_reports_again(folder);
  EXPECT_EQ(json::parse(read_file(folder / "report.json"))["unchecked"].size(), 2);
}

TEST_F(Reports, SummaryGivesEachNameOnceWithItsOwnLines) {
  for (const VariableId v : {VariableId(1), VariableId(9)})
    outcome.model.variables[v].name = outcome.model.variables[VariableId(v - 1)].name;
  EXPECT_THAT(summarize(outcome, "out", "."),
              AllOf(HasSubstr("a.c::main: v0 (lines 2, 3), v6, v7\n"),
                    testing::ContainsRegex("v8 \\(a\\.c:10, 11\\)[^\n]*: reason [0-9]"),
                    HasSubstr("  v2 (a.c:4), v3 (a.c:5): its bytes are passed to send(), at a.c:1\n")));
}

TEST_F(Reports, SummaryGivesReasonsOfOneKindOnce) {
  const std::string summary = summarize(outcome, "out", ".");
  EXPECT_THAT(summary, HasSubstr(", each like the first: reason "));
  EXPECT_EQ(summary.find(": reason "), summary.rfind(": reason "));
}

TEST_F(Reports, NeverReplaceWhatTheUserHasEdited) {
  write_file(folder / "report.md", "the user's own");
  EXPECT_THAT(write_reports(outcome, folder), HasSubstr("report.edited-1.md"));
  outcome.vector = original_vector(outcome.model);
  EXPECT_EQ(write_reports(outcome, folder), "");
  for (const char *edit : {"first", "second"}) {
    write_file(folder / "precision.toml", edit);
    EXPECT_THAT(summarize(outcome, folder, ".", write_reports(outcome, folder)),
                HasSubstr("precision.toml was edited"));
  }
  EXPECT_EQ(read_file(folder / "report.edited-1.md"), "the user's own");
  EXPECT_EQ(read_file(folder / "precision.edited-1.toml"), "first");
  EXPECT_EQ(read_file(folder / "precision.edited-2.toml"), "second");
  EXPECT_EQ(read_file(folder / "precision.toml"), to_precision_file(outcome.model, outcome.vector));
}

TEST_F(Reports, AreMadeAgainFromWhatIsStored) {
  std::map<std::string, std::string> first;
  for (const char *name : {"report.json", "report.html", "report.md", "report.csv", "trials.csv", "tuned.patch"})
    first[name] = written(name);
  for (const auto &[name, text] : first) std::filesystem::remove(folder / name);
  write_file(folder / "precision.toml", "edited");
  EXPECT_THAT(write_reports_again(folder), HasSubstr("precision.toml was edited"));
  for (const auto &[name, text] : first) EXPECT_EQ(read_file(folder / name), text) << name;
  EXPECT_EQ(read_file(folder / "precision.toml"), "edited");

  EXPECT_EQ(read_vector(trial_precision_file(folder, 0)), outcome.trials[0].vector);
  EXPECT_THROW(trial_precision_file(folder, 5), Error);
  std::string stored = read_file(folder / "outcome.cbor");
  stored[stored.size() / 2] ^= 1;
  write_file(folder / "outcome.cbor", stored);
  EXPECT_THROW(write_reports_again(folder), Error);
  EXPECT_THROW(write_reports_again(folder / "none"), Error);
}

TEST_F(Reports, UsersTextStaysText) {
  outcome = sample_outcome(2, std::string(hostile));
  EXPECT_THAT(written("report.csv"), HasSubstr("\r\n\"'=</script><img src=x onerror=alert(1)>\"\"'|` [31m\uFFFD]]>"));
  EXPECT_THAT(written("report.md"), AllOf(Not(HasSubstr("<img")), HasSubstr("\\|\\`"), Not(HasSubstr("\xFF"))));
  EXPECT_THAT(json::parse(written("report.json"))["variables"][0]["file"].get<std::string>(), StartsWith("=</script>"));
  EXPECT_EQ(xml_text("<a b=\"&\x01\">"), "&#60;a b=&#34;&#38; &#34;&#62;");
}

} // namespace
} // namespace mixtune
