//! Small changes that leave an input close to valid, which changes to single bytes seldom do.

use fastrand::Rng;

use crate::properties::SEED_BYTES;

const EDGE_NUMBERS: [&str; 16] = [
    "0",
    "1",
    "2",
    "3",
    "4",
    "31",
    "32",
    "64",
    "255",
    "65535",
    "65536",
    "16777216",
    "1073741824",
    "2147483647",
    "2147483648",
    "4294967295",
];

/// Replaces, repeats, drops or moves a token or a line.
pub fn tokens(text: &[u8], random: &mut Rng) -> Vec<u8> {
    let is_word =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_%$".contains(byte) || *byte >= 0x80;
    let by_line = random.u8(..4) == 0;
    let mut parts: Vec<&[u8]> = match by_line {
        true => text.split_inclusive(|&byte| byte == b'\n').collect(),
        false => text.chunk_by(|a, b| is_word(a) && is_word(b)).collect(),
    };
    let visible: Vec<usize> =
        (0..parts.len()).filter(|&at| !parts[at].trim_ascii().is_empty()).collect();
    let (Some(&at), Some(&other)) = (random.choice(&visible), random.choice(&visible)) else {
        return text.to_vec();
    };
    let number;
    match random.u8(..8) {
        0 => drop(parts.remove(at)),
        1 => parts.insert(at, parts[other]),
        2 => parts.swap(at, other),
        _ if by_line => parts.insert(at, parts[other]),
        _ if parts[at][0].is_ascii_digit() => {
            let suffix =
                &parts[at][parts[at].iter().take_while(|byte| byte.is_ascii_digit()).count()..];
            number = [EDGE_NUMBERS[random.usize(..EDGE_NUMBERS.len())].as_bytes(), suffix].concat();
            parts[at] = &number;
        }
        _ => {
            // A token that starts alike, such as `vec2` for `vec3` or `%a` for `%b`, often fits.
            let same_start = random.bool();
            let is_kin = |part: &&[u8]| {
                *part != parts[at]
                    && if same_start {
                        part[0] == parts[at][0]
                    } else {
                        is_word(&part[0]) == is_word(&parts[at][0])
                    }
            };
            let kin: Vec<&[u8]> = visible.iter().map(|&at| parts[at]).filter(is_kin).collect();
            parts[at] = random.choice(kin).unwrap_or(parts[other]);
        }
    }
    parts.concat()
}

/// Changes one of the seeds at the start, or the text after them.
pub fn seeds_or_tokens(input: &[u8], random: &mut Rng) -> Vec<u8> {
    let (seeds, text) = input.split_at(SEED_BYTES.min(input.len()));
    if seeds.is_empty() || random.bool() {
        return [seeds, &tokens(text, random)].concat();
    }
    let mut changed = input.to_vec();
    changed[random.usize(..seeds.len())] = random.u8(..);
    changed
}

/// Changes an operand or an opcode, or repeats, drops or moves an instruction.
pub fn words(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    const HEADER_WORDS: usize = 5;
    let words = sinopia_harness::words_from_bytes(bytes);
    let (mut parts, mut rest) = (Vec::new(), &words[..]);
    while let Some(first) = rest.first() {
        let length = if parts.is_empty() { HEADER_WORDS } else { (first >> 16) as usize };
        let (part, after) = rest.split_at(length.clamp(1, rest.len()));
        parts.push(part.to_vec());
        rest = after;
    }
    if parts.is_empty() {
        return bytes.to_vec();
    }
    let (at, other) = (random.usize(..parts.len()), random.usize(..parts.len()));
    let operand = random.usize(..parts[at].len());
    match random.u8(..9) {
        0 => drop(parts.remove(at)),
        1 => parts.insert(at, parts[other].clone()),
        2 => parts.swap(at, other),
        3 => parts[at][0] = parts[at][0] & 0xFFFF_0000 | random.u32(..420),
        4 => parts[at][0] = parts[at][0] & 0xFFFF_0000 | random.u32(4160..6600),
        5 => parts[at][operand] = random.u32(..64),
        6 => parts[at][operand] ^= 1 << random.u32(..32),
        _ => parts[at][operand] = words[random.usize(..words.len())],
    }
    parts.concat().into_iter().flat_map(u32::to_le_bytes).collect()
}
