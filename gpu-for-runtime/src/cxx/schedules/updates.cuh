// Assignments that read their own place. They lose no update where iterations share that place.
// `update(place, value)` is always the user's own operation.

// Stands for the array of a place that was reached through a reference.
struct Anywhere {};
constexpr Anywhere anywhere;

namespace schedule {

template <class A, class T> GPU_FN bool may_be_shared(const A& array, T& place) {
    if constexpr (requires { A::IsView; }) return schedule::may_be_shared(anywhere, place);
    else if constexpr (requires { array.flat; }) return schedule::may_be_shared(array.flat, place);
    else if constexpr (same_type<A, Anywhere>) return shares_references && (has_phases ? !schedule::is_private(&place) : schedule::is_global(&place));
    else return !requires { requires A::owns_writes; };
}

template <class A> constexpr bool is_never_shared = requires { requires A::owns_writes; } || (same_type<A, Anywhere> && !shares_references);

template <Op How> constexpr char symbol_of = "+-*&|^"[int(How) < 6 ? int(How) : 6];

template <Op How, class A, class T, class V, class F>
GPU_FN void update_shared(const A& array, T& place, V value, F update, int line) {
    using Operand = Plain<decltype(peel(value))>;
    constexpr bool sums = How == Op::Add || How == Op::Sub;
    // Only the user's own `*` can tell whether a product overflows.
    constexpr bool as_written = How == Op::Custom || (How == Op::Mul && is_int<T> && checks_overflow);
    if constexpr (sums && HasLanes<T>) {
        T operand = schedule::lanes_operand<How, T>(value, update);
        if constexpr (requires { array.template take<How>(place, operand, line); }) array.template take<How>(place, operand, line);
        else {
#pragma unroll
            for (Count k = 0; k < T::Lanes; k++) schedule::update_shared<How>(array, lane_of(place, k), lane_of(operand, k), Unit{}, line);
        }
    } else if constexpr (requires { A::is_private; }) {
        array.template take<How>(place, peel(value), line);
    } else if constexpr (!as_written && is_primitive<T> && same_type<T, Operand>) {
        schedule::accumulate_shared<How>(array, place, peel(value), schedule::site_of<How>(line));
    } else if constexpr (requires { updates_by_parts(Symbol<symbol_of<How>>(), place, value); }) {
        update(place, value);
    } else if constexpr (How <= Op::Xor && requires { requires T::wraps; }) {
        constexpr Op wrapping = How == Op::Add ? Op::WrappingAdd : How == Op::Sub ? Op::WrappingSub : How == Op::Mul ? Op::WrappingMul : How;
        schedule::apply_atomically<wrapping>(&place._0, T(peel(value))._0);
    } else {
        schedule::change_atomically(&place, [&](T copy) { return update(copy, value), copy; });
    }
}

}  // namespace schedule

// `array[k] += value` and its kin.
template <Accumulation How, class A, class T, class V, class F>
GPU_FN void accumulate(const A& array, T& place, V value, F update, int line) {
    if constexpr (requires { A::IsView; }) accumulate<How>(anywhere, place, value, update, line);
    else if constexpr (requires { array.flat; }) accumulate<How>(array.flat, place, value, update, line);
    else if constexpr (schedule::is_never_shared<A>) update(place, value);
    else if (!schedule::may_be_shared(array, place)) update(place, value);
    else schedule::update_shared<How>(array, place, value, update, line);
}

// `total += value` and its kin, on a captured scalar.
template <Accumulation Now, class T, Accumulation How, class V, class F>
GPU_FN void accumulate(schedule::Tally<T, How>& total, V value, F, int line) {
    total.template take<Now>(T(peel(value)), line);
}

// The same on a captured vector.
template <Accumulation Now, class T, class V, class F> GPU_FN void accumulate(schedule::LaneTallies<T>& total, V value, F update, int line) {
    T operand = schedule::lanes_operand<Now, T>(value, update);
#pragma unroll
    for (Count k = 0; k < T::Lanes; k++) total.lanes[k].template take<Now>(schedule::lane_of(operand, k), line);
}

// The same, where an operation of the user's allows no partial totals.
template <Accumulation How, class T, class V, class F> GPU_FN void accumulate(Slice<T> total, V value, F update, int line) {
    accumulate<How>(total, *total.data, value, update, line);
}

// `place = updated`, which `update` makes from `source`, as in `x = x + a + b`.
template <class A, class T, class S, class V, class F>
GPU_FN void assign_updated(const A& array, T& place, S& source, const V& updated, F update, int line) {
    if constexpr (same_type<T, Plain<decltype(peel(source))>> && !schedule::is_never_shared<A>)
        if (schedule::may_be_shared(array, place) && &place == &peel(source))
            return accumulate<Accumulation::Custom>(array, place, Unit{}, update, line);
    place = updated;
}
