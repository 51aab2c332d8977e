//! Text, tokens and grammar.

use sinopia_wgsl_front::Location;

use crate::support::{accept, compile, reject, verdicts};

#[test]
fn names() {
    verdicts(
        "const Δέλτα = 1; const 朝焼け = Δέλτα; const _a = 朝焼け; const a__ = _a;
        const _ = 1; => expected a name
        const __a = 1; => two underscores
        const class = 1; => reserved word `class`
        const loop = 1; => keyword `loop`
        struct S { target: i32 } => reserved word `target`
        const 🙂 = 1; => U+1F642",
    );
}

#[test]
fn characters_that_no_module_may_hold() {
    reject("\u{FEFF}const a = 1;", "byte order mark");
    reject("// a\0\nconst a = 1;", "null character");
    reject("/* \0 */", "null character");
    reject("/* /* */ const a = 1;", "never closed");
    accept("// \u{FEFF}");
    accept("");
}

#[test]
fn every_line_ending_ends_a_comment_and_counts_as_a_line() {
    for ending in ["\n", "\r", "\r\n", "\x0B", "\x0C", "\u{85}", "\u{2028}", "\u{2029}"] {
        let source = format!("// ©—{ending}const a = 1;{ending}const é = b;{ending}");
        let errors = compile(&source).unwrap_err();
        assert_eq!(errors[0].location(&source), Location { line: 3, column: 11 }, "{ending:?}");
        let rendered = errors.render("t", &source);
        assert!(
            rendered.contains("t:3:11")
                && rendered.lines().any(|line| line.trim_end() == "3 | const é = b;"),
            "{rendered}"
        );
    }
}

#[test]
fn operators_bind_as_the_grammar_says() {
    verdicts(
        "const_assert 1 + 2 * 3 == 7 && 8 - 2 - 1 == 5 && 8 / 2 % 3 == 1;
        const_assert 1 << 2 < 2 + 3;
        const_assert (1 | 2 | 4) == 7;
        const_assert 3--1 == 4 && --1 == 1 && -~1 == 2;
        const a = 1 & 2 | 3; => `|` cannot follow `&`
        const a = 1 + 2 & 3; => `&` cannot follow `+`
        const a = 1 & 2 == 3; => `==` cannot follow `&`
        const a = 1 << 2 << 3; => `<<` cannot follow `<<`
        const a = 1 << 2 + 3; => `+` cannot follow `<<`
        const a = 1 * 2 >> 3; => `>>` cannot follow `*`
        const a = 1 < 2 + 3 == true; => `==` cannot follow `<`
        const a = true && 1 < 2 || true; => `||` cannot follow `&&`
        const a = +1; => expected an expression",
    );
}

#[test]
fn template_lists() {
    verdicts(
        "const a: vec2<f32>= vec2(); alias A = array<array<i32, 1 << 1>, select(2, 3, 1 > 0),>;
        %% let a = 1; let b = a < 2 || a > 3; var<(function),> c: array<(i32), 2>;
        %% let a = 1; _ = select(a < a, a > a, true); => expected `,` or `)`
        alias A = vec2<>; => cannot be empty
        %% var a: (i32); => expected a type",
    );
}

#[test]
fn directives_and_attributes() {
    verdicts(
        "enable f16, subgroups,; requires buffer_view; diagnostic(off, a.b,); ;;
        ; enable f16; => before all declarations
        enable f17; => unknown extension
        requires f16; => is an extension
        enable buffer_view; => is a language feature
        @compute() @workgroup_size(1) fn f() {} => takes no arguments
        @compute @workgroup_size(1, 1, 1, 1) fn f() {} => 1 to 3 arguments
        @const fn f() {} => only built-in functions
        @id(1) const a = 1; => cannot have attributes
        %% @diagnostic(off, a.b) return; => cannot have attributes",
    );
}

#[test]
fn statement_forms() {
    verdicts(
        "%% var a = 1; (a)++; *&a -= 1; for (; a < 2;) {} switch a { case 1, default, {} case 2: {} }
        %% let a; => expected `=`
        %% var a = 1; a + 1; => expected an assignment or a call
        %% for (;; let a = 1) { break; } => expected a statement
        %% loop { break if true; } => last statement of a `continuing`
        %% loop { continuing { break if true; _ = 1; } } => last statement of a `continuing`
        %% while true { continuing {} } => last statement of a `loop`
        struct S {} => at least one member",
    );
}
