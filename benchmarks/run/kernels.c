// Loops for compiler_loops.py. The comment before each says what its arrays hold, and the n for
// which 2n elements still fit in the L1 cache.
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// floats 1024
float dot(const float *a, const float *b, void *c, long n) {
  float sum = 0;
  for (long i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

// floats 1024
void saxpy(const float *restrict x, void *b, float *restrict y, long n) {
  for (long i = 0; i < n; i++) y[i] += 1.5f * x[i];
}

// doubles 384
void triad(const double *restrict a, const double *restrict b, double *restrict c, long n) {
  for (long i = 0; i < n; i++) c[i] = a[i] + 3.0 * b[i];
}

// doubles 512
double horner(const double *a, const double *x, void *c, long n) {
  double sum = 0, point = *x;
  for (long i = 0; i < n; i++) sum = sum * point + a[i];
  return sum;
}

// floats 1024
void stencil(const float *restrict a, void *b, float *restrict c, long n) {
  for (long i = 0; i < n; i++) c[i] = 0.25f * (a[i] + a[i + 1] + a[i + 2] + a[i + 3]);
}

// floats 768
void divide(const float *restrict a, const float *restrict b, float *restrict c, long n) {
  for (long i = 0; i < n; i++) c[i] = a[i] / b[i];
}

// doubles 512
void roots(const double *restrict a, void *b, double *restrict c, long n) {
  for (long i = 0; i < n; i++) c[i] = sqrt(a[i]);
}

// floats 1024
void smooth(const float *restrict a, void *b, float *restrict c, long n) {
  float level = 0;
  for (long i = 0; i < n; i++) c[i] = level = 0.9f * level + 0.1f * a[i];
}

// random 1024
long sum_ints(const int *a, void *b, void *c, long n) {
  long sum = 0;
  for (long i = 0; i < n; i++) sum += a[i];
  return sum;
}

// random 1024
int largest(const int *a, void *b, void *c, long n) {
  int best = a[0];
  for (long i = 0; i < n; i++) best = a[i] > best ? a[i] : best;
  return best;
}

// random 1024
void running_sum(const unsigned *restrict a, void *b, unsigned *restrict c, long n) {
  unsigned sum = 0;
  for (long i = 0; i < n; i++) c[i] = sum += a[i];
}

// random 4096
unsigned sad(const uint8_t *a, const uint8_t *b, void *c, long n) {
  unsigned sum = 0;
  for (long i = 0; i < n; i++) sum += abs(a[i] - b[i]);
  return sum;
}

// random 1024
uint64_t fnv(const uint8_t *a, void *b, void *c, long n) {
  uint64_t hash = 0xcbf29ce484222325;
  for (long i = 0; i < n; i++) hash = (hash ^ a[i]) * 0x100000001b3;
  return hash;
}

// random 1024
uint32_t crc_table(const uint8_t *a, const uint32_t *table, void *c, long n) {
  uint32_t crc = ~0u;
  for (long i = 0; i < n; i++) crc = table[(crc ^ a[i]) & 255] ^ (crc >> 8);
  return crc;
}

// random 1024
void translate(const uint8_t *a, const uint8_t *table, uint8_t *c, long n) {
  for (long i = 0; i < n; i++) c[i] = table[a[i]];
}

// random 1024
void histogram(const uint8_t *a, void *b, uint32_t *counts, long n) {
  for (long i = 0; i < n; i++) counts[a[i]]++;
}

// random 512
long count_bits(const uint64_t *a, void *b, void *c, long n) {
  long bits = 0;
  for (long i = 0; i < n; i++) bits += __builtin_popcountll(a[i]);
  return bits;
}

// random 1024
uint32_t adler(const uint8_t *a, void *b, void *c, long n) {
  uint32_t low = 1, high = 0;
  for (long i = 0; i < n; i++) {
    low = (low + a[i]) % 65521;
    high = (high + low) % 65521;
  }
  return high << 16 | low;
}

// random 512
void xorshift(const uint64_t *seed, void *b, uint64_t *c, long n) {
  uint64_t x = *seed;
  for (long i = 0; i < n; i++) {
    x ^= x << 13;
    x ^= x >> 7;
    c[i] = x ^= x << 17;
  }
}

// random 1024
void reverse(void *a, void *b, int *c, long n) {
  for (int *end = c + n - 1; c < end; c++, end--) {
    int kept = *c;
    *c = *end;
    *end = kept;
  }
}

// random 2048
void clamp_shorts(const int16_t *restrict a, void *b, uint8_t *restrict c, long n) {
  for (long i = 0; i < n; i++) c[i] = a[i] < 0 ? 0 : a[i] > 255 ? 255 : a[i];
}

// text 1024
const char *find_byte(const char *a, const char *wanted, void *c, long n) {
  char byte = *wanted + 64;
  for (long i = 0; i < n; i++)
    if (a[i] == byte) return a + i;
  return NULL;
}

// text 1024
unsigned long hash_string(const unsigned char *a) {
  unsigned long hash = 5381;
  while (*a) hash = hash * 33 + *a++;
  return hash;
}

// text 1024
int compare_strings(const char *a, const char *b) {
  while (*a && *a == *b) a++, b++;
  return *a - *b;
}

struct node {
  struct node *next;
  long value;
};

// list 512
long sum_list(const struct node *node) {
  long sum = 0;
  for (; node; node = node->next) sum += node->value;
  return sum;
}

// indexes 768
float sum_picked(const int *picks, const float *values, void *c, long n) {
  float sum = 0;
  for (long i = 0; i < n; i++) sum += values[picks[i]];
  return sum;
}
