/* Heat spreads through a square plate of n by n cells, whose edges let none out. */
#ifndef SOLVER_H
#define SOLVER_H

#ifdef SINGLE
typedef float real;
#else
typedef double real;
#endif

void start(real *heat, int n);
void step(const real *heat, real *next, int n);
real total(const real *heat, int n);

#endif
