// A linear classifier: scores every class, then picks the best. The numbers
// are small integers, so every sum is exact in whatever order it is taken.
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

void score(int classes, int features, const float *weights, const float *input,
           const float *bias, float *scores) {
#pragma culoom map_reduce
  for (int c = 0; c < classes; ++c) {
    float total = 0;
    for (int f = 0; f < features; ++f)
      total += weights[c * features + f] * input[f];
    scores[c] = fmaxf(total + bias[c], 0.f);
  }
}

int argmax(int n, const float *x) {
  float best = -INFINITY;
  int at = -1;
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i)
    if (x[i] > best) {
      best = x[i];
      at = i;
    }
  return at;
}

std::vector<float> randomIntegers(int n) {
  static std::minstd_rand random;
  std::vector<float> values(n);
  for (float &value : values)
    value = float(random() % 9) - 4;
  return values;
}

int main() {
  const int classes = 1000, features = 768;
  std::vector<float> weights = randomIntegers(classes * features);
  std::vector<float> input = randomIntegers(features);
  std::vector<float> bias = randomIntegers(classes);
  std::vector<float> scores(classes);

  score(classes, features, weights.data(), input.data(), bias.data(),
        scores.data());
  int winner = argmax(classes, scores.data());

  double total = 0;
  for (float s : scores)
    total += s;
  std::printf("class %d wins with %.0f of %.0f points\n", winner,
              scores[winner], total);
}
