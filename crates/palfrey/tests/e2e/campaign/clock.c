// Moves the wall clock of every process that loads it, by the seconds in /etc/clock. No namespace can do that.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

static const volatile long long *ahead;
static int (*real_clock)(clockid_t, struct timespec *);

__attribute__((constructor)) static void start(void) {
    int file = open("/etc/clock", O_RDONLY | O_CLOEXEC);
    void *shared = mmap(0, sizeof *ahead, PROT_READ, MAP_SHARED, file, 0);
    ahead = shared == MAP_FAILED ? 0 : shared;
    close(file);
    real_clock = dlsym(RTLD_NEXT, "clock_gettime");
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    int status = real_clock ? real_clock(clock, time) : syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_REALTIME && ahead) time->tv_sec += *ahead;
    return status;
}

// Only a timer of the wall clock can be cancelled by setting that.
int timerfd_settime(int timer, int flags, const struct itimerspec *wanted, struct itimerspec *before) {
    struct itimerspec real = *wanted;
    if (flags & TFD_TIMER_CANCEL_ON_SET && real.it_value.tv_sec && ahead) real.it_value.tv_sec -= *ahead;
    return syscall(SYS_timerfd_settime, timer, flags, &real, before);
}
