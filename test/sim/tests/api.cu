// The runtime API answers as CUDA's does, with either default stream.
// RUN: %nvcc %s -o %t && %sim %t
// RUN: %sim --seed 1 %t
// RUN: %nvcc --default-stream per-thread %s -o %t.own && %sim --seed 2 %t.own
// ALSO-ON-GPU
#include "check.h"
#include <numeric>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

/// A call that fails, and is recorded as the last error.
#define FAILS(Call, Error)                                                     \
  (EXPECT_EQ(Call, Error), EXPECT_EQ(cudaGetLastError(), Error))

__global__ void append(int *Number, int Digit) {
  *Number = *Number * 10 + Digit;
}

__global__ void __launch_bounds__(64) bounded(int *Out) {
  __shared__ int Values[256];
  Values[threadIdx.x] = 1;
  __syncthreads();
  if (Out)
    *Out = Values[blockIdx.x];
}

static void device() {
  int Value = -1;
  OK(cudaGetDevice(&Value));
  EXPECT_EQ(Value, 0);
  cudaDeviceProp Properties;
  OK(cudaGetDeviceProperties(&Properties, 0));
  OK(cudaDeviceGetAttribute(&Value, cudaDevAttrMultiProcessorCount, 0));
  EXPECT_EQ(Value, Properties.multiProcessorCount);
  EXPECT_EQ(Properties.maxGridSize[1], 65535);
  EXPECT(
      !std::strcmp(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady"));
  EXPECT(!std::strcmp(cudaGetErrorString(cudaErrorMemoryAllocation),
                      "out of memory"));
}

static void lastError() {
  int Count = 0;
  EXPECT_EQ(cudaSetDevice(99), cudaErrorInvalidDevice);
  OK(cudaGetDeviceCount(&Count));
  std::thread([] { OK(cudaGetLastError()); }).join();
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  OK(cudaGetLastError());
  void *Huge = nullptr;
  FAILS(cudaMalloc(&Huge, 1ULL << 45), cudaErrorMemoryAllocation);
  FAILS(cudaFree(&Count), cudaErrorInvalidValue);
}

static void expectPointer(int *Pointer, cudaMemoryType Type) {
  cudaPointerAttributes Attributes;
  OK(cudaPointerGetAttributes(&Attributes, Pointer));
  EXPECT_EQ(Attributes.type, Type);
  if (Type == cudaMemoryTypeUnregistered)
    return;
  EXPECT(Attributes.hostPointer ==
         (Type == cudaMemoryTypeDevice ? nullptr : Pointer));
  OK(cudaMemset(Attributes.devicePointer, 0, sizeof(int)));
  append<<<1, 1>>>(static_cast<int *>(Attributes.devicePointer), 7);
  OK(cudaDeviceSynchronize());
  EXPECT_EQ(Type == cudaMemoryTypeDevice ? fetch(Pointer)[0] : *Pointer, 7);
}

static void pointers() {
  int *Device = zeros<int>(8), *Managed = nullptr, *Pinned = nullptr;
  std::vector<int> Host(5000);
  OK(cudaMallocManaged(&Managed, 32));
  OK(cudaHostAlloc(&Pinned, 32, cudaHostAllocMapped));
  expectPointer(Device + 7, cudaMemoryTypeDevice);
  expectPointer(Managed + 3, cudaMemoryTypeManaged);
  expectPointer(Pinned + 1, cudaMemoryTypeHost);
  expectPointer(&Host[9], cudaMemoryTypeUnregistered);
  OK(cudaHostRegister(Host.data(), 20000, cudaHostRegisterMapped));
  FAILS(cudaHostRegister(Host.data(), 20000, 0),
        cudaErrorHostMemoryAlreadyRegistered);
  expectPointer(&Host[4999], cudaMemoryTypeHost);
  OK(cudaHostUnregister(Host.data()));
  expectPointer(&Host[9], cudaMemoryTypeUnregistered);
  FAILS(cudaFree(Device + 1), cudaErrorInvalidValue);
  OK(cudaFree(Device));
  OK(cudaFree(Managed));
  OK(cudaFreeHost(Pinned));
}

/// The pages between the rows cannot be touched.
static void pitchedCopies() {
  const size_t Page = sysconf(_SC_PAGESIZE);
  auto *Host =
      static_cast<char *>(mmap(nullptr, 4 * Page, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::memset(Host, 1, Page);
  std::memset(Host + 2 * Page, 2, Page);
  mprotect(Host + Page, Page, PROT_NONE);
  mprotect(Host + 3 * Page, Page, PROT_NONE);
  char *Device = zeros<char>(2 * Page);
  OK(cudaMemcpy2DAsync(Device, Page, Host, 2 * Page, Page, 2,
                       cudaMemcpyHostToDevice));
  OK(cudaMemset2D(Device + 1, Page, 9, 1, 2));
  OK(cudaMemcpy2D(Host + 4, 2 * Page, Device, Page, 2, 2,
                  cudaMemcpyDeviceToHost));
  EXPECT(Host[4] == 1 && Host[5] == 9 && Host[6] == 1);
  EXPECT(Host[2 * Page + 4] == 2 && Host[2 * Page + 5] == 9);
  FAILS(cudaMemcpy2D(Device, 4, Host, 8, 8, 2, cudaMemcpyDefault),
        cudaErrorInvalidPitchValue);

  std::vector<char> Cube(64);
  std::iota(Cube.begin(), Cube.end(), 0);
  cudaMemcpy3DParms Copy = {};
  Copy.srcPtr = make_cudaPitchedPtr(Cube.data(), 4, 4, 4);
  Copy.srcPos = make_cudaPos(1, 2, 1);
  Copy.dstPtr = make_cudaPitchedPtr(Device, 2, 2, 2);
  Copy.extent = make_cudaExtent(2, 2, 2);
  Copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&Copy));
  EXPECT(fetch(Device, 8) ==
         std::vector<char>({25, 26, 29, 30, 41, 42, 45, 46}));
}

static void launches() {
  bounded<<<1, 65>>>(nullptr);
  EXPECT(cudaGetLastError() != cudaSuccess);
  bounded<<<dim3(1, 65536), 1>>>(nullptr);
  EXPECT(cudaGetLastError() != cudaSuccess);
  bounded<<<0, 1>>>(nullptr);
  EXPECT(cudaGetLastError() != cudaSuccess);

  int *Out = nullptr;
  void *Arguments[] = {static_cast<void *>(&Out)};
  FAILS(cudaLaunchKernel(bounded, 1, 1, Arguments, 48 << 10),
        cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(bounded, cudaFuncAttributeMaxDynamicSharedMemorySize,
                          48 << 10));
  OK(cudaLaunchKernel(bounded, 1, 1, Arguments, 48 << 10));

  cudaFuncAttributes Attributes;
  OK(cudaFuncGetAttributes(&Attributes, bounded));
  EXPECT_EQ(Attributes.sharedSizeBytes, 1024);
  EXPECT_EQ(Attributes.maxThreadsPerBlock, 64);
  int Blocks = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&Blocks, bounded, 64,
                                                   48 << 10));
  EXPECT_EQ(Blocks, 4);

  cudaLaunchConfig_t Config = {};
  Config.gridDim = Config.blockDim = 1;
  Out = zeros<int>(1);
  OK(cudaLaunchKernelEx(&Config, append, Out, 5));
  EXPECT_EQ(fetch(Out)[0], 5);
}

