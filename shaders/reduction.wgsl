// Adds up each block of 256 numbers as a tree.

const BLOCK = 256u;

@group(0) @binding(0) var<storage> numbers: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

var<workgroup> partial: array<u32, BLOCK>;

@compute @workgroup_size(BLOCK)
fn main(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = block.x * BLOCK + lane;
    if index < arrayLength(&numbers) {
        partial[lane] = numbers[index];
    }
    for (var level = 0u; level < 8; level++) {
        let half = (BLOCK / 2) >> level;
        workgroupBarrier();
        if lane < half {
            partial[lane] += partial[lane + half];
        }
    }
    if lane == 0 && block.x < arrayLength(&sums) {
        sums[block.x] = partial[0];
    }
}
