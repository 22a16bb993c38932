// Preloaded into the program that MIXTUNE_ROUNDED_PROGRAM names, this makes every operation round upwards. A result
// then moves in its last digits, but a number that is nothing but round-off changes altogether.
#include "runtime/this_program.h"

#include <fenv.h>
#include <stdlib.h>

__attribute__((constructor)) static void start(void) {
  if (is_this_program(getenv("MIXTUNE_ROUNDED_PROGRAM"))) fesetround(FE_UPWARD);
}
