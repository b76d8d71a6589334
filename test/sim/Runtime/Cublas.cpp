// The part of cuBLAS that the runtime calls. The library is also found by
// cuBLAS's name.
//
// Arguments are checked as cuBLAS's manual says, and the reference BLAS does
// the arithmetic. So no code of this project's decides what a transposition or
// a leading dimension means.

#include "Device/Memory.h"
#include "Runtime/Context.h"
#include "Support/Report.h"
#include "llvm/ADT/APFloat.h"
#include <cblas.h>
#include <cstring>
#include <cublas_v2.h>

using namespace culoom::sim;
using namespace llvm;

// NOLINTNEXTLINE(readability-identifier-naming): cuBLAS's name.
struct cublasContext {
  cudaStream_t Stream = nullptr;
  /// The handle's own workspace, and the caller's.
  void *Pool = nullptr, *Workspace = nullptr;
  size_t WorkspaceBytes = 0;
};

namespace {

/// A batch of column-major matrices, as they are stored.
struct Matrices {
  const void *First;
  cudaDataType Type;
  int Rows, Columns, Lead;
  long long Stride;

  size_t elementBytes() const {
    return Type == CUDA_R_64F ? 8 : Type == CUDA_R_32F ? 4 : 2;
  }
  /// The elements from a matrix's first to its last.
  size_t span() const {
    return Rows && Columns ? size_t(Columns - 1) * Lead + Rows : 0;
  }
  const fltSemantics &format() const {
    return Type == CUDA_R_16F ? APFloat::IEEEhalf() : APFloat::BFloat();
  }
};

struct Gemm {
  CBLAS_TRANSPOSE UseLeft, UseRight;
  int Depth, Batches;
  Matrices Left, Right, Result;
  double Alpha, Beta;
};

} // namespace

static uint8_t *deviceBytes(uint64_t Address, uint64_t Bytes) {
  const Allocation *Found = Memory::get().find(Address);
  if (!Found || !Found->Data || !Found->holds(Address, Bytes))
    fault("cuBLAS uses " + Twine(Bytes) + " bytes at " + hex(Address) + ": " +
          Memory::get().explain(Found && Found->Data ? Address + Bytes - 1
                                                     : Address));
  Found->bringToDevice(Address, Bytes);
  return Found->at(Address);
}

/// Calls \p Visit with the place of each element of one matrix, and its bytes.
static void forEachElement(const Matrices &Of, int Batch,
                           function_ref<void(size_t, uint8_t *)> Visit) {
  if (!Of.span())
    return;
  const size_t Size = Of.elementBytes();
  const uint64_t Address = uint64_t(Of.First) + Batch * Of.Stride * Size;
  if (Address % Size)
    fault("cuBLAS gets a misaligned matrix at " + hex(Address));
  uint8_t *Bytes = deviceBytes(Address, Of.span() * Size);
  for (size_t Column = 0; Column < size_t(Of.Columns); ++Column)
    for (size_t At = Column * Of.Lead; At < Column * Of.Lead + Of.Rows; ++At)
      Visit(At, Bytes + At * Size);
}

template <typename Number>
static std::vector<Number> load(const Matrices &From, int Batch) {
  std::vector<Number> Values(From.span());
  forEachElement(From, Batch, [&](size_t At, const uint8_t *Bytes) {
    uint16_t Bits = 0;
    if (From.elementBytes() != sizeof Bits)
      return void(std::memcpy(&Values[At], Bytes, sizeof(Number)));
    std::memcpy(&Bits, Bytes, sizeof Bits);
    Values[At] = APFloat(From.format(), APInt(16, Bits)).convertToFloat();
  });
  return Values;
}

template <typename Number>
static void store(const std::vector<Number> &Values, const Matrices &Into,
                  int Batch) {
  forEachElement(Into, Batch, [&](size_t At, uint8_t *Bytes) {
    if (Into.elementBytes() != sizeof(uint16_t))
      return void(std::memcpy(Bytes, &Values[At], sizeof(Number)));
    APFloat Value(Values[At]);
    bool IsInexact = false;
    Value.convert(Into.format(), RoundingMode::NearestTiesToEven, &IsInexact);
    const auto Bits = uint16_t(Value.bitcastToAPInt().getZExtValue());
    std::memcpy(Bytes, &Bits, sizeof Bits);
  });
}

template <typename Number, typename Routine>
static void multiply(const Gemm &Call, Routine Reference) {
  for (int Batch = 0; Batch < Call.Batches; ++Batch) {
    std::vector<Number> Result = load<Number>(Call.Result, Batch);
    Reference(CblasColMajor, Call.UseLeft, Call.UseRight, Call.Result.Rows,
              Call.Result.Columns, Call.Depth, Number(Call.Alpha),
              load<Number>(Call.Left, Batch).data(), Call.Left.Lead,
              load<Number>(Call.Right, Batch).data(), Call.Right.Lead,
              Number(Call.Beta), Result.data(), Call.Result.Lead);
    store(Result, Call.Result, Batch);
  }
}

/// The rows of the manual's table whose sums are floats or doubles.
static bool isSupported(cublasComputeType_t Sum, cudaDataType Left,
                        cudaDataType Right, cudaDataType Result) {
  if (Sum != CUBLAS_COMPUTE_32F && Sum != CUBLAS_COMPUTE_64F)
    unimplemented("cuBLAS's compute type " + Twine(int(Sum)));
  if (Left != Right)
    return false;
  if (Sum == CUBLAS_COMPUTE_64F)
    return Left == CUDA_R_64F && Result == CUDA_R_64F;
  return is_contained({CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF}, Left) &&
         is_contained({CUDA_R_32F, Left}, Result);
}

