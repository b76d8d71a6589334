//===- StaticChecks.cuh - What a proof used, checked in each build --------===//

#ifndef CULOOM_RUNTIME_STATICCHECKS_CUH
#define CULOOM_RUNTIME_STATICCHECKS_CUH

#include <type_traits>

namespace culoom {

/// Whether two texts differ in nothing but spaces.
constexpr bool sameTokens(const char *Left, const char *Right) {
  for (;; ++Left, ++Right) {
    while (*Left == ' ')
      ++Left;
    while (*Right == ' ')
      ++Right;
    if (*Left != *Right || !*Left)
      return *Left == *Right;
  }
}

/// Whether \p Name is in the name of a type that can't be named yet.
template <class Type> constexpr bool isNamed(const char *Name) {
  for (const char *Start = __PRETTY_FUNCTION__; *Start; ++Start) {
    int Length = 0;
    while (Name[Length] && Start[Length] == Name[Length])
      ++Length;
    if (!Name[Length])
      return true;
  }
  return false;
}

/// A type whose name holds that of a function.
template <auto Value> struct ValueName {};

/// Whether two types are one, but for the constness of what they point to.
template <class Actual, class Proved>
inline constexpr bool IsExactly = std::is_same_v<Actual, Proved>;
template <class Actual, class Proved>
inline constexpr bool IsExactly<Actual *, Proved *> =
    IsExactly<std::remove_cv_t<std::remove_all_extents_t<Actual>>,
              std::remove_cv_t<std::remove_all_extents_t<Proved>>>;

/// Whether what was proved for one type holds for the other.
template <class Actual, class Proved>
inline constexpr bool IsLike =
    std::is_same_v<Actual, Proved> ||
    ((std::is_same_v<Actual, float> || std::is_same_v<Actual, double>) &&
     (std::is_same_v<Proved, float> || std::is_same_v<Proved, double>));
template <class Actual, class Proved>
inline constexpr bool IsLike<Actual *, Proved *> =
    IsLike<std::remove_cv_t<std::remove_all_extents_t<Actual>>,
           std::remove_cv_t<std::remove_all_extents_t<Proved>>>;

} // namespace culoom

/// The text that a macro expands to.
#define CULOOM_EXPANSION(...) CULOOM_STRING(__VA_ARGS__)
#define CULOOM_STRING(...) #__VA_ARGS__

#endif // CULOOM_RUNTIME_STATICCHECKS_CUH
