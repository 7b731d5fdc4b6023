// The user's own `panic!` and `println!` run on the host, with values that the device sends back.

namespace schedule {

// Whether a type is no `GpuType`, and so is sent part by part, as link/shown.rs reads it.
template <class T> constexpr bool is_sent_in_parts = false;
template <template <class...> class C, class... T>
constexpr bool is_sent_in_parts<C<T...>> = is_ref<C<T...>> || is_slice<C<T...>> || requires(C<T...> it) { it.err; } || (is_sent_in_parts<T> || ...);
template <class T, U64 N> constexpr bool is_sent_in_parts<Array<T, N>> = is_sent_in_parts<T>;

// Lays values out one after another, or only measures them.
template <bool Writes> struct Packer {
    unsigned char* to;
    U64 size;

    template <class T> GPU_FN void put_all(const T* items, U64 count) {
        if constexpr (is_sent_in_parts<T>) {
            for (U64 k = 0; k < count; k++) put(items[k]);
        } else if (count > 0) {
            size = (size + alignof(T) - 1) / alignof(T) * alignof(T);
            if constexpr (Writes) ::memcpy(to + size, items, count * sizeof(T));
            size += count * sizeof(T);
        }
    }

    template <class T> GPU_FN void put(const T& value) {
        if constexpr (!is_sent_in_parts<T>) put_all(&value, 1);
        else if constexpr (is_ref<T>) put(*value);
        else if constexpr (is_slice<T>) put(value.len), put_all(value.data, value.len.raw);
        else if constexpr (requires { value.items; }) put_all(as_slice(value).data, as_slice(value).len.raw);
        else if constexpr (requires { value.err; }) put(value.tag), value.tag ? put(value.err._0) : put(value.ok._0);
        else if constexpr (requires { value.tag; }) put(value.tag), value.tag ? put(value._0) : void();
        else if constexpr (requires { value._2; }) put(value._0), put(value._1), put(value._2);
        else put(value._0), put(value._1);
    }
};

template <class... T> GPU_FN U64 packed_size(const T&... values) {
    Packer<false> packer{};
    (packer.put(values), ...);
    return packer.size;
}

template <class... T> GPU_FN void pack(unsigned char* to, const T&... values) {
    Packer<true> packer{to, 0};
    (packer.put(values), ...);
}

template <class... T> static __device__ __noinline__ void record_panic(int line, T... values) {
    Report* report = own_report();
    if (!is_first_failure(report, line)) return;
    report->is_replay = 1;
    report->replayed_bytes = unsigned(schedule::packed_size(values...));
    schedule::pack(report->failure, values...);
}

// The log follows the report. Each entry is a `Print` and its values, padded to 8 bytes.
template <class... T> static __device__ __noinline__ void record_print(int line, T... values) {
    U64 size = schedule::packed_size(values...), entry_size = sizeof(Print) + (size + 7) / 8 * 8;
    Report* report = own_report();
    U64 at = atomicAdd(&report->log_bytes, entry_size);
    bool fits = at + entry_size <= log_capacity;
    atomicAdd(fits ? &report->prints_kept : &report->prints_dropped, 1ull);
    if (!fits) return;
    Print* entry = (Print*)((unsigned char*)(report + 1) + at);
    *entry = {unsigned(line), unsigned(size)};
    schedule::pack((unsigned char*)(entry + 1), values...);
}

}  // namespace schedule

template <class... T> [[noreturn]] __device__ __forceinline__ void replay_panic(int line, T... values) {
    Count size = schedule::packed_size(values...), limit = schedule::failure_capacity;
    if (size > limit) fail(line, "gpu-for: the loop panicked, and its message's {} bytes of values pass the limit of {}", size, limit);
    schedule::record_panic(line, values...);
    schedule::end_thread();
}

template <class... T> __device__ __forceinline__ void replay_print(int line, T... values) {
    schedule::record_print(line, values...);
}
