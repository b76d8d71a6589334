//===- Cublas.cuh - Products that go to cuBLAS ----------------------------===//
//
// Under CULOOM_CUBLAS. To cuBLAS a matrix has contiguous columns, so an output
// with contiguous rows is computed as its transpose, with the inputs swapped.
// What cuBLAS can't take, or has no handle or memory for, is left to the tiles.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TILE_CUBLAS_CUH
#define CULOOM_RUNTIME_TILE_CUBLAS_CUH

#include "CublasHandle.cuh"
#include "Epilogue.cuh"
#include "Strided.cuh"

namespace culoom::detail {

/// cuBLAS's name for a type, or -1.
template <class Element>
inline constexpr int CublasType =
    std::is_same_v<Element, float>           ? CUDA_R_32F
    : std::is_same_v<Element, double>        ? CUDA_R_64F
    : std::is_same_v<Element, __half>        ? CUDA_R_16F
    : std::is_same_v<Element, __nv_bfloat16> ? CUDA_R_16BF
                                             : -1;

/// The type of the sums, and of alpha and beta.
template <class Input>
using CublasSum =
    std::conditional_t<std::is_same_v<Input, double>, double, float>;

/// A matrix of \p Rows by \p Columns, as cuBLAS takes it.
struct CublasMatrix {
  CublasMatrix(Int Rows, Int Columns, Int RowStep, Int ColumnStep) {
    const auto Fits = [](Int Length, Int Step, Int Lines, Int Pitch) {
      return (Step == 1 || Length == 1) &&
             (Lines == 1 || (Length <= Pitch && Pitch <= MaxTileIndex));
    };
    if (Fits(Rows, RowStep, Columns, ColumnStep)) {
      Lead = int(Columns == 1 ? Rows : ColumnStep);
    } else if (Fits(Columns, ColumnStep, Rows, RowStep)) {
      Use = CUBLAS_OP_T;
      Lead = int(Rows == 1 ? Columns : RowStep);
    }
  }

  cublasOperation_t Use = CUBLAS_OP_N;
  /// The leading dimension. It is 0 if the matrix has no contiguous lines, or
  /// if they overlap.
  int Lead = 0;
};

/// Returns false, having done nothing, if cuBLAS can't.
template <class Input, class Output>
bool callCublas(Region &Running, Planes Sizes, Count Trips,
                Strided<const Input> Left, Strided<const Input> Right,
                Strided<Output> Into, CublasSum<Input> Alpha,
                CublasSum<Input> Beta) {
  if (Into.Step.Row != 1) {
    std::swap(Left, Right);
    std::swap(Sizes.Rows, Sizes.Columns);
    std::swap(Into.Step.Row, Into.Step.Column);
  }
  const CublasMatrix First(Sizes.Rows, Trips, Left.Step.Row, Left.Step.Column),
      Second(Trips, Sizes.Columns, Right.Step.Column, Right.Step.Row),
      Result(Sizes.Rows, Sizes.Columns, Into.Step.Row, Into.Step.Column);
  if (!First.Lead || !Second.Lead || !Result.Lead ||
      Result.Use != CUBLAS_OP_N || !Into.IsEven ||
      (Sizes.Number > 1 &&
       lower(lower(Left.Step.Plane, Right.Step.Plane), Into.Step.Plane) < 0))
    return false;
  const CublasHandle Borrowed(Running);
  if (!Borrowed)
    return false;

  const auto In = cudaDataType(CublasType<Input>),
             Out = cudaDataType(CublasType<Output>);
  const cublasComputeType_t Sum =
      std::is_same_v<Input, double> ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
  const int Rows = int(Sizes.Rows), Columns = int(Sizes.Columns);
  const cublasStatus_t Status =
      Sizes.Number == 1
          ? cublasGemmEx(Borrowed.get(), First.Use, Second.Use, Rows, Columns,
                         int(Trips), &Alpha, Left.First, In, First.Lead,
                         Right.First, In, Second.Lead, &Beta, Into.First, Out,
                         Result.Lead, Sum, CUBLAS_GEMM_DEFAULT)
          : cublasGemmStridedBatchedEx(
                Borrowed.get(), First.Use, Second.Use, Rows, Columns,
                int(Trips), &Alpha, Left.First, In, First.Lead,
                static_cast<long long>(Left.Step.Plane), Right.First, In,
                Second.Lead, static_cast<long long>(Right.Step.Plane), &Beta,
                Into.First, Out, Result.Lead,
                static_cast<long long>(Into.Step.Plane), int(Sizes.Number), Sum,
                CUBLAS_GEMM_DEFAULT);
  if (Status == CUBLAS_STATUS_NOT_SUPPORTED ||
      Status == CUBLAS_STATUS_ARCH_MISMATCH ||
      Status == CUBLAS_STATUS_ALLOC_FAILED)
    return false;
  if (Status) {
    const cudaError_t Code = cudaGetLastError();
    Running.site().fail(Code ? Code : cudaErrorUnknown, "cuBLAS failed",
                        cublasGetStatusString(Status));
  }
  Running.noteCublasCall();
  return true;
}

template <class Name, class Loop, class First, class Second, class Output>
bool multiplyWithCublas([[maybe_unused]] Region &Running,
                        [[maybe_unused]] const Loop &Work,
                        [[maybe_unused]] const Planes &Sizes,
                        [[maybe_unused]] Count Trips,
                        [[maybe_unused]] const Strided<First> &Left,
                        [[maybe_unused]] const Strided<Second> &Right,
                        [[maybe_unused]] const Gemm<Output> &Whole) {
  using Input = std::remove_const_t<First>;
  using Sum = CublasSum<Input>;
  if constexpr (CublasType<Input> < 0 ||
                !std::is_same_v<Input, std::remove_const_t<Second>>) {
    return false;
  } else {
    // A vector, or a batch of tiny matrices, is better off with the teams.
    if (!Left.IsEven || !Right.IsEven || !Trips || !Sizes.Number ||
        Trips > MaxTileIndex ||
        least(Sizes.Rows, Sizes.Columns) < (Sizes.Number > 1 ? 4 : 2) ||
        Sizes.tiles(1, WarpLanes) > MaxTileIndex / 4 ||
        Sizes.Columns > MaxTileIndex)
      return false;
    const auto Call = [&](auto Into, double Alpha, double Beta) {
      // With an alpha of 0, cuBLAS reads no input, and would miss a NaN. Nor
      // does it read the output if beta is 0.
      return Sum(Alpha) != 0 &&
             callCublas<Input>(
                 Running, Sizes, Trips, {Left.First, Left.Step, true},
                 {Right.First, Right.Step, true}, Into, Sum(Alpha), Sum(Beta));
    };
    if constexpr (std::is_same_v<Output, Input> || std::is_same_v<Output, Sum>)
      if ((!Whole.ReadsOutput || Sum(Whole.Beta) != 0) &&
          Call(Whole.Output, Whole.OfTerms * Whole.Alpha, Whole.Beta))
        return true;

    const Count Plane = Sizes.Rows * Sizes.Columns;
    char *Memory = Running.temporary(Sizes.Number * Plane * sizeof(Sum));
    if (!Memory || !Call(Strided<Sum>{reinterpret_cast<Sum *>(Memory),
                                      {Plane, Sizes.Columns, 1},
                                      true},
                         Whole.OfTerms, 0))
      return false;
    launchEpilogue<Sum, sizeof(Sum), Name>(Running, Work, Sizes, {Memory});
    return true;
  }
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_TILE_CUBLAS_CUH
