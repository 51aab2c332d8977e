//! Files as people save them, and outputs that cannot be written.

use std::fs;

use crate::compile::{BAD, GOOD};
use crate::sandbox::{Run, Sandbox};

/// The same text as various editors save it.
fn saved_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (marked, crlf) = (format!("\u{feff}{text}"), text.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{crlf}").encode_utf16().flat_map(order).collect()
    };
    vec![
        ("byte order mark", marked.into()),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
        ("CRLF", crlf.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("no final newline", text.trim_end().into()),
    ]
}

#[test]
fn every_saved_form_gives_the_same_output() {
    let sandbox = Sandbox::new();
    let emit = |form| {
        let run = sandbox.run_with_stdin(&["compile", "-", "--emit", form], GOOD);
        run.assert_status(0).text().to_owned()
    };
    let texts = [
        ("compile", "a.wgsl", GOOD.into()),
        ("compile", "a.ir", emit("ir")),
        ("as", "a.spvasm", emit("asm")),
    ];
    for (verb, name, text) in texts {
        let clean = sandbox.write(name, &text).run(&[verb, name, "-o", "-"]).assert_status(0);
        for (form, bytes) in saved_forms(&text) {
            let piped = sandbox.run_with_stdin(&[verb, "-", "-o", "-"], &bytes);
            for run in [piped, sandbox.write(name, bytes).run(&[verb, name, "-o", "-"])] {
                assert!(run.stdout == clean.stdout, "{name} with {form}: {}", run.stderr);
            }
        }
    }
}

#[test]
fn utf_16_without_its_mark_is_named() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = GOOD.encode_utf16().flat_map(order).collect();
        let run = Sandbox::new().run_with_stdin(&["check", "-"], bytes).assert_status(1);
        assert!(run.stderr.contains("UTF-16 without a byte order mark"), "{}", run.stderr);
    }
}

#[test]
fn a_comment_in_a_legacy_encoding_is_harmless() {
    let bytes = [b"// \xA9 caf\xE9\n", GOOD.as_bytes()].concat();
    Sandbox::new().write("a.wgsl", bytes).run(&["check", "a.wgsl"]).assert_status(0);
}

#[test]
fn a_string_in_a_legacy_encoding_is_refused_and_not_changed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.spvasm", b"OpCapability Shader\n%1 = OpString \"caf\xE9\"");
    assert!(sandbox.run(&["as", "a.spvasm"]).assert_status(1).stderr.contains("line 2: "));
    sandbox.write("a.ir", b"\nfn \"caf\xE9\"() { return }");
    assert!(sandbox.run(&["check", "a.ir"]).assert_status(1).stderr.contains("a.ir:2:8"));
}

#[test]
fn every_saved_form_gives_the_same_place() {
    let sandbox = Sandbox::new();
    for (form, bytes) in saved_forms(BAD) {
        let text = sandbox.write("a.wgsl", bytes).run(&["check", "a.wgsl"]).stderr;
        assert!(text.contains("a.wgsl:2:19"), "{form}: {text}");
        let json =
            &sandbox.run(&["check", "a.wgsl", "--format=json"]).json_lines()[0]["diagnostics"][0];
        assert_eq!((json["line"].as_u64(), json["column"].as_u64()), (Some(2), Some(19)), "{form}");
    }
}

#[test]
fn ir_and_assembly_have_the_same_place_in_every_saved_form() {
    let sandbox = Sandbox::new();
    for (verb, name, text, place) in [
        ("check", "a.ir", "// é\n\nfn \"é✓\"() { retrun }\n", "a.ir:3:13"),
        ("as", "a.spvasm", "; é\n\nOpName %a \"é✓\" OpFoo\n", "a.spvasm:3:16"),
    ] {
        for (form, bytes) in saved_forms(text) {
            let run = sandbox.write(name, bytes).run(&[verb, name]).assert_status(1);
            assert!(run.stderr.contains(place), "{form}: {}", run.stderr);
        }
    }
}

#[test]
fn paths_may_hold_spaces_and_other_scripts() {
    let sandbox = Sandbox::new();
    let input = "мои шейдеры/光 (1).WGSL";
    sandbox.write(input, GOOD).run(&["compile", input, "--out-dir", "出力 先"]).assert_status(0);
    sandbox.run(&["val", "出力 先/光 (1).spv"]).assert_status(0);
}

#[test]
fn another_verbs_file_is_named_with_its_verb() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", GOOD).write("a.wgsl", GOOD).run(&["compile", "a.wgsl"]).assert_status(0);
    sandbox.run(&["compile", "a.wgsl", "--emit", "asm", "--out-dir", "."]).assert_status(0);
    for (verb, file, advice) in [
        ("compile", "a.spv", "`sinopia val`"),
        ("check", "a.spvasm", "`sinopia as`"),
        ("as", "a.spv", "`sinopia dis`"),
        ("as", "a.wgsl", "`sinopia compile`"),
        ("as", "a.txt", "`sinopia compile`"),
        ("dis", "a.wgsl", "`sinopia compile`"),
        ("val", "a.wgsl", "`sinopia compile`"),
        ("val", "a.spvasm", "`sinopia as`"),
    ] {
        let run = sandbox.run(&[verb, file]).assert_status(1);
        assert!(run.stderr.contains(file) && run.stderr.contains(advice), "{}", run.stderr);
    }
}

