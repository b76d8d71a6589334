// Memory that the loop doesn't touch may be unmapped, unreadable or read-only.
// RUN: %differential %s %t
// MAY-FALL-BACK
// ALSO: CULOOM_FALLBACK=always
// RUN: env CULOOM_TRACE=1 %sim %t.rewritten 2>&1 | grep 'in order' | FileCheck %s
// CHECK: in order on the host (x is misaligned)
// CHECK-NEXT: in order on the host (text has bounds far outside its memory)
// CHECK-NOT: in order
#include "test.h"
#include <sys/mman.h>
#include <unistd.h>

void pad(int n, const int *length, const int *x, int *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    y[i] = i < length[0] ? x[i] : 0;
}

void window(int n, const int *bounds, const int *x, int *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    y[i] = i >= bounds[0] && i < bounds[1] ? x[i - 3000] : -1;
}

void addWhere(int n, const int *mask, int *x) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    if (mask[i])
      x[i] += i;
}

int gather(int n, const int *at, const int *x, int room) {
  int sum = 0;
#pragma culoom map_reduce extent(x[0 : room])
  for (int i = 0; i < n; ++i)
    sum += x[at[i]];
  return sum;
}

int lengthsOf(const int *text, int most) {
  int all = 0;
#pragma culoom map_reduce
  for (int start = 0; start < 64; ++start)
    for (int i = start; i < most; ++i) {
      if (text[i] == 0)
        break;
      ++all;
    }
  return all;
}

struct [[gnu::packed]] Header {
  char tag;
  int length, sum;
  const int *values;
};
void summarize(int n, Header *header, int *y) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    y[i] = header->values[i] * header->length;
    header->sum += y[i];
  }
}

void relabel(int n, Header *headers) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    headers[i].length = headers[i].sum + i;
}

struct Match {
  char tag;
  double at;
};
void find(int n, const int *x, int key, int &where, Match &match, float *sum) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    if (x[i] == key) {
      where = i;
      match = Match{1, 2.0 * i};
    }
  float &all = *sum;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    if (x[i] == key)
      all += float(i);
}

// The variable has no value before the loop, and the second call's result is
// what the first may have left on the stack.
inline void findLast(int n, const int *x, Match &last) {
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    last = Match{0, 1.0 * x[i]};
}
[[gnu::noinline]] double lastOf(int n, const int *x) {
  Match last;
  findLast(n, x, last);
  return last.at;
}

int main() {
  // Five pages: unreadable, plain, unmapped, plain and read-only. Then none.
  const int page = getpagesize() / int(sizeof(int));
  const size_t bytes = page * sizeof(int);
  int *pages = static_cast<int *>(mmap(nullptr, size_t(1) << 30, PROT_NONE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  int *x = pages + page;
  mprotect(x, 4 * bytes, PROT_READ | PROT_WRITE);
  for (int i = 0; i < 4 * page; ++i)
    x[i] = i % 7 + 1;
  x[page - 1] = 0;
  munmap(x + page, bytes);
  mprotect(x + 3 * page, bytes, PROT_READ);

  std::vector<int> y(6 * page), mask(6 * page), at(600);
  pad(6 * page, &page, x, y.data());
  print("padded", y);
  std::printf("%d\n", lengthsOf(x, 6 * page));
  for (int i = 0; i < page; i += 3)
    mask[page + i] = mask[3 * page + i] = 1;
  for (int i = 0; i < 600; ++i)
    at[i] = i % 2 * 3 * page + i;
  std::printf("%d\n", gather(600, at.data(), x, 5 * page));
  addWhere(6 * page, mask.data(), pages);
  std::printf("%d %d\n", x[3], x[2 * page + 6]);

  // Device memory that is shorter than its bounds, at either end.
  std::vector<int> few = randoms<int>(100, 1, 9);
  few[90] = 0;
  const Remote<int> remote(few), beyond(std::vector<int>(1 << 20, 1));
  const int bounds[] = {3000, 3100};
  window(6 * page, bounds, remote.data, y.data());
  print("window", y);
  std::printf("%d\n", lengthsOf(remote.data, 100000));
  addWhere(page + 100, mask.data(), remote.data - page);
  print("few", remote.read());

  // Members of a struct on the host, on the device and nowhere.
  Header header{0, 3, 1, few.data()};
  summarize(100, &header, y.data());
  const Remote<Header> headers(std::vector<Header>{header});
  summarize(100, headers.data, y.data());
  relabel(1, &header);
  summarize(0, reinterpret_cast<Header *>(pages), y.data());
  std::printf("%d %d\n", int(header.length), int(headers.read()[0].sum));

  // Scalars that are not assigned.
  int *fixed = x + 3 * page;
  for (const int n : {0, 100})
    find(n, few.data(), -1, fixed[0], *reinterpret_cast<Match *>(fixed + 4),
         reinterpret_cast<float *>(fixed + 1));
  int where = -1;
  Match match{0, 0};
  float sum = 0;
  find(100, few.data(), 0, where, match, &sum);
  std::printf("%d %g %g\n", where, match.at, sum);
  for (int round = 0; round < 2; ++round)
    std::printf("%g\n", lastOf(100, few.data()));

  // Only the host can read these.
  int *askew =
      reinterpret_cast<int *>(reinterpret_cast<char *>(mask.data()) + 1);
  std::printf("%d\n", gather(1, at.data(), askew, 1));
  x[page - 1] = 0;
  std::printf("%d\n", lengthsOf(x + 10, 1 << 27));
}
