//! WGSL of any size, in the shapes on which compilers are known to grow faster than their input.

/// One way for a shader to be large.
pub struct Shape {
    /// What there are many of.
    pub name: &'static str,
    /// A compute shader with this many of them.
    pub wgsl: fn(usize) -> String,
}

/// Every shape.
pub const SHAPES: [Shape; 12] = [
    Shape {
        name: "statements",
        wgsl: |n| main(&each(n, |i| format!("x = x * 3 + (x >> 2) + {i};"))),
    },
    Shape {
        name: "branches",
        wgsl: |n| {
            main(&each(n, |i| format!("if x > {i} {{ x ^= {i}; }} else {{ x += data[1]; }}")))
        },
    },
    Shape { name: "locals live across branches", wgsl: live_locals },
    Shape {
        name: "loops",
        wgsl: |n| main(&each(n, |i| format!("for (var i = 0u; i < x; i++) {{ data[i] += {i}; }}"))),
    },
    Shape {
        name: "early returns",
        wgsl: |n| main(&each(n, |i| format!("if x == {i} {{ return; }} x += data[{i}];"))),
    },
    Shape { name: "switch cases", wgsl: switch_cases },
    Shape { name: "functions", wgsl: functions },
    Shape { name: "call depth", wgsl: call_depth },
    Shape { name: "structs", wgsl: structs },
    Shape { name: "constants in reverse order", wgsl: reversed_constants },
    Shape { name: "private variables", wgsl: private_variables },
    Shape {
        name: "operators",
        wgsl: |n| main(&format!("x = x{};", each(n, |i| format!("+ x * {i}")))),
    },
];

/// One line for each number below `count`.
pub fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|i| line(i) + "\n").collect()
}

/// An entry point `main` around statements that can use the buffer `data` and the variable `x`,
/// which is read from it and written back.
pub fn main(body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>;\n\
         @compute @workgroup_size(1) fn main() {{\nvar x = data[0];\n{body}\ndata[0] = x;\n}}\n"
    )
}

fn live_locals(n: usize) -> String {
    let declare = each(n, |i| format!("var v{i} = data[{i}];"));
    let change = each(n, |i| format!("if x > {i} {{ v{i} += x; }}"));
    main(&(declare + &change + &each(n, |i| format!("x ^= v{i};"))))
}

fn switch_cases(n: usize) -> String {
    let cases = each(n, |i| format!("case {i} {{ x = data[{i}] * 3; }}"));
    main(&format!("switch x {{\n{cases}default {{}} }}"))
}

fn functions(n: usize) -> String {
    let declared = each(n, |i| format!("fn f{i}(x: u32) -> u32 {{ return x * 3 + {i}; }}"));
    declared + &main(&each(n, |i| format!("x = f{i}(x);")))
}

fn call_depth(n: usize) -> String {
    let chain = each(n, |i| format!("fn f{i}(x: u32) -> u32 {{ return f{}(x + 1) * 3; }}", i + 1));
    format!("{chain}fn f{n}(x: u32) -> u32 {{ return x + data[1]; }}\n{}", main("x = f0(x);"))
}

fn structs(n: usize) -> String {
    let declared = each(n, |i| format!("struct S{i} {{ a: u32, b: vec2u }}"));
    declared + &main(&each(n, |i| format!("var s{i} = S{i}(x, vec2({i})); x += s{i}.b[x % 2];")))
}

fn reversed_constants(n: usize) -> String {
    let chain = each(n, |i| format!("const c{i} = c{} + 1;", i + 1));
    format!("{chain}const c{n} = 0u;\n{}", main("x += c0;"))
}

fn private_variables(n: usize) -> String {
    let declared = each(n, |i| format!("var<private> p{i}: u32 = {i};"));
    declared + &main(&each(n, |i| format!("p{i} += x; x ^= p{i};")))
}
