// What only expansions should use needs `unsafe`.
use gpu_for::__private::{function, launch, link, managed, types};

struct Mine;

impl types::DeviceType for Mine {
    fn cuda_type(_: &mut link::Linker) -> types::Ty {
        types::Ty::Defined("any text".into())
    }
}

fn give_text(linker: &mut link::Linker, text: link::Text) {
    linker.trusted().define(text);
}

fn make_views(captures: impl launch::Captures) {
    captures.into_views();
}

fn make_function_value() {
    function::Generated::promise();
}

fn make_lease() {
    managed::Lease::new();
}

fn make_linker() -> link::Linker {
    Default::default()
}

fn main() {}
