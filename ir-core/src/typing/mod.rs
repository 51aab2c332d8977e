//! What each operation takes and yields. The builder, the parser and the validator share these
//! rules, and leave operators and built-in functions to the table in [`builtin`].

mod composite;
mod error;

use smallvec::SmallVec;

pub use self::error::TypingError;
use crate::builtin::{self, Signature};
use crate::{
    Access, AddressSpace, Body, Const, ConstKind, FunctionId, Length, Module, Op, Pointer, Scalar,
    Type, TypeFlags, TypeKind, Value,
};

/// The error is boxed so that success, which is the rule, is returned in registers.
type Typed<T> = Result<T, Box<TypingError>>;

/// The type that `op` yields, where its operands fit it and decide the type.
pub fn result_type(module: &mut Module, body: &Body, op: Op, operands: &[Value]) -> Option<Type> {
    let typer = Typer { module, body, operands };
    if let Op::Unary(_) | Op::Binary(_) | Op::Builtin(_) = op {
        let types = typer.operand_types();
        return Some(builtin::resolve(&mut module.types, op, None, &types, false)?.result);
    }
    match typer.derive(op).ok()? {
        Derived::Type(ty) => Some(ty),
        Derived::Pointer(pointer) => Some(module.types.intern(TypeKind::Pointer(pointer))),
        Derived::Declared => None,
    }
}

/// Checks that `op` takes `operands` and yields `ty`, all of which must exist in the module. Of
/// control instructions and terminators, whose operands depend on their place, it checks only `ty`.
pub fn check(
    module: &Module,
    body: &Body,
    op: Op,
    ty: Type,
    operands: &[Value],
) -> Result<(), Box<TypingError>> {
    let typer = Typer { module, body, operands };
    match typer.derive(op)? {
        Derived::Type(expected) if expected != ty => {
            Err(typer.bad_result(typer.name(expected), ty))
        }
        Derived::Pointer(expected) if module.types.as_pointer(ty) != Some(expected) => {
            let Pointer { space, pointee, access } = expected;
            let pointee = module.types.display(pointee);
            Err(typer.bad_result(format!("`ptr<{space}, {pointee}, {access}>`"), ty))
        }
        Derived::Declared => typer.check_declared(op, ty),
        _ => Ok(()),
    }
}

/// Checks that `operands` are as many as `expected`, and have those types.
pub fn check_operands(
    module: &Module,
    body: &Body,
    operands: &[Value],
    expected: impl Iterator<Item = Type> + Clone,
) -> Result<(), Box<TypingError>> {
    Typer { module, body, operands }.exactly(expected)
}

/// What the operands of an operation say about its result.
enum Derived {
    Type(Type),
    /// A type that the module may not have made yet.
    Pointer(Pointer),
    /// The instruction's own type has a say.
    Declared,
}

struct Typer<'a> {
    module: &'a Module,
    body: &'a Body,
    operands: &'a [Value],
}

