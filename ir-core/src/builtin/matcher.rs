//! Finds the overload for a list of argument types.

use super::pattern::*;
use super::table::{INDEX, i32s, overloads};
use super::{MAX_ARGUMENTS, ResultStruct, Signature};
use crate::{
    Access, AddressSpace, Dimension, Length, MatrixRole, Op, Pointer, Scalar, SubgroupMatrix,
    Texture, Type, TypeFlags, TypeKind, Types,
};

/// The overload that WGSL chooses for an operator or a built-in function.
///
/// Abstract arguments take the type of lowest conversion rank, and stay abstract only if
/// `all_const` says that every argument is a const-expression. `template` is the type in
/// `bufferView<T>`, `bufferArrayView<T>`, `subgroupMatrixLoad<T, ..>` or
/// `subgroupMatrixMultiply<T>`.
#[inline]
pub fn resolve(
    types: &mut Types,
    op: Op,
    template: Option<Type>,
    args: &[Type],
    all_const: bool,
) -> Option<Signature> {
    let (mut signature, binding) = find(types, op, args, all_const)?;
    signature.result = match binding.result(types, signature.family.result, template)? {
        Outcome::Type(ty) => ty,
        Outcome::Kind(kind) => types.intern(kind),
        Outcome::Struct(kind, operand) => kind.intern(types, operand),
    };
    Some(signature)
}

/// The overload that takes exactly `args` and gives `result`.
pub fn check(types: &Types, op: Op, args: &[Type], result: Type) -> Option<Signature> {
    let (signature, binding) = find(types, op, args, false)?;
    let pattern = signature.family.result;
    let template = binding.takes_template(pattern).then(|| types.pointee(result));
    let fits = match binding.result(types, pattern, template)? {
        Outcome::Type(ty) => ty == result,
        Outcome::Kind(kind) => types.kind(result) == kind,
        Outcome::Struct(kind, operand) => kind.fits(types, operand, result),
    };
    (fits && signature.params() == args).then_some(Signature { result, ..signature })
}

/// The overload for `args`, to ask which argument is which. Its result is [`Type::VOID`] where
/// the type would have to be made, or depends on a template argument.
pub fn signature(types: &Types, op: Op, args: &[Type]) -> Option<Signature> {
    let (mut signature, binding) = find(types, op, args, false)?;
    if let Some(Outcome::Type(ty)) = binding.result(types, signature.family.result, None) {
        signature.result = ty;
    }
    Some(signature)
}

/// The type that a value of type `from` must have to be reinterpreted as the scalar or vector
/// `to`, if it can be. That is `from` unless `from` is abstract. Abstract integers stay so on their
/// way to `u32`, since they may exceed `i32`.
pub fn bitcast_operand(from: Type, to: Type) -> Option<Type> {
    let (source, target) = (from.scalar()?, to.scalar()?);
    if from.is_matrix() || to.is_matrix() || target.is_abstract() || target == Scalar::Bool {
        return None;
    }
    if from == to.with_scalar(Scalar::AbstractInt) && target == Scalar::U32 {
        return Some(from);
    }
    let hidden = if source.is_abstract() { WIDE.or(ABSTRACT) } else { ABSTRACT };
    let mut choices = Scalars::reachable_from(source).and(NUMBER).without(hidden).iter();
    let bytes = target.bytes() * to.width();
    Some(from.with_scalar(choices.find(|scalar| scalar.bytes() * from.width() == bytes)?))
}

#[inline]
fn find(types: &Types, op: Op, args: &[Type], all_const: bool) -> Option<(Signature, Binding)> {
    overloads(op).iter().find_map(|family| {
        let mut binding = Binding::new(family, all_const);
        Some((binding.bind_all(types, family, args)?, binding))
    })
}

/// The type of a call, which may not be in the module yet.
enum Outcome {
    Type(Type),
    Kind(TypeKind),
    Struct(ResultStruct, Type),
}