static Matrices stored(const void *First, cudaDataType Type,
                       cublasOperation_t Use, int Rows, int Columns, int Lead,
                       long long Stride) {
  return Use == CUBLAS_OP_N
             ? Matrices{First, Type, Rows, Columns, Lead, Stride}
             : Matrices{First, Type, Columns, Rows, Lead, Stride};
}

extern "C" {

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

cublasStatus_t cublasCreate_v2(cublasHandle_t *Out) {
  void *Pool = nullptr;
  if (const cudaError_t Code = cudaMalloc(&Pool, 1))
    return Code == cudaErrorMemoryAllocation ? CUBLAS_STATUS_ALLOC_FAILED
                                             : CUBLAS_STATUS_NOT_INITIALIZED;
  *Out = new cublasContext{nullptr, Pool};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t Handle) {
  if (!Handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  cudaFree(Handle->Pool);
  delete Handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t Handle, cudaStream_t Stream) {
  if (!Handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  *Handle = {Stream, Handle->Pool};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t Handle, void *Workspace,
                                     size_t Bytes) {
  if (!Handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  if (uint64_t(Workspace) % 256)
    return CUBLAS_STATUS_INVALID_VALUE;
  Handle->Workspace = Workspace;
  Handle->WorkspaceBytes = Bytes;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t Handle, cublasMath_t Mode) {
  if (Mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)
    unimplemented("cuBLAS's math mode " + Twine(int(Mode)));
  return Handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

const char *cublasGetStatusString(cublasStatus_t Status) {
  return Status == CUBLAS_STATUS_INVALID_VALUE ? "an argument is invalid"
         : Status                              ? "the call failed"
                                               : "no error";
}

cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t Handle, cublasOperation_t UseLeft,
    cublasOperation_t UseRight, int Rows, int Columns, int Depth,
    const void *Alpha, const void *Left, cudaDataType LeftType, int LeftLead,
    long long LeftStride, const void *Right, cudaDataType RightType,
    int RightLead, long long RightStride, const void *Beta, void *Result,
    cudaDataType ResultType, int ResultLead, long long ResultStride,
    int Batches, cublasComputeType_t Sum, cublasGemmAlgo_t) {
  if (!Handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  if (std::min({Rows, Columns, Depth, Batches}) < 0 ||
      unsigned(UseLeft) > CUBLAS_OP_C || unsigned(UseRight) > CUBLAS_OP_C ||
      !Alpha || !Beta)
    return CUBLAS_STATUS_INVALID_VALUE;
  if (!isSupported(Sum, LeftType, RightType, ResultType))
    return CUBLAS_STATUS_NOT_SUPPORTED;
  const bool IsDouble = Sum == CUBLAS_COMPUTE_64F;
  const auto ValueAt = [&](const void *Scalar) {
    return IsDouble ? *static_cast<const double *>(Scalar)
                    : *static_cast<const float *>(Scalar);
  };
  const Gemm Call{
      UseLeft == CUBLAS_OP_N ? CblasNoTrans : CblasTrans,
      UseRight == CUBLAS_OP_N ? CblasNoTrans : CblasTrans,
      Depth,
      Batches,
      stored(Left, LeftType, UseLeft, Rows, Depth, LeftLead, LeftStride),
      stored(Right, RightType, UseRight, Depth, Columns, RightLead,
             RightStride),
      stored(Result, ResultType, CUBLAS_OP_N, Rows, Columns, ResultLead,
             ResultStride),
      ValueAt(Alpha),
      ValueAt(Beta)};
  for (const Matrices &Each : {Call.Left, Call.Right, Call.Result})
    if (Each.Lead < std::max(Each.Rows, 1))
      return CUBLAS_STATUS_INVALID_VALUE;

  const cudaError_t Code = api([&](Context &C) {
    // A reset of the device ends its handles.
    const Allocation *Pool = Memory::get().find(uint64_t(Handle->Pool));
    if (!Pool || !Pool->Data)
      fault("a cuBLAS handle is used after its device was reset");
    return C.submit(Handle->Stream, [Call, IsDouble, Own = *Handle] {
      // cuBLAS may write all of its workspace.
      if (Own.WorkspaceBytes)
        std::memset(deviceBytes(uint64_t(Own.Workspace), Own.WorkspaceBytes),
                    0xff, Own.WorkspaceBytes);
      IsDouble ? multiply<double>(Call, cblas_dgemm)
               : multiply<float>(Call, cblas_sgemm);
      stats().Launches.push_back(
          {Call.Batches == 1 ? "cublasGemmEx" : "cublasGemmStridedBatchedEx",
           "",
           {1, 1, 1},
           {1, 1, 1},
           0,
           {}});
    });
  });
  return Code ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx(cublasHandle_t Handle, cublasOperation_t UseLeft,
                            cublasOperation_t UseRight, int Rows, int Columns,
                            int Depth, const void *Alpha, const void *Left,
                            cudaDataType LeftType, int LeftLead,
                            const void *Right, cudaDataType RightType,
                            int RightLead, const void *Beta, void *Result,
                            cudaDataType ResultType, int ResultLead,
                            cublasComputeType_t Sum,
                            cublasGemmAlgo_t Algorithm) {
  return cublasGemmStridedBatchedEx(
      Handle, UseLeft, UseRight, Rows, Columns, Depth, Alpha, Left, LeftType,
      LeftLead, 0, Right, RightType, RightLead, 0, Beta, Result, ResultType,
      ResultLead, 0, 1, Sum, Algorithm);
}

// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

} // extern "C"
