// Each planted fault ends the run with its status and a message that names it.
// RUN: %nvcc %s -o %t
// DEFINE: %{check} = 2>&1 | FileCheck %s --check-prefix
#include "check.h"
#include <string>

__constant__ int Constant;

__global__ void copy(int *To, const int *From) {
  To[threadIdx.x] = From[threadIdx.x];
}

__global__ void copy4(int *To, const int *From) {
  *reinterpret_cast<int4 *>(To) = *reinterpret_cast<const int4 *>(From);
}

/// On a GPU the first array would overflow into the second.
__global__ void sharedArrays(int *Out) {
  __shared__ volatile int First[32], Second[64];
  Second[threadIdx.x] = First[threadIdx.x] = 1;
  *Out = First[0] + Second[0];
}

__global__ void dynamicShared() {
  extern __shared__ int Dynamic[];
  Dynamic[threadIdx.x] = 1;
}

__global__ void localArray(int *Data, int Index) {
  int Local[8];
  for (int I = 0; I < 8; ++I)
    Local[I] = Data[I];
  *Data = Local[Index];
}

__global__ void race(int *Out, int Kind) {
  __shared__ volatile int Cell;
  const bool First = threadIdx.x < 32;
  if (Kind == 3 && First)
    atomicAdd(const_cast<int *>(&Cell), 1);
  else if (Kind == 2 || Kind == (First ? 0 : 1))
    Cell = 1;
  else
    *Out = Cell;
}

/// Two warps share a word, but no byte.
__global__ void neighbouringBytes(int *Out) {
  __shared__ volatile char Bytes[2];
  Bytes[threadIdx.x / 32] = 1;
  Out[threadIdx.x] = Bytes[threadIdx.x / 32];
}

__global__ void shuffle(int *Out, unsigned Mask) {
  *Out = __shfl_sync(Mask, *Out, 0);
}

__global__ void stuckShuffle(int *Out) {
  if (threadIdx.x < 16)
    *Out = __shfl_sync(~0U, *Out, 0);
  __syncthreads();
}

__global__ void twoBarriers(unsigned Split) {
  asm volatile("bar.sync %0;" ::"r"(threadIdx.x < Split ? 1 : 2));
}

__global__ void transpose(int *Data) {
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(*Data));
}

__global__ void await(volatile int *Flag) {
  while (!*Flag)
    continue;
}

__global__ void unknown() { asm volatile("pmevent 1;"); }