/// What the arguments so far say about a family's variables.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    /// What `T` may still be.
    scalars: Scalars,
    /// What any parameter may be made of.
    allowed: Scalars,
    /// `N`, `C` and `R`, or 0.
    dims: [u8; 3],
    pub dimension: Dimension,
    combined: bool,
    /// The pointer or the subgroup matrix that the result follows.
    subject: Type,
    left: Type,
    right: Type,
}

impl Binding {
    #[inline]
    pub fn new(family: &Overload, all_const: bool) -> Self {
        let allowed = if all_const { SCALAR } else { SCALAR.without(ABSTRACT) };
        Self {
            scalars: family.scalars.and(allowed),
            allowed,
            dims: [0; 3],
            dimension: Dimension::D1,
            combined: false,
            subject: Type::VOID,
            left: Type::VOID,
            right: Type::VOID,
        }
    }

    #[inline]
    fn bind_all(
        &mut self,
        types: &Types,
        family: &'static Overload,
        args: &[Type],
    ) -> Option<Signature> {
        let mut params = [Type::VOID; MAX_ARGUMENTS];
        let (mut len, mut present) = (0, 0);
        for (index, param) in family.params.iter().enumerate() {
            if self.takes(param.pattern, len < args.len()) {
                params[len] = self.bind(types, param.pattern, *args.get(len)?)?;
                present |= 1 << index;
                len += 1;
            }
        }
        if len != args.len() {
            return None;
        }
        let scalar = self.scalars.best()?;
        for (param, arg) in params.iter_mut().zip(args) {
            if *param == MADE_OF_T {
                *param = arg.with_scalar(scalar);
            }
        }
        Some(Signature { result: Type::VOID, params, len: len as u8, present, family })
    }

    /// Whether a parameter is there at all, which can depend on the texture before it.
    #[inline]
    pub fn takes(&self, pattern: Pattern, arguments_left: bool) -> bool {
        use Dimension::{D2, D2Array, D3};
        match pattern {
            Pattern::Sampler { .. } => !self.combined,
            Pattern::Layer => self.dimension.is_arrayed(),
            Pattern::TexelOffset => arguments_left && matches!(self.dimension, D2 | D2Array | D3),
            _ => true,
        }
    }

    /// The type of the parameter that takes `arg`, or [`MADE_OF_T`].
    #[inline]
    pub fn bind(&mut self, types: &Types, pattern: Pattern, arg: Type) -> Option<Type> {
        let Pattern::Numeric { element, columns, rows } = pattern else {
            return self.bind_other(types, pattern, arg);
        };
        let reachable = Scalars::reachable_from(arg.scalar()?);
        if !(self.bind_dim(columns, arg.columns()) && self.bind_dim(rows, arg.width())) {
            return None;
        }
        match element {
            Element::T => self.narrow(reachable).then_some(MADE_OF_T),
            Element::OneOf(set) => {
                Some(arg.with_scalar(set.and(reachable).and(self.allowed).best()?))
            }
        }
    }

    fn bind_other(&mut self, types: &Types, pattern: Pattern, arg: Type) -> Option<Type> {
        let fits = match (pattern, types.kind(arg)) {
            (Pattern::Layer, _) => return self.bind(types, INDEX, arg),
            (Pattern::TexelOffset, _) => return self.bind(types, i32s(Dim::Coords), arg),
            (Pattern::Texture(set), TypeKind::Texture(texture)) => self.bind_texture(set, texture),
            (Pattern::Texture(set), TypeKind::Combined(inner)) => {
                self.combined = true;
                self.bind_texture(set, types.as_texture(inner)?)
            }
            (Pattern::Sampler { comparison }, kind) => kind == TypeKind::Sampler { comparison },
            (Pattern::Pointer(pointee), TypeKind::Pointer(pointer)) => {
                self.subject = arg;
                self.bind_pointer(types, pointee, pointer)
            }
            (Pattern::SubgroupMatrix(pattern), TypeKind::SubgroupMatrix(matrix)) => {
                self.bind_matrix(types, pattern, arg, matrix)
            }
            _ => false,
        };
        fits.then_some(arg)
    }

