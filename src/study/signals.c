#include "study/signals.h"

#include <stdatomic.h>
#include <stddef.h>

static const int numbers[KS_STOP_SIGNALS] = {SIGUSR1, SIGTERM, SIGINT};
static const char *const names[KS_STOP_SIGNALS] = {"SIGUSR1", "SIGTERM", "SIGINT"};

static atomic_int received; /* one of MPI's threads may take the signal */

static void note(int number) {
    atomic_store(&received, number);
}

void ks_signals_listen(ks_signals *before) {
    sigset_t wanted;
    sigemptyset(&wanted);
    atomic_store(&received, 0);
    for (int i = 0; i < KS_STOP_SIGNALS; i++) {
        struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
        if (numbers[i] == SIGINT) {
            action.sa_flags |= (int)SA_RESETHAND; /* a second Ctrl-C ends the process at once */
        }
        sigemptyset(&action.sa_mask);
        sigaction(numbers[i], &action, &before->actions[i]);
        sigaddset(&wanted, numbers[i]);
    }
    pthread_sigmask(SIG_UNBLOCK, &wanted, &before->blocked);
}

void ks_signals_restore(const ks_signals *before) {
    pthread_sigmask(SIG_SETMASK, &before->blocked, NULL);
    for (int i = 0; i < KS_STOP_SIGNALS; i++) {
        sigaction(numbers[i], &before->actions[i], NULL);
    }
}

int ks_signals_received(void) {
    return atomic_load(&received);
}

const char *ks_signal_name(int number) {
    for (int i = 0; i < KS_STOP_SIGNALS; i++) {
        if (numbers[i] == number) {
            return names[i];
        }
    }
    return "a signal";
}
