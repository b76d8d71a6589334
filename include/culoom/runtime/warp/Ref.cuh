//===- Ref.cuh - References and pointers into registers -------------------===//

#ifndef CULOOM_RUNTIME_WARP_REF_CUH
#define CULOOM_RUNTIME_WARP_REF_CUH

#include "../ElementProxy.cuh"
#include "Registers.cuh"
#include <cstring>
#include <utility>

namespace culoom::regs {

template <class Type, class Store> class Pointer;

/// A copy of an element, which is stored back when this is destroyed.
template <class Type, class Store> struct WriteBack {
  Ref<Type, Store> Home;
  Type Value;

  __device__ __forceinline__ ~WriteBack() { Home = Value; }
  __device__ __forceinline__ Type &ref() { return Value; }
};

/// An array has no value, but a Ref's members must still be declarable.
template <class Type>
using ValueOf = std::conditional_t<std::is_array_v<Type>, Distance *, Type>;

/// A reference to an element in registers. An assignment stores to this lane's
/// own element.
template <class Type, class Store>
class Ref
    : public detail::CompoundAssignments<Ref<Type, Store>, ValueOf<Type>> {
  using Value = ValueOf<Type>;
  using Item = std::remove_cv_t<std::remove_extent_t<Type>>;
  using Word = typename Store::Word;
  static constexpr int Words = sizeof(Value) / Store::Bytes;
  using EachWord = std::make_integer_sequence<int, Words>;

public:
  using Team = typename Store::Team;

  /// The third parameter keeps `element = {x, y}` from meaning a Ref.
  __device__ __forceinline__ Ref(Store *Home, Distance Offset, Ref *)
      : Home(Home), Offset(Offset) {}
  Ref(const Ref &) = default;

  __device__ __forceinline__ Pointer<Type, Store> operator&() const {
    return {Home, Offset};
  }
  __device__ __forceinline__ Pointer<Item, Store> data() const {
    return {Home, Offset};
  }
  __device__ __forceinline__ Ref<Item, Store> operator[](int Index) const {
    return data()[Index];
  }

  /// \p Address gives the member's address in an element.
  template <class Function>
  __device__ __forceinline__ auto member(Function Address) const {
    detail::Uninitialized<Type> Sample;
    auto *Part = Address(Sample.Value);
    using Member = std::remove_cv_t<std::remove_pointer_t<decltype(Part)>>;
    const auto Inside = reinterpret_cast<const volatile char *>(Part) -
                        reinterpret_cast<const volatile char *>(&Sample);
    return Ref<Member, Store>(Home, Offset.plus<Store::Bytes>(1, int(Inside)),
                              nullptr);
  }

  // Reads. All lanes of the group must reach shuffle() and relay().
  __device__ __forceinline__ Value own() const {
    return gather([&](int At, auto) { return Home->own(At); }, EachWord());
  }
  __device__ __forceinline__ Value column() const {
    return gather([&](int At, auto) { return Home->column(At); }, EachWord());
  }
  /// \p Among has a From for each word, or one for all, or none.
  template <Via Pattern = Via::Index, class... Among>
  __device__ __forceinline__ Value shuffle() const {
    return gather(
        [&](int At, auto Index) {
          using Own = typename Nth<decltype(Index)::value, Among...>::Result;
          return Home->template shuffle<Pattern, Own>(At);
        },
        EachWord());
  }
  template <Via Pattern = Via::Index, int Slope = 0>
  __device__ __forceinline__ Value relay() const {
    return gather(
        [&](int At, auto) { return Home->template relay<Pattern, Slope>(At); },
        EachWord());
  }

  /// Stores to whichever lane holds the element. All lanes must reach it.
  __device__ __forceinline__ void send(bool Sends, Value Given) const {
    scatter(Given, [&](int At, Word Part) { Home->send(Sends, At, Part); });
  }
  /// Stands for this lane's element and those of the group's others, which all
  /// get one value.
  struct Across {
    Ref Own;

    // NOLINTNEXTLINE(misc-unconventional-assign-operator): acts as the element.
    __device__ __forceinline__ Value operator=(Value Given) const {
      Own.scatter(Given, [&](int At, Word Part) { Own.Home->fill(At, Part); });
      return Given;
    }
  };
  __device__ __forceinline__ Across acrossGroup() const { return {*this}; }
  __device__ __forceinline__ WriteBack<Value, Store> edit() const {
    return {*this, own()};
  }

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): acts as the element.
  __device__ __forceinline__ Value operator=(Value Given) const {
    scatter(Given, [&](int At, Word Part) { Home->set(At, Part); });
    return Given;
  }

private:
  template <int Index, class... Lists> struct Nth {
    using Result = From<>;
  };
  template <int Index, class First, class... Rest>
  struct Nth<Index, First, Rest...> {
    using Result = std::conditional_t<Index == 0 || sizeof...(Rest) == 0, First,
                                      typename Nth<Index - 1, Rest...>::Result>;
  };

