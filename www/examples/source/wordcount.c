// The program behind the uftrace example: three threads count the words of a
// made-up text, and the main thread then sorts the counts.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORKERS = 3, LINES = 8, WORDS = 8, BUCKETS = 31, VOCABULARY = 144 };
// Work is repeated so that it outweighs the cost of tracing it.
enum { ROUNDS = 12000 };

struct entry { char word[16]; int count; struct entry *next; };
struct table { struct entry *buckets[BUCKETS]; };
struct worker { pthread_t thread; unsigned random; struct table table; };

static unsigned next_random(struct worker *w) { return (w->random = w->random * 1664525 + 1013904223) >> 16; }

static void read_line(struct worker *w, char *line) {
  static const char *syllables[] = {"Ka", "lo", "mi", "Ne", "su", "ta", "ri", "Vo", "an", "el", "ob", "un"};
  for (int i = 0; i < WORDS; i++) {
    unsigned word = next_random(w) % VOCABULARY;
    line += sprintf(line, "%s%s ", syllables[word / 12], syllables[word % 12]);
  }
}

static void fold_case(char *word) {
  for (int round = 0; round < ROUNDS / 4; round++)
    for (char *c = word; *c; c++) *c |= 0x20;
}

static unsigned hash_word(const char *word) {
  unsigned hash = 2166136261;
  for (int round = 0; round < ROUNDS; round++)
    for (const char *c = word; *c; c++) hash = (hash ^ *c) * 16777619;
  return hash;
}

static struct entry *find_entry(struct entry *entry, const char *word) {
  while (entry && strcmp(entry->word, word) != 0) entry = entry->next;
  return entry;
}

static struct entry *new_entry(struct entry **bucket, const char *word) {
  struct entry *entry = calloc(1, sizeof *entry);
  if (!entry) abort();
  strcpy(entry->word, word);
  entry->next = *bucket;
  return *bucket = entry;
}

static void add_word(struct table *table, const char *word, int count) {
  struct entry **bucket = &table->buckets[hash_word(word) % BUCKETS];
  struct entry *entry = find_entry(*bucket, word);
  (entry ? entry : new_entry(bucket, word))->count += count;
}

static void count_line(struct table *table, char *line) {
  for (char *word; (word = strtok_r(line, " ", &line));) {
    fold_case(word);
    add_word(table, word, 1);
  }
}

static void *count_words(void *argument) {
  struct worker *w = argument;
  char line[WORDS * 8];
  for (int i = 0; i < LINES; i++) {
    read_line(w, line);
    count_line(&w->table, line);
  }
  return NULL;
}

static void merge_table(struct table *into, const struct table *from) {
  for (int i = 0; i < BUCKETS; i++)
    for (struct entry *e = from->buckets[i]; e; e = e->next) add_word(into, e->word, e->count);
}

static int comes_first(const struct entry *a, const struct entry *b) {
  return a->count != b->count ? a->count > b->count : hash_word(a->word) < hash_word(b->word);
}

static void merge_runs(struct entry **list, int middle, int length) {
  struct entry *merged[VOCABULARY];
  for (int i = 0, a = 0, b = middle; i < length; i++)
    merged[i] = b == length || (a < middle && comes_first(list[a], list[b])) ? list[a++] : list[b++];
  memcpy(list, merged, length * sizeof *list);
}

static void merge_sort(struct entry **list, int length) {
  if (length < 2) return;
  merge_sort(list, length / 2);
  merge_sort(list + length / 2, length - length / 2);
  merge_runs(list, length / 2, length);
}

static void print_top(const struct table *table) {
  struct entry *list[VOCABULARY];
  int length = 0;
  for (int i = 0; i < BUCKETS; i++)
    for (struct entry *e = table->buckets[i]; e; e = e->next) list[length++] = e;
  merge_sort(list, length);
  for (int i = 0; i < 10 && i < length; i++) printf("%4d %s\n", list[i]->count, list[i]->word);
}

int main(void) {
  static struct worker workers[WORKERS];
  static struct table all;
  for (int i = 1; i < WORKERS; i++) {
    workers[i].random = i;
    if (pthread_create(&workers[i].thread, NULL, count_words, &workers[i]) != 0) return 1;
  }
  count_words(&workers[0]);
  for (int i = 1; i < WORKERS; i++) pthread_join(workers[i].thread, NULL);
  for (int i = 0; i < WORKERS; i++) merge_table(&all, &workers[i].table);
  print_top(&all);
  return 0;
}
