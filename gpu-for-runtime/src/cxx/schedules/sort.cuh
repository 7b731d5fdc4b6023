// What the sorts share. Each pass reads one of two arrays and fills the other, so a panic loses no element.

namespace schedule {

constexpr unsigned tile_size = threads * rounds;

// Whether a block keeps its tile's elements in shared memory.
template <class T> constexpr bool is_held = sizeof(T) <= held_element_bytes;

// An element lies as its allocation does, so it can move in as few accesses as its size allows.
template <class T> struct alignas(T) alignas(sizeof(T) % 16 ? sizeof(T) & -sizeof(T) : 16) Cell {
    T element;
};

template <class T> struct Sorted {
    Cell<T>* array;
    Cell<T>* spare;
    U64 count;

    template <class I> GPU_FN Sorted(T* data, Axis<I> axis, void* workspace)
        : array((Cell<T>*)data + axis.start.raw), spare((Cell<T>*)workspace), count(axis.count) {}

    GPU_FN Cell<T>* side(bool is_spare) const { return is_spare ? spare : array; }
    // The workspace that follows the spare array.
    GPU_FN U64* rest() const { return (U64*)spare + (count * sizeof(T) + 15) / 16 * 2; }
    GPU_FN unsigned count_of_tile(U64 tile) const { return count - tile * tile_size < tile_size ? count - tile * tile_size : tile_size; }

    GPU_FN void copy_back() const {
#pragma unroll(is_held<T> ? 8 : 1)
        for (U64 k = U64(blockIdx.x) * threads + threadIdx.x; k < count; k += U64(gridDim.x) * threads) array[k] = spare[k];
    }
};

// Whether some thread has panicked. All threads of a block get the same answer.
GPU_FN bool has_failed(Report* report) { return __syncthreads_count(report && threadIdx.x == 0 && *(volatile unsigned*)&report->failed); }

}  // namespace schedule
