//! Says which overloads come nearest to a call that matches none.

use super::matcher::Binding;
use super::pattern::*;
use super::table::{INDEX, i32s, overloads};
use crate::{
    Access, Dimension, Op, Scalar, TexelFormat, Texture, TextureClass, Type, TypeKind, Types,
};

/// The overloads of an operator or a built-in function in WGSL's syntax, those nearest to `args`
/// first: `dot(e1: vecN<T>, e2: vecN<T>) -> T, where T is ..`.
///
/// Scalars that WGSL lacks are named only if an argument has one.
#[cold]
pub fn candidates(types: &Types, op: Op, args: &[Type]) -> Vec<String> {
    let is_wide = |arg: &Type| arg.scalar().is_some_and(|scalar| WIDE.contains(scalar));
    let shown = if args.iter().any(is_wide) { SCALAR } else { SCALAR.without(WIDE) };
    let mut ranked = Vec::new();
    for family in overloads(op) {
        for form in forms(family) {
            let candidate = Candidate { op, family, form, shown };
            ranked.push((candidate.distance(types, args), candidate.render()));
        }
    }
    ranked.sort_by_key(|(distance, _)| *distance);
    ranked.into_iter().map(|(_, text)| text).collect()
}

/// The members of a family that are written on one line.
#[derive(Clone, Copy)]
enum Form {
    Scalar,
    Vector,
    Texture { texture: Texture, offset: bool },
}

fn forms(family: &Overload) -> Vec<Form> {
    let patterns = || family.params.iter().map(|param| param.pattern);
    let set = patterns().find_map(|p| if let Pattern::Texture(set) = p { Some(set) } else { None });
    let Some(set) = set else {
        let either = patterns().any(|p| matches!(p, Pattern::Numeric { rows: Dim::NOrOne, .. }));
        return if either { vec![Form::Scalar, Form::Vector] } else { vec![Form::Vector] };
    };
    let mut forms = Vec::new();
    for texture in texture_shapes().filter(|&texture| set.admits(texture)) {
        forms.push(Form::Texture { texture, offset: false });
        let binding = binding_for(family, texture);
        if patterns().any(|p| matches!(p, Pattern::TexelOffset) && binding.takes(p, true)) {
            forms.push(Form::Texture { texture, offset: true });
        }
    }
    forms
}

fn binding_for(family: &Overload, texture: Texture) -> Binding {
    let mut binding = Binding::new(family, true);
    binding.dimension = texture.dimension;
    binding
}

/// One texture for each of WGSL's names of texture types.
fn texture_shapes() -> impl Iterator<Item = Texture> {
    use Dimension::*;
    let (format, access) = (TexelFormat::R32Float, Access::ReadWrite);
    let classes: [(TextureClass, &[Dimension]); 8] = [
        (TextureClass::Sampled(Scalar::F32), Dimension::ALL),
        (TextureClass::Multisampled(Scalar::F32), &[D2]),
        (TextureClass::Depth, &[D2, D2Array, Cube, CubeArray]),
        (TextureClass::DepthMultisampled, &[D2]),
        (TextureClass::Storage(format, access), &[D1, D2, D2Array, D3]),
        (TextureClass::External, &[D2]),
        (TextureClass::TexelBuffer(format, access), &[D1]),
        (TextureClass::InputAttachment(Scalar::F32), &[D2]),
    ];
    classes.into_iter().flat_map(|(class, dimensions)| {
        dimensions.iter().map(move |&dimension| Texture { dimension, class })
    })
}

struct Candidate {
    op: Op,
    family: &'static Overload,
    form: Form,
    shown: Scalars,
}

impl Candidate {
    fn binding(&self) -> Binding {
        match self.form {
            Form::Texture { texture, .. } => binding_for(self.family, texture),
            _ => Binding::new(self.family, true),
        }
    }

