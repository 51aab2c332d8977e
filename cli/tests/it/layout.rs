//! `sinopia layout`, and `--emit reflection`.

use serde_json::json;

use crate::sandbox::Sandbox;

const SOURCE: &str = "
    struct Scene { @size(8) count: u32, lights: array<Light> }
    struct Light { range: f32, @align(8) cone: f32, color: vec3f }
    @group(0) @binding(3) var<storage> scene: Scene;
    @fragment fn main() -> @location(0) f32 { return frexp(scene.lights[0].range).fract; }";

fn run(args: &[&str]) -> crate::sandbox::Run {
    Sandbox::new().write("a.wgsl", SOURCE).run(args)
}

#[test]
fn json_has_the_declared_structs_in_their_order() {
    let member = |name, offset, size, align| json!({"name": name, "offset": offset, "size": size, "align": align});
    let scene = [member("count", 0, 8, 4), member("lights", 16, 32, 16)];
    let light = [member("range", 0, 4, 4), member("cone", 8, 4, 8), member("color", 16, 12, 16)];
    let expected = json!({"structs": [
        {"name": "Scene", "size": 48, "align": 16, "members": scene},
        {"name": "Light", "size": 32, "align": 16, "members": light},
    ]});
    assert_eq!(
        run(&["layout", "a.wgsl", "--format", "json"]).assert_status(0).json_lines(),
        [expected]
    );

    let scalar = run(&["layout", "a.wgsl", "--format", "json", "--rules", "scalar"]).json_lines();
    assert_eq!(scalar[0]["structs"][1]["members"][2], member("color", 12, 12, 4));
}

#[test]
fn structs_are_drawn_or_written_as_rust() {
    let drawn = run(&["layout", "a.wgsl"]).assert_status(0);
    assert!(
        drawn.text().contains("      28        4         |            ....|  padding\n"),
        "{}",
        drawn.text()
    );
    let rust = run(&["layout", "a.wgsl", "--emit", "rust"]).assert_status(0);
    assert!(
        rust.text().contains("pub color: [f32; 3],\n    pub _pad28: [u8; 4],"),
        "{}",
        rust.text()
    );
    run(&["layout", "a.wgsl", "--emit", "rust", "-o", "a.wgsl"]).assert_status(2);
}

#[test]
fn a_struct_too_large_for_the_rules_is_rejected() {
    let source = "struct S { a: array<u32, 500000000> }";
    let run = Sandbox::new()
        .run_with_stdin(&["layout", "-", "--rules", "std140"], source)
        .assert_status(1);
    assert!(run.stderr.contains("`S.a`: the type is larger than"), "{}", run.stderr);
}

#[test]
fn reflection_is_json() {
    let run = run(&["compile", "a.wgsl", "--emit", "reflection"]).assert_status(0);
    let reflection: serde_json::Value = serde_json::from_slice(&run.stdout).unwrap();
    let binding = &reflection["entry_points"][0]["bindings"][0];
    assert_eq!([&binding["binding"], &binding["min_size"]], [3, 48]);
}
