// Tolerances, sizes of workspaces and markers, which must keep their meaning when a library's call narrows.
#include "tests/passes/marked_source.h"

namespace mixtune {
namespace {

using testing::HasSubstr;

const std::string lapacke = "#include <lapacke.h>\n#include <float.h>\n#include <math.h>\n#include <string.h>\n";
const std::string netcdf = "#include <netcdf.h>\n#include <string.h>\n";

std::string pin_with_lapack(const std::string &body) {
  return pin_of_x(lapacke + "void f(int n, double *x, double *b, double *s, double given, int *k) {" + body + "}");
}

std::string pin_with_netcdf(const std::string &body) {
  return pin_of_x(netcdf + "void f(int n, double *x, double *out, const char *name) {" + body + "}");
}

/// What the program prints with everything narrowed that can be.
std::string narrowed_output(const std::string &source, const std::string &flags, const PatchStyle &style = {}) {
  const TestProgram program({{"a.c", source}}, {});
  write_file(program.root() / "p", program.patch(uniform_vector(program.model, Format::fp32), style));
  const Captured run =
      capture({.arguments = shell_command("git apply p && gcc -Wall -Werror a.c " + flags + " && ./a.out"),
               .directory = program.root()});
  EXPECT_TRUE(run.exit.succeeded()) << run.errors;
  return run.output;
}

TEST(Tolerances, ARankIsDecidedInTheFormatThatItsToleranceWasMeantFor) {
  const auto fit = [](const std::string &rcond) {
    return pin_with_lapack("LAPACKE_dgelss(102, n, n, 1, x, n, b, n, s, " + rcond + ", k);");
  };
  for (const char *rcond : {"1e-12", "-1", "-1.0", "0", "given", "n * DBL_EPSILON", "n ? 1e-3 : 1e-9"})
    EXPECT_THAT(fit(rcond), HasSubstr("LAPACKE_dgelss() decides a rank")) << rcond;
  EXPECT_EQ(fit("1e-3"), "");
  const std::string by_address = "; x[0] = 1e-9; dgelsy_(&n, &n, &n, x, &n, b, &n, k, &rcond, k, s, &n, k);";
  EXPECT_THAT(pin_with_lapack("double rcond = 1e-10" + by_address), HasSubstr("decides a rank"));
  EXPECT_EQ(pin_with_lapack("double rcond = 0.01" + by_address), "");
}

TEST(Tolerances, WhatTheMatrixIsComputedFromStaysWideToo) {
  const std::string factorise = "LAPACKE_dpstrf(102, 'U', n, b, n, k, k, 1e-12);";
  EXPECT_THAT(pin_with_lapack("b[0] = x[0] + x[1];" + factorise), HasSubstr("decides a rank"));
  EXPECT_THAT(pin_with_lapack("memcpy(b, x, n * sizeof *x);" + factorise), HasSubstr("decides a rank"));
  EXPECT_EQ(pin_with_lapack(factorise + "x[0] = b[0] + b[1];"), "");
}

TEST(Tolerances, AnAccuracyThatFloatCannotGiveIsNotDropped) {
  const auto solve = [](const std::string &abstol) {
    return pin_with_lapack("LAPACKE_dsyevr(102, 'V', 'A', 'U', n, x, n, 0, 0, 0, 0, " + abstol + ", k, s, b, n, k);");
  };
  for (const char *abstol : {"1e-12", "2 * LAPACKE_dlamch('S')"}) EXPECT_THAT(solve(abstol), HasSubstr("accuracy"));
  for (const char *abstol : {"0.0", "-1", "1e-4"}) EXPECT_EQ(solve(abstol), "");
}

TEST(Tolerances, TheProgramsOwnTestOfAFactorCounts) {
  const auto count = [](const std::string &test) {
    return pin_with_lapack("LAPACKE_dgesdd(102, 'N', n, n, x, n, s, 0, 1, 0, 1); double tolerance = " + test +
                           "; *k += fabs(s[n]) > tolerance;");
  };
  EXPECT_THAT(count("n * LAPACKE_dlamch('E') * s[0]"), HasSubstr("LAPACKE_dlamch()"));
  EXPECT_THAT(count("1e-12 * s[0]"), HasSubstr("tested against 1e-12"));
  EXPECT_THAT(count("n * DBL_EPSILON"), HasSubstr("tested against"));
  for (const char *factor : {"given * s[0]", "pow(2, -40) * s[0]", "s[0] / 1e12"})
    EXPECT_THAT(count(factor), HasSubstr("tested against a tolerance")) << factor;
  for (const char *other : {"0.01 * s[0]", "given", "s[0]"}) EXPECT_EQ(count(other), "") << other;
  EXPECT_THAT(pin_with_lapack("LAPACKE_dsyev(102, 'N', 'U', n, x, n, s); double c = s[n] / s[0]; *k = c > 1e12;"),
              HasSubstr("tested against a tolerance"));
  EXPECT_THAT(pin_with_lapack("x[0] = 0.5; LAPACKE_dgeqp3(102, n, n, x, n, k, s); *k = x[n] > given * x[0];"),
              HasSubstr("tested against a tolerance"));
  EXPECT_EQ(pin_with_lapack("x[0] = 1e-9; LAPACKE_dgetrf(102, n, n, x, n, k); *k = x[n] > 0;"), "");
  EXPECT_EQ(pin_with_lapack("LAPACKE_dgesv(102, n, 1, x, n, k, b, n); *k = fabs(b[0]) < 1e-12;"), "");
}

TEST(Tolerances, TheMachinesConstantsStayThoseOfDouble) {
  const std::string own = "double dlamch_(const char *);\n";
  EXPECT_THAT(pin_of_x(own + R"(double f(void) { double x = dlamch_("Safe minimum"); return x; })"),
              HasSubstr("fp32 cannot hold"));
  EXPECT_THAT(pin_of_x(own + R"(double f(double x) { return x + 8 * dlamch_("e"); })"), HasSubstr("round-off"));
  c(own + R"(void f([[double=>float]] *x) { *x = dlamch_("Base"); })");
}

TEST(Tolerances, OneThatIsSetForLaterCallsReachesThem) {
  const auto solve = [](const std::string &tolerance) {
    return pin_of_x("int cusolverDnXsyevjSetTolerance(int, double); int cusolverDnDsyevj(double *, double *);\n"
                    "void f(double *x) { cusolverDnXsyevjSetTolerance(0, " +
                    tolerance + "); cusolverDnDsyevj(x, x); }");
  };
  EXPECT_THAT(solve("1e-14"), HasSubstr("accuracy"));
  EXPECT_EQ(solve("1e-4"), "");
}

TEST(Workspaces, ASizeThatAFloatRoundsDownIsRoundedUp) {
  // The least workspace of dsyevd is 1 + 6n + 2n^2, which is odd and over 2^24 here.
  const std::string source = R"(#include <lapacke.h>
#include <stdio.h>
static int size_for(int n) {
  double a[1], w[1], query;
  int integers;
  LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, 'V', 'U', n, a, n, w, &query, -1, &integers, -1);
  const double copy = query;
  return (int)copy;
}
int main(void) { printf("%d %d\n", size_for(2000), size_for(2895)); }
)";
  for (const PatchStyle &style : {PatchStyle(), PatchStyle{.switch_macro = "WIDE"}}) {
    const std::string sizes = narrowed_output(source, "-llapacke", style);
    EXPECT_THAT(sizes, testing::StartsWith("8012001 "));
    EXPECT_THAT(std::stoi(sizes.substr(8)), testing::AllOf(testing::Ge(16779421), testing::Le(16779521)));
  }
  EXPECT_EQ(narrowed_output(source, "-DWIDE -llapacke", {.switch_macro = "WIDE"}), "8012001 16779421\n");
}

