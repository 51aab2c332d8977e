//! Making, indexing and converting constants of any type. A long splat is never expanded.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{EvalError, Mode, Numeric, Result, apply};
use crate::limits::MAX_FOLDED_ELEMENTS;
use crate::{Const, ConstKind, Constants, Length, Literal, Op, Type, Types};

/// The same numbers in the type `ty`, which has the same shape: a scalar, a vector, a matrix, an
/// array, or a struct that a built-in function returns.
#[inline]
pub fn convert(
    types: &Types,
    constants: &mut Constants,
    mode: Mode,
    value: Const,
    ty: Type,
) -> Result<Const> {
    Conversions::new(mode).convert(types, constants, value, ty)
}

/// Converts constants, and each array or struct only once, however many others hold it.
#[derive(Clone, Debug)]
pub struct Conversions {
    mode: Mode,
    done: FxHashMap<(Const, Type), Result<Const>>,
}

impl Conversions {
    /// For the constants of one module.
    pub fn new(mode: Mode) -> Self {
        Self { mode, done: FxHashMap::default() }
    }

    /// Does what [`convert`] does.
    #[inline]
    pub fn convert(
        &mut self,
        types: &Types,
        constants: &mut Constants,
        value: Const,
        ty: Type,
    ) -> Result<Const> {
        Converter { types, constants, mode: self.mode, done: &mut self.done }.convert(value, ty)
    }
}

struct Converter<'a> {
    types: &'a Types,
    constants: &'a mut Constants,
    mode: Mode,
    done: &'a mut FxHashMap<(Const, Type), Result<Const>>,
}

impl Converter<'_> {
    #[inline]
    fn convert(&mut self, value: Const, ty: Type) -> Result<Const> {
        if self.constants.ty(value) == ty {
            Ok(value)
        } else if ty.is_numeric() {
            self.change(value, ty)
        } else {
            self.change_once(value, ty)
        }
    }

    fn change_once(&mut self, value: Const, ty: Type) -> Result<Const> {
        if let Some(done) = self.done.get(&(value, ty)) {
            return done.clone();
        }
        let done = self.change(value, ty);
        self.done.insert((value, ty), done.clone());
        done
    }

    fn change(&mut self, value: Const, ty: Type) -> Result<Const> {
        match self.constants.kind(value) {
            ConstKind::Scalar(literal) => {
                let to = ty.scalar().ok_or(EvalError::NotConstant)?;
                Ok(self.constants.scalar(self.mode.convert(literal, to)?))
            }
            ConstKind::Splat(element) => {
                let element = self.element(element, ty, 0)?;
                Ok(self.constants.splat(ty, element))
            }
            ConstKind::Composite(elements) => {
                let mut elements = SmallVec::<[Const; 4]>::from_slice(elements);
                for (index, element) in (0..).zip(&mut elements) {
                    *element = self.element(*element, ty, index)?;
                }
                Ok(self.constants.composite(self.types, ty, &elements))
            }
            ConstKind::Override(_) | ConstKind::Expr { .. } => Err(EvalError::NotConstant),
        }
    }

    fn element(&mut self, element: Const, of: Type, index: u32) -> Result<Const> {
        self.convert(element, self.types.element(of, index).ok_or(EvalError::NotConstant)?)
    }
}

pub(super) fn construct(
    types: &Types,
    constants: &mut Constants,
    ty: Type,
    parts: &[Const],
) -> Result<Const> {
    let count = types.length(ty).and_then(Length::fixed);
    match parts {
        [] => constants.zero(types, ty).ok_or(EvalError::NotConstant),
        &[whole] if constants.ty(whole) == ty => Ok(whole),
        _ if count == Some(parts.len() as u32) => Ok(constants.composite(types, ty, parts)),
        &[part] if ty.is_vector() => Ok(constants.splat(ty, part)),
        _ => {
            let parts = parts.iter().map(|&part| Numeric::load(constants, part));
            let parts = parts.collect::<Result<SmallVec<[Numeric; 4]>>>()?;
            Ok(apply(Mode::Const, Op::Construct, ty, &parts)?.intern(types, constants))
        }
    }
}

pub(super) fn access(
    types: &Types,
    constants: &Constants,
    mode: Mode,
    base: Const,
    indices: &[Const],
) -> Result<Const> {
    indices.iter().try_fold(base, |base, &index| {
        let length = types.length(constants.ty(base)).and_then(Length::fixed);
        let (index, length) =
            constants.as_literal(index).zip(length).ok_or(EvalError::NotConstant)?;
        constants.element(base, mode.index(index, length)?).ok_or(EvalError::NotConstant)
    })
}

pub(super) fn insert(
    types: &Types,
    constants: &mut Constants,
    whole: Const,
    part: Const,
    indices: &[Const],
) -> Result<Const> {
    let Some((&index, deeper)) = indices.split_first() else { return Ok(part) };
    let ty = constants.ty(whole);
    let length =
        types.length(ty).and_then(Length::fixed).filter(|&length| length <= MAX_FOLDED_ELEMENTS);
    let elements = (0..length.ok_or(EvalError::NotConstant)?).map(|i| constants.element(whole, i));
    let mut elements: SmallVec<[Const; 4]> =
        elements.collect::<Option<_>>().ok_or(EvalError::NotConstant)?;
    let slot = constants.as_index(index).and_then(|index| elements.get_mut(index as usize));
    let slot = slot.ok_or(EvalError::NotConstant)?;
    *slot = insert(types, constants, *slot, part, deeper)?;
    Ok(constants.composite(types, ty, &elements))
}

impl Mode {
    /// The element that `index` selects among `length`. At run time, any index out of bounds
    /// selects the last, as it does once a shader is made robust.
    pub fn index(self, index: Literal, length: u32) -> Result<u32> {
        let inside = u32::try_from(index.to_int()).ok().filter(|&index| index < length);
        self.forbid(inside.is_none(), || EvalError::Index { index, length: Some(length) })?;
        Ok(inside.unwrap_or(length.saturating_sub(1)))
    }
}
