// RUN: rm -f %t.cu && %status 1 %culoom %s -o %t.cu 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not test -e %t.cu
// RUN: %status 1 %culoom -n %s -- -DBROKEN 2>&1 | FileCheck %s --check-prefix=BROKEN
// Moved text whose meaning would change is refused at the token, as culoom's limitation.
#include <type_traits>

// A helper's macro takes in one that is defined later.
constexpr int unit = 1;
#define TWICE (2 * unit)
// CHECK-DAG: :[[@LINE+1]]:40: error: culoom does not support this yet: in the generated code, this would expand to '( 2 * 50 )'
inline int doubled(int v) { return v * TWICE; }
#define unit 50
void macro(int n, int *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    y[i] = doubled(i);
}
#undef unit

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
template <class T> __host__ __device__ int isEnum(T) { return std::is_enum_v<T>; }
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

#ifdef BROKEN
int later(int v);
void below(int n, int *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    y[i] = later(i);
}
template <class T> struct Box {
  T held;
};
// BROKEN: :[[@LINE+2]]:{{[0-9]+}}: error: culoom does not support this yet: the generated code doesn't compile: {{.*}}Box
// BROKEN: note: the code is generated here
int later(int v) { return Box<int>{v}.held; }
#endif