static cudaStream_t makeStream(unsigned Flags) {
  cudaStream_t Stream = nullptr;
  OK(cudaStreamCreateWithFlags(&Stream, Flags));
  return Stream;
}

static cudaEvent_t record(cudaStream_t Stream) {
  cudaEvent_t Event = nullptr;
  OK(cudaEventCreate(&Event));
  OK(cudaEventRecord(Event, Stream));
  return Event;
}

static void streams() {
  cudaStream_t Blocking = makeStream(cudaStreamDefault);
  cudaStream_t Free = makeStream(cudaStreamNonBlocking);
  int *Number = nullptr;
  cudaMemPoolProps Properties = {};
  Properties.allocType = cudaMemAllocationTypePinned;
  Properties.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t Pool = nullptr;
  OK(cudaMemPoolCreate(&Pool, &Properties));
  OK(cudaMallocFromPoolAsync(&Number, sizeof(int), Pool, Blocking));

  // A copy is done with pageable memory when the call returns.
  int Value = 1;
  OK(cudaMemcpyAsync(Number, &Value, sizeof Value, cudaMemcpyDefault,
                     Blocking));
  Value = 9;
  cudaEvent_t Start = record(Blocking);
  append<<<1, 1, 0, cudaStreamLegacy>>>(Number, 2);
  append<<<1, 1, 0, cudaStreamPerThread>>>(Number, 3);
  cudaEvent_t End = record(cudaStreamPerThread);
  OK(cudaStreamWaitEvent(Free, End));
  append<<<1, 1, 0, Free>>>(Number, 4);
  OK(cudaMemcpyAsync(&Value, Number, sizeof Value, cudaMemcpyDefault, Free));
  EXPECT_EQ(Value, 1234);
  OK(cudaFreeAsync(Number, Free));
  while (cudaStreamQuery(Free) == cudaErrorNotReady)
    continue;
  OK(cudaGetLastError());
  float Milliseconds = -1;
  OK(cudaEventElapsedTime(&Milliseconds, Start, End));
  EXPECT(Milliseconds > 0);
  OK(cudaMemPoolTrimTo(Pool, 0));
  OK(cudaMemPoolDestroy(Pool));

  auto IdOf = [](cudaStream_t Stream) {
    unsigned long long Id = 0;
    OK(cudaStreamGetId(Stream, &Id));
    return Id;
  };
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  EXPECT(IdOf(nullptr) == IdOf(cudaStreamPerThread));
#else
  EXPECT(IdOf(nullptr) == IdOf(cudaStreamLegacy));
#endif
  const unsigned long long Own = IdOf(cudaStreamPerThread), Old = IdOf(Free);
  std::thread([&] { EXPECT(IdOf(cudaStreamPerThread) != Own); }).join();
  OK(cudaStreamDestroy(Free));
  EXPECT(IdOf(makeStream(cudaStreamNonBlocking)) != Old);
}

