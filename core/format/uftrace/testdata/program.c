// A program to record. Its argument picks what it does.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum shade { LIGHT, DARK = 5 };
struct pair { int a, b; };

static jmp_buf outer, inner;
static volatile int sink;

int work(int rounds) {
  for (int i = 0; i < rounds; i++) sink += i;
  return -rounds;
}
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
void nap(void) { usleep(3000); }
const char *pick(const char *text, char c, enum shade s) { return s == DARK && c ? text : NULL; }
double scale(float a, int b, double c) { return a * b * c; }
int add(struct pair p, int (*f)(int)) { return f(p.a + p.b); }
void on_signal(int number) { work(number); }
int descend(int n) { return n ? descend(n - 1) + 1 : work(1); }

void *worker(void *name) {
  pthread_setname_np(pthread_self(), name);
  fib(6);
  nap();
  return NULL;
}

void plain(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, worker, "the worker");
  fib(8);
  nap();
  pick("some text", 'x', DARK);
  pick("", 'y', LIGHT);
  scale(1.5f, 2, 0.25);
  add((struct pair){1, 2}, work);
  close(open("/dev/null", O_WRONLY | O_APPEND));
  signal(SIGUSR1, on_signal);
  raise(SIGUSR1);
  pthread_join(thread, NULL);
}

void leap(void) { work(1); longjmp(outer, 1); }
void middle(void) { if (!setjmp(inner)) leap(); }
void jump(void) { if (!setjmp(outer)) middle(); else work(2); }

void child(void) { work(3); exit(0); }
void *spawn(void *unused) {
  if (fork() == 0) child();
  wait(NULL);
  return unused;
}
void replace(char *self) {
  if (vfork() == 0) execl(self, self, "leaf", NULL);
  wait(NULL);
}

int main(int argc, char **argv) {
  pthread_t thread;
  switch (argv[argc - 1][0]) {
  case 'p': plain(); break;
  case 'j': jump(); break;
  case 'f': spawn(NULL); break;
  case 't': pthread_create(&thread, NULL, spawn, NULL); pthread_join(thread, NULL); break;
  case 'v': replace(argv[0]); break;
  case 'd': descend(2100); work(1); break;
  case 'l': work(4); break;
  }
  return 0;
}
