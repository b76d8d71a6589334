// The runtime declares no name of the standard library's or of POSIX's that nvcc
// hasn't, so users' globals keep theirs under `using namespace std`.
// RUN: %differential %s %t
//
// RUN: headers() { cat > %t.in.cu; %nvcc -M %t.in.cu | tr ' ' '\n' | grep '^/usr/include' | sort -u; }
// RUN: printf '#include <%%s>\n' cmath cstdint cstdio cstdlib cstring asm/unistd.h | headers > %t.allowed
// RUN: printf '#include <culoom/%%s.cuh>\n' runtime einsum warp coalesce | headers | diff %t.allowed -
#include <cstdio>
using namespace std;

int list[50], array[50], vector[50], map[50], set[50], data[50], string[50];
int count, size, mutex, thread, hash, function, left, sort, find, optional,
    ratio, ref, less, plus, link, sleep, read, clone;

int main() {
  size = 50;
#pragma culoom map_reduce
  for (int i = 0; i < size; ++i) {
    list[i] = array[i] + vector[i] + map[i] + set[i] + data[i] + string[i] + i;
    ++count;
  }
  printf("%d\n", count + list[49] + mutex + thread + hash + function + left +
                     sort + find + optional + ratio + ref + less + plus + link +
                     sleep + read + clone);
}
