//! Small random edits of WGSL text. They use a tokenizer of their own, not the one under test.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

/// Tokens that can often stand in for one another, so that an edit gets past the parser.
const ALIKE: &[&str] = &[
    "i32 u32 f32 f16 bool vec2f vec3f vec4f vec2i vec3i vec4i vec2u vec3u vec4u vec2h mat2x2f mat3x2h sampler",
    "vec2 vec3 vec4 mat2x2 mat2x3 mat3x2 mat3x3 mat4x4 array atomic",
    "function private workgroup uniform storage immediate",
    "read write read_write",
    "var let const override",
    "break continue return discard",
    "if while switch",
    "true false",
    "vertex fragment compute must_use invariant",
    "location binding group id size align blend_src workgroup_size subgroup_size",
    "position vertex_index front_facing frag_depth sample_mask local_invocation_id workgroup_id \
     local_invocation_index num_workgroups subgroup_id subgroup_invocation_id",
    "flat linear perspective center centroid sample first either",
    "off info warning error",
    "x y z w r a xy zw xx rgb xyz xyzw",
    "+ - * / % & | ^ << >> && || == != < <= > >=",
    "= += -= *= /= %= &= |= ^= <<= >>=",
    "++ --",
    "- ! ~ * &",
];

const NUMBERS: &str = "0 1 2 3 4 7 16 31 32 64 255 65536 -1 0i 1i 0u 1u 4u 32u 0.0 1.0 0.5 -1.0 1f 0f \
     1h 2147483647 2147483648 4294967295 4294967296 4294967295u 9223372036854775807 65504.0 1e5 \
     1e38f 1e39 1e308 1e-40 0x1p-126f";

/// What an operand, `$`, can be put into.
const WRAPPERS: [&str; 28] = [
    "($)",
    "-$",
    "!$",
    "~$",
    "&$",
    "*$",
    "*&$",
    "(&$)",
    "$.x",
    "$.xy",
    "$.yx.x",
    "$[0]",
    "$[4]",
    "$ + 1",
    "$ * 2.0",
    "$ / 0",
    "$ << 31",
    "false && $",
    "f32($)",
    "u32($)",
    "i32($)",
    "vec2($)",
    "vec4f($)",
    "array($)[0]",
    "abs($)",
    "select($, 1, true)",
    "bitcast<u32>($)",
    "max($, 1)",
];

const LONG_SYMBOLS: [&str; 21] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "%=",
    "&=", "|=", "^=", "++", "--", "->",
];

/// A token, and the blank space and comments before it.
#[derive(Clone, Copy)]
struct Token<'a> {
    before: &'a str,
    text: &'a str,
}

impl<'a> Token<'a> {
    fn spaced(text: &'a str) -> Self {
        Self { before: " ", text }
    }

    fn is_number(self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    fn is_word(self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
    }
}

fn tokenize(mut rest: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    loop {
        let mut code = rest.trim_start();
        while code.starts_with("//") {
            code = code.split_once('\n').map_or("", |(_, after)| after).trim_start();
        }
        let Some(first) = code.chars().next() else { return tokens };
        let continues =
            |c: char| c.is_alphanumeric() || c == '_' || (c == '.' && first.is_ascii_digit());
        let length = match code.find(|c| !continues(c)).unwrap_or(code.len()) {
            0 => LONG_SYMBOLS
                .iter()
                .find(|&it| code.starts_with(it))
                .map_or(first.len_utf8(), |it| it.len()),
            word => word,
        };
        tokens.push(Token { before: &rest[..rest.len() - code.len()], text: &code[..length] });
        rest = &code[length..];
    }
}

/// Makes edits, with words from a whole corpus.
pub struct Editor<'a> {
    /// The words that several shaders use, in order, so that neighbours are often related.
    words: Vec<&'a str>,
    alike: Vec<Vec<&'static str>>,
    numbers: Vec<&'static str>,
}

impl<'a> Editor<'a> {
    pub fn new(shaders: impl Iterator<Item = &'a str>) -> Self {
        let mut users = BTreeMap::<_, usize>::new();
        for shader in shaders {
            let words = tokenize(shader).into_iter().filter(|token| token.is_word());
            for word in words.map(|token| token.text).collect::<BTreeSet<_>>() {
                *users.entry(word).or_default() += 1;
            }
        }
        let mut words: Vec<_> =
            users.into_iter().filter(|&(_, users)| users >= 12).map(|it| it.0).collect();
        words.push("x");
        let alike = ALIKE.iter().map(|class| class.split_whitespace().collect()).collect();
        Self { words, alike, numbers: NUMBERS.split_whitespace().collect() }
    }

    /// The shader with one edit, or now and then two. It differs from the original.
    pub fn edit(&self, shader: &'a str, rng: &mut Rng) -> String {
        let original = tokenize(shader);
        let mut tokens = original.clone();
        let mut edits = if rng.u8(..8) == 0 { 2 } else { 1 };
        while edits > 0 || tokens.iter().map(|it| it.text).eq(original.iter().map(|it| it.text)) {
            if tokens.is_empty() {
                tokens.push(Token::spaced(pick(&self.words, rng)));
            }
            edits -= i32::from(self.edit_once(&mut tokens, rng).is_some());
        }
        tokens.iter().flat_map(|token| [token.before, token.text]).collect()
    }

