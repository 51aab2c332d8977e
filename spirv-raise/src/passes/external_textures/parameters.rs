//! The uniform buffer that describes an external texture. Its layout is the same under WGSL's rules
//! and under std140.

use sinopia_ir_core::Scalar::{F32, U32};
use sinopia_ir_core::{Builder, Member, Type, Types, Value};

/// A member of the parameters, in order.
#[derive(Clone, Copy)]
pub enum Field {
    YuvToRgb,
    Gamut,
    DecodeCurve,
    DecodeLine,
    EncodeCurve,
    EncodeLine,
    SampleTransform,
    LoadTransform,
    Plane0Bounds,
    Plane1Bounds,
    Size,
    Plane1Scale,
    Planes,
    ConvertsColor,
}

const MEMBERS: [(&str, Type); 14] = [
    ("yuv_to_rgb", Type::matrix(F32, 3, 4)),
    ("gamut", Type::matrix(F32, 3, 3)),
    ("decode_curve", Type::vector(F32, 4)),
    ("decode_line", Type::vector(F32, 4)),
    ("encode_curve", Type::vector(F32, 4)),
    ("encode_line", Type::vector(F32, 4)),
    ("sample_transform", Type::matrix(F32, 2, 3)),
    ("load_transform", Type::matrix(F32, 2, 3)),
    ("plane0_bounds", Type::vector(F32, 4)),
    ("plane1_bounds", Type::vector(F32, 4)),
    ("size", Type::vector(U32, 2)),
    ("plane1_scale", Type::vector(F32, 2)),
    ("planes", Type::U32),
    ("converts_color", Type::U32),
];

/// Declares the struct.
pub fn struct_type(types: &mut Types) -> Type {
    let members = MEMBERS.map(|(name, ty)| Member::new(name, ty));
    types.structure("ExternalTextureParameters", members.into()).expect("numbers have a layout")
}

impl Field {
    /// Reads the member through a pointer to the struct.
    pub fn load(self, b: &mut Builder<'_>, parameters: Value) -> Value {
        let member = b.index(parameters, self as u32);
        b.load(member)
    }
}
