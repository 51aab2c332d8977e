//! The values that instructions yield.

use std::rc::Rc;

use sinopia_ir_core::eval::Numeric;
use sinopia_ir_core::{Const, Constants, Literal};

use crate::memory::Place;
use crate::{Error, Result};

#[derive(Clone, Debug, Default)]
pub(crate) enum Data {
    #[default]
    Nothing,
    Numeric(Numeric),
    /// An array or a struct.
    Composite(Rc<[Data]>),
    /// An array or a struct that stays in the module, since it may be far larger written out.
    Constant(Const),
    Pointer(Place),
}

impl Data {
    pub fn of_constant(constants: &Constants, constant: Const) -> Result<Self> {
        Ok(match constants.ty(constant).is_numeric() {
            true => Self::Numeric(Numeric::load(constants, constant)?),
            false => Self::Constant(constant),
        })
    }

    pub fn numeric(&self) -> Result<&Numeric> {
        if let Self::Numeric(numeric) = self { Ok(numeric) } else { Err(Error::Invalid) }
    }

    pub fn literal(&self) -> Result<Literal> {
        Ok(self.numeric()?.lane(0))
    }

    pub fn place(&self) -> Result<Place> {
        if let Self::Pointer(place) = self { Ok(*place) } else { Err(Error::Invalid) }
    }

    pub fn element(&self, constants: &Constants, index: u32) -> Result<Self> {
        match self {
            Self::Numeric(numeric) => Ok(numeric.part(index as usize).into()),
            Self::Composite(elements) => {
                elements.get(index as usize).cloned().ok_or(Error::Invalid)
            }
            Self::Constant(constant) => Self::of_constant(
                constants,
                constants.element(*constant, index).ok_or(Error::Invalid)?,
            ),
            Self::Nothing | Self::Pointer(_) => Err(Error::Invalid),
        }
    }
}

impl From<Numeric> for Data {
    fn from(numeric: Numeric) -> Self {
        Self::Numeric(numeric)
    }
}

impl From<Literal> for Data {
    fn from(literal: Literal) -> Self {
        Self::Numeric(literal.into())
    }
}
