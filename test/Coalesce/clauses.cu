// RUN: %status 1 %culoom %s -o %t.cu 2>&1 | FileCheck %s

// CHECK: :[[@LINE+1]]:25: error: a block's shape must be up to three positive constants
#pragma culoom coalesce block(n)
__global__ void first(int n, int *m) { m[threadIdx.x] = n; }

// CHECK: :[[@LINE+1]]:25: error: 'n' in this clause is not an array
#pragma culoom coalesce extent(n[0 : 1])
__global__ void second(int n, int *m) { m[threadIdx.x] = n; }

// CHECK: :[[@LINE+1]]:25: error: an extent must be arithmetic on the kernel's parameters
#pragma culoom coalesce extent(m[0 : *n])
__global__ void third(const int *n, int *m) { m[threadIdx.x] = *n; }