    fn params(&self) -> impl Iterator<Item = &'static Param> {
        let (binding, offset) =
            (self.binding(), matches!(self.form, Form::Texture { offset: true, .. }));
        self.family.params.iter().filter(move |param| binding.takes(param.pattern, offset))
    }

    /// How many mistakes the caller would have made. The texture is the least likely to be one.
    fn distance(&self, types: &Types, args: &[Type]) -> usize {
        let mut binding = self.binding();
        let mut distance = 2 * self.params().count().abs_diff(args.len());
        for (param, &arg) in self.params().zip(args) {
            distance += match (param.pattern, self.form, types.kind(arg)) {
                (Pattern::Texture(_), Form::Texture { texture, .. }, TypeKind::Texture(given)) => {
                    let class = |texture: Texture| std::mem::discriminant(&texture.class);
                    if (given.dimension, class(given)) == (texture.dimension, class(texture)) {
                        0
                    } else {
                        6
                    }
                }
                (Pattern::Numeric { columns, rows, .. }, ..)
                    if !self.has_rank(columns, rows, arg) =>
                {
                    3
                }
                _ => 2 * usize::from(binding.bind(types, param.pattern, arg).is_none()),
            };
        }
        distance
    }

    /// Whether `arg` is a scalar, a vector or a matrix just where the parameter is one.
    fn has_rank(&self, columns: Dim, rows: Dim, arg: Type) -> bool {
        arg.is_matrix() != (self.dim(columns) == "1") && arg.is_scalar() == (self.dim(rows) == "1")
    }

    fn render(&self) -> String {
        let params: Vec<_> =
            self.params().filter(|param| param.role != Role::ColumnMajor).collect();
        let types: Vec<_> = params.iter().map(|param| self.ty(param.pattern)).collect();
        let mut text = match self.op {
            Op::Unary(op) => format!("{}{}", op.symbol(), types[0]),
            Op::Binary(op) => format!("{} {} {}", types[0], op.symbol(), types[1]),
            Op::Builtin(builtin) => {
                let named: Vec<_> =
                    params.iter().zip(&types).map(|(p, ty)| format!("{}: {ty}", p.role)).collect();
                format!("{builtin}{}({})", self.template(), named.join(", "))
            }
            _ => unreachable!("only operators and built-in functions have overloads"),
        };
        if !matches!(self.family.result, Pattern::Void) {
            text += &format!(" -> {}", self.ty(self.family.result));
        }
        let mentions = |name| text.split(|c: char| !c.is_alphanumeric()).any(|word| word == name);
        let mut clauses = Vec::new();
        if mentions("T") {
            clauses.push(format!("T is {}", list(self.scalars())));
        }
        if mentions("I") {
            clauses.push(format!("each I is {}", list(INT32)));
        }
        if mentions("V") {
            let sized_later = matches!(self.family.result, Pattern::View { runtime_sized: true });
            let ending = if sized_later { " and ends in a runtime-sized array" } else { "" };
            clauses.push(format!("V is host-shareable{ending}, and holds no atomic"));
        }
        if clauses.is_empty() { text } else { format!("{text}, where {}", clauses.join(", and ")) }
    }

    fn scalars(&self) -> Scalars {
        let atomic = self.params().any(|p| matches!(p.pattern, Pattern::Pointer(Pointee::Atomic)));
        // Float atomics are as foreign to WGSL as 64-bit ones.
        let shown = if atomic && self.shown != SCALAR { INT32 } else { self.shown };
        self.family.scalars.and(shown)
    }

    fn template(&self) -> &'static str {
        let majorness = self.params().any(|param| param.role == Role::ColumnMajor);
        match self.family.result {
            Pattern::View { .. } => "<V>",
            Pattern::SubgroupMatrix(MatrixPattern::Template) => "<M, Majorness>",
            Pattern::SubgroupMatrix(MatrixPattern::Product) if self.params().count() == 2 => "<P>",
            _ if majorness => "<Majorness>",
            _ => "",
        }
    }

    fn ty(&self, pattern: Pattern) -> String {
        let text = match pattern {
            Pattern::Numeric { element, columns, rows } => {
                return self.numeric(element, columns, rows);
            }
            Pattern::Texture(set) => return self.texture(set),
            Pattern::Layer => return self.ty(INDEX),
            Pattern::TexelOffset => return self.ty(i32s(Dim::Coords)),
            Pattern::Struct(kind) => kind.prefix(),
            Pattern::Void => "",
            Pattern::Sampler { comparison: false } => "sampler",
            Pattern::Sampler { comparison: true } => "sampler_comparison",
            Pattern::Pointer(Pointee::Atomic) => "ptr<storage or workgroup, atomic<T>, read_write>",
            Pattern::Pointer(Pointee::AtomicVec2u) => "ptr<storage, atomic<vec2<u32>>, read_write>",
            Pattern::Pointer(Pointee::RuntimeArray) => "ptr<AS, array<E>, AM>",
            Pattern::Pointer(Pointee::Buffer) => "ptr<AS, buffer or buffer<N>, AM>",
            Pattern::Pointer(Pointee::Shared) => "ptr<workgroup, constructible E or atomic<E>>",
            Pattern::Pointer(Pointee::MatrixMemory(Access::Read)) => {
                "ptr<storage or workgroup, array<E>, AM>"
            }
            Pattern::Pointer(Pointee::MatrixMemory(_)) => {
                "ptr<storage or workgroup, array<E>, read_write>"
            }
            Pattern::Loaded => "E",
            Pattern::View { .. } => "ptr<AS, V, AM>",
            Pattern::SubgroupMatrix(MatrixPattern::Template) => "M",
            Pattern::SubgroupMatrix(MatrixPattern::Any) => "subgroup_matrix_*<T, C, R>",
            Pattern::SubgroupMatrix(MatrixPattern::Left) => "subgroup_matrix_left<E, K, R>",
            Pattern::SubgroupMatrix(MatrixPattern::Right) => "subgroup_matrix_right<E, C, K>",
            Pattern::SubgroupMatrix(MatrixPattern::Product) => "subgroup_matrix_result<P, C, R>",
        };
        text.to_owned()
    }

    fn element(&self, element: Element) -> &'static str {
        let (set, variable) = match element {
            Element::T => (self.scalars(), "T"),
            Element::OneOf(set) => (set, "I"),
        };
        set.best().filter(|&best| set == Scalars::one(best)).map_or(variable, Scalar::name)
    }

    fn dim(&self, dim: Dim) -> String {
        match dim {
            Dim::NOrOne if matches!(self.form, Form::Scalar) => "1".to_owned(),
            Dim::NOrOne | Dim::N => "N".to_owned(),
            Dim::C => "C".to_owned(),
            Dim::R => "R".to_owned(),
            _ => self.binding().dim(dim).to_string(),
        }
    }

    fn numeric(&self, element: Element, columns: Dim, rows: Dim) -> String {
        let element = self.element(element);
        match (self.dim(columns).as_str(), self.dim(rows).as_str()) {
            ("1", "1") => element.to_owned(),
            ("1", rows) => format!("vec{rows}<{element}>"),
            (columns, rows) => format!("mat{columns}x{rows}<{element}>"),
        }
    }

    fn texture(&self, set: Textures) -> String {
        let Form::Texture { texture, .. } = self.form else { return String::new() };
        let access = match (set.contains(Textures::READ), set.contains(Textures::WRITE)) {
            (true, _) => "read or read_write",
            (_, true) => "write or read_write",
            _ => "AM",
        };
        let spelt = texture.to_string().replace("f32", self.element(Element::T));
        spelt.replace("read_write", access).replace(TexelFormat::R32Float.name(), "F")
    }
}

fn list(scalars: Scalars) -> String {
    let names: Vec<_> = scalars.iter().map(Scalar::name).collect();
    match names.split_last() {
        Some((last, [_, ..])) => format!("{} or {last}", names[..names.len() - 1].join(", ")),
        _ => names.concat(),
    }
}
