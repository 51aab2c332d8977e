//! Many inputs at once: order, threads and progress.

use std::io::Write;
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::compile::{BAD, GOOD};
use crate::sandbox::Sandbox;

#[test]
fn a_batch_goes_on_past_bad_inputs_and_reports_in_order() {
    let sandbox = Sandbox::new();
    let names: Vec<_> = (0..30).map(|number| format!("{number}.wgsl")).collect();
    for (number, name) in names.iter().enumerate() {
        sandbox.write(name, if number % 3 == 0 { BAD } else { GOOD });
    }
    let mut args = vec!["compile", "--jobs", "4", "--format", "json", "--out-dir", "out"];
    args.extend(names.iter().map(String::as_str));
    let lines = sandbox.run(&args).assert_status(1).json_lines();
    assert_eq!(lines.len(), names.len());
    for (number, (line, name)) in lines.iter().zip(&names).enumerate() {
        assert_eq!((&line["file"], &line["ok"]), (&json!(name), &json!(number % 3 != 0)));
        assert_eq!(sandbox.path(&format!("out/{number}.spv")).exists(), number % 3 != 0);
    }
    let diagnostic = &lines[0]["diagnostics"][0];
    assert_eq!(
        ["severity", "line", "column"].map(|key| &diagnostic[key]),
        [&json!("error"), &json!(2), &json!(19)]
    );
}

#[test]
fn a_missing_file_is_reported_in_its_turn() {
    let sandbox = Sandbox::new();
    let run = sandbox.write("a.wgsl", GOOD).run(&[
        "check",
        "--format=json",
        "no \"such\".wgsl",
        "a.wgsl",
    ]);
    let lines = run.assert_status(2).json_lines();
    assert_eq!((&lines[0]["file"], &lines[0]["ok"]), (&json!("no \"such\".wgsl"), &json!(false)));
    assert_eq!(lines[1], json!({"file": "a.wgsl", "ok": true, "diagnostics": []}));
}

#[test]
fn a_slow_input_holds_up_the_reports_but_not_the_work() {
    if thread::available_parallelism().unwrap().get() == 1 {
        return sinopia_harness::skip::record("there is only one core");
    }
    let sandbox = Sandbox::new();
    let mut command =
        sandbox.write("b.wgsl", GOOD).command(&["compile", "--format=json", "-", "b.wgsl"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let start = Instant::now();
    while !sandbox.path("b.spv").exists() {
        assert!(start.elapsed() < Duration::from_secs(60), "the second input waits for the first");
        thread::sleep(Duration::from_millis(5));
    }
    child.stdin.take().unwrap().write_all(GOOD.as_bytes()).unwrap();
    let printed = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(printed.starts_with(r#"{"file":"-","ok":true"#) && printed.lines().count() == 2);
}

#[test]
#[cfg(unix)]
fn a_long_batch_shows_its_progress_only_on_a_terminal() {
    use std::io::{BufRead, BufReader, Read};

    fn errors_of_slow_batch(from: impl Read, to: impl Into<Stdio>) -> String {
        let sandbox = Sandbox::new();
        sandbox.write("bad.wgsl", BAD).write("a.wgsl", GOOD);
        let mut command = sandbox.command(&["check", "-j1", "bad.wgsl", "-", "a.wgsl"]);
        command.env_remove("NO_COLOR").env("TERM", "xterm").stdin(Stdio::piped()).stderr(to);
        let mut child = command.spawn().unwrap();
        drop(command);
        // The first report shows that the batch has begun. It then waits for standard input.
        let (mut from, mut shown) = (BufReader::new(from), Vec::new());
        from.read_until(b'\n', &mut shown).unwrap();
        thread::sleep(Duration::from_millis(600));
        drop(child.stdin.take());
        // A terminal ends with an error.
        _ = from.read_to_end(&mut shown);
        assert_eq!(child.wait().unwrap().code(), Some(1));
        String::from_utf8(shown).unwrap()
    }

    let (from, to) = crate::sandbox::terminal();
    let shown = errors_of_slow_batch(from, to);
    assert!(shown.contains("2/3"), "{shown:?}");
    let (from, to) = std::io::pipe().unwrap();
    assert!(!errors_of_slow_batch(from, to).contains("2/3"));
}
