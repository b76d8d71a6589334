// Which results stay on the device, and where the host waits for them.
// RUN: %culoom --explain=all -n %s -- -DCLAUSE= 2>&1 \
// RUN:   | grep -E 'remark: .*(wait|runs on the device)' \
// RUN:   | FileCheck %s --implicit-check-not=remark:
// RUN: %status 1 %culoom -n %s -- -DCLAUSE=async 2>&1 | FileCheck %s --check-prefix=ASYNC \
// RUN:   --implicit-check-not=error:

void gramSchmidt(int n, int m, float *q) {
#pragma culoom map_reduce device(q) async
  for (int k = 0; k < m; ++k) {
    for (int j = 0; j < k; ++j) {
      float dot = 0;
      // CHECK-DAG: :[[@LINE+1]]:7: remark: the host doesn't wait for this kernel, which leaves 'dot' on
      for (int i = 0; i < n; ++i)
        dot += q[j * n + i] * q[k * n + i];
      for (int i = 0; i < n; ++i)
        q[k * n + i] -= dot * q[j * n + i];
    }
    float norm = 0;
    // CHECK-DAG: :[[@LINE+1]]:5: remark: the host doesn't wait for this kernel, which leaves 'norm' on
    for (int i = 0; i < n; ++i)
      norm += q[k * n + i] * q[k * n + i];
    // CHECK-DAG: :[[@LINE+1]]:5: remark: this runs on the device, at the end of the kernel
    norm = sqrtf(norm);
    for (int i = 0; i < n; ++i)
      q[k * n + i] /= norm;
  }
}

// The test needs `change` in every iteration, so its kernel hands it back.
float powerIteration(int n, const float *a, float *x, float *y) {
  float change = 1, scale = 0;
#pragma culoom map_reduce
  {
    while (change > 1e-4f) {
      float top = 0;
      // CHECK-DAG: :[[@LINE+1]]:7: remark: the host doesn't wait for this kernel, which leaves 'top' on
      for (int i = 0; i < n; ++i) {
        float sum = 0;
        for (int j = 0; j < n; ++j)
          sum += a[i * n + j] * x[j];
        y[i] = sum;
        top = fmaxf(top, fabsf(sum));
      }
      // CHECK-DAG: :[[@LINE+1]]:7: remark: this runs on the device, in a launch of its own
      if (top > 0)
        scale = 1 / top;
      change = 0;
      for (int i = 0; i < n; ++i) {
        change += fabsf(x[i] - y[i] * scale);
        x[i] = y[i] * scale;
      }
    }
  }
  return scale;
}

void checkSeldom(int n, float *x) {
#pragma culoom map_reduce device(x) CLAUSE
  for (int step = 0; step < 100; ++step) {
    float total = 0;
    // CHECK-DAG: :[[@LINE+1]]:5: remark: the host doesn't wait for this kernel
    for (int i = 0; i < n; ++i)
      // ASYNC: :[[@LINE+1]]:7: error: an async region can't hand back 'total'
      total += x[i];
    // CHECK-DAG: :[[@LINE+1]]:27: remark: the host waits here for 'total'
    if (step % 10 == 9 && total < 1)
      break;
    for (int i = 0; i < n; ++i)
      x[i] /= total;
  }
}

// No launch could come before the wait in any of these.
int nothingToGain(int n, int *x, int *y) {
  int count = 0, total = 0;
#pragma culoom map_reduce extent(y[0 : n])
  {
    for (int i = 0; i < n; ++i)
      count += x[i] > 0;
    const int half = count / 2;
    for (int i = 0; i < half; ++i)
      total += y[i];
    total /= n;
  }
  return total;
}
