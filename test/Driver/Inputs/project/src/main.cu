#include "shop.h"
#include <ops/all.cuh>
#include <vendor.h>

#if !defined(__NVCC__) || __CUDACC_VER_MAJOR__ < 12 || __CUDA_ARCH_LIST__ != 900
#error this is for nvcc
#endif

static int prices[Items];

static void total(int size) {
#pragma culoom map_reduce
  for (int i = 0; i < size; ++i)
    prices[i] = i % 7;
}

int main() {
  total(Items);
  report("last", raised(prices, Items));
  report(UNIT, ops::Column<int>{prices, Items}.total());
  report("line", __LINE__);
}
