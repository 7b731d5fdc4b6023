// The types of `std::sync::atomic`. Their methods are in schedules/std_atomics.cuh.

template <class T> struct Atomic {
    T value;
};

struct MemoryOrder {
    static constexpr int tag_of(Name name) {
        return name.is("Relaxed") ? 0 : name.is("Release") ? 1 : name.is("Acquire") ? 2 : name.is("AcqRel") ? 3 : 4;
    }
    unsigned char tag;
    GPU_FN bool releases() const { return tag == 1 || tag >= 3; }
    GPU_FN bool acquires() const { return tag >= 2; }
    GPU_FN bool is_sequential() const { return tag == 4; }
    friend GPU_FN bool equal(MemoryOrder a, MemoryOrder b) { return a.tag == b.tag; }
};
