// Threads swap numbers through shared memory of a fixed size, and of one that the launch gives.
__global__ void $reverse(@real *v) {
  __shared__ @real fixed[MAX_LENGTH];
  extern __shared__ @real $sized[];
  fixed[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  $sized[threadIdx.x] = 0.5 * (fixed[blockDim.x - 1 - threadIdx.x] + fixed[0]);
  __syncthreads();
  v[threadIdx.x] = $sized[(threadIdx.x + 1) % blockDim.x];
}
void $run(@real *x, int n) {
  @real *managed;
  cudaMallocManaged(&managed, n * @size(managed));
  @copy(managed, x, n);
  $reverse<<<1, n, n * sizeof(@real)>>>(managed);
  cudaDeviceSynchronize();
  @next(managed, n);
  @merge(managed);
  cudaFree(managed);
}
