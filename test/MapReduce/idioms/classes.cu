// Value classes with no mark for the device.
// RUN: %differential %s %t
// FLAGS: -Xcompiler -Wno-missing-field-initializers
// COUNT: launches == 14

#include "test.h"
#include <array>
#include <complex>
#include <utility>

namespace geometry {
class Vec3 {
public:
  Vec3() : e{0, 0, 0} {}
  Vec3(double x, double y, double z = 1) : e{x, y, z} {}
  explicit Vec3(double all) : Vec3(all, all, all) {}
  double operator[](int axis) const { return e[axis]; }
  Vec3 operator-() const { return {-e[0], -e[1], -e[2]}; }
  Vec3 &operator+=(const Vec3 &v) {
    for (int axis = 0; axis < 3; ++axis)
      e[axis] += v.e[axis];
    return *this;
  }
  friend Vec3 operator+(Vec3 a, const Vec3 &b) { return a += b; }
  friend double dot(const Vec3 &a, const Vec3 &b) {
    return a.e[0] * b.e[0] + a.e[1] * b.e[1] + a.twice(2) * b.e[2];
  }

private:
  double twice(int axis) const { return 2 * e[axis]; }
  double e[3];
};
} // namespace geometry
using geometry::Vec3;

int offset = 3;

struct Named {
  int id = offset + 1;
};
class Sphere : public Named {
public:
  Sphere() = default;
  Sphere(Vec3 centre, int size)
      : centre(centre), radius(size < 0 ? -size : size) {
    if (size == 0)
      return;
    id += size;
  }
  double score() const { return dot(centre, corner) + radius + id; }

private:
  Vec3 centre, corner{1, 2, 3};
  const int radius = 7;
};

struct Hit {
  int index;
  Vec3 point;
  Vec3 normal = Vec3(2);
};

template <class T> struct Interval {
  T low, high;
  Interval(T at = 0)
      : low(at), high(at) {} // NOLINT(google-explicit-constructor)
  Interval(T low, T high) : low(low), high(high) {}
};
template <class T>
Interval<T> hull(const Interval<T> &a, const Interval<T> &b) {
  return Interval<T>(std::min(a.low, b.low), std::max(a.high, b.high));
}
template <class T> T width(Interval<T> of) { return of.high - of.low; }

class Moments {
public:
  __host__ __device__ void add(int value) { ++count, sum += value; }
  long total() const { return count * 1000000 + sum; }

private:
  long count = 0, sum = 0;
};

double lengths(const std::vector<Vec3> &points) {
  double sum = 0;
  for (const Vec3 &p : points)
    sum += dot(p, p) + p[0];
  return sum;
}

void constructors(const std::vector<int> &x, std::vector<double> &y) {
  const int n = int(x.size());
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) {
    Vec3 a(x[i], i), b{1, 2, 3}, c = {4., 5., double(x[i])}, none, pair[2];
    pair[i % 2] = static_cast<Vec3>(x[i]);
    const Sphere plain, given(-a + Vec3(2), x[i]);
    Hit unset, some{i}, all = {i, b, c};
    unset.index = 1;
    y[i] = dot(a + none, pair[0]) + plain.score() + given.score() +
           dot(unset.normal + some.point, all.normal) +
           dot(some.normal, {1, 1}) + unset.index;
  }
  print("constructors", y);
}

template <class T> T spread(const std::vector<T> &x) {
  Interval<T> all = x[0];
#pragma culoom map_reduce
  for (size_t i = 0; i < x.size(); ++i) {
    const Interval<T> own = x[i];
    all = hull(all, own);
  }
  return width(all);
}

void reductions(const std::vector<int> &x, std::vector<Vec3> &points) {
  const int n = int(x.size());
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    points[i] = Vec3(x[i], i % 5, x[n - 1 - i]);
  Vec3 sum(1), other, farthest;
  double best = -1;
#pragma culoom map_reduce
  for (const Vec3 &p : points) {
    sum += p;
    other = -p + other;
    if (dot(p, p) > best) {
      best = dot(p, p);
      farthest = p;
    }
  }
  Moments moments;
#pragma culoom map_reduce
  for (int value : x)
    moments.add(value);
  std::vector<Vec3> rows(n / 50);
#pragma culoom map_reduce
  for (int r = 0; r < n / 50; ++r) {
    Vec3 row;
    for (int c = 0; c < 50; ++c)
      row += points[r * 50 + c];
    rows[r] = row;
  }
  std::printf("%.0f %ld\n", lengths({sum, other, farthest}) + lengths(rows),
              moments.total());
}

struct Span {
  int first, last;
};
int sizeOf(const Span &span) {
  const auto [first, last] = span;
  return last - first;
}
std::pair<int, float> split(int value) { return {value / 4, float(value % 4)}; }

void pairs(const std::vector<int> &x, std::vector<double> &y) {
  std::vector<std::pair<int, float>> parts(x.size());
#pragma culoom map_reduce
  for (size_t i = 0; i < x.size(); ++i)
    parts[i] = i % 2 ? split(x[i]) : std::make_pair(sizeOf({3, x[i]}), 0.5f);
#pragma culoom map_reduce
  for (size_t i = 0; i < x.size(); ++i) {
    const auto &[whole, rest] = parts[i];
    std::pair<int, int> both(whole, 2), zero;
    const std::complex<double> z(rest, both.second);
    y[i] = both.first + zero.second + (z * z).real();
  }
  print("pairs", y);
}

class Swarm {
  struct Particle {
    float place, speed = 1;
    void move(float time) { place += speed * time; }
  };
  enum class Mood { Calm, Angry };
  std::vector<Particle> particles;
  std::vector<Mood> moods;

public:
  explicit Swarm(int n) : particles(n), moods(n) {}
  float step() {
    float sum = 0;
#pragma culoom map_reduce
    for (size_t i = 0; i < particles.size(); ++i) {
      particles[i] = Particle{float(i % 9)};
      particles[i].move(2);
      moods[i] = particles[i].place > 5 ? Mood::Angry : Mood::Calm;
      sum += particles[i].place;
    }
    return sum + float(moods[8]);
  }
};

int localToAFunction(const std::vector<int> &x) {
  struct Range {
    int first, last;
  };
  std::vector<Range> ranges(x.size());
#pragma culoom map_reduce
  for (size_t i = 0; i < x.size(); ++i)
    ranges[i] = {x[i], x[i] + 1};
  return ranges[5].last;
}

template <class T> T localType(const std::vector<T> &x) {
  struct Pair {
    T value, square;
    explicit Pair(T value = 0) : value(value), square(value * value) {}
    T both() const { return value + square; }
  };
  std::vector<Pair> all(x.size());
  T sum = 0;
#pragma culoom map_reduce
  for (size_t i = 0; i < x.size(); ++i) {
    all[i] = Pair(x[i]);
    sum += all[i].both();
  }
  return sum + all[5].square;
}

int main() {
  const std::vector<int> x = randoms<int>(1500, -9, 9);
  std::vector<double> y(x.size());
  std::printf("%d\n", localToAFunction(x));
  std::vector<Vec3> points(x.size());
  constructors(x, y);
  std::printf("%d %ld\n", spread(x), spread(randoms<long>(999, -500, 700)));
  reductions(x, points);
  pairs(x, y);
  std::printf("%.0f %.0f\n", Swarm(700).step(), Swarm(9).step());
  std::printf("%d %.0f\n", localType(x), localType(randoms<double>(600, 0, 9)));
}
