//===- Fields.cuh - Variables that a region declares between its loops ----===//

#ifndef CULOOM_RUNTIME_FIELDS_CUH
#define CULOOM_RUNTIME_FIELDS_CUH

namespace culoom {

/// What an object's field holds until its declaration is reached. No
/// constructor runs, since the class may have none without arguments.
template <class Value> Value blank() {
  union Storage {
    Storage() : Bytes() {}

    char Bytes[sizeof(Value)];
    Value Held;
  } Zeros;
  return Zeros.Held;
}

} // namespace culoom

#endif // CULOOM_RUNTIME_FIELDS_CUH
