//! Constants.

use super::lex::{Token, TokenKind};
use super::{ParseErrorKind as Kind, Parsed, Parser};
use crate::text::words::suffix;
use crate::{Const, Length, Literal, Scalar, Type, TypeKind};

impl Parser<'_> {
    /// A constant. A number without a suffix has the `implied` type.
    pub(super) fn constant(&mut self, implied: Option<Scalar>) -> Parsed<Const> {
        let first = self.tokens.peek();
        if first.kind != TokenKind::Word
            || matches!(self.tokens.text(first), "true" | "false" | "bitcast")
        {
            return self.simple_constant(implied);
        }
        let ty = self.ty()?;
        self.tokens.expect("(")?;
        self.descend()?;
        let mut parts = Vec::new();
        while self.tokens.has_item(")", parts.is_empty())? {
            let implied = self.part_type(ty, parts.len()).and_then(Type::scalar);
            parts.push(self.constant(implied)?);
        }
        self.depth -= 1;
        self.compose(first, ty, &parts)
    }

    /// A constant where a number needs no `u`.
    pub(super) fn count(&mut self) -> Parsed<Const> {
        self.constant(Some(Scalar::U32))
    }

    fn part_type(&self, ty: Type, index: usize) -> Option<Type> {
        match self.module.types.kind(ty) {
            TypeKind::Scalar(_) => Some(ty),
            TypeKind::SubgroupMatrix(matrix) => Some(matrix.scalar.ty()),
            _ => self.module.types.element(ty, index as u32),
        }
    }

    fn compose(&mut self, first: Token, ty: Type, parts: &[Const]) -> Parsed<Const> {
        let typed = (parts.iter().enumerate()).all(|(index, &part)| {
            self.part_type(ty, index) == Some(self.module.constants.ty(part))
        });
        let (types, constants) = (&self.module.types, &mut self.module.constants);
        let is_whole = types.length(ty) == Some(Length::Fixed(parts.len() as u32));
        let constant = match parts {
            [] => constants.zero(types, ty),
            _ if typed && is_whole => Some(constants.composite(types, ty, parts)),
            [only] if typed && types.as_struct(ty).is_none() => Some(constants.splat(ty, *only)),
            _ => None,
        };
        constant.ok_or_else(|| {
            let kind = Kind::BadConstant(types.display(ty).to_string());
            self.tokens.error(self.tokens.span_from(first), kind)
        })
    }

    fn simple_constant(&mut self, implied: Option<Scalar>) -> Parsed<Const> {
        let token = self.tokens.peek();
        let literal = match token.kind {
            TokenKind::Global => {
                let constant = self.values.find(&self.tokens, token)?.as_const();
                return self.tokens.keyword(|_| constant, "a constant");
            }
            TokenKind::Number => self.literal(implied)?,
            _ if self.tokens.eat("bitcast") => {
                let scalar = self.angled(Self::scalar)?;
                self.tokens.expect("(")?;
                let hex = |text: &str| u64::from_str_radix(text.strip_prefix("0x")?, 16).ok();
                let fits = |bits: &u64| Literal::from_bits(scalar, *bits).bits() == *bits;
                let bits =
                    self.tokens.keyword(|text| hex(text).filter(fits), "hexadecimal bits")?;
                self.tokens.expect(")")?;
                Literal::from_bits(scalar, bits)
            }
            _ => self.tokens.keyword(|text| text.parse::<bool>().ok(), "a value")?.into(),
        };
        Ok(self.module.constants.scalar(literal))
    }

    fn literal(&mut self, implied: Option<Scalar>) -> Parsed<Literal> {
        let text = self.tokens.peek_text();
        let candidates = Scalar::ALL.iter().filter(|&&scalar| {
            // An `f` at the end of a hexadecimal number is a digit.
            scalar.is_integer() || scalar.is_float() && !text.contains("0x")
        });
        let suffixed = candidates.copied().find_map(|scalar| {
            let digits = text.strip_suffix(suffix(scalar)).or(text.strip_suffix(scalar.name()))?;
            Some((scalar, digits))
        });
        let Some((scalar, digits)) = suffixed.or(implied.map(|scalar| (scalar, text))) else {
            return Err(self
                .tokens
                .unexpected("a number with its type, such as `1u`, `1i` or `1f`"));
        };
        let span = self.tokens.advance().span;
        number(scalar, digits).ok_or_else(|| {
            self.tokens.error(span, Kind::BadNumber { number: text.into(), ty: scalar })
        })
    }
}

/// The value of `digits`, if `scalar` can hold it.
fn number(scalar: Scalar, digits: &str) -> Option<Literal> {
    if scalar.is_integer() {
        let value = match digits.strip_prefix("0x") {
            Some(hex) => i128::from_str_radix(hex, 16).ok()?,
            None => digits.parse().ok()?,
        };
        return Some(Literal::from_bits(scalar, value as u64)).filter(|n| n.to_int() == value);
    }
    let literal = match scalar {
        Scalar::Bool => return None,
        Scalar::F32 => digits.parse::<f32>().ok()?.into(),
        _ => Literal::from_float(scalar, digits.parse().ok()?),
    };
    literal.to_float().is_finite().then_some(literal)
}