TEST(Workspaces, WhatCannotBeRoundedUpStaysWide) {
  EXPECT_THAT(pin_with_lapack("LAPACKE_dsyevd(102, 'V', 'U', n, x, n, s);"), HasSubstr("2^24"));
  EXPECT_THAT(pin_with_lapack("LAPACKE_dsygvd(102, 1, 'V', 'U', n, x, n, b, n, s);"), HasSubstr("2^24"));
  EXPECT_EQ(pin_with_lapack("LAPACKE_dsyevd(102, 'N', 'U', n, x, n, s);"), "");
  EXPECT_EQ(pin_with_lapack("LAPACKE_dsyevd(102, 'V', 'U', 300, x, 300, s);"), "");
  EXPECT_THAT(pin_with_lapack("\n#define QUERY(a) (dgetri_(&n, a, &n, k, s, k, k), (int)s[0])\n*k = QUERY(x);"),
              HasSubstr("size of a workspace"));
}

TEST(Markers, WhatCarriesOneIntoAFileStaysWide) {
  const auto write = [](const std::string &declare, const std::string &value) {
    return pin_with_netcdf("const double fill = " + value + ";" + declare + "x[0] = " + value +
                           "; memcpy(out, x, n * sizeof *x); nc_put_var_double(0, 0, out);");
  };
  for (const char *declare :
       {"nc_put_att_double(0, 0, _FillValue, NC_DOUBLE, 1, &fill);", "nc_def_var_fill(0, 0, 0, &fill);",
        "nc_put_att(0, 0, \"missing_value\", NC_DOUBLE, 1, &fill);",
        "nc_put_att_double(0, 0, \"valid_min\", NC_DOUBLE, 1, &fill);",
        "name = \"_FillValue\"; nc_put_att_double(0, 0, name, NC_DOUBLE, 1, &fill);"}) {
    EXPECT_THAT(write(declare, "-999.9"), HasSubstr("carries a marker")) << declare;
    EXPECT_EQ(write(declare, "-9999.0"), "") << declare;
  }
  EXPECT_EQ(write("nc_put_att_double(0, 0, \"start\", NC_DOUBLE, 1, &fill);", "273.15"), "");
  EXPECT_EQ(write("nc_put_att_double(0, 0, _FillValue, NC_FLOAT, 1, &fill);", "1e20"), "");
}

