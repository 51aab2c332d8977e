// Replaces each number with the sum of its block of 128 up to and including it.

const BLOCK = 128u;

@group(0) @binding(0) var<storage, read_write> numbers: array<u32>;

var<workgroup> sums: array<u32, BLOCK>;

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if id.x < arrayLength(&numbers) {
        sums[lane] = numbers[id.x];
    }
    for (var distance = 1u; distance < BLOCK; distance *= 2) {
        workgroupBarrier();
        var earlier = 0u;
        if lane >= distance {
            earlier = sums[lane - distance];
        }
        workgroupBarrier();
        sums[lane] += earlier;
    }
    if id.x < arrayLength(&numbers) {
        numbers[id.x] = sums[lane];
    }
}
