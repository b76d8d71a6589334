#pragma once
#include "limits.cuh"

namespace ops {

template <class Value> struct Column {
  Value *data;
  int size;

  Value total() const {
    Value sum = 0;
#pragma culoom map_reduce
    for (int i = 0; i < size; ++i)
      sum += data[i];
    return sum;
  }

  void raise(Value by) {
#pragma culoom map_reduce
    for (int i = 0; i < size; ++i)
      data[i] += by * Step;
  }
};

} // namespace ops
