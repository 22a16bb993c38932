// The build leaves this out, but it shares the header.
#include "../plate.h"

static double field[CELLS], spare[CELLS];

int main(void) { relax(field, spare, 0.1); }
