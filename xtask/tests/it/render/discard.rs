//! `discard`, with and without the device's help.

use sinopia::{Features, Options};
use sinopia_harness::or_skip;
use sinopia_harness::vulkan::Device;

use super::{COVER, Program, numbers};

/// Draws one quad whose left column is discarded by `middle`, which also sets `result`. Whatever
/// comes before has its effect there, and nothing after it does.
fn check(middle: &str, result: f32) {
    let device = or_skip!(Device::get());
    let wgsl = format!(
        "struct Log {{ before: array<f32, 4>, after: array<f32, 4>, count: atomic<u32> }}

        @group(0) @binding(0) var<storage, read_write> log: Log;
        @group(0) @binding(1) var copy: texture_storage_2d<r32float, write>;

        fn drop_left(x: f32) {{ if x < 1 {{ discard; }} }}

        fn record(pixel: vec2u, result: f32) {{
            log.after[pixel.x + 2 * pixel.y] = result;
            atomicAdd(&log.count, 1u);
            textureStore(copy, pixel, vec4f(result));
        }}

        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) f32 {{
            let pixel = vec2u(at.xy);
            log.before[pixel.x + 2 * pixel.y] = 1;
            var result = 0.0;
            {middle}
            record(pixel, result);
            return result;
        }}
        {COVER}"
    );
    for features in [Features::empty(), Features::DEMOTE_TO_HELPER] {
        let program = Program::with(&wgsl, &Options { features, ..Options::default() });
        let log = device.buffer(&[0u32; 9]);
        let (copy, target) = (numbers(device, 2, 2), numbers(device, 2, 2).cleared([-1.0; 4]));
        let draw = program.draw(device).bind(0, 0, log.storage()).bind(0, 1, copy.storage());
        draw.target(&target).run().unwrap();
        let written = [0.0, result, 0.0, result];
        assert_eq!(log.read::<f32>()[..8], *[[1.0; 4], written].as_flattened(), "{features:?}");
        assert_eq!(log.read::<u32>()[8], 2, "{features:?}");
        assert_eq!(copy.read::<f32>(), written, "{features:?}");
        assert_eq!(target.read::<f32>(), [-1.0, result, -1.0, result], "{features:?}");
    }
}

#[test]
fn nothing_is_written_after_it() {
    check("result = dpdx(3 * at.x); if at.x < 1 { discard; }", 3.0);
}

#[test]
fn derivatives_after_it_see_what_the_discarded_go_on_to_compute() {
    check(
        "drop_left(at.x); result = at.x; for (var i = 0; i < 3; i++) { result += 2 * at.x; } result = dpdxFine(result);",
        7.0,
    );
}

#[test]
fn derivatives_before_it_in_a_loop_come_after_it_too() {
    check(
        "var v = at.x; for (var i = 0; i < 3; i++) { result += dpdxFine(v); drop_left(at.x); v *= 2; }",
        7.0,
    );
}

#[test]
fn it_may_stand_in_a_continuing_block() {
    check(
        "loop { result += 1; continuing { if at.x < 1 { discard; } break if result == 5; } }",
        5.0,
    );
}
