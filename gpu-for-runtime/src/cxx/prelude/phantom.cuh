// C++ has no empty fields, so a derived struct has its `PhantomData` as a static constant. Assigning to that does nothing.
struct PhantomData {
    template <class = void> GPU_FN void operator=(PhantomData) const {}
    friend GPU_FN bool equal(PhantomData, PhantomData) { return true; }
    friend GPU_FN Order order(PhantomData, PhantomData) { return same; }
};