  template <class Function, int... Index>
  __device__ __forceinline__ Value
  gather(Function Read, std::integer_sequence<int, Index...>) const {
    static_assert(sizeof(Value) % Store::Bytes == 0,
                  "the registers were laid out for another type");
    const int First = Store::wordAt(Offset);
    const Word Parts[] = {
        Word(Read(First + Index, std::integral_constant<int, Index>()))...};
    detail::Uninitialized<Value> Result;
    memcpy(static_cast<void *>(&Result), Parts, sizeof(Value));
    return Result.Value;
  }

  template <class Function>
  __device__ __forceinline__ void scatter(const Value &Given,
                                          Function Write) const {
    static_assert(sizeof(Value) % Store::Bytes == 0,
                  "the registers were laid out for another type");
    Word Parts[Words];
    memcpy(Parts, static_cast<const void *>(&Given), sizeof(Value));
#pragma unroll
    for (int Index = 0; Index < Words; ++Index)
      Write(Store::wordAt(Offset) + Index, Parts[Index]);
  }

  Store *Home;
  Distance Offset;
};

template <class Type, class Store> class Pointer {
public:
  using Team = typename Store::Team;

  Store *Home;
  Distance Offset;

  __device__ __forceinline__ auto operator*() const {
    return Ref<Type, Store>(Home, Offset, nullptr);
  }
  __device__ __forceinline__ auto operator[](int Index) const {
    return *(*this + Index);
  }
  template <class Function>
  __device__ __forceinline__ auto member(Function Address) const {
    return (**this).member(Address);
  }

  __device__ __forceinline__ Pointer operator+(int Count) const {
    return {Home, Offset.plus<Store::Bytes>(Count, sizeof(Type))};
  }
  friend __device__ __forceinline__ Pointer operator+(int Count, Pointer Base) {
    return Base + Count;
  }
  __device__ __forceinline__ Pointer operator-(int Count) const {
    return *this + -Count;
  }
  __device__ __forceinline__ Pointer &operator+=(int Count) {
    return *this = *this + Count;
  }
  __device__ __forceinline__ Pointer &operator-=(int Count) {
    return *this += -Count;
  }
  __device__ __forceinline__ Pointer &operator++() { return *this += 1; }
  __device__ __forceinline__ Pointer &operator--() { return *this -= 1; }
  __device__ __forceinline__ Pointer operator++(int) { return ++*this - 1; }
  __device__ __forceinline__ Pointer operator--(int) { return --*this + 1; }
};

/// A cast to the pointer type or the reference type \p Target.
template <class Target, class Type, class Store>
__device__ __forceinline__ auto cast(Pointer<Type, Store> Given) {
  return Pointer<std::remove_cv_t<std::remove_pointer_t<Target>>, Store>{
      Given.Home, Given.Offset};
}
template <class Target, class Type, class Store>
__device__ __forceinline__ auto cast(Ref<Type, Store> Given) {
  return *cast<std::remove_reference_t<Target> *>(&Given);
}

/// A place in registers, of no type yet. The copy of a class has types of its
/// own.
template <class Store> struct Place {
  Store *Home;
  Distance Offset;

  template <class Type>
  __device__ __forceinline__ operator Pointer<Type, Store>() const {
    return {Home, Offset};
  }
  template <class Type>
  __device__ __forceinline__ operator Ref<Type, Store>() const {
    return {Home, Offset, nullptr};
  }
};
template <class Type, class Store>
__device__ __forceinline__ Place<Store> placeOf(Pointer<Type, Store> Given) {
  return {Given.Home, Given.Offset};
}
template <class Type, class Store>
__device__ __forceinline__ Place<Store> placeOf(Ref<Type, Store> Given) {
  return placeOf(&Given);
}

template <class... Arguments> struct StoreAmong;
template <class First, class... Rest>
struct StoreAmong<First, Rest...> : StoreAmong<Rest...> {};
template <class Store, class... Rest> struct StoreAmong<Place<Store>, Rest...> {
  using Result = Store;
};

/// An object of the \p Copy of the class \p Original that holds registers. One
/// of the arguments is their Place.
template <template <class, class> class Copy, class Original,
          class... Arguments>
__device__ __forceinline__ auto holder(Arguments &&...Given) {
  return Copy<std::remove_cv_t<Original>,
              typename StoreAmong<Arguments...>::Result>(
      static_cast<Arguments &&>(Given)...);
}

} // namespace culoom::regs

#endif // CULOOM_RUNTIME_WARP_REF_CUH
