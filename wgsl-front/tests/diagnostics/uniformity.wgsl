enable subgroups;

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var nearest: sampler;
var<workgroup> remaining: u32;

@fragment
fn shade(@location(0) uv: vec2f) -> @location(0) vec4f {
    if uv.x > 0.5 {
        return vec4f(1);
    }
    return textureSample(image, nearest, uv);
}

fn wait() {
    workgroupBarrier();
}

fn rounds(count: u32) {
    for (var i = 0u; i < count; i++) {
        wait();
    }
}

fn fetch(into: ptr<function, u32>) {
    *into = remaining;
}

@compute @workgroup_size(64)
fn reduce(@builtin(local_invocation_index) index: u32) {
    var count = 0u;
    fetch(&count);
    rounds(count / 2);

    @diagnostic(warning, subgroup_uniformity) {
        _ = subgroupShuffleUp(1, index);
    }
}

@compute @workgroup_size(64)
fn search(@builtin(global_invocation_id) id: vec3u) {
    var step = 0u;
    loop {
        storageBarrier();
        step += id.x;
        if step > 100 {
            break;
        }
    }
}