    #[inline]
    fn narrow(&mut self, to: Scalars) -> bool {
        let left = self.scalars.and(to);
        if !left.is_empty() {
            self.scalars = left;
        }
        !left.is_empty()
    }

    #[inline]
    fn bind_dim(&mut self, dim: Dim, count: u8) -> bool {
        let (slot, least) = match dim {
            Dim::NOrOne => (0, 1),
            Dim::N => (0, 2),
            Dim::C => (1, 2),
            Dim::R => (2, 2),
            _ => return self.dim(dim) == count,
        };
        if self.dims[slot] == 0 {
            self.dims[slot] = count;
        }
        self.dims[slot] == count && count >= least
    }

    #[inline]
    pub fn dim(&self, dim: Dim) -> u8 {
        match dim {
            Dim::Is(count) => count,
            Dim::NOrOne | Dim::N => self.dims[0],
            Dim::C => self.dims[1],
            Dim::R => self.dims[2],
            Dim::Coords => self.dimension.coordinates(),
            Dim::Extents => self.dimension.extents(),
        }
    }

    fn bind_texture(&mut self, set: Textures, texture: Texture) -> bool {
        self.dimension = texture.dimension;
        set.admits(texture) && self.narrow(Scalars::one(texture.class.texel_scalar()))
    }

    fn bind_pointer(&mut self, types: &Types, pattern: Pointee, pointer: Pointer) -> bool {
        use AddressSpace::{Device, Storage, Uniform, Workgroup};
        let Pointer { space, pointee, access } = pointer;
        match (pattern, types.kind(pointee), space) {
            (Pointee::Atomic, TypeKind::Atomic(inner), Storage | Workgroup | Device) => {
                access == Access::ReadWrite
                    && inner.is_scalar()
                    && inner.scalar().is_some_and(|scalar| self.narrow(Scalars::one(scalar)))
            }
            (Pointee::AtomicVec2u, TypeKind::Atomic(inner), Storage) => {
                access == Access::ReadWrite && inner == Type::vector(Scalar::U32, 2)
            }
            (Pointee::RuntimeArray, TypeKind::Array(array), Storage | Uniform | Workgroup) => {
                array.length == Length::Runtime
            }
            (Pointee::Buffer, TypeKind::Buffer(_), Storage | Uniform | Workgroup) => true,
            (Pointee::Shared, TypeKind::Atomic(inner), Workgroup) => inner.is_scalar(),
            (Pointee::Shared, _, Workgroup) => types.flags(pointee).is_constructible(),
            (Pointee::MatrixMemory(needed), TypeKind::Array(array), Storage | Workgroup) => {
                (access == needed || access == Access::ReadWrite)
                    && array.element.columns() == 1
                    && array.element.scalar() != Some(Scalar::Bool)
            }
            _ => false,
        }
    }

    fn bind_matrix(
        &mut self,
        types: &Types,
        pattern: MatrixPattern,
        ty: Type,
        matrix: SubgroupMatrix,
    ) -> bool {
        match pattern {
            MatrixPattern::Any | MatrixPattern::Template => {
                self.subject = ty;
                self.narrow(Scalars::one(match matrix.scalar {
                    Scalar::I8 => Scalar::I32,
                    Scalar::U8 => Scalar::U32,
                    scalar => scalar,
                }))
            }
            MatrixPattern::Left => {
                self.left = ty;
                matrix.role == MatrixRole::Left
            }
            MatrixPattern::Right => {
                self.right = ty;
                let follows = |left: SubgroupMatrix| {
                    (left.scalar, left.columns) == (matrix.scalar, matrix.rows)
                };
                matrix.role == MatrixRole::Right && as_matrix(types, self.left).is_some_and(follows)
            }
            MatrixPattern::Product => {
                self.subject = ty;
                self.product(types, matrix.scalar) == Some(matrix)
            }
        }
    }