int main(int, char **Argv) {
  const std::string Name = Argv[1];
  int *Data = zeros<int>(100);

  // What is nearly a fault is none, and a kernel that never runs is not decoded.
  // RUN: %sim %t none
  if (Name == "none") {
    copy<<<1, 32>>>(Data, Data + 68);
    sharedArrays<<<1, 32>>>(Data);
    neighbouringBytes<<<1, 64>>>(Data);
    twoBarriers<<<1, 64>>>(64);
    race<<<1, 32>>>(Data, 2);
  }

  // The program's own crash stays one.
  // RUN: not --crash %sim %t crash
  if (Name == "crash")
    *reinterpret_cast<volatile int *>(std::strlen(Argv[1])) = 0;

  // A race is found whichever warp runs first.
  // RUN: %status 86 %sim --seed 1 %t read-after-write
  // RUN: %status 86 %sim --seed 2 %t read-after-write
  // RUN: %status 86 %sim --seed 3 %t read-after-write

  // RUN: %status 86 %sim %t past-end %{check} PAST-END
  // PAST-END: fault: global load of 4 bytes at 0x{{.*}}: out of bounds, at offset 400 of an allocation of 400 bytes
  // PAST-END-NEXT: in copy(int*, int const*)
  // PAST-END-NEXT: block (0, 0, 0), thread (31, 0, 0)
  // PAST-END-NEXT: at ld.global
  if (Name == "past-end")
    copy<<<1, 32>>>(Data, Data + 69);

  // RUN: %status 86 %sim %t before-start %{check} BEFORE-START
  // BEFORE-START: global store of 4 bytes {{.*}} out of bounds, at offset -4 of
  if (Name == "before-start")
    copy<<<1, 1>>>(Data - 1, Data);

  // RUN: %status 86 %sim %t vector-tail %{check} VECTOR-TAIL
  // VECTOR-TAIL: global load of 16 bytes {{.*}} out of bounds, at offset 16 of an allocation of 28
  if (Name == "vector-tail")
    copy4<<<1, 1>>>(Data, zeros<int>(7) + 4);

  // RUN: %status 86 %sim %t misaligned %{check} MISALIGNED
  // MISALIGNED: global load of 16 bytes {{.*}} misaligned
  if (Name == "misaligned")
    copy4<<<1, 1>>>(Data, Data + 2);

  // RUN: %status 86 %sim %t null %{check} NULL
  // NULL: at 0x0: a null pointer
  if (Name == "null")
    copy<<<1, 1>>>(Data, nullptr);

  // RUN: %status 86 %sim %t freed %{check} FREED
  // FREED: global store {{.*}} use after free
  if (Name == "freed") {
    cudaFree(Data);
    copy<<<1, 1>>>(Data, zeros<int>(100));
  }

  // RUN: %status 86 %sim %t freed-async %{check} FREED-ASYNC
  // FREED-ASYNC: global load {{.*}} use after free
  if (Name == "freed-async") {
    int *Scratch = nullptr;
    cudaMallocAsync(&Scratch, 4, nullptr);
    cudaFreeAsync(Scratch, nullptr);
    copy<<<1, 1>>>(Data, Scratch);
  }

  // RUN: %status 86 %sim %t copy-freed %{check} COPY-FREED
  // COPY-FREED: a copy or fill at {{.*}} use after free
  if (Name == "copy-freed") {
    cudaFree(Data);
    fetch(Data);
  }

  // RUN: %status 86 %sim %t copy-kind %{check} COPY-KIND
  // COPY-KIND: a copy's kind says that device memory is host memory
  if (Name == "copy-kind")
    cudaMemcpy(Data, Data + 1, 4, cudaMemcpyHostToDevice);

  // RUN: %status 86 %sim %t pageable %{check} PAGEABLE
  // PAGEABLE: host memory that the device cannot reach
  if (Name == "pageable") {
    int Host = 0;
    copy<<<1, 1>>>(Data, &Host);
  }

  // RUN: %status 86 %sim %t host-read %{check} HOST-READ
  // HOST-READ: fault: the host touched device memory
  if (Name == "host-read")
    std::printf("%d", Data[3]);

  // RUN: %status 86 %sim %t host-freed %{check} HOST-FREED
  // HOST-FREED: the host touched {{.*}} use after free
  if (Name == "host-freed") {
    cudaMallocManaged(&Data, 4);
    cudaFree(Data);
    std::printf("%d", *Data);
  }

  // RUN: %status 86 %sim %t constant %{check} CONSTANT
  // CONSTANT: global store {{.*}} read-only
  if (Name == "constant") {
    cudaGetSymbolAddress(reinterpret_cast<void **>(&Data), Constant);
    copy<<<1, 1>>>(Data, Data);
  }

  // RUN: %status 86 %sim %t shared-bounds %{check} SHARED-BOUNDS
  // SHARED-BOUNDS: shared store {{.*}} out of bounds, at offset 128 of a variable of 128 bytes
  if (Name == "shared-bounds")
    sharedArrays<<<1, 33>>>(Data);

  // RUN: %status 86 %sim %t dynamic-bounds %{check} DYNAMIC-BOUNDS
  // DYNAMIC-BOUNDS: at offset 64 of dynamic shared memory of 64 bytes
  if (Name == "dynamic-bounds")
    dynamicShared<<<1, 32, 64>>>();

  // RUN: %status 86 %sim %t local-bounds %{check} LOCAL-BOUNDS
  // LOCAL-BOUNDS: local load {{.*}} out of bounds
  if (Name == "local-bounds")
    localArray<<<1, 1>>>(Data, 40);

  // RUN: %status 86 %sim %t read-after-write %{check} READ-AFTER-WRITE
  // READ-AFTER-WRITE: shared load {{.*}} race: warp 0 wrote it, with no barrier between that and warp 1
  if (Name == "read-after-write")
    race<<<1, 64>>>(Data, 0);

  // RUN: %status 86 %sim %t write-after-read %{check} WRITE-AFTER-READ
  // WRITE-AFTER-READ: shared store {{.*}} race: warp 0 read it
  if (Name == "write-after-read")
    race<<<1, 64>>>(Data, 1);

  // RUN: %status 86 %sim %t write-after-write %{check} WRITE-AFTER-WRITE
  // WRITE-AFTER-WRITE: shared store {{.*}} race: warp 0 wrote it
  if (Name == "write-after-write")
    race<<<1, 64>>>(Data, 2);

  // RUN: %status 86 %sim %t read-after-atomic %{check} READ-AFTER-ATOMIC
  // READ-AFTER-ATOMIC: shared load {{.*}} race: warp 0 wrote it
  if (Name == "read-after-atomic")
    race<<<1, 64>>>(Data, 3);

  // RUN: %status 86 %sim %t outside-mask %{check} OUTSIDE-MASK
  // OUTSIDE-MASK: lane 16 is outside its own .sync mask 0xffff
  if (Name == "outside-mask")
    shuffle<<<1, 32>>>(Data, 0xffff);

  // RUN: %status 86 %sim %t stuck-shuffle %{check} STUCK-SHUFFLE
  // STUCK-SHUFFLE: stuck barrier
  // STUCK-SHUFFLE-NEXT: lanes 0x0000ffff: shfl.sync
  // STUCK-SHUFFLE-NEXT: lanes 0xffff0000: bar.sync
  if (Name == "stuck-shuffle")
    stuckShuffle<<<1, 32>>>(Data);

  // RUN: %status 86 %sim %t stuck-barrier %{check} STUCK-BARRIER
  // STUCK-BARRIER: stuck barrier
  // STUCK-BARRIER-NEXT: warp 0, lanes 0xffffffff: bar.sync
  // STUCK-BARRIER-NEXT: warp 1, lanes 0xffffffff: bar.sync
  if (Name == "stuck-barrier")
    twoBarriers<<<1, 64>>>(32);

  // RUN: %status 86 %sim %t divergent-barrier %{check} DIVERGENT-BARRIER
  // DIVERGENT-BARRIER: the lanes of a warp are at different barriers
  if (Name == "divergent-barrier")
    twoBarriers<<<1, 32>>>(16);

  // RUN: %status 86 %sim %t partial-matrix %{check} PARTIAL-MATRIX
  // PARTIAL-MATRIX: lane 31 is absent from an .aligned instruction
  if (Name == "partial-matrix")
    transpose<<<1, 31>>>(Data);

  // RUN: %status 86 %sim %t endless-wait %{check} ENDLESS-WAIT
  // ENDLESS-WAIT: stuck: the 2 resident blocks wait for memory that nothing changes
  if (Name == "endless-wait")
    await<<<2, 1>>>(Data);

  // RUN: %status 87 %sim %t instruction %{check} INSTRUCTION
  // INSTRUCTION: not implemented: a PTX instruction
  // INSTRUCTION-NEXT: in unknown()
  // INSTRUCTION-NEXT: block
  // INSTRUCTION-NEXT: at pmevent 1
  if (Name == "instruction")
    unknown<<<1, 1>>>();

  // RUN: %status 87 %sim %t function %{check} FUNCTION
  // FUNCTION: not implemented: the function cudaIpcCloseMemHandle
  if (Name == "function")
    cudaIpcCloseMemHandle(Data);

  return cudaDeviceSynchronize();
}
