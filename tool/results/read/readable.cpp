#include "tool/results/read/readable.h"

#include "tool/results/read/fortran_records.h"

namespace mixtune {

void require_readable(const Check &check) {
  if (!check.records.empty()) validate_records(check);
  const TextRules compiled(check);
}

} // namespace mixtune
