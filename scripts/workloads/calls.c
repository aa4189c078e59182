// A program to trace: it makes about CALLS calls to 320 functions on 4 threads,
// the same ones on every run.
//
//   cc -O1 -pg -pthread calls.c -o calls
//   uftrace record --no-libcall --no-event ./calls 5000000
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, WIDTH = 32, LAYERS = 10 };

struct worker {
  pthread_t thread;
  long calls_left;
  unsigned random, sum;
};

typedef void function(struct worker *);
static function *const layers[LAYERS][WIDTH];

// Each function calls up to three of the next layer, and only ever the same
// three. Stacks then repeat, as they do in real programs.
static inline __attribute__((always_inline)) void work(struct worker *w, int layer, int place) {
  w->calls_left--;
  w->random = w->random * 1664525 + 1013904223;
  unsigned choice = w->random >> 16;
  for (unsigned i = choice % 16 + place; i > 0; i--) w->sum = w->sum * 31 + i;
  if (layer + 1 == LAYERS) return;
  if (w->calls_left > 0 && choice % 8 != 0) layers[layer + 1][(place * 5 + layer) % WIDTH](w);
  if (w->calls_left > 0 && choice % 5 < 2) layers[layer + 1][(place * 3 + 7) % WIDTH](w);
  if (w->calls_left > 0 && choice % 97 == 0 && place % 4 == 0) layers[layer + 1][(place + 13) % WIDTH](w);
}

#define EIGHT(F, verb, layer, noun, from)                                                        \
  F(verb##_##noun##_header, layer, from) F(verb##_##noun##_body, layer, from + 1)                \
  F(verb##_##noun##_entry, layer, from + 2) F(verb##_##noun##_index, layer, from + 3)            \
  F(verb##_##noun##_range, layer, from + 4) F(verb##_##noun##_table, layer, from + 5)            \
  F(verb##_##noun##_field, layer, from + 6) F(verb##_##noun##_trailer, layer, from + 7)
#define LAYER(F, verb, layer)                                                                    \
  EIGHT(F, verb, layer, request, 0) EIGHT(F, verb, layer, session, 8)                            \
  EIGHT(F, verb, layer, document, 16) EIGHT(F, verb, layer, response, 24)
#define ALL(F)                                                                                   \
  LAYER(F, accept, 0) LAYER(F, dispatch, 1) LAYER(F, parse, 2) LAYER(F, validate, 3)             \
  LAYER(F, resolve, 4) LAYER(F, transform, 5) LAYER(F, combine, 6) LAYER(F, encode, 7)           \
  LAYER(F, compress, 8) LAYER(F, checksum, 9)

#define DEFINE(name, layer, place) \
  __attribute__((noinline)) static void name(struct worker *w) { work(w, layer, place); }
#define LIST(name, layer, place) [layer][place] = name,

ALL(DEFINE)
static function *const layers[LAYERS][WIDTH] = {ALL(LIST)};

static void *serve(void *argument) {
  struct worker *w = argument;
  for (unsigned i = 0; w->calls_left > 0; i++) layers[0][i % WIDTH](w);
  return NULL;
}

int main(int argc, char **argv) {
  long calls = argc == 2 ? atol(argv[1]) : 0;
  if (calls <= 0) {
    fputs("usage: calls CALLS\n", stderr);
    return 2;
  }
  // Workers that share a cache line would slow each other down.
  static struct { _Alignas(64) struct worker w; } workers[THREADS];
  for (int i = 0; i < THREADS; i++) {
    workers[i].w = (struct worker){.calls_left = calls / THREADS, .random = i + 1};
    if (pthread_create(&workers[i].w.thread, NULL, serve, &workers[i].w) != 0) return 1;
  }
  for (int i = 0; i < THREADS; i++) pthread_join(workers[i].w.thread, NULL);
  return 0;
}
