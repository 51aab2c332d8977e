//! Sets of numeric types, so that "a 32-bit float scalar or vector" is a constant and one mask
//! test.

use std::fmt;

use sinopia_spirv_grammar::FPEncoding;

use crate::fault::OneOf;

/// A set of types: some kinds of component, widths, forms and component counts.
///
/// A type's own shape has one bit of each field, so it belongs to a set if it adds no bit to it.
/// Start from a scalar and widen it: `Shape::FLOAT.bits(32).or_vector()`, `Shape::UINT.vector(4)`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Shape(u32);

const BOOL: u32 = 1 << 0;
const SINT: u32 = 1 << 1;
const UINT: u32 = 1 << 2;
const IEEE: u32 = 1 << 3;
const BFLOAT16: u32 = 1 << 4;
const FLOAT8: u32 = 1 << 5;
const MICROSCALING: u32 = 1 << 6;
const FLOAT: u32 = IEEE | BFLOAT16 | FLOAT8 | MICROSCALING;

const WIDTHS: [u32; 4] = [8, 16, 32, 64];
const FIRST_WIDTH: u32 = 1 << 8;
const ANY_WIDTH: u32 = 0b1_1111 << 8;

const COUNTS: [u32; 6] = [1, 2, 3, 4, 8, 16];
const FIRST_COUNT: u32 = 1 << 16;
const ANY_COUNT: u32 = 0b111_1111 << 16;

const SCALAR: u32 = 1 << 24;
const VECTOR: u32 = 1 << 25;
const MATRIX: u32 = 1 << 26;
const COOPERATIVE_MATRIX: u32 = 1 << 27;
const ANY_FORM: u32 = 0b1111 << 24;

/// The bit for `value` in a field that has one for each of `known`, and then one for the rest.
const fn bit(first: u32, known: &[u32], value: u32) -> u32 {
    let mut index = 0;
    while index < known.len() && known[index] != value {
        index += 1;
    }
    first << index
}

impl Shape {
    pub const BOOL: Shape = Shape::scalar(BOOL);
    pub const INT: Shape = Shape::scalar(SINT | UINT);
    pub const SINT: Shape = Shape::scalar(SINT);
    pub const UINT: Shape = Shape::scalar(UINT);
    /// A float of any encoding.
    pub const FLOAT: Shape = Shape::scalar(FLOAT);
    /// A float that has no encoding operand.
    pub const IEEE_FLOAT: Shape = Shape::scalar(IEEE);
    /// The 4-, 6- and 8-bit floats of `SPV_EXT_ocp_microscaling_types`.
    pub const MICROSCALING_FLOAT: Shape = Shape::scalar(MICROSCALING);
    pub const NUMBER: Shape = Shape::scalar(SINT | UINT | FLOAT);
    pub const SCALAR: Shape = Shape::scalar(BOOL | SINT | UINT | FLOAT);
    pub const INT32: Shape = Shape::INT.bits(32);
    pub const UINT32: Shape = Shape::UINT.bits(32);
    pub const FLOAT32: Shape = Shape::FLOAT.bits(32);
    /// The shape of every type that is not made of scalars. No set has it.
    pub const OTHER: Shape = Shape(1 << 31);

    const fn scalar(kinds: u32) -> Shape {
        Shape(kinds | ANY_WIDTH | ANY_COUNT | SCALAR)
    }

    const fn with(self, field: u32, bits: u32) -> Shape {
        Shape(self.0 & !field | bits)
    }

    /// Only components of this width: 8, 16, 32 or 64.
    pub const fn bits(self, width: u32) -> Shape {
        self.with(ANY_WIDTH, 0).or_bits(width)
    }

    pub const fn or_bits(self, width: u32) -> Shape {
        Shape(self.0 | bit(FIRST_WIDTH, &WIDTHS, width))
    }

