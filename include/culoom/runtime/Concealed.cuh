//===- Concealed.cuh - Types that no kernel's name may hold ----*- CUDA -*-===//
//
// nvcc takes no local, private or unnamed type as a kernel's template argument.
// So the region's struct gets a tag, and finds the type by friend injection.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_CONCEALED_CUH
#define CULOOM_RUNTIME_CONCEALED_CUH

#include "Support.cuh"

// GCC warns of a field whose type is local, since other files would disagree on
// it. Each file has its own instance of a region's struct.
#ifdef __clang__
#define CULOOM_BEGIN_LOCAL_TYPES
#define CULOOM_END_LOCAL_TYPES
#else
#define CULOOM_BEGIN_LOCAL_TYPES                                               \
  _Pragma("GCC diagnostic push")                                               \
      _Pragma("GCC diagnostic ignored \"-Wsubobject-linkage\"")
#define CULOOM_END_LOCAL_TYPES _Pragma("GCC diagnostic pop")
#endif

namespace culoom {
namespace detail {

#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1301
#endif
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
template <class Tag> struct TypeKey {
  friend auto typeOf(TypeKey);
};
#pragma GCC diagnostic pop
#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

template <class Held> struct TypeHolder {
  using Type = Held;
};

template <class Tag, class Held> struct TypeBinding {
  friend auto typeOf(TypeKey<Tag>) { return TypeHolder<Held>(); }
  constexpr explicit operator bool() const { return false; }
};

/// The host's stub of a kernel is compiled before any function template's body,
/// where a tag may not have its type yet. So it gets the struct's bytes. They
/// are a nested class, or argument-dependent lookup would instantiate the
/// struct.
template <class Loop, Count Size, Count Alignment> struct Packing {
  struct alignas(Alignment) Packed {
    using Unpacked = Loop;
    unsigned char Bytes[Size];
  };
};

/// \p Work as a kernel's parameter. Deduce its type: the stub would spell out
/// an alias, and so instantiate the struct after all.
template <class Loop, bool = Loop::HasRevealedTypes>
auto &packed(const Loop &Work, int) {
  return reinterpret_cast<
      const typename Packing<Loop, sizeof(Loop), alignof(Loop)>::Packed &>(
      Work);
}
template <class Loop> const Loop &packed(const Loop &Work, long) {
  return Work; // NOLINT(bugprone-return-const-ref-from-parameter)
}

template <class Packed>
CULOOM_DEVICE typename Packed::Unpacked unpack(Packed &Given, int) {
  return reinterpret_cast<typename Packed::Unpacked &>(Given);
}
template <class Loop> CULOOM_DEVICE Loop &unpack(Loop &Given, long) {
  return Given;
}

} // namespace detail

/// Once an object of this type is made, `Revealed<Tag>` is \p Type.
template <class Tag, class Type> using Conceal = detail::TypeBinding<Tag, Type>;
template <class Tag>
using Revealed = typename decltype(typeOf(detail::TypeKey<Tag>()))::Type;

} // namespace culoom

#endif // CULOOM_RUNTIME_CONCEALED_CUH
