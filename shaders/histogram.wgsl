// Counts the bytes of a buffer: each workgroup in its own bins, which it then adds to the total.

@group(0) @binding(0) var<storage> packed: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: array<atomic<u32>, 256>;

var<workgroup> bins: array<atomic<u32>, 256>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if id.x < arrayLength(&packed) {
        for (var byte = 0u; byte < 4; byte++) {
            atomicAdd(&bins[extractBits(packed[id.x], 8 * byte, 8)], 1);
        }
    }
    workgroupBarrier();
    for (var bin = lane; bin < 256; bin += 64) {
        atomicAdd(&total[bin], atomicLoad(&bins[bin]));
    }
}
