enum { CELLS = 4096 };
void relax(const double *from, double *to, double rate);
