#include "passes/rewrite/render/refined_solvers.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

// LAPACK indexes the factors with an int, so there is a limit on the rows. It takes a solution of NaN for converged.
constexpr std::string_view solver_text = R"(#include <stdlib.h>
{declaration}/* {symbol}, but it factors in float and corrects in double. LAPACK goes back to double if that stalls. */
static {result} {name}({parameters}) {{
  const size_t rows = {value}n, sides = {value}nrhs;
  const int fits = rows > 0 && rows < 46000 && {value}nrhs > 0;
  double *x = fits ? (double *)calloc(2 * rows * sides, sizeof(double)) : NULL;
  float *factors = fits ? (float *)malloc(rows * (rows + sides) * sizeof(float)) : NULL;
  {integer} steps = 0{own_info};
  if (x && factors) {refining};
  if (!x || !factors || (steps >= 0 && x[0] != x[0])) {{
    {original};
  }} else if ({value}info == 0) {{
    for (size_t j = 0; j < sides; j++)
      for (size_t i = 0; i < rows; i++) {element_of_b} = {element_of_x};
    for (size_t j = 0; j < rows && steps >= 0; j++)
      for (size_t i = 0; i < rows; i++){in_triangle} {element_of_a} = factors[j * rows + i];
  }}
  free(x);
  free(factors);
{end}}}
)";

constexpr std::string_view declaration_text = R"(#ifdef __cplusplus
extern "C"
#endif
void {0}({1}, double *x, const {2} *ldx, double *work, float *factors, {2} *steps, {2} *info{3});
)";

/// What the four interfaces differ in.
struct SolverWords {
  std::string parameters;
  std::string refining;
  std::string original;
  std::string declaration;
};

SolverWords fortran_words(const site::SolverCall &call, bool is_general) {
  const std::string refining = "ds" + call.symbol.substr(1);
  const std::string system =
      fmt::format("{1}const {0} *n, const {0} *nrhs, double *a, const {0} *lda, {2}double *b, const {0} *ldb",
                  call.integer, is_general ? "" : "const char *uplo, ", is_general ? call.integer + " *ipiv, " : "");
  const std::string_view arguments = is_general ? "n, nrhs, a, lda, ipiv, b, ldb" : "uplo, n, nrhs, a, lda, b, ldb";
  // The program's own prototype may lack the const.
  const std::string cast = fmt::format("{1}({0} *)n, ({0} *)nrhs, a, ({0} *)lda, {2}b, ({0} *)ldb", call.integer,
                                       is_general ? "" : "(char *)uplo, ", is_general ? "ipiv, " : "");
  return {fmt::format("{}, {} *info", system, call.integer),
          fmt::format("{}({}, x, n, x + rows * sides, factors, &steps, info{})", refining, arguments,
                      is_general || !call.declares ? "" : ", 1"),
          fmt::format("{}({}, info)", call.symbol, cast),
          call.declares
              ? fmt::format(declaration_text, refining, system, call.integer, is_general ? "" : ", size_t uplo_length")
              : ""};
}

SolverWords lapacke_words(const site::SolverCall &call, bool is_general) {
  const std::string_view arguments =
      is_general ? "layout, n, nrhs, a, lda, ipiv, b, ldb" : "layout, uplo, n, nrhs, a, lda, b, ldb";
  return {fmt::format("int layout, {1}{0} n, {0} nrhs, double *a, {0} lda, {2}double *b, {0} ldb", call.integer,
                      is_general ? "" : "char uplo, ", is_general ? call.integer + " *ipiv, " : ""),
          fmt::format("info = LAPACKE_ds{}sv_work({}, x, by_rows ? nrhs : n, x + rows * sides, factors, &steps)",
                      is_general ? "ge" : "po", arguments),
          fmt::format("info = {}({})", call.symbol, arguments)};
}

} // namespace

NamedDefinition refined_solver(const site::SolverCall &call) {
  const bool is_lapacke = call.symbol.starts_with("LAPACKE_");
  const bool is_general = call.symbol.find("gesv") != std::string::npos;
  const SolverWords words = is_lapacke ? lapacke_words(call, is_general) : fortran_words(call, is_general);
  const std::string_view value = is_lapacke ? "" : "*";
  const auto element = [&](std::string_view matrix, std::string_view row_step, std::string_view column_step) {
    return is_lapacke ? fmt::format("{}[by_rows ? i * {} + j : j * {} + i]", matrix, row_step, column_step)
                      : fmt::format("{}[j * {} + i]", matrix, column_step);
  };
  const std::string name = std::string(refined_prefix) + call.symbol.substr(0, call.symbol.find_last_not_of('_') + 1);
  const std::string in_triangle =
      is_general ? "" : fmt::format("\n        if ({0}uplo == 'U' || {0}uplo == 'u' ? i <= j : i >= j)", value);
  return {
      name,
      {"mixtune_" + name,
       fmt::format(
           solver_text, fmt::arg("declaration", words.declaration), fmt::arg("symbol", call.symbol),
           fmt::arg("result", call.result), fmt::arg("name", name), fmt::arg("parameters", words.parameters),
           fmt::arg("value", value), fmt::arg("integer", call.integer),
           fmt::arg("own_info", is_lapacke ? ", info = 0, by_rows = layout == LAPACK_ROW_MAJOR" : ""),
           fmt::arg("refining", words.refining), fmt::arg("original", words.original),
           fmt::arg("element_of_b", element("b", "ldb", fmt::format("{}ldb", value))),
           fmt::arg("element_of_x", element("x", "sides", "rows")), fmt::arg("in_triangle", in_triangle),
           fmt::arg("element_of_a", element("a", "lda", fmt::format("{}lda", value))),
           fmt::arg("end", call.result == "void" ? "" : fmt::format("  return {};\n", is_lapacke ? "info" : "0")))}};
}

} // namespace mixtune
