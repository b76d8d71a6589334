//===- DataRegion.cuh - A region that holds host statements ---------------===//
//
// Such a region runs as a copy of the user's text, in which the parallel loops
// are subregions, and each access that could meet their data is announced:
//
//   if (culoom::DataRegion data = culoom::enter(__FILE__, __LINE__)) {
//     for (int t = 0; t < steps; ++t) {
//       data.updating(field[n / 2]) += t;
//       if (... culoom::start(loop, ..., culoom::Options().within(data))) ...
//       (void(data.suspend()), snapshot(field));
//
// The announcements go by address, so it doesn't matter through which pointer
// or container the memory is reached.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_RESIDENT_DATAREGION_CUH
#define CULOOM_RUNTIME_RESIDENT_DATAREGION_CUH

#include "../host/Options.cuh"
#include "Coherence.cuh"

namespace culoom {

namespace detail {

template <class Container> ByteRange elementsOf(const Container &Whole) {
  return ByteRange::of(Whole.data(), Whole.size() * sizeof *Whole.data());
}

/// Calls an action when its scope, or its full-expression, ends.
template <class Action> class Cleanup {
public:
  explicit Cleanup(Action AtEnd) : AtEnd(AtEnd) {}
  Cleanup(const Cleanup &) = delete;
  Cleanup &operator=(const Cleanup &) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): CULOOM_ON_ERROR may throw.
  ~Cleanup() noexcept(false) { end(); }

  /// Calls it now instead.
  void end() {
    if (std::exchange(IsArmed, false))
      AtEnd();
  }
  void cancel() { IsArmed = false; }

private:
  Action AtEnd;
  bool IsArmed = true;
};

} // namespace detail

