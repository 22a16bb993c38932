// A sum by shuffles and an atomic addition, with weights in constant memory.
__constant__ @real $weights[MAX_LENGTH];
__global__ void $sum(int n, @real *total) {
  @real part = threadIdx.x < n ? $weights[threadIdx.x] : 0.0;
  for (int step = 16; step > 0; step /= 2) part += @pick(__shfl_down_sync, __shfl_xor_sync)(~0u, part, step);
  if (threadIdx.x % 32 == 0) atomicAdd(total, part);
}
void $run(@real *x, int n) {
  @real staged[MAX_LENGTH], sum, *total;
  @each(n) staged[i] = x[i];
  cudaMemcpyToSymbol($weights, staged, n * @size(staged));
  cudaMalloc(&total, @size(total));
  cudaMemset(total, 0, @size(total));
  $sum<<<1, 64>>>(n, total);
  cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost);
  @show(sum);
  cudaFree(total);
  @next(x, n);
}