/// The rules.
impl Typer<'_> {
    #[inline]
    fn derive(&self, op: Op) -> Typed<Derived> {
        Ok(Derived::Type(match op {
            Op::Access => return self.access(),
            Op::Insert => self.insert()?,
            Op::Load => self.load()?,
            Op::Store => self.store()?,
            Op::Swizzle(swizzle) => self.swizzle(swizzle)?,
            Op::Call(callee) => self.call(callee)?,
            Op::Offset => self.offset()?,
            Op::NonUniform => self.count::<1>().and_then(|_| self.integer(0))?,
            Op::Printf(_) => self.printf()?,
            Op::Mention => self.count::<1>().map(|_| Type::VOID)?,
            Op::Discard | Op::BeginInterlock | Op::EndInterlock => {
                self.count::<0>().map(|_| Type::VOID)?
            }
            Op::Var if !self.operands.is_empty() => {
                let [initial] = self.count()?;
                self.require(self.is_constructible(initial), 0, "a value that can be stored")?;
                return Ok(Derived::Pointer(local_pointer(initial)));
            }
            _ if op.is_terminator() || op.control().is_some() => Type::VOID,
            _ => return Ok(Derived::Declared),
        }))
    }

    fn check_declared(&self, op: Op, ty: Type) -> Typed<()> {
        match op {
            Op::Unary(_) | Op::Binary(_) | Op::Builtin(_) => self.overload(op, ty),
            Op::Construct => self.construct(ty),
            Op::Convert => self.convert(ty),
            Op::Bitcast => self.bitcast(ty),
            Op::Var => match self.module.types.as_pointer(ty) {
                Some(p) if p == local_pointer(p.pointee) && self.is_constructible(p.pointee) => {
                    Ok(())
                }
                _ => Err(self.bad_result("a `function` pointer to a value that can be stored", ty)),
            },
            _ => Ok(()),
        }
    }

    fn load(&self) -> Typed<Type> {
        let [_] = self.count()?;
        let Pointer { space, pointee, access } = self.pointer(0)?;
        if space == AddressSpace::Handle {
            let is_sized = self.module.types.length(pointee) != Some(Length::Runtime);
            self.require(is_sized, 0, "a pointer to a handle of known size")?;
        } else {
            self.require(access.reads(), 0, "a pointer that can be read")?;
            self.require(self.is_constructible(pointee), 0, "a pointer to a loadable value")?;
        }
        Ok(pointee)
    }

    fn store(&self) -> Typed<Type> {
        let [_, _] = self.count()?;
        let Pointer { pointee, access, .. } = self.pointer(0)?;
        self.require(access.writes(), 0, "a pointer that can be written")?;
        self.require(self.is_constructible(pointee), 0, "a pointer to a storable value")?;
        self.expect(1, pointee).map(|()| Type::VOID)
    }

    fn call(&self, callee: FunctionId) -> Typed<Type> {
        let callee = self.module.functions.get(callee).ok_or(TypingError::UnknownCallee)?;
        self.exactly(callee.params.iter().map(|param| param.ty)).map(|()| callee.result)
    }

    fn offset(&self) -> Typed<Type> {
        let [address, _] = self.count()?;
        let pointee = self.module.types.pointee(address);
        let is_sized = !self.module.types.flags(pointee).contains(TypeFlags::RUNTIME_SIZED);
        self.require(
            self.is_address(address) && is_sized,
            0,
            "the device address of a sized type",
        )?;
        self.integer(1).map(|_| address)
    }

    fn printf(&self) -> Typed<Type> {
        for index in 0..self.operands.len() {
            self.require(self.ty(index).columns() == 1, index, "a scalar or a vector")?;
        }
        Ok(Type::VOID)
    }

    fn convert(&self, to: Type) -> Typed<()> {
        let [from] = self.count()?;
        let has_same_shape =
            from.is_numeric() && to.scalar().map(|s| from.with_scalar(s)) == Some(to);
        self.require_with(has_same_shape, 0, || {
            format!("numbers in the shape of {}", self.name(to))
        })
    }

    fn bitcast(&self, to: Type) -> Typed<()> {
        let ([from], types) = (self.count()?, &self.module.types);
        let fits = match (types.as_pointer(from), types.as_pointer(to)) {
            (None, None) => builtin::bitcast_operand(from, to) == Some(from),
            (Some(from), Some(to)) if from.space != AddressSpace::Device => {
                let narrows = match (types.kind(from.pointee), types.kind(to.pointee)) {
                    (TypeKind::Buffer(from), TypeKind::Buffer(to)) => {
                        from.fixed().zip(to.fixed()).is_none_or(|(from, to)| to <= from)
                    }
                    _ => false,
                };
                narrows && (from.space, from.access) == (to.space, to.access)
            }
            _ => [from, to].iter().all(|&ty| ty == Type::U64 || self.is_address(ty)),
        };
        self.require_with(fits, 0, || format!("something with the bits of {}", self.name(to)))
    }

    fn overload(&self, op: Op, ty: Type) -> Typed<()> {
        match builtin::check(&self.module.types, op, &self.operand_types(), ty) {
            Some(signature) if matches!(op, Op::Builtin(_)) => self.constant_arguments(&signature),
            Some(_) => Ok(()),
            None => Err(self.no_overload(op, ty)),
        }
    }

    fn constant_arguments(&self, signature: &Signature) -> Typed<()> {
        for index in (0..self.operands.len()).filter(|&index| signature.must_be_const(index)) {
            let Some(range) = signature.range(index) else { continue };
            let constants = &self.module.constants;
            let component_fits = |constant: Const, component: u8| {
                let part = constants.element(constant, component.into());
                let number = part.and_then(|part| constants.as_literal(part));
                number.is_some_and(|number| range.contains(&(number.to_int() as i64)))
            };
            let fits = self.operands[index].as_const().is_some_and(|constant| {
                (0..self.ty(index).width()).all(|component| component_fits(constant, component))
            });
            let expected = || format!("a constant from {} to {}", range.start(), range.end());
            self.require_with(fits, index, expected)?;
        }
        Ok(())
    }
}

