// RUN: rm -f %t.cu && %status 1 %culoom %s -o %t.cu 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not test -e %t.cu
// Moved text whose meaning would change is refused at the token, as culoom's limitation.
#include <type_traits>

// The helper saw only the template.
template <class T> __host__ __device__ int rank(T) { return 1; }
// CHECK-DAG: :[[@LINE+1]]:35: error: {{.*}}'rank' would name 'rank(int)', not 'rank<int>(int)'
inline int ranked(int v) { return rank(v); }
__host__ __device__ inline int rank(int) { return 2; }
void overload(int n, int *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    y[i] = ranked(i);
}

// The same, for an operator.
enum Level { Low, High };
// CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}this would call 'operator+(Level, int)'
inline int raised(int v) { return High + v; }
__host__ __device__ inline int operator+(Level, int) { return -1; }
void builtin(int n, int *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    y[i] = raised(i);
}

// A local enumerator becomes an integer.
template <class T> __host__ __device__ int isEnum(T) {
  return std::is_enum_v<T>;
}
void deduced(int n, int *y) {
  enum { Local };
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}this would call 'isEnum<int>(int)'
    y[i] = isEnum(Local);
}

// The default argument is the function's own.
__host__ __device__ int scaled(int v, int by = 2);
__host__ __device__ int scaled(int v, int by) { return v * by; }
void defaults(int n, int *y) {
  __host__ __device__ int scaled(int v, int by = 7);
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}this call would get another default argument
    y[i] = scaled(i);
}

// A template from below has no copy.
int later(int v);
void below(int n, int *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    y[i] = later(i);
}
template <class T> struct Box {
  T held;
};
// CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: error: culoom does not support this yet: the generated code doesn't compile: {{.*}}Box
int later(int v) { return Box<int>{v}.held; }