    /// `None` if the edit that was drawn does not suit the token that was drawn.
    fn edit_once(&self, tokens: &mut Vec<Token<'a>>, rng: &mut Rng) -> Option<()> {
        let (at, other) = (rng.usize(..tokens.len()), rng.usize(..tokens.len()));
        let token = tokens[at];
        match rng.u8(..100) {
            0..3 => drop(tokens.remove(at)),
            3 if rng.bool() => tokens.insert(at, Token::spaced(tokens[other].text)),
            4 if rng.bool() => {
                tokens[at].text = std::mem::replace(&mut tokens.get_mut(at + 1)?.text, token.text)
            }
            5..50 => tokens[at].text = self.stand_in(token, rng)?,
            50..58 if token.is_word() && is_name(tokens, at) && is_name(tokens, other) => {
                tokens[at].text = tokens[other].text;
            }
            58..62 if is_name(tokens, at) => {
                let place = self.words.partition_point(|&word| word < token.text);
                tokens[at].text = self.words.get((place + rng.usize(..17)).checked_sub(8)?)?;
            }
            62..74 if token.is_number() || is_name(tokens, at) => {
                let operand = operand_at(tokens, at)?;
                let (before, after) = rng.choice(WRAPPERS)?.split_once('$')?;
                tokens.insert(operand.end, Token { before: "", text: after });
                tokens.insert(operand.start, Token::spaced(before));
            }
            74..90 if token.is_number() || is_name(tokens, at) => {
                let operand = operand_at(tokens, other)?;
                let copy = tokens[operand].to_vec();
                tokens.splice(operand_at(tokens, at)?, copy);
                tokens[at].before = " ";
            }
            90..94 => drop(tokens.drain(statement_at(tokens, at)?)),
            94..100 => {
                let (statement, place) =
                    (statement_at(tokens, at)?, statement_at(tokens, other)?.start);
                let copy = tokens[statement].to_vec();
                tokens.splice(place..place, copy);
            }
            _ => return None,
        }
        Some(())
    }

    fn stand_in(&self, token: Token<'_>, rng: &mut Rng) -> Option<&'static str> {
        if token.is_number() {
            return Some(pick(&self.numbers, rng));
        }
        let classes: Vec<_> =
            self.alike.iter().filter(|class| class.contains(&token.text)).collect();
        Some(pick(rng.choice(classes)?, rng))
    }
}

fn pick<'a>(words: &[&'a str], rng: &mut Rng) -> &'a str {
    words[rng.usize(..words.len())]
}

/// Whether the token looks like the use of a name.
fn is_name(tokens: &[Token<'_>], at: usize) -> bool {
    const NO_NAMES: &str = "@ fn struct alias enable requires var let const override if else loop \
         for while switch case default return break continue continuing discard const_assert";
    let is_listed = |token: &Token<'_>| NO_NAMES.split_whitespace().any(|word| word == token.text);
    let declares =
        |token: &Token<'_>| NO_NAMES.split_whitespace().take(10).any(|word| word == token.text);
    tokens[at].is_word()
        && !is_listed(&tokens[at])
        && !tokens[..at].last().is_some_and(declares)
        && tokens.get(at + 1).is_none_or(|next| next.text != ":")
}

/// A number, or a name with any calls, indices and members after it.
fn operand_at(tokens: &[Token<'_>], at: usize) -> Option<std::ops::Range<usize>> {
    (tokens[at].is_number() || is_name(tokens, at)).then_some(())?;
    let (mut end, mut depth) = (at + 1, 0);
    while let Some(token) = tokens.get(end) {
        match token.text {
            "(" | "[" => depth += 1,
            ")" | "]" if depth > 0 => depth -= 1,
            _ if depth > 0 || token.text == "." || tokens[end - 1].text == "." => {}
            _ => break,
        }
        end += 1;
    }
    Some(at..end)
}

/// The attribute that starts at a token, or else the statement around it that ends in a semicolon.
fn statement_at(tokens: &[Token<'_>], at: usize) -> Option<std::ops::Range<usize>> {
    if tokens[at].text == "@" {
        let has_arguments = tokens.get(at + 2)?.text == "(";
        let last =
            if has_arguments { tokens[at..].iter().position(|it| it.text == ")")? } else { 1 };
        return Some(at..at + last + 1);
    }
    let is_edge = |token: &Token<'_>| matches!(token.text, ";" | "{" | "}");
    let start = tokens[..at].iter().rposition(is_edge).map_or(0, |edge| edge + 1);
    let last = at + tokens[at..].iter().position(is_edge)?;
    (tokens[last].text == ";").then_some(start..last + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_change_the_text_and_follow_from_the_seed() {
        let shader =
            "// é\n@compute @workgroup_size(1) fn f() { var a = vec2(1.5, 2); a.x += g(a)[0]; }";
        let editor = Editor::new([shader].into_iter());
        let edits = |seed| {
            let mut rng = Rng::with_seed(seed);
            (0..200).map(|_| editor.edit(shader, &mut rng)).collect::<Vec<_>>()
        };
        assert_eq!(edits(1), edits(1));
        assert_ne!(edits(1), edits(2));
        assert!(edits(1).iter().all(|edited| edited != shader));
    }
}
