// time_function LIBRARY FUNCTION DATA N [count]
//
// Times a compiled function directly, with none of uopscope's code: prints the cycles by which a
// call with 2n elements is slower than one with n, for each of several rounds, and beside each the
// cycles that a NOP took, which rise while another thread shares the core. With `count`, it
// prints by how much the library's `trip_counts` differ between those calls instead.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

enum { array_bytes = 32768, rounds = 9, samples = 101, calls = 8, loops = 64 };

typedef void Function(void *, void *, void *, long);

static _Alignas(4096) char memory[3][array_bytes + 4096];
// Apart within the page, with the output last, against 4K aliasing.
static char *const arrays[3] = {memory[0] + 512, memory[1] + 256, memory[2]};

static void fill(const char *data) {
  for (int array = 0; array < 3; array++) {
    char *at = arrays[array];
    for (int i = 0; i < array_bytes; i++) at[i] = !strcmp(data, "text") ? 'a' + i % 26 : rand();
    for (int i = 0; i < array_bytes / 4; i++) {
      if (!strcmp(data, "floats") || !strcmp(data, "indexes")) ((float *)at)[i] = 1;
      if (!strcmp(data, "indexes") && array == 0) ((int *)at)[i] = rand() % 256;
      if (!strcmp(data, "doubles")) ((double *)at)[i / 2] = 1;
      if (!strcmp(data, "list")) ((char **)at)[i / 4 * 2] = at + (i / 4 + 1) * 16;
    }
  }
}

// The ticks that some calls take, with the string or the list ending after n elements.
static double run(Function *function, const char *data, long n) {
  const int is_list = !strcmp(data, "list");
  char *end = arrays[0] + (is_list ? (n - 1) * 16 : n);
  char kept[8];
  memcpy(kept, end, sizeof kept);
  if (is_list || !strcmp(data, "text")) memset(end, 0, sizeof kept);
  _mm_mfence();
  _mm_lfence();
  const uint64_t start = __rdtsc();
  for (int call = 0; call < calls; call++) {
    _mm_lfence();
    function(arrays[0], arrays[1], arrays[2], n);
  }
  _mm_lfence();
  const uint64_t ticks = __rdtsc() - start;
  memcpy(end, kept, sizeof kept);
  return (double)ticks / calls;
}

static double ticks_per_cycle(void) {
  long sum = 0, step = 1;
  _mm_lfence();
  const uint64_t start = __rdtsc();
  for (int i = 0; i < 100; i++)
    __asm__ volatile(".rept 100\nadd %1, %0\n.endr" : "+r"(sum) : "r"(step));
  _mm_lfence();
  return (double)(__rdtsc() - start) / 10000;
}

static double ticks_per_nop(void) {
  _mm_lfence();
  const uint64_t start = __rdtsc();
  for (int i = 0; i < 500; i++) __asm__ volatile(".rept 239\nnopl 1(%rax)\n.endr");
  _mm_lfence();
  return (double)(__rdtsc() - start) / 120000;
}

static int by_value(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int count, char **words) {
  void *library = count >= 5 ? dlopen(words[1], RTLD_NOW) : NULL;
  Function *function = library ? (Function *)dlsym(library, words[2]) : NULL;
  if (!function) {
    fputs("usage: time_function LIBRARY FUNCTION DATA N [count]\n", stderr);
    return 2;
  }
  const char *data = words[3];
  const long n = atol(words[4]);
  fill(data);
  if (count > 5) {
    long *trips = dlsym(library, "trip_counts");
    run(function, data, n);
    for (int loop = 0; loop < loops; loop++) trips[loop] = -trips[loop];
    run(function, data, 2 * n);
    for (int loop = 0; loop < loops; loop++) printf("%ld\n", trips[loop] / calls);
    return 0;
  }
  // Zen cores hold back loads and stores that follow lighter code.
  for (const uint64_t start = __rdtsc(); __rdtsc() - start < 10000000;) run(function, data, 2 * n);
  for (int round = 0; round < rounds; round++) {
    double cycles[samples];
    const double nop_before = ticks_per_nop();
    const double clock_before = ticks_per_cycle();
    for (int i = 0; i < samples; i++) cycles[i] = run(function, data, 2 * n) - run(function, data, n);
    const double clock_after = ticks_per_cycle();
    const double nop_after = ticks_per_nop();
    const double clock = clock_before < clock_after ? clock_before : clock_after;
    qsort(cycles, samples, sizeof cycles[0], by_value);
    printf("%f %f\n", cycles[samples / 2] / clock,
           (nop_before > nop_after ? nop_before : nop_after) / clock);
  }
}
