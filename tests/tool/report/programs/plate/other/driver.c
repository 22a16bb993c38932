// The build leaves this out, but it shares the header.
#include "../plate.h"

double heat[CELLS];

int main(void) { relax(heat, heat, 0.1); }
