/* MPI datatypes follow their buffers. It runs as a single rank that sends to itself. */
#include <mpi.h>
#include <stdio.h>

#define REAL_TYPE MPI_DOUBLE

struct pair {
  double x, y;
};

static void gather_pairs(int n) {
  struct pair mine[2] = {{0.5, 1.5}, {2.5, 3.5}}, all[3] = {{0, 0}};
  int bytes[1], offsets[1];
  bytes[0] = n * sizeof(struct pair);
  offsets[0] = sizeof all[0];
  MPI_Gatherv(mine, n * sizeof *mine, MPI_BYTE, all, bytes, offsets, MPI_BYTE, 0, MPI_COMM_WORLD);
  printf("%g %g\n", all[1].x, all[2].y);
}

int main(int argc, char **argv) {
  double out[4] = {1.5, 2.5, 3.5, 4.5}, in[4], part = 2.25, total, largest = 1.75, shared[2] = {6.5, 7.5};
  MPI_Datatype type = MPI_DOUBLE;
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Irecv(in, 4, type, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Send(out, 4, REAL_TYPE, 0, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Allreduce(&part, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  MPI_Bcast(shared, sizeof shared, MPI_BYTE, 0, MPI_COMM_WORLD);
  printf("%g %g %g %g\n", in[3], total, largest, shared[1]);
  gather_pairs(2);
  struct {
    double value;
    int rank;
  } own = {part, 7}, least;
  MPI_Allreduce(&own, &least, 1, MPI_DOUBLE_INT, MPI_MINLOC, MPI_COMM_WORLD);
  printf("%g %d\n", least.value, least.rank);
  return MPI_Finalize();
}
