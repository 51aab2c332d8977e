//! Writes Rust structs with the same layouts.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter};

use unicode_normalization::UnicodeNormalization;

use super::draw::Piece;
use super::{Kind, Scalar, Schema, Struct, Type};

/// The words that are identifiers only after `r#`, in any edition.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub \
    ref return static struct trait true try type typeof unsafe unsized use virtual where while yield";

/// The words that cannot be identifiers at all.
const UNUSABLE: &str = "_ crate self Self super";

/// The types that the generated code names, which a struct must not hide.
const PRIMITIVES: &str = "i8 u8 i16 u16 i32 u32 f32 i64 u64 f64 usize";

const ATTRIBUTES: &str = "\
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(dead_code, missing_docs, non_camel_case_types, non_snake_case)]";

impl Schema {
    /// Rust source with a `#[repr(C)]` struct for each of the schema's, fit for `include!`.
    ///
    /// Padding is spelt out, offsets are asserted at compile time, and each struct implements
    /// `Default` and `bytemuck`'s `Pod`, for which it needs no feature of that crate. An `f16` is
    /// its bits in a `u16`, and a `bool` is a `u32`. A runtime-sized array has no elements, so
    /// that its struct is the header that the elements follow. A name that Rust cannot take is
    /// mended with `_`.
    pub fn rust(&self) -> impl Display {
        fmt::from_fn(move |f| {
            let mut namer = Namer::new(&[UNUSABLE, PRIMITIVES]);
            let names = namer.name_all(self.structs.iter().map(|structure| &structure.name));
            let [padded, cut_short] = ["Padded", "PaddedArray"].map(|name| namer.name(name));
            let mut writer = Writer {
                schema: self,
                names,
                aligns: Vec::new(),
                padded,
                cut_short,
                uses_padded: false,
            };
            self.structs.iter().try_for_each(|structure| writer.structure(f, structure))?;
            writer.padded(f)
        })
    }
}

/// Hands out distinct identifiers.
struct Namer {
    /// For each identifier that is taken, how many variants of it have been tried.
    taken: BTreeMap<String, u32>,
}

impl Namer {
    fn new(reserved: &[&str]) -> Self {
        Self {
            taken: reserved
                .iter()
                .flat_map(|words| words.split(' '))
                .map(|word| (word.into(), 0))
                .collect(),
        }
    }

    /// Names that need no mending go first, so that a mended one never displaces them.
    fn name_all<'a>(&mut self, wanted: impl Iterator<Item = &'a String> + Clone) -> Vec<String> {
        let mut as_it_is = |name: &String| {
            (mend(name) == *name && !self.taken.contains_key(name)).then(|| self.name(name))
        };
        let kept: Vec<_> = wanted.clone().map(&mut as_it_is).collect();
        kept.into_iter()
            .zip(wanted)
            .map(|(kept, name)| kept.unwrap_or_else(|| self.name(name)))
            .collect()
    }

    fn name(&mut self, wanted: &str) -> String {
        let base = mend(wanted);
        let mut name = base.clone();
        while self.taken.contains_key(&name) {
            let tries = self.taken.entry(base.clone()).or_default();
            *tries += 1;
            name = if *tries == 1 { format!("{base}_") } else { format!("{base}_{tries}") };
        }
        self.taken.insert(name.clone(), 0);
        if KEYWORDS.split(' ').any(|keyword| keyword == name) { format!("r#{name}") } else { name }
    }
}

/// The nearest identifier. Rust compares identifiers in normal form C, which WGSL does not, and
/// refuses the joiners that Unicode allows.
fn mend(name: &str) -> String {
    let is_allowed =
        |c: char| unicode_ident::is_xid_continue(c) && !matches!(c, '\u{200c}' | '\u{200d}');
    let mut mended: String = name.nfc().map(|c| if is_allowed(c) { c } else { '_' }).collect();
    if !mended.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first)) {
        mended.insert(0, '_');
    }
    mended
}

struct Writer<'a> {
    schema: &'a Schema,
    names: Vec<String>,
    /// The most that Rust may align each struct that has been written to.
    aligns: Vec<u32>,
    padded: String,
    cut_short: String,
    uses_padded: bool,
}

struct RustField {
    name: String,
    ty: String,
    offset: u32,
}

