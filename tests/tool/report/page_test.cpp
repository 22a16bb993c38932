// report.html in headless Chromium. A script added to the page uses it as a reader would, and notes what it sees.
#include "passes/model/files.h"
#include "tests/tool/report/sample_outcome.h"
#include "tool/report/reports.h"
#include "tool/system/process.h"
#include "tool/system/scratch.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace mixtune {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr std::string_view watch_errors = "<script>const seen = {errors: []}; onerror = e => seen.errors.push(e);"
                                          "alert = () => seen.errors.push('alert');</script>";
constexpr std::string_view helpers =
    "const one = s => document.querySelector(s), all = s => document.querySelectorAll(s);"
    "const text = s => one(s).textContent;";

/// The fields that `script` gives to `seen`.
json browse(const Outcome &outcome, const std::string &script) {
  const Scratch scratch;
  write_reports(outcome, scratch.path());
  std::string page = read_file(scratch.path() / "report.html");
  page.insert(page.find("<title>"), watch_errors);
  page += "<script>" + std::string(helpers) + script + "</script>";
  page += "<script>document.documentElement.textContent = 'SEEN' + JSON.stringify(seen).replace(/[<>&]/g,"
          " c => '\\\\u00' + c.charCodeAt(0).toString(16))</script>";
  write_file(scratch.path() / "test.html", page);

  Command chromium{.arguments = {"chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                                 "--user-data-dir=" + (scratch.path() / "profile").string(), "--dump-dom", "test.html"},
                   .directory = scratch.path(),
                   .limits = {.seconds = 120}};
  if (geteuid() == 0) chromium.arguments.emplace_back("--no-sandbox"); // It does not start as root otherwise.
  const Captured done = capture(chromium);
  const std::size_t begin = done.output.find("SEEN{");
  if (begin == std::string::npos) throw std::runtime_error("chromium " + describe(done.exit) + ": " + done.errors);
  return json::parse(done.output.substr(begin + 4, done.output.rfind('}') - begin - 3));
}

TEST(Page, ShowsFiltersAndSortsFiveThousandVariables) {
  const json seen = browse(sample_outcome(5000), R"(
    seen.headline = text('#headline');
    seen.checks = all('#checks .tag.passed').length;
    seen.worst = text('#checks td div');
    seen.shares = [...all('#shares tbody td:last-child')].map(cell => cell.textContent).join();
    seen.marks = all('#code mark').length;
    seen.rows = all('#rows tr').length;
    seen.points = all('#scatter .point').length;
    seen.clusters = all('#graph .cluster').length;
    one('#front tbody tr:last-child').click();
    seen.trial = text('#trials');
    one('#filter').value = 'V499';
    one('#filter').dispatchEvent(new Event('input'));
    seen.count = text('#row-count');
    all('#headings button')[1].click();
    all('#headings button')[1].click();
    one('#rows tr').click();
    seen.detail = text('#detail');
    seen.selected = text('#code .selected');)");
  EXPECT_EQ(seen["errors"], json::array());
  EXPECT_EQ(seen["headline"], "1.90× faster");
  EXPECT_EQ(seen["checks"], 2);
  EXPECT_EQ(seen["shares"], "fails,40%,fails");
  EXPECT_EQ(seen["worst"], "energy: 2.000000000 → 2.000000100");
  EXPECT_EQ(seen["marks"], 5000);
  EXPECT_EQ(seen["rows"], 25);
  EXPECT_EQ(seen["points"], 3);
  EXPECT_EQ(seen["clusters"], 10);
  EXPECT_THAT(seen["trial"].get<std::string>(), testing::AllOf(HasSubstr("2.40× predicted"), HasSubstr("--trial 0 >")));
  EXPECT_EQ(seen["count"], "11 of 5,000 variables");
  EXPECT_THAT(seen["detail"].get<std::string>(), HasSubstr("a.c::main::v4999"));
  EXPECT_EQ(seen["selected"], "v4999");
}

TEST(Page, UsersTextStaysText) {
  const json seen = browse(sample_outcome(4, std::string(hostile)), R"(
    seen.images = all('img').length;
    seen.texts = ['#code', '#diff', '#file', '#notes', '#checks', '#rows', '#detail', '#scatter'].map(text);)");
  EXPECT_EQ(seen["errors"], json::array());
  EXPECT_EQ(seen["images"], 0);
  ASSERT_EQ(seen["texts"].size(), 8);
  for (const json &text : seen["texts"])
    EXPECT_THAT(text.get<std::string>(), HasSubstr("=</script><img src=x onerror=alert(1)>\"'"));
}

TEST(Page, ShowsAnOutcomeWithNothingInIt) {
  const json seen = browse({.reason = "there is no floating-point variable"}, "seen.verdict = text('#verdict');");
  EXPECT_EQ(seen["errors"], json::array());
  EXPECT_THAT(seen["verdict"].get<std::string>(),
              testing::AllOf(HasSubstr("Unchanged"), HasSubstr("no floating-point")));
}

} // namespace
} // namespace mixtune
