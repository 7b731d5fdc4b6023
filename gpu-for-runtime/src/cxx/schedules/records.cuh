// Each iteration has one wide element of an array. The warp moves those of its 32 iterations as one run of words,
// through shared memory.

namespace schedule {

template <class O> struct Records {
    using T = typename O::Item;
    static constexpr unsigned word_bytes = (sizeof(T) | 16) & -(sizeof(T) | 16), words = sizeof(T) / word_bytes;
    // An odd pitch puts each lane's record on other banks.
    static constexpr unsigned pitch = words | 1;
    using Word = typename WordOf<word_bytes>::Type;

    static GPU_FN Word* record(unsigned lane) { return shared_room<O, Word, threads * pitch * word_bytes>() + (threadIdx.x / 32 * 32 + lane) * pitch; }

    // Calls `move(copy, original)` for this thread's share of the words.
    template <class F> static GPU_FN void share(const O& operand, Point first, unsigned lanes, F move) {
        auto one = [&](unsigned n) GPU_LAMBDA { move(record(n / words)[n % words], ((Word*)operand.at(first))[n]); };
        if (lanes == 32) {
#pragma unroll(words <= 32 ? words : 8)
            for (unsigned k = 0; k < words; k++) one(32 * k + threadIdx.x % 32);
        } else {
#pragma unroll 1
            for (unsigned n = threadIdx.x % 32; n < lanes * words; n += 32) one(n);
        }
    }
};

template <class F, class... O> GPU_FN void for_records(Box box, F body, O... given) {
    schedule::for_warps(box, [&](Point first, unsigned lanes) GPU_LAMBDA {
        Operands<O...> operands(given...);
        unsigned lane = threadIdx.x % 32;
        operands.each([&]<class One>(One& operand) GPU_LAMBDA {
            if constexpr (One::form.loads) Records<One>::share(operand, first, lanes, [](auto& copy, auto& original) GPU_LAMBDA { copy = original; });
            operand.serve((typename One::Item*)Records<One>::record(lane), first.moved<2>(lane));
        });
        meet(32);
        if (lane < lanes) body(Hooks<Operands<O...>>{&operands}, first.moved<2>(lane));
        meet(32);
        operands.each([&]<class One>(One& operand) GPU_LAMBDA {
            if constexpr (One::form.stores) Records<One>::share(operand, first, lanes, [](auto& copy, auto& original) GPU_LAMBDA { original = copy; });
        });
    });
}

}  // namespace schedule
