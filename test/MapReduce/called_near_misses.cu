// Updates in called functions that are no reductions.
// RUN: %status 1 %culoom -n %s -- -ferror-limit=0 2>&1 | grep -v '^ ' \
// RUN:   | FileCheck %s --implicit-check-not=error:

// CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}'decayed'
void decay(float &total, float x) { total = total * total + x; }
// CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}'whole'
void addFloat(int &total, float x) { total += x; }
// CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}'doubled'
void addBoth(int &total, const int &other, int x) { total += other + x; }

void capped(int &total, int x) {
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}'limited'
  if (total < 100)
    total += x;
}

// `asked` would depend on each thread's own `seen`.
int askOnce(bool &seen, int x) {
  int asked = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}'found'
  seen = seen || (asked = x);
  return asked;
}

// The address would be that of a register.
void addIndex(int &cell, const int *first) {
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}'y'
  cell += int(&cell - first);
}

struct Mean {
  float value;
  int count;
  void observe(float x) {
    ++count;
    value += (x - value) / count;
  }
};

int take(int *next, int key) {
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}'next'
  return next[key]++;
}

float misses(int n, const float *x, const int *k, int *y, int (&next)[8]) {
  float decayed = 0;
  int whole = 0, doubled = 0, limited = 0;
  bool found = false;
  Mean running{};
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    decay(decayed, x[i]);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    addFloat(whole, x[i]);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    addBoth(doubled, doubled, k[i]);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    capped(limited, k[i]);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    y[i] = askOnce(found, k[i]);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    addIndex(y[3], y);
#pragma culoom map_reduce
  // CHECK-DAG: :[[@LINE+1]]:3: error: {{.*}}'running.count'
  for (int i = 0; i < n; ++i)
    running.observe(x[i]);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    y[i] = take(next, k[i] & 7);
  return decayed + whole + doubled + limited + found + running.value;
}
