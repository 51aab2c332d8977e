//! WGSL that is past a limit, in the shapes that take the most work to find that out.

use crate::growth::{each, main};

/// One way for a shader to be too large.
pub struct Excess {
    /// What there is too much of.
    pub name: &'static str,
    /// Words that the error has.
    pub cause: &'static str,
    /// The shader.
    pub wgsl: fn() -> String,
}

/// Every excess.
pub const EXCESSES: [Excess; 10] = [
    Excess { name: "text", cause: "16777216 bytes", wgsl: || " ".repeat((16 << 20) + 1) },
    Excess {
        name: "tokens",
        cause: "tokens",
        wgsl: || main(&format!("x = x{};", "+x".repeat(8_000_000))),
    },
    Excess { name: "values of constants", cause: "constants", wgsl: rotating_matrix },
    Excess { name: "connected pointers", cause: "uniformity analysis", wgsl: connected_pointers },
    Excess { name: "specialisations", cause: "instructions", wgsl: doubling_specialisations },
    Excess {
        name: "loops to guard",
        cause: "instructions",
        wgsl: || main(&format!("let c = x > 1; {}", "while c {}".repeat(520_000))),
    },
    Excess {
        name: "matrix sums",
        cause: "instructions",
        wgsl: || {
            main(&format!(
                "let m = mat4x4f() * f32(x); x = u32((m{})[0].x);",
                "+m".repeat(1_000_000)
            ))
        },
    },
    Excess { name: "variables of entry points", cause: "between them", wgsl: shared_variables },
    Excess { name: "ids", cause: "ids", wgsl: many_ids },
    Excess {
        name: "nested control flow",
        cause: "nested control flow",
        wgsl: || main(&format!("{} {{}}", "if data[x] == 1 { x++; } else ".repeat(150_000))),
    },
];

/// Each product is a matrix that has not been seen before.
fn rotating_matrix() -> String {
    format!(
        "const s = sin(1); const c = cos(1); const m = {} * {}; const n = m{};",
        "mat4x4(c, s, 0, 0, -s, c, 0, 0, 0, 0, c, s, 0, 0, -s, c)",
        "mat4x4(1, 0, 0, 0, 0, c, s, 0, 0, -s, c, 0, 0, 0, 0, 1)",
        "*m".repeat(1_000_000)
    )
}

/// Several passes each stay within their budget, and pass the limit together.
fn many_ids() -> String {
    let steps = [
        format!("let f = f32(x); let m = mat4x4f() * f; var v = (m{})[0];", "+m".repeat(80_000)),
        format!("let i = i32(x); x = u32(i{});", "%i".repeat(100_000)),
        "x = dot4U8Packed(x, x);".repeat(40_000),
        "v.xyz += f;".repeat(220_000),
    ];
    main(&format!("{} x += u32(v.x);", steps.concat()))
}

/// Every entry point reaches the same variables, through one long chain of calls.
fn shared_variables() -> String {
    let variables = each(100, |i| format!("var<private> g{i}: u32;"));
    let chain = each(50_000, |i| format!("fn f{i}() {{ g{}++; f{}(); }}", i % 100, i + 1));
    let entry_points = each(50_000, |i| format!("@fragment fn e{i}() {{ f0(); }}"));
    format!("{variables} {chain} fn f50000() {{}} {entry_points}")
}

fn connected_pointers() -> String {
    format!(
        "fn f({}) {{ {} }} {}",
        each(255, |i| format!("p{i}: ptr<function, u32>,")),
        each(254, |i| format!("*p{} += *p{i};", i + 1)),
        main(&format!(
            "{} workgroupBarrier(); {}",
            each(255, |i| format!("var v{i} = x;")),
            format!("f({});", each(255, |i| format!("&v{i},"))).repeat(2000)
        ))
    )
}

fn doubling_specialisations() -> String {
    let params = each(30, |i| format!("p{i}: ptr<workgroup, u32>,"));
    let passed = each(29, |i| format!("p{},", i + 1));
    let level = |i| format!("fn f{i}({params}) {{ f{0}({passed} &a); f{0}({passed} &b); }}", i + 1);
    format!(
        "var<workgroup> a: u32; var<workgroup> b: u32; {} fn f30({params}) {{ data[0] = {} 0; }} {}",
        each(30, level),
        each(30, |i| format!("*p{i} +")),
        main(&format!("f0({});", "&a,".repeat(30)))
    )
}
