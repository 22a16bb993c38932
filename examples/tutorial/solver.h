/* Heat spreads through a square plate of n by n cells, whose edges let none out. */
#ifndef SOLVER_H
#define SOLVER_H

void start(double *heat, int n);
void step(const double *heat, double *next, int n);
double total(const double *heat, int n);

#endif
