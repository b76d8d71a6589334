//===- Region.cuh - What generated code asks of a run ---------------------===//
//
// This is the interface, which Execution and DirectRun implement. So a file
// that is built with CULOOM_LINK_RUNTIME compiles next to nothing of the host's
// side.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_REGION_CUH
#define CULOOM_RUNTIME_HOST_REGION_CUH

#include "../trace/Trace.cuh"
#include "ErasedLoop.cuh"
#include "Fallback.cuh"
#include "Inspection.cuh"
#include "Options.cuh"
#include "Shape.cuh"

namespace culoom {

/// A generated struct's field, which leads from an element to its old value.
struct Snapshot {
  /// In bytes. It stays 0 if no copy is needed.
  std::uintptr_t Distance = 0;

  template <class Element>
  CULOOM_DEVICE Element &operator()(Element &Given) const {
    return *reinterpret_cast<Element *>(
        const_cast<char *>(reinterpret_cast<const char *>(&Given)) +
        std::intptr_t(Distance));
  }
};

namespace detail {

class HostReference;

/// The fields of two arrays that may be the same array, as in `y[i] = f(x[i])`.
/// Any other overlap, such as `y == x + 1`, would carry a dependence.
struct AllowedAlias {
  const void *First, *Second;
};

inline Span allOffsets() { return {-(Int(1) << 64), Int(1) << 64}; }

/// Some device memory.
struct Buffer {
  char *First = nullptr;
  std::size_t Bytes = 0;
};

} // namespace detail

class Region {
public:
  // What `describeArrays` calls.

  /// The reference is valid until the next call.
  template <class Pointer> Array &array(const char *Name, Pointer &Field) {
    return Arrays.emplace(Name, Field, KeepsBoxes);
  }
  /// Adds an inspector, which finds offsets that data picks in an array.
  template <class Lambda> void inspect(const void *Field, const Lambda &Walk) {
    addInspector(detail::eraseInspector(Field, Walk, /*ListsRows=*/false));
  }
  /// The same for the rows that a table points to, which are RowPitch apart.
  template <class Lambda>
  void inspectRows(const void *Table, const Lambda &Walk) {
    addInspector(detail::eraseInspector(Table, Walk, /*ListsRows=*/true));
  }
  /// Lists a subregion's variables, so that its inspectors' results can be
  /// kept.
  template <class... Values> void inspectorsUse(const Values &...Variables) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer.
    (addInspected(&reinterpret_cast<const char &>(Variables), sizeof(Values)),
     ...);
  }
  /// Adds a pointer that the region moves or swaps.
  virtual void cursor(void *Field, const void *Start,
                      std::initializer_list<const void *> Ends) = 0;
  /// Says that two arrays may be the same array, element for element.
  void mayCoincide(const void *Field, const void *OtherField) {
    Aliases.add({Field, OtherField});
  }
  /// Says that the region is one loop, which moves through each array by one
  /// element and reads its inputs before it stores.
  void walksUp() { Direction = 1; }
  void walksDown() { Direction = -1; }
  /// Says that a kernel reads an array through \p Reader.
  virtual void reserveSnapshot(Snapshot &Reader, const void *Field,
                               bool IsNeeded = true) = 0;
  /// Unless \p Holds, iterations may conflict.
  void require(bool Holds, detail::Phrase Otherwise) {
    InOrder.require(Holds, Otherwise);
  }
  /// Unless \p Holds, the arrays' bounds are wrong too.
  void assume(bool Holds, detail::Phrase Otherwise) {
    InOrder.assume(Holds, Otherwise);
  }
  /// Says that each team of a kernel needs private arrays of these sizes, and
  /// that a block has at least \p Teams teams.
  virtual void reserve(std::initializer_list<Int> Sizes, unsigned Teams) = 0;
  /// Says that the in-order path on the device needs memory for a private
  /// array.
  virtual void reserveInOrder(char *&Field, Int Bytes) = 0;
  /// Says that kernels leave scalars on the device for later kernels.
  virtual void reserveDeferred() = 0;

  // What `launchKernels` calls.

