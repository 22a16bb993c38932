// An array of nested structs goes through a file, which is also read at an offset.
typedef struct { char tag; struct { @real at[2]; } place; int id; @real mass; } $Body;
void $run(@real *x, int n) {
  $Body bodies[3], again;
  memset(bodies, 0, sizeof bodies);
  for (int i = 0; i < 3; i++) bodies[i].id = i, bodies[i].place.at[1] = 1.25, bodies[i].mass = 1 + 0.25 * i;
  FILE *file = fopen("$bodies.bin", "w+b");
  @exact(fwrite(bodies, @pick(sizeof($Body), sizeof *bodies), 3, file));
  @exact(ftell(file));
  fseek(file, 2 * sizeof($Body), SEEK_SET);
  @exact(fread(&again, sizeof again, 1, file) + again.id);
  fclose(file);
  x[0] = 0.5 * (again.mass + again.place.at[1]);
  @next(x, n);
}
