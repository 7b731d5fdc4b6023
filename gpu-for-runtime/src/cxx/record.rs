//! Structs that the host and a kernel both use. One definition gives the Rust struct, its bytes and its C++.

use super::writer::Writer;

/// A type whose bytes mean the same on the host and on the device.
pub trait Shared: Copy {
    /// The C++ declaration of a member of this type.
    fn member(name: &str) -> String;
    /// The value at the start of `bytes`.
    fn read(bytes: &[u8]) -> Self;
    /// Puts the value at the start of `bytes`.
    fn write(&self, bytes: &mut [u8]);
}

/// A struct that [`record!`] has defined.
pub trait Record: Shared {
    /// Writes its C++ definition.
    fn define(out: &mut Writer);
}

/// Defines `#[repr(C)]` structs. Both compilers check that one has no padding, so its fields lie alike.
macro_rules! record {
    ($(
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident { $($(#[$field_doc:meta])* $field_visibility:vis $field:ident: $ty:ty,)* }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        #[repr(C)]
        $visibility struct $name { $($(#[$field_doc])* $field_visibility $field: $ty,)* }

        const _: () = assert!(size_of::<$name>() == 0 $(+ size_of::<$ty>())*, "a record has padding");

        impl $crate::cxx::record::Shared for $name {
            fn member(name: &str) -> String {
                format!("{} {name}", stringify!($name))
            }

            #[inline]
            fn read(bytes: &[u8]) -> Self {
                Self { $($field: <$ty>::read(&bytes[std::mem::offset_of!(Self, $field)..]),)* }
            }

            #[inline]
            fn write(&self, bytes: &mut [u8]) {
                $(self.$field.write(&mut bytes[std::mem::offset_of!(Self, $field)..]);)*
            }
        }

        impl $crate::cxx::record::Record for $name {
            fn define(out: &mut $crate::cxx::writer::Writer) {
                use $crate::cxx::record::Shared;
                let name = stringify!($name);
                out.definition(format_args!("struct {name}"), |out| {
                    $(out.statement(<$ty>::member(stringify!($field)));)*
                });
                out.statement(format_args!("static_assert(sizeof({name}) == {})", size_of::<Self>()));
            }
        }
    )*};
}
pub(crate) use record;

macro_rules! numbers {
    ($($number:ty => $cxx:literal,)*) => {$(
        impl Shared for $number {
            fn member(name: &str) -> String {
                format!("{} {name}", $cxx)
            }

            #[inline]
            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(*bytes.first_chunk().expect("the bytes hold the whole record"))
            }

            #[inline]
            fn write(&self, bytes: &mut [u8]) {
                bytes[..size_of::<Self>()].copy_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}
numbers! {
    u8 => "unsigned char",
    u32 => "unsigned",
    u64 => "unsigned long long",
    i64 => "long long",
    f64 => "double",
}

impl<T: Shared, const N: usize> Shared for [T; N] {
    fn member(name: &str) -> String {
        T::member(&format!("{name}[{N}]"))
    }

    #[inline]
    fn read(bytes: &[u8]) -> Self {
        std::array::from_fn(|k| T::read(&bytes[k * size_of::<T>()..]))
    }

    #[inline]
    fn write(&self, bytes: &mut [u8]) {
        self.iter().zip(bytes.chunks_mut(size_of::<T>())).for_each(|(item, bytes)| item.write(bytes));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    record! {
        struct Pair {
            wide: i64,
            narrow: [u32; 2],
        }
    }

    #[test]
    fn a_record_has_the_same_fields_as_bytes_and_in_cxx() {
        let mut bytes = [9; 17];
        Pair { wide: -2, narrow: [1, 256] }.write(&mut bytes);
        assert_eq!(bytes, [254, 255, 255, 255, 255, 255, 255, 255, 1, 0, 0, 0, 0, 1, 0, 0, 9]);
        let Pair { wide, narrow } = Pair::read(&bytes);
        assert_eq!((wide, narrow), (-2, [1, 256]));
        assert_eq!(
            Writer::text(Pair::define),
            "struct Pair {\n    long long wide;\n    unsigned narrow[2];\n};\nstatic_assert(sizeof(Pair) == 16);\n"
        );
    }
}