  template <class Name, class Loop>
  void launch(Name, Loop &Work, const Shape &Sizes) {
    launchTeams(detail::eraseKernel<Name>(Work), &Work, sizeof Work, Sizes,
                /*MayDefer=*/false);
  }
  /// As `launch`, without a wait. If the kernel leaves a copy of \p Work on the
  /// device, points \p Latest to the copy and sets each of \p IsPending.
  template <class Name, class Loop, class... Flags>
  void launchDeferred(Name, Loop &Work, const Shape &Sizes, const void *&Latest,
                      Flags &...IsPending) {
    if (const void *Copy = launchTeams(detail::eraseKernel<Name>(Work), &Work,
                                       sizeof Work, Sizes, /*MayDefer=*/true)) {
      Latest = Copy;
      ((IsPending = true), ...);
    }
  }
  /// Waits, and returns that copy in host memory.
  virtual const void *fetchDeferred() = 0;
  /// Copies the \p Elements that the next kernel reads through \p Reader.
  virtual void takeSnapshot(Snapshot &Reader,
                            Span Elements = detail::allOffsets()) = 0;
  /// Whether a table's rows are evenly spaced, as a tile takes them to be.
  bool hasEvenRows(const void *Table) const {
    return arrayOf(Table).Rows.AreEven;
  }

  // What tiles and transposed copies call.

  /// For a kernel that has chosen its grid, and returns no scalars.
  template <class... Parameters>
  void launchGrid(void (*Function)(Parameters...), dim3 Grid, dim3 Block,
                  std::size_t SharedBytes,
                  std::common_type_t<Parameters>... Values) {
    void *Arguments[] = {static_cast<void *>(&Values)...};
    launchFunction(reinterpret_cast<const void *>(Function), Grid, Block,
                   SharedBytes, Arguments);
  }
  virtual unsigned processors() const = 0;
  const Array &arrayOf(const void *Field) const {
    return detail::arrayOf(Arrays, Field);
  }
  /// Whether kernels may read all within an array's bounds. Under `device` or
  /// a condition, the bounds may run past the allocation.
  virtual bool canReadAll(const Array &Whole) const = 0;
  /// Optional device memory until the region ends. Null if there is none.
  virtual char *tryToAllocate(std::size_t Bytes) = 0;
  /// The same until the next call, which may give the same memory again.
  virtual char *temporary(std::size_t Bytes) = 0;
  /// Memory for partial results, which may be empty. Any launch overwrites it.
  virtual detail::Buffer scratch() const = 0;

  // What the hand-off to cuBLAS calls.

  virtual cudaStream_t queue() const = 0;
  virtual const detail::Site &site() const = 0;
  virtual void noteCublasCall() = 0;

protected:
  Region() = default;
  ~Region() = default;

  static constexpr std::size_t InlineArrays = 8;

  /// Whether arrays keep more than their bounds.
  bool KeepsBoxes = true;
  detail::SmallVector<Array, InlineArrays> Arrays;
  detail::SmallVector<detail::AllowedAlias, 16> Aliases;
  int Direction = 0;
  detail::Fallback InOrder;

private:
  virtual void addInspector(detail::ErasedInspector Next) = 0;
  virtual void addInspected(const void *Variable, std::size_t Bytes) = 0;
  /// If the kernel's results stay on the device, returns their address.
  virtual const void *launchTeams(detail::ErasedKernel &Table, void *Work,
                                  std::size_t Bytes, const Shape &Sizes,
                                  bool MayDefer) = 0;
  virtual void launchFunction(const void *Function, dim3 Grid, dim3 Block,
                              std::size_t SharedBytes, void **Arguments) = 0;
};

namespace detail {

/// Runs a region. Returns false if the original loop is to run. Sets \p
/// Pending, if it isn't null, where that loop is the reference of
/// CULOOM_VERIFY.
CULOOM_HOST bool execute(const ErasedLoop &Loop, const Site &Where,
                         const Request &Asked, cudaStream_t DefaultQueue,
                         Trace &Tracer, HostReference **Pending);
/// Compares the kernels' results with that loop's, and deletes \p Pending.
CULOOM_HOST cudaError_t conclude(HostReference *Pending);

} // namespace detail
} // namespace culoom

#endif // CULOOM_RUNTIME_HOST_REGION_CUH