class DataRegion {
public:
  DataRegion(const detail::Site &Where, const Options &Clauses,
             cudaStream_t DefaultQueue)
      : Queue(Clauses.request().Queue), HasStream(Clauses.request().HasStream),
        IsWanted(Clauses.request().IsWanted), Tracer(Where),
        Cache(Where, Queue ? Queue : DefaultQueue),
        // Each subregion is then checked against its own loop, on the host.
        Suspensions(Tracer.settings().Verifies) {
    if (IsWanted)
      return;
    if (HasStream && !detail::Residence(Count(this)).Error)
      Where.check(cudaStreamSynchronize(Queue ? Queue : DefaultQueue));
    Tracer.startInOrder("in order on the host", "the if clause is false",
                        /*IsUnwanted=*/false);
  }
  DataRegion(const DataRegion &) = delete;
  DataRegion &operator=(const DataRegion &) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): CULOOM_ON_ERROR may throw.
  ~DataRegion() noexcept(false) {
    Cache.flush();
    if (IsWanted)
      Tracer.endHostStatements(Cache.traffic());
  }

  /// False if the original statements are to run instead.
  explicit operator bool() const { return IsWanted; }

  // Each of these gives back its argument.

  /// An object that the statement reads.
  template <class Value> Value &&reading(Value &&Object) {
    return access(static_cast<Value &&>(Object), /*IsWritten=*/false);
  }
  /// An object that the statement may write, and read.
  template <class Value> Value &&updating(Value &&Object) {
    return access(static_cast<Value &&>(Object), /*IsWritten=*/true);
  }
  /// A container whose elements the statement reads.
  template <class Container> Container &&readingAll(Container &&Whole) {
    Cache.prepareRead(detail::elementsOf(Whole));
    return static_cast<Container &&>(Whole);
  }
  /// A container that is assigned another's buffer.
  template <class Container> Container &replacing(Container &Whole) {
    Cache.discard(detail::elementsOf(Whole));
    return Whole;
  }
  /// A string that the statement prints.
  template <class Letter> Letter *readingText(Letter *Text) {
    Cache.prepareText();
    return Text;
  }

  /// A container that the statement may change or resize. `*` gives it back.
  template <class Container> auto changing(Container &Whole) {
    Cache.beginChange(detail::elementsOf(Whole));
    struct Changed {
      Container &operator*() const { return Whole; }
      // NOLINTNEXTLINE(bugprone-exception-escape): CULOOM_ON_ERROR may throw.
      ~Changed() noexcept(false) {
        Cache.endChange(Old, detail::elementsOf(Whole));
      }

      detail::Coherence &Cache;
      Container &Whole;
      detail::ByteRange Old;
    };
    return Changed{Cache, Whole, detail::elementsOf(Whole)};
  }

  /// `Into = From` for vectors, on the device if the source is there.
  template <class Container>
  Container &assign(Container &Into, const Container &From) {
    if (&Into == &From ||
        Cache.copy(detail::elementsOf(From), detail::elementsOf(Into),
                   sizeof *From.data() == 1))
      return Into;
    replacing(Into) = readingAll(From);
    return replacing(Into);
  }

  /// The same for the initializer of a vector.
  template <class Container> Container copyOf(const Container &From) {
    const bool IsMirrored = Cache.isMirrored(detail::elementsOf(From));
    Container Copy(IsMirrored ? From : readingAll(From));
    IsMirrored ? assign(Copy, From) : replacing(Copy);
    return Copy;
  }

  /// `Whole.resize(Size)`, which in a helper mostly changes nothing.
  template <class Container> void resize(Container &Whole, std::size_t Size) {
    if (Whole.size() != Size)
      (*changing(Whole)).resize(Size);
  }

  /// The range of a `for` whose variable is a copy of each element.
  template <class Range> auto eachOf(Range &Whole) {
    using Iterator = decltype(first(Whole));
    struct Cursor {
      decltype(auto) operator*() const { return Owner.reading(*At); }
      void operator++() { ++At; }
      bool operator!=(const Cursor &Other) const { return At != Other.At; }

      DataRegion &Owner;
      Iterator At;
    };
    struct Announced {
      Cursor begin() const { return First; }
      Cursor end() const { return Last; }

      Cursor First, Last;
    };
    return Announced{{*this, first(Whole)}, {*this, last(Whole)}};
  }

  /// A scalar that the next subregion takes by value. It may be null.
  void passing(const volatile void *Scalar, std::size_t Bytes, bool IsWritten) {
    Cache.prepareScalar(detail::ByteRange::of(Scalar, Bytes), IsWritten);
  }

  // Each of these returns a guard.

  /// Until the guard ends, the host has all the data, and may do anything.
  auto suspend() {
    Cache.flushReachable();
    ++Suspensions;
    return detail::Cleanup([this] { --Suspensions; });
  }
  /// Stands after a variable whose destructor may touch or free any array.
  auto flushAtExit() {
    return detail::Cleanup([this] { Cache.flushReachable(); });
  }
  /// Stands after a new array or struct, whose copy on the device dies with it.
  template <class Value> auto declared(Value &Object) {
    const auto Bytes =
        detail::ByteRange::of(__builtin_addressof(Object), sizeof Object);
    Cache.discard(Bytes);
    return detail::Cleanup([this, Bytes] { Cache.discard(Bytes); });
  }
  /// The same for a container that has taken over a buffer, whose latest values
  /// may be on the device.
  template <class Container> auto adopted(Container &Whole) {
    return detail::Cleanup([this, &Whole] { replacing(Whole); });
  }
  /// The same for a container with a new buffer.
  template <class Container> auto allocated(Container &Whole) {
    return adopted(replacing(Whole));
  }

  /// The same for a vector that is never resized, and whose address no opaque
  /// statement has.
  template <class Container> auto unescaped(Container &Whole) {
    Cache.hide(detail::elementsOf(replacing(Whole)));
    return adopted(Whole);
  }

  /// What `Options::within` calls.
  void lend(detail::Request &Asked) {
    Cache.closeCells();
    Asked.Queue = Queue;
    Asked.HasStream = HasStream;
    Asked.Cache = Suspensions ? nullptr : &Cache;
  }

private:
  template <class Value> Value &&access(Value &&Object, bool IsWritten) {
    char *Place = Cache.access(
        detail::ByteRange::of(__builtin_addressof(Object), sizeof Object),
        IsWritten);
    return static_cast<Value &&>(
        *reinterpret_cast<std::remove_reference_t<Value> *>(Place));
  }

  template <class Range> static auto first(Range &Whole) {
    if constexpr (std::is_array_v<Range>)
      return Whole + 0;
    else
      return Whole.begin();
  }
  template <class Range> static auto last(Range &Whole) {
    if constexpr (std::is_array_v<Range>)
      return Whole + std::extent_v<Range>;
    else
      return Whole.end();
  }

  cudaStream_t Queue;
  bool HasStream, IsWanted;
  detail::Trace Tracer;
  detail::Coherence Cache;
  unsigned Suspensions;
};

} // namespace culoom

#endif // CULOOM_RUNTIME_RESIDENT_DATAREGION_CUH
