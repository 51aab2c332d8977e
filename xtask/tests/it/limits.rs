//! Large, deep and expanding inputs, through the whole compiler and the validator.
//!
//! Each test runs again in a process of its own, on a 1 MiB stack and under caps on memory and
//! processor time, so that an overflow or a runaway fails only that test.
#![cfg(unix)]

use std::process::Command;
use std::{env, thread};

use sinopia::{Options, Shader, val};
use sinopia_harness::excess::{EXCESSES, Excess};
use sinopia_harness::growth::{SHAPES, each, main};

const IS_CAPPED: &str = "SINOPIA_TEST_IS_CAPPED";
/// 1 GiB, and far more time than an unoptimised build needs for linear work.
const CAPS: &str = r#"ulimit -d 1048576; ulimit -t 180; exec "$@""#;

fn capped(test: fn()) {
    if env::var_os(IS_CAPPED).is_some() {
        return thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
    }
    let output = Command::new("sh")
        .args(["-c", CAPS, "sh"])
        .arg(env::current_exe().unwrap())
        .args(["--exact", "--nocapture", thread::current().name().unwrap()])
        .env(IS_CAPPED, "1")
        .output()
        .unwrap();
    let passed = String::from_utf8_lossy(&output.stdout).contains(" 1 passed");
    assert!(passed, "{}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
}

/// Takes a shader through every interface, and gives the rendered error if it is refused.
fn compile(wgsl: &str) -> Result<(), String> {
    let render = |error: sinopia::Error| {
        assert!(!error.is_internal(), "{:.2000}", error.to_string());
        error.render("input", wgsl)
    };
    let (shader, _) = Shader::from_wgsl(wgsl, &Default::default()).map_err(render)?;
    Shader::new(shader.module().clone()).unwrap();
    sinopia::ir::text::parse(&shader.module().to_string()).unwrap();
    let words =
        shader.generate(&Options { validate: false, ..Options::default() }).map_err(render)?;
    val::validate(&words, &val::Options::new(val::Environment::Vulkan1_1)).unwrap();
    sinopia_spirv_grammar::disassemble(&words).unwrap();
    Ok(())
}

fn accepted(wgsl: String) {
    compile(&wgsl).unwrap_or_else(|error| panic!("{error:.600}"));
}

fn refused(cause: &str, wgsl: String) {
    let error = compile(&wgsl).expect_err("the shader is past a limit");
    assert!(error.contains(cause), "{error:.600}");
    assert!(error.len() < 100_000, "the error takes {} bytes", error.len());
}

/// For inputs that are valid WGSL, but that a compiler may find too large.
fn accepted_or_refused(wgsl: String) {
    assert!(compile(&wgsl).err().is_none_or(|error| error.len() < 100_000));
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), core, &close.repeat(depth)].concat()
}

fn nested_structs(depth: usize) -> String {
    format!(
        "struct S0 {{ a: mat2x2f }}\n{}",
        each(depth, |i| format!("struct S{} {{ a: S{i} }}", i + 1))
    )
}

/// Each level holds the one below twice.
fn doubling_structs(depth: usize, leaf: &str) -> String {
    let levels = each(depth, |i| format!("struct S{} {{ a: S{i}, b: S{i} }}", i + 1));
    format!("struct S0 {{ a: {leaf} }}\n{levels}")
}

/// Copies a value of this type from a uniform buffer through workgroup memory to a storage buffer.
fn copying(ty: &str) -> String {
    format!(
        "@group(0) @binding(1) var<uniform> u: {ty};
        @group(0) @binding(2) var<storage, read_write> s: {ty};
        var<workgroup> w: {ty};
        {}",
        main("w = u; s = w;")
    )
}

macro_rules! limit_tests {
    ($($name:ident: $check:expr;)*) => {$(
        #[test]
        fn $name() {
            capped(|| $check);
        }
    )*};
}

