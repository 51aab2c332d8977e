//! SPIR-V given as a hexadecimal dump, as debuggers print it and C headers hold it.

/// The module's bytes, if the input is bytes or words in hexadecimal that open with the magic
/// number.
///
/// Numbers may have `0x` or `x` before them, and commas or space between them.
pub fn decode(input: &[u8]) -> Option<Vec<u8>> {
    let text = encoding_rs::UTF_8.decode(input).0;
    let mut bytes = Vec::new();
    for number in text.split(|c: char| c == ',' || c.is_whitespace()) {
        let digits = number.split_once(['x', 'X']).filter(|(zero, _)| matches!(*zero, "" | "0"));
        let (pairs, []) = digits.map_or(number, |(_, digits)| digits).as_bytes().as_chunks() else {
            return None;
        };
        for &[high, low] in pairs {
            bytes.push((char::from(high).to_digit(16)? << 4 | char::from(low).to_digit(16)?) as u8);
        }
    }
    // Words written this way are a big-endian module, so they need no case of their own.
    crate::input::is_spirv(&bytes).then_some(bytes)
}
