enum { CELLS = 4096 };
extern double heat[CELLS];
void relax(const double *from, double *to, double rate);
