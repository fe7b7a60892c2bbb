/* Saves its own registers and stack as perf would, at the end of a known chain of calls.
 * Usage: snapshot ROUTE BYTES. It writes the files `state` and `maps`. For x86-64 and arm64. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define APART __attribute__((noinline, used))

#ifdef __aarch64__
/* x19 to x30, sp and pc. */
#define SAVED_REGISTERS(c)                                                                         \
    (c).regs[19], (c).regs[20], (c).regs[21], (c).regs[22], (c).regs[23], (c).regs[24],            \
        (c).regs[25], (c).regs[26], (c).regs[27], (c).regs[28], (c).regs[29], (c).regs[30],        \
        (c).sp, (c).pc
#define STACK_POINTER(c) (c).sp
#define TRAP "udf #0"
/* stp x29, x30, [sp, -48]!; mov x29, sp (or xzr); blr x0 */
#define FRAMED_CODE "\xfd\x7b\xbd\xa9\xfd\x03\x00\x91\x00\x00\x3f\xd6"
#define BARE_CODE "\xfd\x7b\xbd\xa9\xfd\x03\x1f\xaa\x00\x00\x3f\xd6"
#else
#define SAVED_REGISTERS(c)                                                                         \
    (c).gregs[REG_RBX], (c).gregs[REG_RBP], (c).gregs[REG_RSP], (c).gregs[REG_RIP],                \
        (c).gregs[REG_R12], (c).gregs[REG_R13], (c).gregs[REG_R14], (c).gregs[REG_R15]
#define STACK_POINTER(c) (c).gregs[REG_RSP]
#define TRAP "ud2"
/* push rbp; mov rbp, rsp (or xor ebp, ebp); call rdi */
#define FRAMED_CODE "\x55\x48\x89\xe5\xff\xd7"
#define BARE_CODE "\x55\x31\xed\xff\xd7"
#endif

static size_t wanted_bytes;
static char copy[1 << 16];
static volatile int after_call; /* keeps calls from becoming jumps */

/* Copies the maps, and tells how many bytes are mapped from `address` on. */
static size_t save_maps(uintptr_t address)
{
    FILE *in = fopen("/proc/self/maps", "r");
    FILE *out = fopen("maps", "w");
    size_t mapped = 0;
    for (char line[4096], *rest; fgets(line, sizeof line, in); fputs(line, out)) {
        uintptr_t start = strtoul(line, &rest, 16);
        uintptr_t end = strtoul(rest + 1, NULL, 16);
        if (start <= address && address < end)
            mapped = end - address;
    }
    fclose(in);
    fclose(out);
    return mapped;
}

APART void leaf(void)
{
    static ucontext_t context;
    getcontext(&context);
    const uint64_t registers[] = {SAVED_REGISTERS(context.uc_mcontext)};
    uint64_t valid = save_maps((uintptr_t)STACK_POINTER(context.uc_mcontext));
    valid = valid < wanted_bytes ? valid : wanted_bytes;
    const char *top;
    memcpy(&top, &STACK_POINTER(context.uc_mcontext), sizeof top);
    memcpy(copy, top, valid);

    FILE *out = fopen("state", "w");
    fwrite(registers, sizeof registers, 1, out);
    fwrite(&wanted_bytes, sizeof wanted_bytes, 1, out);
    fwrite(copy, 1, wanted_bytes, out);
    fwrite(&valid, sizeof valid, 1, out);
    fclose(out);
    _Exit(0);
}

static void (*volatile to_leaf)(void) = leaf;

APART void plain(void)
{
    to_leaf();
    after_call++;
}

APART void deep(int depth) /* NOLINT(misc-no-recursion) */
{
    depth > 1 ? deep(depth - 1) : to_leaf();
    after_call++;
}

/* Its frame is described by DWARF expressions. */
APART void realigned(size_t size)
{
    _Alignas(64) volatile char aligned[64];
    volatile char *variable = __builtin_alloca(size);
    aligned[0] = variable[0] = 1;
    to_leaf();
    after_call = aligned[0] + variable[0];
}

APART void handler(int number)
{
    to_leaf();
    after_call = number;
}

/* The signal arrives at its very first byte, which is no return address. */
void trapping(void);
__asm__(".text\n.balign 4\n.type trapping, %function\ntrapping: .cfi_startproc\n" TRAP
        "\n.cfi_endproc\n"
        ".size trapping, . - trapping\n");

APART void *worker(void *argument)
{
    to_leaf();
    return argument;
}

APART void generated(int keeps_frame_pointer)
{
    static const char framed[] = FRAMED_CODE;
    static const char bare[] = BARE_CODE;
    void *page = mmap(NULL, sizeof framed, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, keeps_frame_pointer ? framed : bare,
           keeps_frame_pointer ? sizeof framed : sizeof bare);
    __builtin___clear_cache(page, (char *)page + sizeof framed);
    void (*code)(void (*)(void));
    memcpy(&code, &page, sizeof code);
    code(to_leaf);
    after_call++;
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    const char *route = arguments[1];
    wanted_bytes = strtoul(arguments[2], NULL, 0);
    pthread_t thread;
    signal(SIGILL, handler);
    if (strcmp(route, "deep") == 0)
        deep(1000);
    else if (strcmp(route, "realigned") == 0)
        realigned(strlen(route));
    else if (strcmp(route, "signal") == 0)
        trapping();
    else if (strcmp(route, "thread") == 0 && pthread_create(&thread, NULL, worker, NULL) == 0)
        pthread_join(thread, NULL);
    else if (strstr(route, "generated"))
        generated(strstr(route, "framed") != NULL);
    else
        plain();
    return 1;
}
