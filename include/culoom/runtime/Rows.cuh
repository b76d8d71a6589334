//===- Rows.cuh - Arrays of pointers to rows ------------------------------===//
//
// The proofs take the rows of a `T **` to be different memory, which only the
// pointers can show. So those are fetched.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_ROWS_CUH
#define CULOOM_RUNTIME_ROWS_CUH

#include "Array.cuh"
#include <algorithm>
#include <list>
#include <string>

namespace culoom {

/// How far apart the proofs take rows to be.
inline constexpr Int RowPitch = Int(1) << 64;

namespace detail {

/// Sets \p Reason if a row overlaps another or an array, and either is written.
inline cudaError_t findOverlappingRows(const std::list<Array> &Arrays,
                                       cudaStream_t Queue,
                                       std::string &Reason) {
  const bool AnyWritten =
      std::any_of(Arrays.begin(), Arrays.end(), [](const Array &Each) {
        return Each.isWritten() || (Each.Rows && Each.Rows->IsWritten);
      });
  struct Row {
    Int Begin, End;
    const Array *Table;
  };
  std::vector<Row> All;
  for (const Array &Table : Arrays) {
    if (!Table.Rows || !Table.isTouched() || !AnyWritten ||
        Table.Rows->Begin >= Table.Rows->End)
      continue;
    std::vector<std::uintptr_t> Pointers(
        std::size_t(Table.end() - Table.begin()) / sizeof(void *));
    if (const cudaError_t Code = cudaMemcpyAsync(
            Pointers.data(),
            reinterpret_cast<void *>(std::uintptr_t(Table.begin())),
            Pointers.size() * sizeof(void *), cudaMemcpyDefault, Queue))
      return Code;
    if (const cudaError_t Code = cudaStreamSynchronize(Queue))
      return Code;
    for (const Int Pointer : Pointers)
      if (Pointer)
        All.push_back(
            {Pointer + Table.Rows->Begin, Pointer + Table.Rows->End, &Table});
  }
  std::sort(All.begin(), All.end(), [](const Row &Left, const Row &Right) {
    return Left.Begin < Right.Begin;
  });

  // For each table, where its rows so far end.
  std::vector<Int> Ends(Arrays.size());
  for (const Row &Each : All) {
    auto End = Ends.begin();
    for (const Array &Other : Arrays) {
      const bool IsWritten = Each.Table->Rows->IsWritten,
                 IsOwn = &Other == Each.Table;
      if (((IsWritten || Other.isWritten()) &&
           Other.overlaps(Each.Begin, Each.End)) ||
          (Each.Begin < *End && (IsWritten || Other.Rows->IsWritten) &&
           !(IsOwn && Other.Rows->AreApart))) {
        Reason = std::string("a row of ") + Each.Table->Name + " overlaps " +
                 Other.Name;
        return cudaSuccess;
      }
      *End = IsOwn ? higher(*End, Each.End) : *End;
      ++End;
    }
  }
  return cudaSuccess;
}

} // namespace detail
} // namespace culoom

#endif // CULOOM_RUNTIME_ROWS_CUH
