// A buffer goes to the device and back, through a second buffer there.
__global__ void $damp(@real *v, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i] = 0.75 * v[i] + 0.2 * sqrt(v[i]) + 0.1;
}
void $run(@real *x, int n) {
  @new(host, n);
  @real *first, *second;
  const size_t bytes = n * @size(host);
  @copy(host, x, n);
  cudaMalloc(@pick(, (void **))&first, bytes);
  cudaMalloc(&second, n * @size(second));
  cudaMemcpy(first, host, bytes, cudaMemcpyHostToDevice);
  $damp<<<(n + 7) / 8, 8>>>(first, n);
  @pick(cudaMemcpy, cudaMemcpyAsync)(second, first, bytes, cudaMemcpyDeviceToDevice);
  cudaMemcpy(host, second, bytes, cudaMemcpyDeviceToHost);
  @merge(host);
  cudaFree(first);
  cudaFree(second);
  free(host);
}
