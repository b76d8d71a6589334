// Linked first, so its global is made before the other file's kernels are registered.
long total(int n, const int *x);

static long early() {
  const int x[] = {1, 2, 3, 4};
  return total(4, x);
}
long beforeMain = early();
