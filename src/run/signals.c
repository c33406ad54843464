#include "run/signals.h"

#include <stdatomic.h>
#include <stddef.h>

static const int numbers[KS_STOP_SIGNALS] = {SIGUSR1, SIGTERM, SIGINT};
static const char *const names[KS_STOP_SIGNALS] = {"SIGUSR1", "SIGTERM", "SIGINT"};

static atomic_int received; /* one of MPI's threads may take the signal */
static atomic_int listeners;

static void note(int number) {
    atomic_store(&received, number);
}

static void listen_to(int number, int flags) {
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART | flags};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
    sigaddset(&action.sa_mask, number);
    pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, NULL);
}

void ks_signals_listen(ks_signals *before) {
    for (int i = 0; i < KS_STOP_SIGNALS; i++) {
        sigaction(numbers[i], NULL, &before->actions[i]);
    }
    pthread_sigmask(SIG_BLOCK, NULL, &before->blocked);
    if (atomic_fetch_add(&listeners, 1) == 0) {
        atomic_store(&received, 0);
    }
    listen_to(SIGUSR1, 0);
}

void ks_signals_listen_to_all(void) {
    listen_to(SIGTERM, 0);
    listen_to(SIGINT, (int)SA_RESETHAND); /* a second Ctrl-C ends the process at once */
}

void ks_signals_restore(const ks_signals *before) {
    atomic_fetch_sub(&listeners, 1);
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
