// The methods of std's atomics. Each is a relaxed operation, with a fence on each side that its ordering asks for.

namespace schedule {

template <class F> GPU_FN auto in_order_of(MemoryOrder ordering, F operation) {
    if (ordering.releases()) __threadfence();
    auto result = operation();
    if (ordering.acquires()) __threadfence();
    return result;
}

// No atomic instruction reaches a thread's own memory, and none is needed there.
template <class T, class Shared, class F> GPU_FN T fetch_and_change(Atomic<T>& atomic, MemoryOrder ordering, Shared shared, F change) {
    return schedule::in_order_of(ordering, [&]() GPU_LAMBDA -> T {
        if (!is_private(&atomic)) return shared(&atomic.value);
        T old = atomic.value;
        return atomic.value = change(old), old;
    });
}

template <class T, class F> GPU_FN T fetch_by_swapping(Atomic<T>& atomic, MemoryOrder ordering, F change) {
    return schedule::fetch_and_change(atomic, ordering, [&](T* place) GPU_LAMBDA { return schedule::change_by_swapping(place, change); }, change);
}

template <Op How, class T> GPU_FN T fetch_and_apply(Atomic<T>& atomic, T operand, MemoryOrder ordering) {
    auto shared = [&](T* place) GPU_LAMBDA { return schedule::apply_atomically<How>(place, operand); };
    return schedule::fetch_and_change(atomic, ordering, shared, [&](T old) GPU_LAMBDA { return schedule::apply<How>(old, operand); });
}

template <class T> GPU_FN auto& volatile_raw(Atomic<T>& atomic) {
    if constexpr (is_int<T>) return *(volatile typename T::Raw*)&atomic;
    else return *(volatile bool*)&atomic;
}

GPU_FN void check_loading(MemoryOrder ordering, const char* release, const char* both, int line) {
    if (ordering.releases() && !ordering.is_sequential()) fail(line, ordering.acquires() ? both : release);
}

}  // namespace schedule

template <class T> GPU_FN Atomic<T> atomic_new(T value) { return {value}; }
template <class T> GPU_FN T atomic_into_inner(Atomic<T> atomic) { return atomic.value; }
template <class T> GPU_FN Ref<T> atomic_get_mut(Atomic<T>& atomic) { return borrow(atomic.value); }

GPU_FN Unit atomic_fence(MemoryOrder ordering, int line) {
    if (!ordering.releases() && !ordering.acquires()) fail(line, "there is no such thing as a relaxed fence");
    return __threadfence(), Unit{};
}

template <class T> GPU_FN T atomic_load(Atomic<T>& atomic, MemoryOrder ordering, int line) {
    schedule::check_loading(ordering, "there is no such thing as a release load", "there is no such thing as an acquire-release load", line);
    return schedule::in_order_of(ordering, [&]() GPU_LAMBDA { return T(+schedule::volatile_raw(atomic)); });
}

template <class T> GPU_FN Unit atomic_store(Atomic<T>& atomic, Plain<T> value, MemoryOrder ordering, int line) {
    if (ordering.acquires() && !ordering.is_sequential())
        fail(line, ordering.releases() ? "there is no such thing as an acquire-release store" : "there is no such thing as an acquire store");
    return schedule::in_order_of(ordering, [&]() GPU_LAMBDA {
        if constexpr (is_int<T>) schedule::volatile_raw(atomic) = value.raw;
        else schedule::volatile_raw(atomic) = value;
        return Unit{};
    });
}

template <class T> GPU_FN T atomic_swap(Atomic<T>& atomic, Plain<T> value, MemoryOrder ordering) {
    auto change = [&](T) GPU_LAMBDA { return value; };
    if constexpr (sizeof(T) < 4) return schedule::fetch_by_swapping(atomic, ordering, change);
    else return schedule::fetch_and_change(atomic, ordering, [&](T* place) GPU_LAMBDA { return T(atomicExch((typename T::Bits*)place, value.bits())); }, change);
}

template <class T> GPU_FN Result<T, T> atomic_compare_exchange(Atomic<T>& atomic, Plain<T> current, Plain<T> value, MemoryOrder success, MemoryOrder failure, int line) {
    schedule::check_loading(failure, "there is no such thing as a release failure ordering", "there is no such thing as an acquire-release failure ordering", line);
    auto change = [&](T old) GPU_LAMBDA { return old == current ? value : old; };
    auto shared = [&](T* place) GPU_LAMBDA {
        if constexpr (sizeof(T) < 4) return schedule::change_by_swapping(place, change);
        else return T(atomicCAS((typename T::Bits*)place, current.bits(), value.bits()));
    };
    T old = schedule::in_order_of(failure, [&]() GPU_LAMBDA { return schedule::fetch_and_change(atomic, success, shared, change); });
    return {old != current, {old}, {old}};
}

template <class T, class F> GPU_FN Result<T, T> atomic_fetch_update(Atomic<T>& atomic, MemoryOrder set, MemoryOrder fetch, F update, int line) {
    schedule::Retries retries;
    for (T old = atomic_load(atomic, fetch, line);;) {
        Option<T> next = update(old);
        if (!next.tag) return {true, {old}, {old}};
        Result<T, T> outcome = atomic_compare_exchange(atomic, old, next._0, set, fetch, line);
        if (!outcome.tag) return outcome;
        old = retries.back_off() ? atomic_load(atomic, fetch, line) : outcome.err._0;
    }
}

template <class T> GPU_FN T atomic_fetch_add(Atomic<T>& atomic, Plain<T> value, MemoryOrder ordering) { return schedule::fetch_and_apply<Accumulation::Add>(atomic, value, ordering); }
template <class T> GPU_FN T atomic_fetch_sub(Atomic<T>& atomic, Plain<T> value, MemoryOrder ordering) { return schedule::fetch_and_apply<Accumulation::Sub>(atomic, value, ordering); }
template <class T> GPU_FN T atomic_fetch_min(Atomic<T>& atomic, Plain<T> value, MemoryOrder ordering) { return schedule::fetch_and_apply<Accumulation::Min>(atomic, value, ordering); }
template <class T> GPU_FN T atomic_fetch_max(Atomic<T>& atomic, Plain<T> value, MemoryOrder ordering) { return schedule::fetch_and_apply<Accumulation::Max>(atomic, value, ordering); }
template <class T> GPU_FN T atomic_fetch_and(Atomic<T>& atomic, Plain<T> value, MemoryOrder ordering) { return schedule::fetch_and_apply<Accumulation::And>(atomic, value, ordering); }
template <class T> GPU_FN T atomic_fetch_or(Atomic<T>& atomic, Plain<T> value, MemoryOrder ordering) { return schedule::fetch_and_apply<Accumulation::Or>(atomic, value, ordering); }
template <class T> GPU_FN T atomic_fetch_xor(Atomic<T>& atomic, Plain<T> value, MemoryOrder ordering) { return schedule::fetch_and_apply<Accumulation::Xor>(atomic, value, ordering); }
GPU_FN bool atomic_fetch_not(Atomic<bool>& atomic, MemoryOrder ordering) { return atomic_fetch_xor(atomic, true, ordering); }

template <class T> GPU_FN T atomic_fetch_nand(Atomic<T>& atomic, Plain<T> value, MemoryOrder ordering) {
    return schedule::fetch_by_swapping(atomic, ordering, [&](T old) GPU_LAMBDA -> T { return !(old & value); });
}
