#include "../include/ops/column.cuh"
#include "shop.h"

int raised(int *prices, int size) {
  ops::Column<int>{prices, size}.raise(TAX);
  return prices[size - 1];
}
