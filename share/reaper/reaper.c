/*
 * usage: reaper /PATH/OF/PROGRAM [ARGUMENT...]
 *
 * Runs a program on Linux, then kills every process that it left, daemons included, and exits with
 * the program's status. It does the same on SIGTERM, and when its own parent dies. It needs neither
 * /proc nor a namespace: orphans become its children, and it only ever kills its own children.
 * It links to no library, so it runs under both glibc and musl. `./build` compiles it.
 */
#if defined(__x86_64__)
enum { CLOSE = 3, SIGPROCMASK = 14, GETPID = 39, CLONE = 56, EXECVE = 59, EXIT = 60, WAIT4 = 61,
       KILL = 62, SETPGID = 109, SIGTIMEDWAIT = 128, PRCTL = 157 };
__asm__(".globl _start\n_start: mov %rsp, %rdi\n call start\n");
static long call(long number, long a, long b, long c, long d) {
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = 0;
  __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8) : "rcx", "r11", "memory");
  return number;
}
#else
enum { CLOSE = 57, SIGPROCMASK = 135, GETPID = 172, CLONE = 220, EXECVE = 221, EXIT = 93, WAIT4 = 260,
       KILL = 129, SETPGID = 154, SIGTIMEDWAIT = 137, PRCTL = 167 };
__asm__(".globl _start\n_start: mov x0, sp\n bl start\n");
static long call(long number, long a, long b, long c, long d) {
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = 0;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4) : "memory");
  return x0;
}
#endif

enum { SIGHUP = 1, SIGINT = 2, SIGKILL = 9, SIGTERM = 15, SIGCHLD = 17, SIG_SETMASK = 2, WNOHANG = 1,
       PR_SET_PDEATHSIG = 1, PR_SET_CHILD_SUBREAPER = 36, CLOSE_RANGE = 436, MOST_PIDS = 1 << 22 };

#define BIT(signal) (1L << ((signal) - 1))

static void become_program(char **argv, char **environment) {
  long none = 0;
  call(SETPGID, 0, 0, 0, 0);
  call(SIGPROCMASK, SIG_SETMASK, (long)&none, 0, sizeof none);
  /* Whoever started Concorde may have left files open. Linux has close_range since 5.9. */
  if (call(CLOSE_RANGE, 3, ~0U, 0, 0) < 0)
    for (int descriptor = 3; descriptor < 1024; descriptor++) call(CLOSE, descriptor, 0, 0, 0);
  call(EXECVE, (long)argv[0], (long)argv, (long)environment, 0);
  call(EXIT, 127, 0, 0, 0);
}

/* Returns the program's status as a shell would report it. */
static int wait_for_program(long program, long *signals) {
  for (;;) {
    long ended, signal = call(SIGTIMEDWAIT, (long)signals, 0, 0, sizeof *signals);
    int status;
    if (signal == SIGINT) call(KILL, -program, SIGINT, 0, 0);
    if (signal == SIGTERM || signal == SIGHUP) return 128 + signal;
    while ((ended = call(WAIT4, -1, (long)&status, WNOHANG, 0)) > 0)
      if (ended == program) return status & 127 ? 128 + (status & 127) : status >> 8;
  }
}

static int has_children(void) {
  long ended;
  while ((ended = call(WAIT4, -1, 0, WNOHANG, 0)) > 0) {}
  return ended == 0;
}

/* wait4 tells whether an id is a child's. Ids are handed out in order, so theirs soon follow ours. */
static void kill_children(void) {
  long pid = call(GETPID, 0, 0, 0, 0);
  /* A whole turn without a kill means that those left belong to another user, as after sudo. */
  for (long untried = has_children() ? MOST_PIDS : 0; untried > 0; untried--) {
    pid = pid % MOST_PIDS + 1;
    long state = call(WAIT4, pid, 0, WNOHANG, 0);
    if (state < 0 || (state == 0 && call(KILL, pid, SIGKILL, 0, 0) < 0)) continue;
    if (state == 0) call(WAIT4, pid, 0, 0, 0);
    untried = has_children() ? MOST_PIDS : 0;
  }
}

void start(long *stack) {
  char **argv = (char **)stack + 1;
  long signals = BIT(SIGHUP) | BIT(SIGINT) | BIT(SIGTERM) | BIT(SIGCHLD);
  call(SIGPROCMASK, SIG_SETMASK, (long)&signals, 0, sizeof signals);
  call(PRCTL, PR_SET_CHILD_SUBREAPER, 1, 0, 0);
  call(PRCTL, PR_SET_PDEATHSIG, SIGTERM, 0, 0);
  long program = call(CLONE, SIGCHLD, 0, 0, 0);
  if (program == 0) become_program(argv + 1, argv + stack[0] + 1);
  int status = program < 0 ? 126 : wait_for_program(program, &signals);
  kill_children();
  call(EXIT, status, 0, 0, 0);
}
