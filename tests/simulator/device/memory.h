// Atomics, fences and cache hints. One device thread runs at a time, so a load and then a store make an atomic.
#pragma once

inline unsigned __isGlobal(const void* address) { return gpu_sim_is_global(address); }
inline unsigned __isLocal(const void* address) { return gpu_sim_is_local(address); }

inline void __threadfence_block() { gpu_sim_fence(); }
inline void __threadfence() { gpu_sim_fence(); }
inline void __threadfence_system() { gpu_sim_fence(); }

namespace __sim {

template <class T, class... Set> concept OneOf = (__is_same(T, Set) || ...);
template <class T> struct Same { using Type = T; };
template <class T> using Exactly = typename Same<T>::Type;
using U64 = unsigned long long;

template <class T> T wrapping_add(T a, T b) {
    if constexpr (__is_same(T, int)) return unsigned(a) + unsigned(b);
    else return a + b;
}

template <class T> void store_atomically(T* address, Exactly<T> value) {
    U64 bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    gpu_sim_store_atomically(address, bits, sizeof value);
}

}  // namespace __sim

// The types are those that NVRTC has an overload for.
#define __SIM_ATOMIC_AT(name, result, ...)                                             \
    template <__sim::OneOf<__VA_ARGS__> T> T name(T* address, __sim::Exactly<T> value) { \
        T old = *static_cast<volatile T*>(address);                                    \
        __sim::store_atomically(address, result);                                      \
        return old;                                                                    \
    }
#define __SIM_ATOMIC(name, ...)                \
    __SIM_ATOMIC_AT(name, __VA_ARGS__)         \
    __SIM_ATOMIC_AT(name##_block, __VA_ARGS__) \
    __SIM_ATOMIC_AT(name##_system, __VA_ARGS__)
__SIM_ATOMIC(atomicAdd, __sim::wrapping_add(old, value), int, unsigned, __sim::U64, float, double)
__SIM_ATOMIC(atomicSub, unsigned(old) - unsigned(value), int, unsigned)
__SIM_ATOMIC(atomicExch, value, int, unsigned, __sim::U64, float)
__SIM_ATOMIC(atomicMin, value < old ? value : old, int, unsigned, long long, __sim::U64)
__SIM_ATOMIC(atomicMax, value > old ? value : old, int, unsigned, long long, __sim::U64)
__SIM_ATOMIC(atomicAnd, old & value, int, unsigned, long long, __sim::U64)
__SIM_ATOMIC(atomicOr, old | value, int, unsigned, long long, __sim::U64)
__SIM_ATOMIC(atomicXor, old ^ value, int, unsigned, long long, __sim::U64)
__SIM_ATOMIC(atomicInc, old >= value ? 0 : old + 1, unsigned)
__SIM_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1, unsigned)

#define __SIM_CAS(name)                                                             \
    template <__sim::OneOf<int, unsigned, __sim::U64, unsigned short> T>            \
    T name(T* address, __sim::Exactly<T> expected, __sim::Exactly<T> value) {       \
        T old = *static_cast<volatile T*>(address);                                 \
        if (old == expected) __sim::store_atomically(address, value);               \
        return old;                                                                 \
    }
__SIM_CAS(atomicCAS)
__SIM_CAS(atomicCAS_block)
__SIM_CAS(atomicCAS_system)

#define __SIM_LOAD(name) \
    template <class T> T name(const T* address) { __asm__ volatile("" ::: "memory"); return *address; }
#define __SIM_STORE(name) \
    template <class T> void name(T* address, __sim::Exactly<T> value) { *address = value; }
template <class T> T __ldg(const T* address) { return *address; }
__SIM_LOAD(__ldca) __SIM_LOAD(__ldcg) __SIM_LOAD(__ldcs) __SIM_LOAD(__ldlu) __SIM_LOAD(__ldcv)
__SIM_STORE(__stwb) __SIM_STORE(__stcg) __SIM_STORE(__stcs) __SIM_STORE(__stwt)

namespace __sim {

// Inline PTX `ld` and `st`, of one value or a vector, each `Bytes` wide.
template <unsigned Bytes, class Address, class... T> char* checked(Address address, const T&...) {
    auto bits = (U64)address;
    if (bits % (Bytes * sizeof...(T))) gpu_sim_fault("misaligned access", "inline PTX", 0);
    __asm__ volatile("" ::: "memory");
    return reinterpret_cast<char*>(bits);
}
template <unsigned Bytes, class Address, class... T> void load(Address address, T&... values) {
    char* at = checked<Bytes>(address, values...);
    ((values = T(), __builtin_memcpy(&values, at, Bytes), at += Bytes), ...);
}
template <unsigned Bytes, class Address, class... T> void store(Address address, T... values) {
    char* at = checked<Bytes>(address, values...);
    ((__builtin_memcpy(at, &values, Bytes), at += Bytes), ...);
}

}  // namespace __sim
