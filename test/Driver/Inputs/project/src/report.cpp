#include "shop.h"
#include <cstdio>

void report(const char *what, int value) { std::printf("%s: %d\n", what, value); }