    /// The product of the left and right matrices, if it can be made of `scalar`.
    fn product(&self, types: &Types, scalar: Scalar) -> Option<SubgroupMatrix> {
        let (left, right) = (as_matrix(types, self.left)?, as_matrix(types, self.right)?);
        let holds = NUMBER.without(ABSTRACT).contains(scalar)
            && scalar.is_float() == left.scalar.is_float()
            && scalar.bytes() >= left.scalar.bytes();
        let (role, columns, rows) = (MatrixRole::Result, right.columns, left.rows);
        holds.then_some(SubgroupMatrix { role, scalar, columns, rows })
    }

    fn takes_template(&self, result: Pattern) -> bool {
        match result {
            Pattern::View { .. } | Pattern::SubgroupMatrix(MatrixPattern::Template) => true,
            Pattern::SubgroupMatrix(MatrixPattern::Product) => self.subject == Type::VOID,
            _ => false,
        }
    }

    #[inline]
    fn result(&self, types: &Types, pattern: Pattern, template: Option<Type>) -> Option<Outcome> {
        match (pattern, template) {
            (Pattern::Numeric { element, columns, rows }, None) => {
                let scalar = match element {
                    Element::T => self.scalars.best()?,
                    Element::OneOf(set) => set.best()?,
                };
                Some(Outcome::Type(Type::matrix(scalar, self.dim(columns), self.dim(rows))))
            }
            (_, Some(template)) => self.templated_result(types, pattern, template),
            (_, None) => self.other_result(types, pattern),
        }
    }

    fn other_result(&self, types: &Types, pattern: Pattern) -> Option<Outcome> {
        match pattern {
            _ if self.takes_template(pattern) => None,
            Pattern::Struct(kind) => {
                Some(Outcome::Struct(kind, Type::vector(self.scalars.best()?, self.dims[0].max(1))))
            }
            Pattern::Loaded => {
                let pointee = types.pointee(self.subject);
                let TypeKind::Atomic(inner) = types.kind(pointee) else {
                    return Some(Outcome::Type(pointee));
                };
                Some(Outcome::Type(inner))
            }
            Pattern::SubgroupMatrix(_) => Some(Outcome::Type(self.subject)),
            _ => Some(Outcome::Type(Type::VOID)),
        }
    }

    fn templated_result(&self, types: &Types, pattern: Pattern, template: Type) -> Option<Outcome> {
        match pattern {
            Pattern::View { runtime_sized } => {
                let flags = types.flags(template);
                let refused = TypeFlags::ATOMIC | TypeFlags::BUFFER | TypeFlags::DEFERRED_SIZED;
                let fits = flags.is_host_shareable()
                    && !flags.intersects(refused)
                    && (flags.contains(TypeFlags::RUNTIME_SIZED) || !runtime_sized);
                let view = Pointer { pointee: template, ..types.as_pointer(self.subject)? };
                fits.then_some(Outcome::Kind(TypeKind::Pointer(view)))
            }
            Pattern::SubgroupMatrix(MatrixPattern::Template) => {
                as_matrix(types, template).map(|_| Outcome::Type(template))
            }
            Pattern::SubgroupMatrix(MatrixPattern::Product) => {
                let product = match types.kind(template) {
                    TypeKind::Scalar(scalar) if self.subject == Type::VOID => {
                        self.product(types, scalar)?
                    }
                    TypeKind::SubgroupMatrix(matrix)
                        if [Type::VOID, template].contains(&self.subject) =>
                    {
                        self.product(types, matrix.scalar).filter(|&product| product == matrix)?
                    }
                    _ => return None,
                };
                Some(Outcome::Kind(TypeKind::SubgroupMatrix(product)))
            }
            _ => None,
        }
    }
}

/// Stands for a parameter's type until every argument has had its say about `T`.
const MADE_OF_T: Type = Type::VOID;

fn as_matrix(types: &Types, ty: Type) -> Option<SubgroupMatrix> {
    if let TypeKind::SubgroupMatrix(matrix) = types.kind(ty) { Some(matrix) } else { None }
}
