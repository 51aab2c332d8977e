//! The disagreements where the specification is on our side. `docs/wgsl.md` explains each.

pub struct Excuse {
    pub name: &'static str,
    /// Whether it is Tint that rejects the shader, rather than Sinopia.
    tint_rejects: bool,
    /// Part of the error.
    error: &'static str,
    /// Part of the shader.
    shader: &'static str,
}

impl Excuse {
    pub fn find(tint_rejects: bool, error: &str, shader: &str) -> Option<&'static Self> {
        EXCUSES.iter().find(|it| {
            it.tint_rejects == tint_rejects
                && error.contains(it.error)
                && shader.contains(it.shader)
        })
    }
}

const EXCUSES: &[Excuse] = &[
    Excuse {
        name: "a compound shift of a swizzle",
        tint_rejects: true,
        error: "bit width of the lhs, which is 0",
        shader: "=",
    },
    Excuse {
        name: "a subgroup matrix whose size is not an integer",
        tint_rejects: false,
        error: "a size must be an integer",
        shader: "subgroup_matrix_",
    },
];
