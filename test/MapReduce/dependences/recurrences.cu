// First-order linear recurrences are scans.
// RUN: %differential %s %t
// RUN: %culoom -n --Werror %s -- -I%root/test/support
// ALSO: --no-device

#include "test.h"
#include <string>

uint64_t digest(const std::string &text) {
  uint64_t hash = 5381;
#pragma culoom map_reduce
  for (const char each : text)
    hash = (hash << 5) + hash + each;
  return hash;
}

unsigned short horner(int degree, const unsigned short *c, unsigned x) {
  unsigned short value = 0;
#pragma culoom map_reduce
  for (int i = degree; i >= 0; --i)
    value = value * x + c[i];
  return value;
}

unsigned alternate(int n, const int *x) {
  unsigned state = 1;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    state = (x[i] > 0 ? ~state : 3 * state) + state + x[i];
  return state;
}

class Generator {
public:
  unsigned next() {
    state = state * 6364136223846793005U + step;
    return unsigned(state >> 32);
  }

private:
  uint64_t state = 1, step = 3;
};

void draw(Generator &random, std::vector<int> &out) {
#pragma culoom map_reduce
  for (int &each : out)
    each = int(random.next() % 100);
}

void undoDeltas(int n, int *rgb) {
#pragma culoom map_reduce
  for (int i = 3; i < n; ++i)
    rgb[i] += rgb[i - 3];
}

void timetable(int n, const int *wait, int *start, int *end) {
#pragma culoom map_reduce
  for (int i = 1; i < n; ++i) {
    start[i] = wait[i] - end[i - 1];
    end[i] = start[i] + 7;
  }
}

// A NaN ends with its segment.
void segments(int n, const int *head, const float *x, float *y) {
  float sum = 0;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    if (head[i] == 0)
      sum = 0;
    sum += x[i];
    y[i] = sum;
  }
}

void smooth(int n, const double *rate, const double *x, double *y) {
#pragma culoom map_reduce
  for (int i = 1; i < n; ++i)
    y[i] = y[i - 1] + rate[i] * (x[i] - y[i - 1]);
}

void decay(double &total, double x) { total = total * 0.5 + x; }

double decayed(int n, const double *x) {
  double total = 3;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    decay(total, x[i]);
  return total;
}

double savings(int n, double growth, const double *deposit) {
  double balance = 100;
#pragma culoom map_reduce regroup
  for (int i = 0; i < n; ++i)
    balance = balance * growth + deposit[i];
  return balance;
}

int expand(int n, const int *x, int *out) {
  int count = 0;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    out[count] = x[i];
    count = 1 + count;
    if (x[i] > 0)
      out[count++] = -1;
  }
  return count;
}

int main() {
  Generator random;
  for (const int n : {1, 2, 9001}) {
    const std::vector<char> text = randoms<char>(n, -100, 100);
    std::printf("%lu %d\n", digest({text.begin(), text.end()}),
                horner(n - 1, randoms<unsigned short>(n, 0, 999).data(), 77));
    std::vector<int> x = randoms<int>(n, -9, 9), start(n), end(n, 5),
                     out(2 * size_t(n));
    timetable(n, x.data(), start.data(), end.data());
    std::printf("%d %u\n", expand(n, x.data(), out.data()),
                alternate(n, x.data()));

    std::vector<float> terms = randoms<float>(n, 1, 9), sums(n);
    terms[n / 2] = NAN;
    segments(n, x.data(), terms.data(), sums.data());
    for (float &each : sums)
      each = std::isnan(each) ? -1 : each;
    undoDeltas(n, x.data());
    print("rgb", x), print("start", start), print("end", end);
    print("out", out), print("sums", sums);
    draw(random, out);
    print("drawn", out);

    std::vector<double> rate = randoms<double>(n, 0, 8),
                        signal = randoms<double>(n, 0, 99), mean(n, 50);
    for (double &each : rate)
      each /= 512;
    std::printf("%.6f\n", decayed(n, signal.data()));
    smooth(n, rate.data(), signal.data(), mean.data());
    std::printf("%.6f %.6f %.8g\n", mean[n / 3], mean.back(),
                savings(n, 1.001, signal.data()));
  }
}
