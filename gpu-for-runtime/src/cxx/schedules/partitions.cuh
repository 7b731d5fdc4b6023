// An array of which each iteration touches only its own partition of `Width` elements. A thread holds
// its partitions in registers, and moves them with vector loads and stores of up to 128 bits.

namespace schedule {

enum class Use { read, write, update };

template <unsigned Bytes> struct WordOf { using Type = uint4; };
template <> struct WordOf<8> { using Type = uint2; };
template <> struct WordOf<4> { using Type = unsigned; };
template <> struct WordOf<2> { using Type = unsigned short; };
template <> struct WordOf<1> { using Type = unsigned char; };

// What one iteration sees.
template <class T, unsigned Width> struct Partition : Slice<T> {
    static constexpr bool owns_writes = true, is_proven = true;
    T* items;
    bool* touched;
    unsigned first_index;
    GPU_AUDIT(T* in_memory;)

    // The subtraction folds to a constant, because the index is `Width * i` plus a literal.
    GPU_FN T& operator[](At<usize> index) const {
        unsigned k = Width == 1 ? 0 : unsigned(index.value.raw) - first_index;
        GPU_AUDIT(audit_partition(U64(this->data), this->len.raw, index.value.raw, U64(in_memory), k, Width));
        touched[k] = true;
        return items[k];
    }
};

template <class T, unsigned Width, Use How, unsigned Rounds, unsigned Vector> struct Registers {
    static constexpr unsigned length = Vector * Width, bytes = length * sizeof(T), apart = 32 * length;
    static constexpr unsigned word_size = bytes % 16 == 0 ? 16 : bytes & -bytes, words = bytes / word_size;
    using Word = typename WordOf<word_size>::Type;

    Slice<T> whole;
    T* memory;
    Word loaded[Rounds][words];
    T items[Rounds][length];
    bool touched[Rounds][length];

    GPU_FN Registers(Slice<T> whole, T* memory) : whole(whole), memory(memory), touched() {}

    // The same in every thread, and asked at run time so that one kernel serves every offset.
    GPU_FN bool is_aligned() const { return word_size <= alignof(T) || U64(memory) % word_size == 0; }

    GPU_FN void load() {
        if constexpr (How == Use::write) return;
        if (is_aligned()) {
#pragma unroll
            for (unsigned n = 0; n < Rounds * words; n++)
                loaded[n / words][n % words] = ((const Word*)(memory + n / words * apart))[n % words];
        } else {
#pragma unroll
            for (unsigned n = 0; n < Rounds * length; n++) items[n / length][n % length] = memory[n / length * apart + n % length];
            ::memcpy(loaded, items, sizeof items);
        }
        ::memcpy(items, loaded, sizeof items);
    }

    template <class I> GPU_FN Partition<T, Width> partition(unsigned round, unsigned k, I index) {
        return {whole, &items[round][k * Width], &touched[round][k * Width], Width * unsigned(index.raw) GPU_AUDIT(, memory + round * apart + k * Width)};
    }

    // A scan in place first only reads, and this then folds to false.
    GPU_FN bool has_changed(unsigned round) const {
        using Piece = typename WordOf<word_size < 4 ? word_size : 4>::Type;
        Piece before[bytes / sizeof(Piece)], after[bytes / sizeof(Piece)];
        ::memcpy(before, loaded[round], bytes);
        ::memcpy(after, items[round], bytes);
        bool changed = false;
#pragma unroll
        for (unsigned k = 0; k < bytes / sizeof(Piece); k++) changed |= before[k] != after[k];
        return changed;
    }

    // The flags are constants unless the body writes under a condition.
    GPU_FN void store() {
        if constexpr (How == Use::read) return;
#pragma unroll
        for (unsigned round = 0; round < Rounds; round++) {
            bool any = false, all = true;
#pragma unroll
            for (unsigned k = 0; k < length; k++) any |= touched[round][k], all &= touched[round][k];
            if constexpr (visits_twice && How == Use::update)
                if (!has_changed(round)) continue;
            if (is_aligned() && (How == Use::write ? all : any)) {
                Word stored[words];
                ::memcpy(stored, items[round], bytes);
#pragma unroll
                for (unsigned k = 0; k < words; k++) ((Word*)(memory + round * apart))[k] = stored[k];
            } else {
#pragma unroll
                for (unsigned k = 0; k < length; k++)
                    if (touched[round][k]) memory[round * apart + k] = items[round][k];
            }
        }
    }
};

template <class T, unsigned Width, Use How> struct Partitioned : Slice<T> {
    // The first element of the first iteration.
    U64 first;

    // The block asks for the elements of these iterations, if the loop has them all.
    GPU_FN void prefetch(Position position, unsigned iterations, Position count) const {
        if (How == Use::write || position + iterations > count) return;
        const char* start = (const char*)(this->data + first + U64(position) * Width);
        for (unsigned offset = threadIdx.x * 128; offset < iterations * Width * sizeof(T); offset += threads * 128)
            asm volatile("prefetch.L2 [%0];" ::"l"(start + offset));
    }

    template <class I> GPU_FN Partition<T, Width> in_memory(Position position, I index, bool* touched) const {
        T* memory = this->data + first + U64(position) * Width;
        return {*this, memory, touched, Width * unsigned(index.raw) GPU_AUDIT(, memory)};
    }

    template <unsigned Rounds, unsigned Vector> GPU_FN Registers<T, Width, How, Rounds, Vector> held(Position position) const {
        return {*this, this->data + first + U64(position) * Width};
    }
};

}  // namespace schedule
