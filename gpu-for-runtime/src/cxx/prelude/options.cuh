// The methods of `Option` and `Result`. `Plain<T>` in a parameter lets the argument coerce.

GPU_FN bool option_is_some(const auto& x) { return x.tag; }
GPU_FN bool option_is_none(const auto& x) { return !x.tag; }
GPU_FN bool option_is_some_and(auto x, auto test) { return x.tag && test(x._0); }
GPU_FN bool option_is_none_or(auto x, auto test) { return !x.tag || test(x._0); }
GPU_FN auto option_as_ref(auto&& x) { return Option<decltype(borrow(x._0))>{x.tag, borrow(x._0)}; }

template <class T> GPU_FN T option_unwrap(Option<T> x, int line) {
    if (!x.tag) fail(line, "called `Option::unwrap()` on a `None` value");
    return x._0;
}
template <class T> GPU_FN T option_expect(Option<T> x, auto message, int line) {
    if (!x.tag) fail(line, "{s}", failure_text(peel(message)));
    return x._0;
}
template <class T> GPU_FN T option_unwrap_or(Option<T> x, Plain<T> other) { return x.tag ? x._0 : other; }
template <class T> GPU_FN T option_unwrap_or_else(Option<T> x, auto other) {
    if (x.tag) return x._0;
    return other();
}
template <class T> GPU_FN auto option_unwrap_or_default(T fresh) {
    return [=](Option<T> x) { return x.tag ? x._0 : fresh; };
}

GPU_FN auto option_map(auto x, auto f) { return x.tag ? some(f(x._0)) : none<decltype(f(x._0))>(); }
template <class U> GPU_FN U option_map_or(auto x, U other, auto f) {
    if (x.tag) return f(x._0);
    return other;
}

// The type of two closures' results, of which one may never return.
template <class A, class B> struct Either { using Type = A; };
template <class B> struct Either<Never, B> { using Type = B; };

GPU_FN auto option_map_or_else(auto x, auto other, auto f) -> typename Either<decltype(f(x._0)), decltype(other())>::Type {
    if (x.tag) return f(x._0);
    return other();
}
GPU_FN auto option_inspect(auto x, auto f) {
    if (x.tag) f(borrow(x._0));
    return x;
}
template <class T, class E> GPU_FN Result<T, E> option_ok_or(Option<T> x, E error) { return {!x.tag, {x._0}, {error}}; }
template <class T> GPU_FN auto option_ok_or_else(Option<T> x, auto error) -> Result<T, decltype(error())> {
    if (x.tag) return {false, {x._0}};
    return {true, {}, {error()}};
}

template <class U> GPU_FN U option_and(auto x, U other) { return x.tag ? other : U{}; }
GPU_FN auto option_and_then(auto x, auto f) { return x.tag ? f(x._0) : decltype(f(x._0)){}; }
template <class T> GPU_FN Option<T> option_filter(Option<T> x, auto test) { return {x.tag && test(borrow(x._0)), x._0}; }
template <class O> GPU_FN O option_or(O x, Plain<O> other) { return x.tag ? x : other; }
template <class O> GPU_FN O option_or_else(O x, auto other) {
    if (x.tag) return x;
    return other();
}
template <class O> GPU_FN O option_xor(O x, Plain<O> other) { return x.tag == other.tag ? O{} : x.tag ? x : other; }
template <class T, class U> GPU_FN Option<Tuple2<T, U>> option_zip(Option<T> x, Option<U> y) { return {x.tag && y.tag, {x._0, y._0}}; }
template <class T, class U> GPU_FN Tuple2<Option<T>, Option<U>> option_unzip(Option<Tuple2<T, U>> x) { return {{x.tag, x._0._0}, {x.tag, x._0._1}}; }
template <class T> GPU_FN Option<T> option_copied(Option<Ref<T>> x) { return x.tag ? some(*x._0) : none<T>(); }
template <class T> GPU_FN Option<T> option_flatten(Option<Option<T>> x) { return {x.tag && x._0.tag, x._0._0}; }

GPU_FN auto option_insert(auto&& x, auto value) {
    x = {true, value};
    return borrow(x._0);
}
GPU_FN auto option_get_or_insert_with(auto&& x, auto make) {
    if (!x.tag) x = {true, make()};
    return borrow(x._0);
}
GPU_FN auto option_get_or_insert(auto&& x, auto value) { return x.tag ? borrow(x._0) : option_insert(x, value); }
GPU_FN auto option_take(auto&& x) { return mem_replace(borrow(x), {}); }
GPU_FN auto option_take_if(auto&& x, auto test) { return x.tag && test(borrow(x._0)) ? option_take(x) : Plain<decltype(x)>{}; }
GPU_FN auto option_replace(auto&& x, auto value) { return mem_replace(borrow(x), {true, value}); }

