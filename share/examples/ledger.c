/* Four clerks book entries into one ledger, and wait for each other. Build it with -pthread. With
 * -DFIXED they hold the lock for less time. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#define CALLED __attribute__((noinline))

enum { CLERKS = 4, ENTRIES = 50, RATES = 100, ROUNDS = 1000000, DISK_NANOSECONDS = 4000000 };

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned long balance;

static unsigned long checksum(unsigned long value)
{
    for (int i = 0; i < ROUNDS; i++)
        value = value * 31 + (value >> 7);
    return value;
}

static CALLED void load_rates(void)
{
    for (int i = 0; i < RATES; i++)
        balance += checksum(balance + 1);
}

static CALLED void write_receipt(void)
{
    if (nanosleep(&(struct timespec){.tv_nsec = DISK_NANOSECONDS}, NULL) != 0)
        perror("nanosleep");
}

static CALLED void book_entry(unsigned long amount)
{
    pthread_mutex_lock(&ledger_lock);
    balance += amount;
#ifndef FIXED
    write_receipt();
#endif
    if (pthread_mutex_unlock(&ledger_lock) != 0)
        puts("the lock was not held");
#ifdef FIXED
    write_receipt();
#endif
}

static void *clerk(void *unused)
{
    for (unsigned long entry = 1; entry <= ENTRIES; entry++)
        book_entry(checksum(entry));
    return unused;
}

int main(void)
{
    load_rates();
    pthread_t clerks[CLERKS];
    for (int i = 0; i < CLERKS; i++)
        pthread_create(&clerks[i], NULL, clerk, NULL);
    for (int i = 0; i < CLERKS; i++)
        pthread_join(clerks[i], NULL);
    printf("balance %lu\n", balance);
    return 0;
}
