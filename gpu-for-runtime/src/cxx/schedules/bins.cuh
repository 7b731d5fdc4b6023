// A small array that is only accumulated into. Each block works on copies of it in shared memory,
// and merges them into the array at its end. The copies are interleaved and a warp's threads take
// different ones, so that they collide neither on an element nor on a bank.

namespace schedule {

// `Leaf` is the primitive that an element is, or is an array of.
template <class T, class Leaf, Op How, Indices Checks, bool Shuffled, unsigned Id> struct Bins : Slice<T> {
    static constexpr bool is_private = true, is_proven = Checks == Indices::proven;
    static constexpr unsigned id = Id, leaves = sizeof(T) / sizeof(Leaf);
    BinPlace place;

    GPU_FN T* copies() const {
        extern __shared__ uint4 private_bins[];
        return (T*)((char*)private_bins + place.offset);
    }

    // The line of an accumulation, for a wrap that only the merge finds.
    static GPU_FN unsigned& site() {
        __shared__ unsigned site;
        return site;
    }

    // Where a bin lies, and also which bin lies there. In an inner loop a warp's bins tend to be a power of two
    // apart, and so on a few banks, unless each run of 32 has an order of its own.
    GPU_FN unsigned position(unsigned bin) const {
        return Shuffled && (bin | 31) < place.count ? bin ^ (bin / 32 * 0x9E3779B1u >> 27) : bin;
    }

    GPU_FN T& operator[](At<usize> index) const {
        if constexpr (Checks == Indices::checked) check_index(index, this->len);
        GPU_AUDIT(audit_use(Id, index.value.raw, index.value.raw + 1, this->len.raw));
        unsigned own = thread_rank() & (place.copies - 1);
        if constexpr (Shuffled) return copies()[position(index.value.raw - place.first) * place.copies + own];
        else return copies()[unsigned(index.value.raw) * place.copies + (own - unsigned(place.first) * place.copies)];
    }

    // A block needs a barrier before it uses the bins, and another before it merges them.
    GPU_FN void clear() const {
        for (unsigned k = thread_rank(); k < place.count * place.copies * leaves; k += threads)
            ((Leaf*)copies())[k] = neutral<How, Leaf>();
        if (watches_wraps<How, Leaf> && thread_rank() == 0) site() = 0;
    }

    template <Op Now> GPU_FN void take(Leaf& bin, Leaf operand, int line) const {
        Leaf old = schedule::apply_atomically<Now, true>(&bin, operand);
        if constexpr (watches_wraps<Now, Leaf>) atomicMax(&site(), site_of<Now>(line));
        auto offset = [&] {
            U64 at = U64(&bin) - U64(copies());
            return (place.first + position(at / sizeof(T) / place.copies)) * sizeof(T) + at % sizeof(T);
        };
        schedule::watch_wrap<Now>(old, operand, Id, offset, site_of<Now>(line));
    }

    GPU_FN void merge() const {
        unsigned line = watches_wraps<How, Leaf> ? site() : 0;
        for (unsigned k = thread_rank(); k < place.count * leaves; k += threads) {
            Leaf sum = neutral<How, Leaf>();
            for (unsigned n = 0; n < place.copies; n++) {
                // Each thread starts at another copy, and so on another bank.
                Leaf part = ((Leaf*)(copies() + position(k / leaves) * place.copies + ((n + k) & (place.copies - 1))))[k % leaves];
                schedule::watch_wrap<How>(sum, part, Id, [&] { return place.first * sizeof(T) + k * sizeof(Leaf); }, line);
                sum = schedule::apply<How>(sum, part);
            }
            if (schedule::same_bits<U64>(sum) != schedule::same_bits<U64>(neutral<How, Leaf>()))
                schedule::accumulate_shared<How>(*this, ((Leaf*)(this->data + place.first))[k], sum, line);
        }
    }
};

}  // namespace schedule