    /// Also vectors, whether from `OpTypeVector` or `OpTypeVectorIdEXT`.
    pub const fn or_vector(self) -> Shape {
        Shape(self.0 | VECTOR)
    }

    /// Also scalars.
    pub const fn or_scalar(self) -> Shape {
        Shape(self.0 | SCALAR)
    }

    /// Only vectors.
    pub const fn vectors(self) -> Shape {
        self.with(ANY_FORM, VECTOR)
    }

    /// Only vectors of this many components: 1 to 4, 8 or 16.
    pub const fn vector(self, count: u32) -> Shape {
        self.vectors().with(ANY_COUNT, 0).or_count(count)
    }

    pub const fn or_count(self, count: u32) -> Shape {
        Shape(self.0 | bit(FIRST_COUNT, &COUNTS, count))
    }

    /// Only matrices.
    pub const fn matrices(self) -> Shape {
        self.with(ANY_FORM, MATRIX)
    }

    pub const fn or_matrix(self) -> Shape {
        Shape(self.0 | MATRIX)
    }

    /// Also cooperative matrices, KHR or NV.
    pub const fn or_cooperative_matrix(self) -> Shape {
        Shape(self.0 | COOPERATIVE_MATRIX)
    }

    /// Everything that either allows in each field.
    pub const fn or(self, other: Shape) -> Shape {
        Shape(self.0 | other.0)
    }

    #[inline]
    pub fn contains(self, shape: Shape) -> bool {
        shape.0 & !self.0 == 0
    }

    pub fn of_bool() -> Shape {
        Shape(BOOL | SCALAR)
    }

    pub fn of_int(width: u32, signed: bool) -> Shape {
        Shape(if signed { SINT } else { UINT } | SCALAR).bits(width)
    }

    pub fn of_float(width: u32, encoding: Option<FPEncoding>) -> Shape {
        let kind = match encoding {
            None => IEEE,
            Some(FPEncoding::BFloat16KHR) => BFLOAT16,
            Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT) => FLOAT8,
            Some(_) => MICROSCALING,
        };
        Shape(kind | SCALAR).bits(width)
    }

    pub fn of_vector(component: Shape, count: Option<u32>) -> Shape {
        component.vector(count.unwrap_or(0))
    }

    pub fn of_cooperative_matrix(component: Shape) -> Shape {
        component.with(ANY_FORM, COOPERATIVE_MATRIX)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = |names: &'static [(u32, &'static str)]| {
            let mut rest = self.0;
            let mut take = move |bits: u32| {
                let has_all = rest & bits == bits;
                rest &= if has_all { !bits } else { !0 };
                has_all
            };
            names.iter().filter(|name| take(name.0)).map(|name| name.1).collect::<Vec<_>>()
        };
        let numbers = |first, known: &'static [u32]| {
            known.iter().filter(move |&&value| self.0 & bit(first, known, value) != 0)
        };
        let forms = &[
            (SCALAR, "scalar"),
            (VECTOR, "vector"),
            (MATRIX, "matrix"),
            (COOPERATIVE_MATRIX, "cooperative matrix"),
        ];
        let kinds = &[
            (BOOL, "boolean"),
            (SINT | UINT, "integer"),
            (SINT, "signed integer"),
            (UINT, "unsigned integer"),
            (FLOAT, "float"),
            (IEEE, "IEEE float"),
        ];
        let mut text = String::new();
        if self.0 & ANY_COUNT != ANY_COUNT {
            text += &format!("{}-component ", OneOf(numbers(FIRST_COUNT, &COUNTS)));
        }
        if self.0 & ANY_WIDTH != ANY_WIDTH {
            text += &format!("{}-bit ", OneOf(numbers(FIRST_WIDTH, &WIDTHS)));
        }
        text += &format!("{} {}", OneOf(named(kinds)), OneOf(named(forms)));
        write!(f, "{} {text}", if text.starts_with(['i', 'I', 'u', '8']) { "an" } else { "a" })
    }
}