#[test]
fn outputs_that_collide_are_refused_before_any_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("first.wgsl", GOOD).write("x/a.wgsl", GOOD).write("y/a.wgsl", GOOD);
    let run = sandbox.run(&["compile", "first.wgsl", "x/a.wgsl", "y/a.wgsl", "--out-dir", "out"]);
    assert!(run.assert_status(2).stderr.contains("x/a.wgsl and y/a.wgsl"));
    assert!(!sandbox.path("out").exists());
}

#[test]
fn an_input_is_never_replaced() {
    let sandbox = Sandbox::new();
    sandbox
        .write("x/a.wgsl", GOOD)
        .run(&["compile", "x/a.wgsl", "-o", "x/../x/a.wgsl"])
        .assert_status(2);
    for verb in ["layout", "as", "dis"] {
        sandbox.run(&[verb, "x/a.wgsl", "-o", "./x/a.wgsl"]).assert_status(2);
    }
    assert_eq!(sandbox.read("x/a.wgsl"), GOOD.as_bytes());
}

#[test]
fn a_closed_pipe_is_a_clean_error() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wgsl", GOOD);
    sandbox.write("a.spvasm", "OpNop").run(&["as", "a.spvasm"]).assert_status(0);
    for args in [
        &["compile", "a.wgsl", "-o", "-"][..],
        &["check", "--format=json", "a.wgsl", "a.wgsl"],
        &["layout", "--format=json", "a.wgsl"],
        &["as", "a.spvasm", "-o", "-"],
        &["dis", "out.spv"],
        &["val", "--format=json", "out.spv"],
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let run = Run::of(sandbox.command(args).stdout(closed)).assert_status(2);
        assert!(run.stderr.starts_with("error: cannot write to standard output"), "{}", run.stderr);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_clean_error() {
    let sandbox = Sandbox::new();
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let mut command = sandbox.write("a.wgsl", GOOD).command(&["compile", "a.wgsl", "-o", "-"]);
    assert!(Run::of(command.stdout(full)).assert_status(2).stderr.contains("No space left"));
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_half_way_leaves_the_old_file() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wgsl", GOOD).write("a.spv", "old");
    let limited = r#"trap '' XFSZ; ulimit -f 1; exec "$0" compile a.wgsl"#;
    let mut command = std::process::Command::new("sh");
    command.args(["-c", limited, crate::sandbox::BINARY]).current_dir(sandbox.path("."));
    assert!(Run::of(&mut command).assert_status(2).stderr.contains("cannot write a.spv"));
    assert_eq!(sandbox.read("a.spv"), b"old");
    assert_eq!(fs::read_dir(sandbox.path(".")).unwrap().count(), 2);
}

#[test]
#[cfg(unix)]
fn a_link_is_written_through_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    sandbox.write("a.wgsl", GOOD).write("real.spv", "old");
    fs::set_permissions(sandbox.path("real.spv"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.spv", sandbox.path("a.spv")).unwrap();
    sandbox.run(&["compile", "a.wgsl"]).assert_status(0);
    assert!(sandbox.path("a.spv").is_symlink());
    assert_ne!(sandbox.read("real.spv"), b"old");
    assert_eq!(sandbox.path("real.spv").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
#[cfg(unix)]
fn links_to_a_file_that_is_not_there_yet_are_followed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wgsl", GOOD).write("b.wgsl", GOOD);
    for (link, to) in [("a.spv", "b.spv"), ("b.spv", "./real.spv"), ("cycle.spv", "cycle.spv")] {
        std::os::unix::fs::symlink(to, sandbox.path(link)).unwrap();
    }
    assert!(sandbox.run(&["compile", "a.wgsl", "b.wgsl"]).assert_status(2).stderr.contains("both"));
    sandbox.run(&["compile", "a.wgsl", "-o", "cycle.spv"]).assert_status(2);
    sandbox.run(&["compile", "a.wgsl"]).assert_status(0);
    assert!(sandbox.path("b.spv").is_symlink() && sandbox.path("real.spv").is_file());
}

#[test]
fn an_unchanged_output_is_dated_anew_and_one_as_long_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wgsl", GOOD).run(&["compile", "a.wgsl"]).assert_status(0);
    let (output, long_ago) = (sandbox.read("a.spv"), std::time::UNIX_EPOCH);
    for old in [output.clone(), vec![0; output.len()]] {
        let file = fs::File::options().write(true).open(sandbox.write("a.spv", old).path("a.spv"));
        file.unwrap().set_modified(long_ago).unwrap();
        sandbox.run(&["compile", "a.wgsl"]).assert_status(0);
        assert_eq!(sandbox.read("a.spv"), output);
        assert!(sandbox.path("a.spv").metadata().unwrap().modified().unwrap() > long_ago);
    }
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let sandbox = Sandbox::new();
    fs::File::create(sandbox.path("huge")).unwrap().set_len((256 << 20) + 1).unwrap();
    for verb in ["compile", "val"] {
        assert!(sandbox.run(&[verb, "huge"]).assert_status(1).stderr.contains("256 MiB"));
    }
}
