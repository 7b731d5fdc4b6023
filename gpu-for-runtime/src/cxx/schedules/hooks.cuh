// The hooks of a body whose schedule steps in. They lead to a server, which says what it wants by the numbers of
// the program's summary.

namespace schedule {

enum class HookKind { Access, Loop, Edge, Call };

// The entry lists these for the callees. A number of -1 is nothing that a server knows.
template <HookKind Kind, int Instance, int Local> constexpr int number_of = Instance == 0 && Kind != HookKind::Call ? Local : -1;

// `Instance` tells the calls of one function apart.
template <class Server, int Instance = 0> struct Hooks {
    Server* server;
};

template <int Call, class S, int Instance> GPU_FN Hooks<S, number_of<HookKind::Call, Instance, Call>> in_call(Hooks<S, Instance> hooks) {
    return {hooks.server};
}

enum class Verdict { Open, Left, Right, Difference, Sum, OneTurn, NearRow, NearColumn, Row, Column, True, False };

// The entry sets this for the edges that divide the index of a line by the length of its rows.
template <int Edge> constexpr Verdict verdict_everywhere = Verdict::Open;

// A server that wants nothing.
struct Idle {
    static constexpr bool serves(int) { return false; }
    static constexpr bool owns(int) { return false; }
    static constexpr Verdict verdict(int) { return Verdict::Open; }
    static constexpr bool paused = false, keeps_followers = false;
    // The iteration, on the last two axes that the threads cover.
    U64 row, column;
};

template <class S> GPU_FN Hooks<S> placed(S& server, U64 row, U64 column) {
    server.row = row, server.column = column;
    return {&server};
}

template <class S, int Instance> GPU_FN bool is_paused(Hooks<S, Instance> hooks) { return hooks.server->paused; }
template <class S, int Instance> GPU_FN constexpr bool shares_loop(Hooks<S, Instance>) { return S::keeps_followers; }

template <int Local, class S, int Instance, class P> GPU_FN P at(Hooks<S, Instance> hooks, P&& element) {
    constexpr int access = number_of<HookKind::Access, Instance, Local>;
    if constexpr (S::serves(access)) return hooks.server->template serve<access>(element);
    else return static_cast<P&&>(element);
}

template <int Local, class H, class I> struct ServedItems : I {
    H hooks;
    GPU_FN typename I::Item at(Count k) const { return typename I::Item(&schedule::at<Local>(hooks, this->first[k])); }
};

template <int Local, class S, int Instance, class I> GPU_FN auto each_item(Hooks<S, Instance> hooks, I given) {
    if constexpr (!S::serves(number_of<HookKind::Access, Instance, Local>)) return given;
    else if constexpr (requires { into_iter(given).first; }) return ServedItems<Local, Hooks<S, Instance>, decltype(into_iter(given))>{into_iter(given), hooks};
    else return given;
}

// The server gets the number of trips, a function that runs one, and all that goes from one trip to the next.
template <class I, class Run> struct HandedOver {
    using Item = typename I::Item;
    static constexpr bool counted = false, pure = false, is_handed_over = true;
    I it;
    Run run;
    template <class B, class F> GPU_FN B fold(B total, F f) {
        auto trip = [&](Count k) GPU_LAMBDA {
            __builtin_assume(k < it.size());
            total = f(total, it.at(k));
        };
        run(unsigned(it.size()), trip, total);
        return total;
    }
};

template <int Local, class S, int Instance, class I, class... V> GPU_FN auto inner_loop(Hooks<S, Instance> hooks, I it, V&... variables) {
    constexpr int loop = number_of<HookKind::Loop, Instance, Local>;
    if constexpr (S::owns(loop)) {
        auto run = [hooks, &variables...](unsigned trips, auto& trip, auto& total) GPU_LAMBDA {
            hooks.server->template run<loop>(trips, trip, total, variables...);
        };
        return HandedOver<I, decltype(run)>{it, run};
    } else {
        return it;
    }
}

// What an edge with a verdict becomes.
template <Verdict Which> struct Shortcut;

template <int Local, class S, int Instance, class P> GPU_FN decltype(auto) edge(Hooks<S, Instance> hooks, P&& operand) {
    constexpr int number = number_of<HookKind::Edge, Instance, Local>;
    constexpr Verdict verdict = verdict_everywhere<number> == Verdict::Open ? S::verdict(number) : verdict_everywhere<number>;
    constexpr bool needs_row = verdict == Verdict::Row || verdict == Verdict::NearRow;
    if constexpr (verdict == Verdict::Open) return rs::edge<Local>(NoHooks(), static_cast<P&&>(operand));
    else return Shortcut<verdict>::of(peel(operand), needs_row ? hooks.server->row : hooks.server->column);
}

}  // namespace schedule
