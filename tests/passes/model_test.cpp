// The model as data: what is verified, what a changed file gives, and the chains of ties.
#include "passes/model/stored/verify.h"
#include "passes/rewrite/render/text_edit.h"
#include "support/error.h"
#include "tests/passes/marked_source.h"

namespace mixtune {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

static_assert(!std::is_convertible_v<NodeId, UnitId> && !std::is_convertible_v<int, UnitId>);

template <class Index>
constexpr bool indexes_units = requires(List<Unit> units, Index index) { units[index]; } ||
                               requires(List<Unit> units, Index index) { units.at(index); };
static_assert(indexes_units<UnitId> && !indexes_units<int> && !indexes_units<std::size_t> && !indexes_units<NodeId>);

constexpr const char *source = "void blas(double *q);\n"
                               "void step(double *p) {\n"
                               "  for (int i = 0; i < 4; i++) p[i] *= 0.5;\n"
                               "  blas(p);\n"
                               "}\n"
                               "void f(double *a, double s) {\n"
                               "  double *b = a;\n"
                               "  step(b);\n"
                               "}\n";

TEST(SavedModel, ReadsBackAsItWasWritten) {
  const std::string text = to_json(TestProgram({{"a.c", source}}, {}).model);
  EXPECT_EQ(to_json(parse_model(text, "m")), text);
}

TEST(SavedModel, AnyChangedDigitIsRefused) {
  const std::string text = to_json(TestProgram({{"a.c", source}}, {}).model);
  for (std::size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string::npos; ++at) {
    std::string changed = text;
    changed[at] = changed[at] == '1' ? '2' : '1';
    EXPECT_THROW(parse_model(changed, "m"), Error) << text.substr(at, 40);
  }
}

TEST(Verify, NamesTheRecordThatIsWrong) {
  const TestProgram program({{"a.c", source}}, {});
  const auto expect_refused = [&](const char *part, const auto &damage) {
    Model model = program.model;
    damage(model);
    EXPECT_THAT(
        [&] {
          verify(model, "m");
          verify_text(model, program.sources);
        },
        ThrowsMessage<Error>(HasSubstr(part)));
  };
  expect_refused("nodes[0] has a wrong 'parent'", [](Model &model) { model.nodes[NodeId(0)].parent = NodeId(0); });
  expect_refused("loops[0] has a wrong 'parent'", [](Model &model) { model.loops[LoopId(0)].parent = LoopId(0); });
  expect_refused("variables[1] has a wrong 'unit'",
                 [](Model &model) { model.variables[VariableId(1)].unit = UnitId(99); });
  expect_refused("calls[0] has a wrong 'callee'", [](Model &model) { model.calls[CallId(0)].callee = none; });
  expect_refused("sites[0] has a wrong 'range'", [](Model &model) { model.sites[0].range.end = 9999; });
}

TEST(Edits, ThoseThatOverlapAreAnError) {
  const FileId file(0);
  const TextEdit outer{{file, 0, 6}, "float"};
  EXPECT_EQ(apply_edits("double x;", {file, 0, 9}, {outer, outer}), "float x;");
  EXPECT_THAT([&] { apply_edits("double x;", {file, 0, 9}, {outer, {{file, 3, 8}, "y"}}); },
              ThrowsMessage<Error>(HasSubstr("overlap on line 1")));
}

TEST(Why, PrintsTheChainToThePin) {
  const TestProgram program({{"a.c", source}}, {});
  const auto why = [&](const char *id) {
    const std::string mixtune = MIXTUNE_BIN_DIR "/mixtune";
    return capture({.arguments = {mixtune, "analyze", "a.c", "--why", id}, .directory = program.root()}, true).output;
  };
  EXPECT_EQ(why("a.c::f::a"),
            "'a.c::f::a' stays fp64\n"
            "  a.c:7: 'a.c::f::a' is tied to 'a.c::f::b': one is assigned the other's address or contents\n"
            "  a.c:8: 'a.c::f::b' is tied to 'a.c::step::p': one is passed as the other\n"
            "  a.c:4: 'a.c::step::p' is tied to 'a.c::blas::q': one is passed as the other\n"
            "  a.c:1: blas() is defined outside the analysed sources\n");
  EXPECT_EQ(why("s"), "'a.c::f::s' can change by itself\n");
  EXPECT_THAT(why("a.c::f::ss"), HasSubstr("did you mean 'a.c::f::s'"));
}

} // namespace
} // namespace mixtune