impl Writer<'_> {
    fn structure(&mut self, f: &mut Formatter<'_>, structure: &Struct) -> fmt::Result {
        let name = self.names[self.aligns.len()].clone();
        let tail = structure.members.last().filter(|last| last.ty.is_runtime_sized());
        let size = tail.map_or(structure.layout.size, |tail| tail.layout.offset);
        let (fields, align) = self.fields(structure, size);
        self.aligns.push(align.unwrap_or(1));

        let packing = if align.is_some() { "" } else { ", packed" };
        writeln!(f, "#[repr(C{packing})]\n{ATTRIBUTES}\npub struct {name} {{")?;
        fields.iter().try_for_each(|field| writeln!(f, "    pub {}: {},", field.name, field.ty))?;
        writeln!(f, "}}\n\n#[allow(unsafe_code)]\nconst _: () = {{")?;
        writeln!(f, "    assert!(::core::mem::size_of::<{name}>() == {size});")?;
        for RustField { name: field, offset, .. } in &fields {
            writeln!(f, "    assert!(::core::mem::offset_of!({name}, {field}) == {offset});")?;
        }
        writeln!(
            f,
            "    // SAFETY: the fields are plain numbers, and leave no byte between them."
        )?;
        writeln!(f, "    unsafe impl ::bytemuck::Zeroable for {name} {{}}")?;
        writeln!(f, "    unsafe impl ::bytemuck::Pod for {name} {{}}\n}};\n")?;
        writeln!(f, "impl ::core::default::Default for {name} {{\n    fn default() -> Self {{")?;
        writeln!(f, "        ::bytemuck::Zeroable::zeroed()\n    }}\n}}")?;
        if self.aligns.len() < self.schema.structs.len() { writeln!(f) } else { Ok(()) }
    }

    /// The fields of a struct, and its alignment in Rust unless that would move any of them.
    fn fields(&mut self, structure: &Struct, size: u32) -> (Vec<RustField>, Option<u32>) {
        let mut namer = Namer::new(&[UNUSABLE]);
        let mut names = namer.name_all(structure.members.iter().map(|m| &m.name)).into_iter();
        let (mut fields, mut align, mut fits) = (Vec::new(), 1, true);
        for piece in structure.pieces() {
            fields.push(match piece {
                Piece::Member(member) => {
                    let (offset, own) = (member.layout.offset, self.align(&member.ty));
                    (align, fits) = (align.max(own), fits && offset.is_multiple_of(own));
                    RustField {
                        name: names.next().unwrap_or_default(),
                        ty: self.ty(&member.ty),
                        offset,
                    }
                }
                Piece::Padding { offset, size } => RustField {
                    name: namer.name(&format!("_pad{offset}")),
                    ty: format!("[u8; {size}]"),
                    offset,
                },
            });
        }
        (fields, (fits && size.is_multiple_of(align)).then_some(align))
    }

    fn align(&self, ty: &Type) -> u32 {
        match &ty.kind {
            _ if is_cut_short(ty) => 1,
            Kind::Scalar { scalar } | Kind::Vector { scalar, .. } | Kind::Matrix { scalar, .. } => {
                scalar.bytes().into()
            }
            Kind::Array { element, stride, .. }
                if widened(element, *stride).is_some() || *stride == element.layout.size =>
            {
                self.align(element)
            }
            Kind::Array { .. } | Kind::Bytes => 1,
            Kind::Struct { index } => self.aligns[*index],
        }
    }

    fn ty(&mut self, ty: &Type) -> String {
        match &ty.kind {
            Kind::Scalar { scalar } => number(*scalar).into(),
            Kind::Vector { scalar, width } => format!("[{}; {width}]", number(*scalar)),
            Kind::Matrix { scalar, columns, stride, .. } => {
                format!(
                    "[[{}; {}]; {columns}]",
                    number(*scalar),
                    stride / u32::from(scalar.bytes())
                )
            }
            Kind::Array { element, count: Some(count), stride } if is_cut_short(ty) => {
                self.uses_padded = true;
                let (padding, element) =
                    (stride.saturating_sub(element.layout.size), self.ty(element));
                format!("{}<{element}, {}, {padding}>", self.cut_short, count.saturating_sub(1))
            }
            Kind::Array { element, count, stride } => {
                format!("[{}; {}]", self.element(element, *stride), count.unwrap_or(0))
            }
            Kind::Struct { index } => self.names[*index].clone(),
            Kind::Bytes => format!("[u8; {}]", ty.layout.size),
        }
    }

    fn element(&mut self, element: &Type, stride: u32) -> String {
        match (stride.saturating_sub(element.layout.size), widened(element, stride)) {
            (0, _) => self.ty(element),
            (_, Some((scalar, width))) => format!("[{}; {width}]", number(scalar)),
            (padding, None) => {
                self.uses_padded = true;
                let element = self.ty(element);
                format!("{}<{element}, {padding}>", self.padded)
            }
        }
    }

    fn padded(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.uses_padded {
            return Ok(());
        }
        let Self { padded, cut_short, .. } = self;
        let (head, copy) = (
            format_args!("#[repr(C, packed)]\n{ATTRIBUTES}\npub struct"),
            "T: ::core::marker::Copy",
        );
        writeln!(f, "\n/// An element of an array, and the padding after it.")?;
        writeln!(f, "{head} {padded}<{copy}, const PADDING: usize> {{")?;
        writeln!(f, "    pub value: T,\n    pub _pad: [u8; PADDING],\n}}")?;
        writeln!(f, "\n/// An array with padding between its elements, and none after the last.")?;
        writeln!(f, "{head} {cut_short}<{copy}, const REST: usize, const PADDING: usize> {{")?;
        writeln!(f, "    pub rest: [{padded}<T, {{ PADDING }}>; REST],\n    pub last: T,\n}}")
    }
}

/// Whether a type is an array that leaves out its last element's padding, as scalar rules have it.
fn is_cut_short(ty: &Type) -> bool {
    matches!(ty.kind, Kind::Array { count: Some(count), stride, .. } if count.checked_mul(stride) != Some(ty.layout.size))
}

/// The wider vector that a scalar or a vector becomes when it takes in its padding.
fn widened(element: &Type, stride: u32) -> Option<(Scalar, u32)> {
    let (Kind::Scalar { scalar } | Kind::Vector { scalar, .. }) = element.kind else { return None };
    let bytes = u32::from(scalar.bytes());
    stride.is_multiple_of(bytes).then_some((scalar, stride / bytes))
}

fn number(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "u32",
        Scalar::F16 => "u16",
        other => other.name(),
    }
}
