// Stacks that device threads can be suspended on.
#pragma once
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "../control/control.h"

namespace sim {

// swapcontext makes a system call, so it only enters a new stack; later switches use _longjmp.
struct Fiber {
    // A device thread may have 512 KiB of local memory.
    static constexpr size_t STACK_SIZE = 1 << 20;
    char* stack = nullptr;
    jmp_buf suspended;
    // The start of the fiber's loop, where a thread that exits continues.
    jmp_buf restart;
    bool started = false;

    // Suspends this fiber and continues `next`, which starts in `entry` if it is new.
    __attribute__((noinline)) void switch_to(Fiber& next, void (*entry)()) {
        if (_setjmp(suspended)) return;
        if (next.started) _longjmp(next.suspended, 1);
        next.start(entry);
    }

private:
    __attribute__((noinline)) void start(void (*entry)()) {
        constexpr size_t GUARD = 1 << 16;
        stack = static_cast<char*>(mmap(nullptr, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
        if (stack == MAP_FAILED || mprotect(stack, GUARD, PROT_NONE)) die("the host cannot map a stack");
        // Stacks that all began at the same offset in a page would share cache sets.
        static size_t stagger = 0;
        stagger = (stagger + 832) % (1 << 16);
        static ucontext_t context;
        getcontext(&context);
        context.uc_stack.ss_sp = stack;
        context.uc_stack.ss_size = STACK_SIZE - stagger;
        makecontext(&context, entry, 0);
        started = true;
        setcontext(&context);
    }
};

}  // namespace sim