fn local_pointer(pointee: Type) -> Pointer {
    Pointer { space: AddressSpace::Function, pointee, access: Access::ReadWrite }
}

/// The words that the rules are written in.
impl Typer<'_> {
    #[inline]
    fn ty(&self, index: usize) -> Type {
        self.module.type_of(self.body, self.operands[index])
    }

    #[inline]
    fn operand_types(&self) -> SmallVec<[Type; builtin::MAX_ARGUMENTS]> {
        self.operands.iter().map(|&value| self.module.type_of(self.body, value)).collect()
    }

    fn is_constructible(&self, ty: Type) -> bool {
        self.module.types.flags(ty).is_constructible()
    }

    fn is_address(&self, ty: Type) -> bool {
        self.module.types.as_pointer(ty).is_some_and(|p| p.space == AddressSpace::Device)
    }

    /// The types of the operands, if there are `N`.
    #[inline]
    fn count<const N: usize>(&self) -> Typed<[Type; N]> {
        self.has_count(N).map(|()| std::array::from_fn(|index| self.ty(index)))
    }

    #[inline]
    fn has_count(&self, expected: usize) -> Typed<()> {
        let found = self.operands.len();
        if found == expected {
            Ok(())
        } else {
            Err(TypingError::OperandCount { expected, found }.into())
        }
    }

    fn exactly(&self, types: impl Iterator<Item = Type> + Clone) -> Typed<()> {
        self.has_count(types.clone().count())?;
        types.enumerate().try_for_each(|(index, ty)| self.expect(index, ty))
    }

    #[inline]
    fn expect(&self, index: usize, ty: Type) -> Typed<()> {
        self.require_with(self.ty(index) == ty, index, || self.name(ty))
    }

    #[inline]
    fn pointer(&self, index: usize) -> Typed<Pointer> {
        let pointer = self.module.types.as_pointer(self.ty(index));
        pointer.ok_or_else(|| self.bad_operand(index, "a pointer".into()))
    }

    #[inline]
    fn integer(&self, index: usize) -> Typed<Type> {
        let ty = self.ty(index);
        let is_integer = ty.is_scalar() && ty.scalar().is_some_and(Scalar::is_integer);
        self.require(is_integer, index, "an integer").map(|()| ty)
    }

    #[inline]
    fn require(&self, holds: bool, index: usize, expected: &str) -> Typed<()> {
        self.require_with(holds, index, || expected.into())
    }

    #[inline]
    fn require_with(
        &self,
        holds: bool,
        index: usize,
        expected: impl FnOnce() -> String,
    ) -> Typed<()> {
        if holds { Ok(()) } else { Err(self.bad_operand(index, expected())) }
    }
}

/// Errors.
impl Typer<'_> {
    #[cold]
    fn name(&self, ty: Type) -> String {
        format!("`{}`", self.module.types.display(ty))
    }

    #[cold]
    fn bad_operand(&self, index: usize, expected: String) -> Box<TypingError> {
        let constant = self.operands[index].as_const();
        let found = match constant.map(|constant| self.module.constants.kind(constant)) {
            Some(ConstKind::Scalar(number)) if number.scalar().is_integer() => {
                format!("the {} {}", self.name(self.ty(index)), number.to_int())
            }
            _ => self.name(self.ty(index)),
        };
        TypingError::Operand { index, expected, found }.into()
    }

    #[cold]
    fn bad_result(&self, expected: impl Into<String>, found: Type) -> Box<TypingError> {
        TypingError::Result { expected: expected.into(), found: self.name(found) }.into()
    }

    #[cold]
    fn no_overload(&self, op: Op, ty: Type) -> Box<TypingError> {
        let (types, args) = (&self.module.types, self.operand_types());
        match builtin::signature(types, op, &args).map(|signature| signature.result) {
            Some(Type::VOID) => {
                self.bad_result(format!("what `{op}` yields for these operands"), ty)
            }
            Some(result) => self.bad_result(self.name(result), ty),
            None => {
                let names: Vec<_> =
                    args.iter().map(|&arg| types.display(arg).to_string()).collect();
                let nearest = builtin::candidates(types, op, &args).into_iter().next();
                let (operands, nearest) = (names.join(", "), nearest.unwrap_or_default());
                TypingError::NoOverload { op, operands, nearest }.into()
            }
        }
    }
}
