//===- Vector.cuh - Containers that need no standard header ---------------===//
//
// Under `using namespace std`, each name that a standard header declares makes
// the user's global of that name ambiguous: `count`, `list`, `size`, `mutex`.
// So the runtime includes only the headers that nvcc puts in every file.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_VECTOR_CUH
#define CULOOM_RUNTIME_HOST_VECTOR_CUH

#include "../heap/Shared.cuh"
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <utility>

namespace culoom::detail {

/// What all vectors share, so that a file compiles it once.
class VectorBase {
public:
  std::size_t size() const { return Length; }
  bool isEmpty() const { return !Length; }

protected:
  VectorBase() = default;
  VectorBase(void *Buffer, std::size_t Room) : Memory(Buffer), Capacity(Room) {}
  ~VectorBase() {
    if (OwnsMemory)
      ::operator delete(Memory);
  }

  __attribute__((__noinline__)) void reserve(std::size_t Wanted,
                                             std::size_t ElementBytes) {
    if (Wanted <= Capacity)
      return;
    // Only the host reads these buffers, and copies treat them as pageable.
    const heap::Bypass Unmanaged;
    VectorBase Fresh(::operator new(Wanted * ElementBytes), Wanted);
    Fresh.OwnsMemory = true;
    Fresh.Length = Length;
    if (Length)
      std::memcpy(Fresh.Memory, Memory, Length * ElementBytes);
    swap(Fresh);
  }

  void swap(VectorBase &Other) noexcept {
    std::swap(Memory, Other.Memory);
    std::swap(Length, Other.Length);
    std::swap(Capacity, Other.Capacity);
    std::swap(OwnsMemory, Other.OwnsMemory);
  }

  void *Memory = nullptr;
  std::size_t Length = 0, Capacity = 0;
  bool OwnsMemory = false;
};

/// A dynamic array. Adding to it moves its elements as bytes, so no element may
/// point into itself.
template <class Element> class Vector : public VectorBase {
public:
  Vector() = default;
  /// Numbers get no value.
  explicit Vector(std::size_t Size) {
    for (reserve(Size, Bytes); Length < Size; ++Length)
      new (static_cast<void *>(end())) Element;
  }
  Vector(std::initializer_list<Element> Given) { addAll(Given); }
  Vector(const Vector &Other) : VectorBase() { addAll(Other); }
  Vector(Vector &&Other) noexcept { swap(Other); }
  Vector &operator=(Vector Other) noexcept {
    swap(Other);
    return *this;
  }
  ~Vector() {
    for (Element &Each : *this)
      Each.~Element();
  }

  Element &add(Element Last) { return emplace(std::move(Last)); }
  /// No argument may refer to an element.
  template <class... Arguments> Element &emplace(Arguments &&...Given) {
    if (Length == Capacity)
      reserve(2 * Capacity + 4, Bytes);
    Element *Fresh = new (static_cast<void *>(end()))
        Element(std::forward<Arguments>(Given)...);
    ++Length;
    return *Fresh;
  }

  /// Sorts by the member \p Key.
  template <auto Key> void sortBy() {
    static_assert(std::is_trivially_copyable_v<Element>);
    const auto Compare = [](const void *Left, const void *Right) {
      const auto &First = static_cast<const Element *>(Left)->*Key,
                 &Second = static_cast<const Element *>(Right)->*Key;
      return int(Second < First) - int(First < Second);
    };
    if (Length)
      std::qsort(Memory, Length, sizeof(Element), Compare);
  }

  Element *begin() { return static_cast<Element *>(Memory); }
  Element *end() { return begin() + Length; }
  const Element *begin() const { return static_cast<const Element *>(Memory); }
  const Element *end() const { return begin() + Length; }
  Element &operator[](std::size_t Index) { return begin()[Index]; }
  const Element &operator[](std::size_t Index) const { return begin()[Index]; }
  Element &last() { return begin()[Length - 1]; }

protected:
  Vector(void *Buffer, std::size_t Room) : VectorBase(Buffer, Room) {}

  template <class Source> void addAll(const Source &Given) {
    reserve(Given.size(), Bytes);
    for (const Element &Each : Given)
      emplace(Each);
  }

private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer.
  static constexpr std::size_t Bytes = sizeof(Element);
};

/// Holds its first \p Room elements itself, so that a warm call allocates
/// nothing. Don't move from it as a Vector, which would point into it.
template <class Element, std::size_t Room>
class SmallVector : public Vector<Element> {
public:
  SmallVector() : Vector<Element>(Buffer, Room) {}
  SmallVector(const SmallVector &Other) : SmallVector() { this->addAll(Other); }
  SmallVector &operator=(const SmallVector &) = delete;
  ~SmallVector() {
    for (; this->Length; --this->Length)
      this->last().~Element();
  }

private:
  alignas(Element) char Buffer[Room * sizeof(Element)];
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_VECTOR_CUH