GPU_FN bool result_is_ok(const auto& x) { return !x.tag; }
GPU_FN bool result_is_err(const auto& x) { return x.tag; }
GPU_FN bool result_is_ok_and(auto x, auto test) { return !x.tag && test(x.ok._0); }
GPU_FN bool result_is_err_and(auto x, auto test) { return x.tag && test(x.err._0); }
template <class T, class E> GPU_FN Option<T> result_ok(Result<T, E> x) { return {!x.tag, x.ok._0}; }
template <class T, class E> GPU_FN Option<E> result_err(Result<T, E> x) { return {x.tag, x.err._0}; }

// Panics with `message: value`. Only the host has `Debug`, so a compound value shows as `..`.
template <class T> [[noreturn]] GPU_FN void fail_showing(auto message, T value, int line) {
    if constexpr (requires { T::debug(); }) fail(line, "{s}: {s}", message, T::debug());
    else if constexpr (same_type<T, Unit>) fail(line, "{s}: ()", message);
    else if constexpr (same_type<T, bool>) fail(line, "{s}: {s}", message, value ? "true" : "false");
    else if constexpr (same_type<T, Ref<Str>>) fail(line, "{s}: \"{s}\"", message, failure_text(*value));
    else if constexpr (same_type<T, f32>) fail(line, "{s}: {f32}", message, to_bits(value).raw);
    else if constexpr (same_type<T, f64>) fail(line, "{s}: {f64}", message, to_bits(value).raw);
    else if constexpr (!is_int<T> || sizeof(T) > 8) fail(line, "{s}: ..", message);
    else if constexpr (T::is_signed) fail(line, "{s}: {i}", message, (long long)value.raw);
    else fail(line, "{s}: {}", message, Count(value.raw));
}

GPU_FN auto result_unwrap(auto x, int line) {
    if (x.tag) fail_showing("called `Result::unwrap()` on an `Err` value", x.err._0, line);
    return x.ok._0;
}
GPU_FN auto result_expect(auto x, auto message, int line) {
    if (x.tag) fail_showing(failure_text(peel(message)), x.err._0, line);
    return x.ok._0;
}
GPU_FN auto result_unwrap_err(auto x, int line) {
    if (!x.tag) fail_showing("called `Result::unwrap_err()` on an `Ok` value", x.ok._0, line);
    return x.err._0;
}
template <class T, class E> GPU_FN T result_unwrap_or(Result<T, E> x, Plain<T> other) { return x.tag ? other : x.ok._0; }
template <class T, class E> GPU_FN T result_unwrap_or_else(Result<T, E> x, auto other) {
    if (x.tag) return other(x.err._0);
    return x.ok._0;
}
template <class T> GPU_FN auto result_unwrap_or_default(T fresh) {
    return [=](auto x) { return x.tag ? fresh : x.ok._0; };
}

template <class T, class E> GPU_FN auto result_map(Result<T, E> x, auto f) -> Result<decltype(f(x.ok._0)), E> {
    if (x.tag) return {true, {}, {x.err._0}};
    return {false, {f(x.ok._0)}};
}
template <class T, class E> GPU_FN auto result_map_err(Result<T, E> x, auto f) -> Result<T, decltype(f(x.err._0))> {
    if (x.tag) return {true, {}, {f(x.err._0)}};
    return {false, {x.ok._0}};
}
GPU_FN auto result_map_or(auto x, auto other, auto f) { return option_map_or(result_ok(x), other, f); }
GPU_FN auto result_map_or_else(auto x, auto other, auto f) {
    return option_map_or_else(result_ok(x), [&] { return other(x.err._0); }, f);
}
template <class U> GPU_FN U result_and(auto x, U other) { return x.tag ? U{true, {}, {x.err._0}} : other; }
GPU_FN auto result_and_then(auto x, auto f) { return x.tag ? decltype(f(x.ok._0)){true, {}, {x.err._0}} : f(x.ok._0); }
template <class U> GPU_FN U result_or(auto x, U other) { return x.tag ? other : U{false, {x.ok._0}}; }
GPU_FN auto result_or_else(auto x, auto f) { return x.tag ? f(x.err._0) : decltype(f(x.err._0)){false, {x.ok._0}}; }