limit_tests! {
    every_growth_shape: SHAPES.iter().for_each(|shape| accepted((shape.wgsl)(1500)));
    else_if_chain: accepted(main(&format!(
        "{} {{ x = 7; }}", each(1000, |i| format!("if x == {i} {{ x = data[{i}]; }} else"))
    )));
    operator_chain: accepted(main(&format!("x = x{};", " + data[x]".repeat(10_000))));
    short_circuit_chain: accepted(main(&format!("if x > 1{} {{ x = 0; }}", " && data[x] > 2".repeat(10_000))));
    constant_operator_chain: accepted(main(&format!("x = 1{};", " + 1".repeat(10_000))));
    override_operator_chain: accepted(format!("override o = 1u; {}", main(&format!("x = o{};", " + o".repeat(10_000)))));
    override_declaration_chain: accepted(format!(
        "{} override o10000 = 1u; {}", each(10_000, |i| format!("override o{i} = o{} + 1;", i + 1)), main("x = o0;")
    ));
    alias_chain: accepted(format!(
        "{} alias A10000 = u32; {}", each(10_000, |i| format!("alias A{i} = A{};", i + 1)), main("x = A0(1);")
    ));
    swizzle_chain: accepted_or_refused(main(&format!("x = vec2(x, 1){}.x;", ".yx".repeat(10_000))));
    pointer_let_chain: accepted(main(&format!(
        "let p0 = &x; {} *p10000 = 1;", each(10_000, |i| format!("let p{} = &*p{i};", i + 1))
    )));
    structs_nested_100_deep: accepted(nested_structs(100) + &copying("S100"));
    calls_20_000_deep: accepted(format!(
        "{} fn f20000() {{ workgroupBarrier(); data[1] = 1; }} {}",
        each(20_000, |i| format!("fn f{i}() {{ f{}(); }}", i + 1)), main("f0();")
    ));
    pointer_passed_5_000_deep: accepted(format!(
        "alias P = ptr<storage, u32, read_write>; {} fn f5000(p: P) {{ *p = 1; }} {}",
        each(5000, |i| format!("fn f{i}(p: P) {{ f{}(p); }}", i + 1)), main("f0(&data[x]);")
    ));
    uniformity_error_5_000_calls_deep: refused("uniform control flow", format!(
        "{} fn f5000() {{ workgroupBarrier(); }} {}",
        each(5000, |i| format!("fn f{i}() {{ f{}(); }}", i + 1)), main("if x > 0 { f0(); }")
    ));
    more_returns_than_a_phi_holds: accepted(format!(
        "fn f(x: u32) -> u32 {{ {} return 0; }} {}", each(33_000, |i| format!("if x == {i} {{ return {i}; }}")), main("x = f(x);")
    ));
    more_breaks_than_a_phi_holds: accepted(main(&format!(
        "loop {{ {} }}", each(33_000, |i| format!("x += 3; if x == {i} {{ break; }}"))
    )));
    cycle_of_10_000_functions: refused("recursive", each(10_000, |i| format!("fn f{i}() {{ f{}(); }}", (i + 1) % 10_000)));

    ifs_nested_as_wgsl_requires: accepted(main(&nested("if x > 1 {", "x = data[x];", "}", 126)));
    loops_nested_as_wgsl_requires: accepted(main(&nested("loop {", "x = data[x];", "if x > 1 { break; } }", 125)));
    switches_nested_60_deep: accepted(main(&nested("switch x { case 1 {} default {", "x = data[x];", "}}", 60)));
    parentheses_250_deep: accepted(main(&format!("x = {};", nested("(x + ", "1", ")", 250))));
    calls_in_arguments_250_deep: accepted(main(&format!("x = {};", nested("max(x, ", "1", ")", 250))));
    indices_250_deep: accepted(main(&format!("x = {};", nested("data[", "x", "]", 250))));
    short_circuits_120_deep: accepted(main(&format!("x = u32({});", nested("(data[x] > 1 || ", "x > 1", ")", 120))));
    arrays_nested_100_deep: accepted(copying(&nested("array<", "mat2x2f", ", 1>", 100)));
    structs_nested_250_deep: accepted_or_refused(nested_structs(250) + &copying("S250"));
    else_if_chain_of_20_000: accepted_or_refused(main(&format!(
        "{} {{}}", each(20_000, |i| format!("if x == {i} {{ x = 1; }} else"))
    )));
    else_if_chains_inside_each_other: accepted_or_refused(main(&nested(
        &format!("{} {{", "if data[x] == 1 { x++; } else ".repeat(100)), "x = 0;", "}", 100
    )));

    too_many_parentheses: refused("nested too deeply", main(&format!("x = {};", nested("(", "1", ")", 100_000))));
    too_many_unclosed_parentheses: refused("nested too deeply", main(&"f(".repeat(100_000)));
    too_many_braces: refused("nested too deeply", main(&nested("{", "", "}", 100_000)));
    too_many_templates: refused("nested too deeply", format!("alias A = {};", nested("array<", "u32", ", 1>", 100_000)));
    too_many_nested_structs: refused("nest more than 255", nested_structs(10_000) + &copying("S10000"));
    too_many_errors: refused("cannot find", each(50_000, |i| format!("const c{i}: u32 = missing;")));
    errors_16_million_lines_apart: refused("declared twice", format!(
        "const a = 1;{}{}", "\n".repeat(16_000_000), "const a = 2;".repeat(50)
    ));
    errors_about_a_long_name: refused("cannot apply", format!(
        "struct {0} {{ a: u32 }} alias A = {0}; {1}", "n".repeat(8_000_000), main(&"_ = A() + A();".repeat(50))
    ));
    many_unary_operators: accepted_or_refused(main(&format!("x = {}x;", "~".repeat(100_000))));
    many_nested_comments: accepted(nested("/*", "", "*/", 100_000) + &main(""));
    many_less_than_signs: refused("without parentheses", main(&format!("_ = {}x;", "x < ".repeat(100_000))));
    a_long_name: accepted(main(&format!("let {0} = x; x = {0} + 1;", "n".repeat(1 << 20))));
    a_long_misspelt_name: refused("cannot find", main(&format!("let {0} = x; x = {0}n;", "n".repeat(40_000))));
    a_long_entry_point_name: accepted_or_refused(format!("@fragment fn {}() {{}}", "n".repeat(300_000)));
    a_long_number: accepted_or_refused(main(&format!("x = u32(0.{});", "1".repeat(1 << 20))));

    struct_doubling_40_times: refused("larger than", doubling_structs(40, "u32") + &copying("S40"));
    struct_doubling_24_times_is_copied: accepted_or_refused(doubling_structs(24, "mat3x2f") + &copying("S24"));
    padded_struct_doubling_24_times_is_copied: accepted_or_refused(doubling_structs(24, "vec3f") + &copying("S24"));
    atomic_struct_doubling_24_times_is_zeroed: accepted_or_refused(
        doubling_structs(24, "atomic<u32>") + "var<workgroup> w: S24;" + &main(&format!("x = atomicLoad(&w{});", ".a".repeat(25)))
    );
    constant_doubling_26_times: accepted_or_refused(format!(
        "const c0 = array(1, 2); {} {}",
        each(26, |i| format!("const c{} = array(c{i}, c{i});", i + 1)), main(&format!("x = u32(c26{});", "[x]".repeat(27)))
    ));
    zero_value_of_a_huge_array: accepted_or_refused(format!(
        "const zeros = array<u32, 1000000000>(); {}", main("x = zeros[x] + zeros[7];")
    ));
    huge_variables: accepted_or_refused(format!(
        "var<private> p: array<u32, 1000000000>; {}", main("var v: array<u32, 1000000000>; v[x] = 1; p = v; x = p[x];")
    ));
    huge_array_is_copied: accepted_or_refused(copying("array<mat3x2f, 100000000>"));
    huge_array_of_inputs: accepted_or_refused(
        "@fragment fn f(@location(2147483647) a: f32) -> @location(2147483647) f32 { return a; }".into()
    );
    call_graph_doubling: accepted(format!(
        "{} fn f60(x: u32) -> u32 {{ return x + data[x]; }} {}",
        each(60, |i| format!("fn f{i}(x: u32) -> u32 {{ return f{0}(f{0}(x)); }}", i + 1)), main("x = f0(x);")
    ));
    tables_in_many_combinations: accepted(format!(
        "const t0 = array({}); const t1 = array({}); {}",
        each(30_000, |i| format!("{i},")),
        each(30_000, |i| format!("-{i},")),
        main(&each(4096, |i| format!("_ = array({})[x];", each(12, |bit| format!("t{},", i >> bit & 1)))))
    ));
}

#[test]
fn the_costliest_excesses_are_refused() {
    capped(|| {
        for Excess { name, cause, wgsl } in EXCESSES {
            let (wgsl, options) = (wgsl(), Options { validate: false, ..Options::default() });
            let error = sinopia::compile_wgsl(&wgsl, &options).map(drop).expect_err(name);
            let error = error.render("input", &wgsl);
            assert!(error.contains(cause) && error.len() < 100_000, "{name}: {error:.600}");
        }
    });
}

#[test]
fn large_spirv_modules_are_valid() {
    capped(|| {
        use sinopia_spirv_grammar::{AssembleOptions, assemble_with};
        let options = val::Options::new(val::Environment::Vulkan1_1);
        let version = Some(options.environment.version());
        for shape in sinopia_harness::spirv_growth::SHAPES {
            let text = (shape.assembly)(10_000);
            let words = assemble_with(&text, AssembleOptions { version, ..Default::default() });
            assert_eq!(val::validate(&words.unwrap(), &options), Ok(()), "{}", shape.name);
        }
    });
}
