//===- Tail.cuh - Room for the elements that a loop appends ---------------===//
//
// The room is managed memory where there is any. Its pages exist only once they
// are written, and both a kernel and the in-order path on the host reach them.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_LOOPS_TAIL_CUH
#define CULOOM_RUNTIME_LOOPS_TAIL_CUH

#include "../Support.cuh"
#include "../host/Vector.cuh"

namespace culoom {

/// Uninitialized elements that the host and the device can reach.
template <class Element> class Buffer {
public:
  explicit Buffer(Count Length) { allocate(Length); }
  Buffer(const Buffer &) = delete;
  ~Buffer() { release(); }

  Element *data() const { return Elements; }
  std::size_t size() const { return Length; }
  Element &operator[](long Index) const { return Elements[Index]; }

  /// Drops the elements.
  void allocate(Count Wanted) {
    release();
    void *Made = nullptr;
    const std::size_t Bytes = detail::most<Count>(Wanted, 1) * sizeof(Element);
    IsManaged = allocateManaged(Made, Bytes);
    Elements = static_cast<Element *>(
        IsManaged ? Made
                  : ::operator new(Bytes, std::align_val_t(alignof(Element))));
    Length = Wanted;
  }

private:
  /// Without concurrent access, another thread's kernel would lock the host
  /// out.
  static bool allocateManaged(void *&Made, std::size_t Bytes) {
    int Device = 0, IsConcurrent = 0;
    if (cudaGetDevice(&Device) ||
        cudaDeviceGetAttribute(&IsConcurrent,
                               cudaDevAttrConcurrentManagedAccess, Device) ||
        (IsConcurrent && cudaMallocManaged(&Made, Bytes))) {
      cudaGetLastError();
      return false;
    }
    return IsConcurrent;
  }

  void release() {
    if (IsManaged)
      cudaFree(Elements);
    else
      ::operator delete(Elements, std::align_val_t(alignof(Element)));
    Elements = nullptr;
  }

  Element *Elements = nullptr;
  std::size_t Length = 0;
  bool IsManaged = false;
};

/// The room for a loop that can run again if it overflows.
inline Count guessRoom(Count Bound = Count(1) << 20) {
  return detail::least(Bound, Count(1) << 26);
}

/// Appends the first Used of its elements to a container, when it dies.
template <class Element, class Container> class Tail {
public:
  /// If the container is also one that the loop \p Reads, each element must be
  /// appended at once. The tail then overlaps it, so the loop runs in order.
  template <class... Others>
  Tail(Container &Whole, long &Used, Count Room, const Others &...Reads)
      : Whole(Whole), Used(Used), IsRead((false || ... || (&Reads == &Whole))),
        Own(IsRead ? 0 : Room) {}
  ~Tail() noexcept(false) {
    if (IsRead)
      return;
    Whole.insert(Whole.end(), Own.data(),
                 Own.data() + detail::least<Count>(Used, Own.size()));
    for (const Storage &Each : Spilled)
      Whole.push_back(Each.element());
  }

  Element *data() const { return IsRead ? Whole.data() : Own.data(); }
  std::size_t size() const { return IsRead ? Whole.size() : Own.size(); }

  /// The host has room for any number of elements.
  Element &operator[](long Index) {
    if (IsRead) {
      Whole.push_back(Storage().element());
      return Whole.back();
    }
    return Count(Index) < Own.size() ? Own[Index] : Spilled.add({}).element();
  }

  bool hasOverflowed() const {
    return !IsRead && Count(Used) > Own.size() + Spilled.size();
  }
  /// Makes room for the last run's elements, and starts again.
  void restart() {
    Own.allocate(Count(std::exchange(Used, 0)));
    Spilled = {};
  }

private:
  /// The element's class may have no default constructor.
  struct Storage {
    alignas(Element) mutable char Bytes[sizeof(Element)];

    Element &element() const { return *reinterpret_cast<Element *>(Bytes); }
  };

  Container &Whole;
  long &Used;
  const bool IsRead;
  Buffer<Element> Own;
  detail::Vector<Storage> Spilled;
};

template <class Container, class... Others>
Tail(Container &, long &, Count, const Others &...)
    -> Tail<typename Container::value_type, Container>;

template <class... Tails> bool mustRepeat(Tails &...All) {
  const bool HasOverflowed = (All.hasOverflowed() || ...);
  if (HasOverflowed)
    (All.restart(), ...);
  return HasOverflowed;
}

/// An element of a tail in a kernel. Past the room, a store is dropped.
template <class Element> struct Slot {
  Element *Place;

  CULOOM_SHARED void operator=(const Element &Value)
      const { // NOLINT(misc-unconventional-assign-operator)
    if (Place)
      new (static_cast<void *>(Place)) Element(Value);
  }
};
template <class Element>
CULOOM_SHARED void overwrite(Slot<Element> Place,
                             const std::remove_cv_t<Element> &Given) {
  Place = Given;
}
template <class Element>
CULOOM_SHARED Slot<Element> slot(Element *Elements, Count Room, Count Index) {
  return {Index < Room ? Elements + Index : nullptr};
}

} // namespace culoom

#endif // CULOOM_RUNTIME_LOOPS_TAIL_CUH
