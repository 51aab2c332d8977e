//! The disagreements that edits run into, where the specification is on our side.
//! `docs/wgsl.md` explains each.

pub struct Excuse {
    pub name: &'static str,
    /// Whether it is Tint that rejects the shader, rather than Sinopia.
    tint_rejects: bool,
    /// Part of the error.
    error: &'static str,
    /// The shader has one of these.
    shader: &'static [&'static str],
}

impl Excuse {
    pub fn find(tint_rejects: bool, error: &str, shader: &str) -> Option<&'static Self> {
        EXCUSES.iter().find(|it| {
            it.tint_rejects == tint_rejects
                && error.contains(it.error)
                && it.shader.iter().any(|part| shader.contains(part))
        })
    }
}

const EXCUSES: &[Excuse] = &[
    Excuse {
        name: "a compound shift of a swizzle",
        tint_rejects: true,
        error: "bit width of the lhs, which is 0",
        shader: &["<<=", ">>="],
    },
    Excuse {
        name: "an increment of one component of a swizzle",
        tint_rejects: true,
        error: "cannot modify value of type 'swizzle<",
        shader: &["++", "--"],
    },
    Excuse {
        name: "a subgroup matrix whose size is not an integer",
        tint_rejects: false,
        error: "a size must be an integer",
        shader: &["subgroup_matrix_"],
    },
    Excuse {
        name: "a name that is not constant on the skipped side of a const-expression",
        tint_rejects: false,
        error: "cannot be used in a const-expression",
        shader: &["&&", "||"],
    },
    Excuse {
        name: "an exponent of `ldexp` that is too large for `i32`",
        tint_rejects: false,
        error: "does not fit in i32",
        shader: &["ldexp("],
    },
    Excuse {
        name: "an array value beyond our limit",
        tint_rejects: false,
        error: "an array value can have at most",
        shader: &["array"],
    },
];
