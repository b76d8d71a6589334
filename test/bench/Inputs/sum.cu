// A lone reduction, for nvcc's time on its rewrite.
void sum(int n, const float *x, float *out) {
#pragma culoom map_reduce device(x, out) async
  for (int i = 0; i < n; ++i)
    out[0] += x[i];
}