static void graphs() {
  cudaStream_t Origin = makeStream(cudaStreamDefault),
               Side = makeStream(cudaStreamDefault);
  int *Number = zeros<int>(1), *Scratch = nullptr;
  OK(cudaDeviceSynchronize());
  OK(cudaStreamBeginCapture(Origin, cudaStreamCaptureModeGlobal));
  OK(cudaMallocAsync(&Scratch, sizeof(int), Origin));
  OK(cudaMemcpyAsync(Scratch, Number, sizeof(int), cudaMemcpyDeviceToDevice,
                     Origin));
  OK(cudaStreamWaitEvent(Side, record(Origin)));
  append<<<1, 1, 0, Side>>>(Scratch, 8);
  cudaStreamCaptureStatus Status;
  OK(cudaStreamIsCapturing(Side, &Status));
  EXPECT_EQ(Status, cudaStreamCaptureStatusActive);
  FAILS(cudaStreamIsCapturing(cudaStreamLegacy, &Status),
        cudaErrorStreamCaptureImplicit);
  OK(cudaStreamWaitEvent(Origin, record(Side)));
  OK(cudaMemcpyAsync(Number, Scratch, sizeof(int), cudaMemcpyDeviceToDevice,
                     Origin));
  OK(cudaFreeAsync(Scratch, Origin));

  cudaStreamCaptureMode Mode = cudaStreamCaptureModeRelaxed;
  OK(cudaThreadExchangeStreamCaptureMode(&Mode));
  OK(cudaMalloc(&Scratch, 4));
  OK(cudaThreadExchangeStreamCaptureMode(&Mode));

  cudaGraph_t Graph = nullptr;
  cudaGraphExec_t Executable = nullptr;
  OK(cudaStreamEndCapture(Origin, &Graph));
  OK(cudaGraphInstantiate(&Executable, Graph));
  EXPECT_EQ(fetch(Number)[0], 0);
  OK(cudaGraphLaunch(Executable, Side));
  OK(cudaGraphLaunch(Executable, Side));
  OK(cudaStreamSynchronize(Side));
  EXPECT_EQ(fetch(Number)[0], 88);
  OK(cudaGraphExecDestroy(Executable));
  OK(cudaGraphDestroy(Graph));
}

static void illegalUnderCapture() {
  cudaStream_t Origin = makeStream(cudaStreamDefault),
               Side = makeStream(cudaStreamDefault);
  int *Number = zeros<int>(1);
  cudaGraph_t Graph = nullptr;
#define BREAKS_CAPTURE(Call, Error)                                            \
  (OK(cudaStreamBeginCapture(Origin, cudaStreamCaptureModeGlobal)),            \
   FAILS(Call, Error),                                                         \
   FAILS(cudaMemsetAsync(Number, 0, 4, Origin),                                \
         cudaErrorStreamCaptureInvalidated),                                   \
   FAILS(cudaStreamEndCapture(Origin, &Graph),                                 \
         cudaErrorStreamCaptureInvalidated))
  void *Other = nullptr;
  BREAKS_CAPTURE(cudaMalloc(&Other, 4), cudaErrorStreamCaptureUnsupported);
  BREAKS_CAPTURE(cudaStreamSynchronize(Origin),
                 cudaErrorStreamCaptureUnsupported);
  BREAKS_CAPTURE(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported);
  BREAKS_CAPTURE(cudaMemsetAsync(Number, 0, 4, cudaStreamLegacy),
                 cudaErrorStreamCaptureImplicit);
  FAILS(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal),
        cudaErrorStreamCaptureUnsupported);

  OK(cudaStreamBeginCapture(Origin, cudaStreamCaptureModeGlobal));
  OK(cudaStreamWaitEvent(Side, record(Origin)));
  append<<<1, 1, 0, Side>>>(Number, 1);
  FAILS(cudaStreamEndCapture(Origin, &Graph), cudaErrorStreamCaptureUnjoined);
}

static void hostThreads() {
  std::vector<std::thread> Threads;
  std::vector<int> Results(4);
  for (int &Result : Results)
    Threads.emplace_back([&Result] {
      int *Number = nullptr;
      cudaMallocAsync(&Number, sizeof(int), cudaStreamPerThread);
      for (int Round = 0; Round < 50; ++Round) {
        cudaMemsetAsync(Number, 0, sizeof(int), cudaStreamPerThread);
        append<<<1, 1, 0, cudaStreamPerThread>>>(Number, Round);
      }
      cudaMemcpyAsync(&Result, Number, sizeof(int), cudaMemcpyDefault,
                      cudaStreamPerThread);
    });
  for (std::thread &Thread : Threads)
    Thread.join();
  EXPECT(Results == std::vector<int>(4, 49));
}

int main() {
  device();
  lastError();
  pointers();
  pitchedCopies();
  launches();
  streams();
  graphs();
  hostThreads();
  illegalUnderCapture();
  OK(cudaDeviceReset());
  EXPECT_EQ(fetch(zeros<int>(1))[0], 0);
  return verdict();
}
