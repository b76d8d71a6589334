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

/// A dynamic array. Adding to it moves its elements.
template <class Element> class Vector {
public:
  Vector() = default;
  /// Numbers get no value.
  explicit Vector(std::size_t Size) {
    for (reserve(Size); Length < Size; ++Length)
      new (Elements + Length) Element;
  }
  Vector(std::initializer_list<Element> Given) { addAll(Given); }
  Vector(const Vector &Other) { addAll(Other); }
  Vector(Vector &&Other) noexcept { swap(Other); }
  Vector &operator=(Vector Other) noexcept {
    swap(Other);
    return *this;
  }
  ~Vector() {
    if (OwnsMemory)
      release();
  }

  Element &add(Element Last) { return emplace(std::move(Last)); }
  /// No argument may refer to an element.
  template <class... Arguments> Element &emplace(Arguments &&...Given) {
    if (Length == Capacity)
      reserve(2 * Capacity + 4);
    return *new (static_cast<void *>(Elements + Length++))
        Element(std::forward<Arguments>(Given)...);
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
      std::qsort(Elements, Length, sizeof(Element), Compare);
  }

  std::size_t size() const { return Length; }
  bool isEmpty() const { return !Length; }
  Element *begin() { return Elements; }
  Element *end() { return Elements + Length; }
  const Element *begin() const { return Elements; }
  const Element *end() const { return Elements + Length; }
  Element &operator[](std::size_t Index) { return Elements[Index]; }
  const Element &operator[](std::size_t Index) const { return Elements[Index]; }
  Element &last() { return Elements[Length - 1]; }

protected:
  Vector(void *Buffer, std::size_t Room)
      : Elements(static_cast<Element *>(Buffer)), Capacity(Room) {}

  void destroyAll() noexcept {
    for (Element &Each : *this)
      Each.~Element();
    Length = 0;
  }

  template <class Source> void addAll(const Source &Given) {
    reserve(Given.size());
    for (const Element &Each : Given)
      emplace(Each);
  }

private:
  __attribute__((__cold__, __noinline__)) void reserve(std::size_t Wanted) {
    if (Wanted <= Capacity)
      return;
    // Only the host reads these buffers, and copies treat them as pageable.
    const heap::Bypass Unmanaged;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer.
    Vector Fresh(::operator new(Wanted * sizeof(Element)), Wanted);
    Fresh.OwnsMemory = true;
    for (Element &Each : *this)
      new (static_cast<void *>(Fresh.Elements + Fresh.Length++))
          Element(std::move(Each));
    destroyAll();
    swap(Fresh);
  }

  __attribute__((__noinline__)) void release() noexcept {
    destroyAll();
    ::operator delete(static_cast<void *>(Elements));
  }

  void swap(Vector &Other) noexcept {
    std::swap(Elements, Other.Elements);
    std::swap(Length, Other.Length);
    std::swap(Capacity, Other.Capacity);
    std::swap(OwnsMemory, Other.OwnsMemory);
  }

  Element *Elements = nullptr;
  std::size_t Length = 0, Capacity = 0;
  bool OwnsMemory = false;
};

/// Holds its first \p Room elements itself, so that a warm call allocates
/// nothing. Don't move from it as a Vector, which would point into it.
template <class Element, std::size_t Room>
class SmallVector : public Vector<Element> {
public:
  SmallVector() : Vector<Element>(Buffer, Room) {}
  SmallVector(const SmallVector &Other) : SmallVector() { this->addAll(Other); }
  SmallVector &operator=(const SmallVector &) = delete;
  ~SmallVector() { this->destroyAll(); }

private:
  alignas(Element) char Buffer[Room * sizeof(Element)];
};

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_VECTOR_CUH