TEST(Markers, AVectorCannotOverrideThePinOfOneThatIsKnown) {
  const TestProgram program(
      {{"a.c",
        netcdf +
            "void f(double *x) { double fill = x[0] = 1e20; nc_def_var_fill(0, 0, 0, &fill); nc_put_var_double(0, 0, x); }"}},
      {});
  for (const Variable &variable : program.model.variables)
    EXPECT_FALSE(program.model.units[variable.unit].pin.value().is_liftable()) << variable.name;
}

TEST(Markers, TheyAreFollowedThroughMasksAndContainers) {
  const std::string declare = "double fill = 1e20; nc_def_var_fill(0, 0, 0, &fill);";
  EXPECT_THAT(pin_with_netcdf(declare + "x[0] = n * 1e20 + (1 - n) * x[1]; nc_put_var_double(0, 0, x);"),
              HasSubstr("carries a marker"));
  const std::string head = netcdf +
                           "#include <algorithm>\n#include <vector>\n#define TOP std::min(x[0] * 2, 1e20)\n"
                           "void f(std::vector<double> x) {" +
                           declare;
  for (const char *put : {"std::fill(x.begin(), x.end(), fill);", "x.emplace_back(1e20);", "fill = TOP;"})
    EXPECT_THAT(pin_of_x(head + put +
                             "std::vector<double> out(x.begin(), x.end()); "
                             "nc_put_var_double(0, 0, out.data()); }",
                         "a.cpp"),
                HasSubstr("carries a marker"))
        << put;
}

TEST(Markers, OneThatIsReadMayBeAnyNumber) {
  const std::string copy = "nc_get_var_double(0, 0, x); out[0] = x[0]; nc_put_var_double(1, 0, out);";
  EXPECT_THAT(pin_with_netcdf("nc_copy_att(0, 0, name, 1, 0);" + copy), HasSubstr("carries a marker"));
  EXPECT_EQ(pin_with_netcdf("nc_copy_att(0, 0, \"units\", 1, 0);" + copy), "");
  // A program that only reads may round the marker and the data alike.
  c(netcdf + "int f([[double=>float]] *x) { [[double=>float]] top; [[nc_get_att_double=>nc_get_att_float]](0, 0, "
             "\"valid_max\", &top); [[nc_get_var_double=>nc_get_var_float]](0, 0, x); return x[0] > top; }",
    {"x"});
}

TEST(Markers, DataThatOnlyMeetsOneStillNarrows) {
  c(netcdf + "void f(int land, [[double=>float]] *u, double *out) { double fill = 1e20; "
             "nc_def_var_fill(0, 0, 0, &fill); out[0] = land ? 1e20 : u[0]; nc_put_var_double(0, 0, out); }");
  EXPECT_EQ(
      pin_with_netcdf("double top = 0; for (int i = 1; i < n; i++) { x[i] += x[i - 1]; if (x[i] > top) top = x[i]; }"
                      "nc_put_att_double(0, 0, \"valid_max\", NC_DOUBLE, 1, &top); nc_put_var_double(0, 0, x);"),
      "");
}

TEST(Markers, ThoseOfHdf5AndPnetcdfCountToo) {
  const auto pinned = [](const std::string &header, const std::string &calls) {
    const TestProgram program(
        {{"a.c", "#include <" + header + ">\nvoid f(double *x) { double fill = 1e20; x[0] = fill;" + calls + "}"}},
        {"-I" MIXTUNE_HDF5}, "mpicc");
    return program.model.units[std::ranges::find(program.model.variables, "x", &Variable::name)->unit].pin.has_value();
  };
  const std::string write = "H5Dwrite(0, H5T_NATIVE_DOUBLE, 0, 0, 0, x);";
  const auto attribute = [](const std::string &name) {
    return "H5Awrite(H5Acreate2(0, \"" + name + "\", 0, 0, 0, 0), H5T_NATIVE_DOUBLE, &fill);";
  };
  EXPECT_TRUE(pinned("hdf5.h", "H5Pset_fill_value(0, H5T_NATIVE_DOUBLE, &fill);" + write));
  EXPECT_TRUE(pinned("hdf5.h", attribute("_FillValue") + write));
  EXPECT_FALSE(pinned("hdf5.h", attribute("start") + write));
  EXPECT_TRUE(pinned("pnetcdf.h", "ncmpi_def_var_fill(0, 0, 0, &fill); ncmpi_put_vara_double_all(0, 0, 0, 0, x);"));
}

} // namespace
} // namespace mixtune
