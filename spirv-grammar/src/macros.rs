//! What each kind of generated name expands to.
//!
//! Enumerations are open: a wrapped number with a constant for each name. So any word of a module
//! converts for free, and the constants still work as `match` patterns.

macro_rules! constants {
    ($type:ty: $($name:ident = $value:literal,)*) => {
        impl $type {
            $(pub const $name: Self = Self($value);)*
        }
    };
}

macro_rules! value_enum {
    ($type:ident: $($constants:tt)*) => {
        #[doc = concat!("A value of the `", stringify!($type), "` operand kind.")]
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $type(pub u32);

        constants! { $type: $($constants)* }

        impl $type {
            /// The grammar's entry for this value, if it has one.
            #[inline]
            pub fn info(self) -> Option<&'static crate::EnumerantInfo> {
                OperandKind::$type.enumerant(self.0)
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                OperandKind::$type.write_value(self.0, f)
            }
        }

        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                OperandKind::$type.write_value(self.0, f)
            }
        }
    };
}

macro_rules! bit_enum {
    ($type:ident: $($constants:tt)*) => {
        value_enum! { $type: $($constants)* }

        impl $type {
            /// Whether any bit of `other` is set.
            #[inline]
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }
        }

        impl std::ops::BitOr for $type {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}

macro_rules! extended_set {
    ($type:ident in $set:ident: $($constants:tt)*) => {
        #[doc = concat!("An instruction of [`ExtInstSet::", stringify!($set), "`](crate::ExtInstSet).")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $type(pub u32);

        constants! { $type: $($constants)* }
    };
}

macro_rules! extensions {
    ($($name:ident)*) => {
        /// A SPIR-V extension that the grammar knows.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Extension {
            $($name,)*
        }

        /// Sorted by name, which is also the order of the variants.
        pub(crate) static EXTENSIONS: &[(&str, Extension)] = &[$((stringify!($name), Extension::$name),)*];
    };
}

pub(crate) use {bit_enum, constants, extended_set, extensions, value_enum};
