//! Long chains and deep nesting, on a small stack.

use sinopia_wgsl_front::limits::*;

use crate::support::{accept, compile, on_a_small_stack, reject};

fn in_function(body: &str) -> String {
    format!("override o = 1; fn f(x: i32, c: bool) {{ var v = vec2(x); {body} }}")
}

fn numbered(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn nested(open: &str, inner: &str, close: &str, depth: impl Into<usize>) -> String {
    let depth = depth.into();
    [&open.repeat(depth), inner, &close.repeat(depth)].concat()
}

#[test]
fn chains_are_not_nesting() {
    on_a_small_stack(|| {
        for (first, link) in [("x", "+x"), ("1", "+1"), ("o", "*o"), ("c", "&&c"), ("v", ".yx")] {
            accept(&in_function(&format!("_ = {first}{};", link.repeat(10_000))));
        }
        accept(&in_function(&format!("_ = {}x;", "-".repeat(10_000))));
        accept(&in_function(&format!("if c {{}} {}", "else if c { v.x = 1; }".repeat(1_000))));
        accept(
            &(numbered(10_000, |i| format!("const c{i} = c{} + 1;", i + 1)) + "const c10000 = 0;"),
        );
        accept(
            &(numbered(20_000, |i| format!("fn f{i}() {{ f{}(); }}", i + 1)) + "fn f20000() {}"),
        );
    });
}

#[test]
fn nesting_works_up_to_its_limits_and_no_further() {
    on_a_small_stack(|| {
        let expression = |depth: u16| format!("_ = {};", nested("-abs(x + ", "x", ")", depth));
        let deepest = expression(MAX_EXPRESSION_DEPTH);
        reject(&in_function(&expression(MAX_EXPRESSION_DEPTH + 1)), "nested too deeply");
        for (open, close) in
            [("if c {", "}"), ("for (; c;) {", "}"), ("switch x { default {", "}}")]
        {
            accept(&in_function(&nested(open, &deepest, close, MAX_STATEMENT_DEPTH - 1)));
            reject(
                &in_function(&nested(open, "", close, MAX_STATEMENT_DEPTH)),
                "nested too deeply",
            );
        }
        let structs = |depth: u16| {
            "alias S0 = i32;".to_owned()
                + &numbered(depth.into(), |i| format!("struct S{} {{ a: S{i} }}", i + 1))
        };
        accept(&format!("{} var<private> s = S{MAX_TYPE_DEPTH}();", structs(MAX_TYPE_DEPTH)));
        let table = nested("array(", "1", ")", MAX_TYPE_DEPTH);
        accept(&in_function(&format!("let converted = {table};")));
        reject(&structs(MAX_TYPE_DEPTH + 1), "nest more than");
    });
}

#[test]
fn counts_work_up_to_their_limits_and_no_further() {
    let check = |limit: usize, source: &dyn Fn(usize) -> String| {
        accept(&source(limit));
        reject(&source(limit + 1), &format!("at most {limit}"));
    };
    check(MAX_PARAMETERS, &|n| format!("fn f({}) {{}}", numbered(n, |i| format!("p{i}: i32,"))));
    check(MAX_STRUCT_MEMBERS, &|n| {
        format!("struct S {{ {} }}", numbered(n, |i| format!("m{i}: i32,")))
    });
    check(MAX_CASE_SELECTORS, &|n| {
        in_function(&format!(
            "switch x {{ case {} default {{}} }}",
            numbered(n - 1, |i| format!("{i},"))
        ))
    });
    check(MAX_CONSTRUCTOR_ELEMENTS, &|n| format!("const a = array({});", "1,".repeat(n)));
    check(MAX_ARRAY_VALUE_ELEMENTS as usize, &|n| format!("const a = array<i32, {n}>();"));
    reject(&" ".repeat(MAX_SOURCE_BYTES + 1), "too large");
}

#[test]
fn a_module_has_a_limited_number_of_tokens() {
    accept(&";".repeat(MAX_TOKENS));
    reject(&";".repeat(MAX_TOKENS + 1), "too large");
    for undecided in ["a<", "é<"] {
        reject(&format!("const a = {}", undecided.repeat(MAX_TOKENS / 2)), "too large");
    }
}

#[test]
fn entry_points_share_a_limit_on_inputs_and_outputs() {
    let members = numbered(512, |i| format!("@location({i}) m{i}: f32,"));
    let source = |count| {
        format!("struct S {{ {members} }}")
            + &numbered(count, |i| format!("@fragment fn e{i}(s: S) {{}}"))
    };
    accept(&source(MAX_MODULE_STAGE_VALUES / 512));
    reject(&source(MAX_MODULE_STAGE_VALUES / 512 + 9), "too many inputs and outputs");
}

#[test]
fn a_message_about_a_long_name_stays_short() {
    let errors = compile(&format!("const a = {}x;", "é".repeat(MAX_MESSAGE_BYTES))).unwrap_err();
    let message = &errors[0].message;
    assert!(message.len() <= MAX_MESSAGE_BYTES && message.ends_with("éx` in this scope"));
}

#[test]
fn labels_far_apart_are_quoted_apart() {
    for line_break in ["\n", "\r\n", "\r", "\u{85}", "\u{2028}"] {
        let source = format!("const a = 1;{}const a = 2;{line_break}", line_break.repeat(20_000));
        let text = compile(&source).unwrap_err().render("t", &source);
        assert!(text.contains("20001 | const a = 2;\n") && text.contains(" 1 | const a = 1;\n"));
    }
}

#[test]
fn small_inputs_do_not_expand() {
    let structs = |depth| {
        "alias S0 = i32;".to_owned()
            + &numbered(depth, |i| format!("struct S{} {{ a: S{i}, b: S{i} }}", i + 1))
    };
    accept(&(structs(28) + "const zero = S28();"));
    reject(&structs(40), "larger than");
    let arrays = numbered(27, |i| {
        format!("const a{0} = array(a{i}, b{i}); const b{0} = array(b{i}, a{i});", i + 1)
    });
    accept(&format!("const a0 = 1; const b0 = 2; {arrays} fn f() {{ let a = a27; }}"));
}

#[test]
fn errors_are_few_and_short_however_bad_the_input() {
    on_a_small_stack(|| {
        for source in [in_function(&"v = c;".repeat(10_000)), "fn (;".repeat(10_000)] {
            let errors = compile(&source).unwrap_err();
            assert_eq!(errors.len(), MAX_DIAGNOSTICS);
            assert!(errors.render("t", &source).len() < 1_000 * MAX_DIAGNOSTICS);
        }
        reject(&format!("const a = {}", "(".repeat(100_000)), "nested too deeply");
        reject(&format!("fn f() {}", "{".repeat(100_000)), "nested too deeply");
    });
}
