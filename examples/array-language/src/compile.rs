//! The front end: one pass from text to IR.
//!
//! ```text
//! sum     = product (("+" | "-") product)*
//! product = factor (("*" | "/") factor)*
//! factor  = number | "-" factor | "(" sum ")" | array ("[" integer "]")? | function "(" sum,* ")"
//! ```
//!
//! The arrays are `x` and `y`, and `x[-1]` is the element before the current one; the ends wrap
//! around. The functions are WGSL's. Type errors are left to the IR's validator.

use anyhow::{Context, Result, bail, ensure};
use sinopia_ir_core::{
    Access, BinaryOp, Builder, Builtin, BuiltinValue, Expression, GlobalId, Length, Module, Scalar,
    SourceMap, Span, Type, Value,
};
use sinopia_ir_validate::{Capabilities, validate};

/// The elements that one workgroup computes.
pub const WORKGROUP_SIZE: u32 = 64;

/// The operators, from the loosest to the tightest.
const LEVELS: [[(&str, BinaryOp); 2]; 2] = [
    [("+", BinaryOp::Add), ("-", BinaryOp::Subtract)],
    [("*", BinaryOp::Multiply), ("/", BinaryOp::Divide)],
];

/// A kernel that reads `x` and `y` from bindings 0 and 1, and writes to binding 2.
pub fn compile(text: &str) -> Result<Module> {
    let mut module = Module::new();
    module.source = Some(SourceMap::new("expression", text).into());
    let floats = module.types.array(Type::F32, Length::Runtime)?;
    let x = module.storage("x", (0, 0), floats, Access::Read);
    let y = module.storage("y", (0, 1), floats, Access::Read);
    let out = module.storage("out", (0, 2), floats, Access::ReadWrite);

    let mut parsed = Ok(());
    module.compute("main", [WORKGROUP_SIZE, 1, 1], |b| {
        let id = b.builtin_input(BuiltinValue::GlobalInvocationId);
        let index = b.named("index", id.field("x"));
        let length = b.named("length", Builtin::ArrayLength.of((out,)));
        b.if_(index.less(length), |b| {
            let mut parser = Parser { text, rest: text, arrays: [x, y], index, length };
            parsed = parser.whole(b).map(|value| b.assign(out.at(index), value));
        });
    });
    parsed?;
    validate(&module, Capabilities::empty())?;
    Ok(module)
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    arrays: [GlobalId; 2],
    index: Value,
    length: Value,
}

impl<'a> Parser<'a> {
    fn whole(&mut self, b: &mut Builder<'_>) -> Result<Value> {
        let value = self.binary(b, 0)?;
        ensure!(self.rest.trim().is_empty(), "expected an operator at byte {}", self.offset());
        Ok(value)
    }

    fn binary(&mut self, b: &mut Builder<'_>, level: usize) -> Result<Value> {
        let Some(operators) = LEVELS.get(level) else { return self.factor(b) };
        let start = self.offset();
        let mut left = self.binary(b, level + 1)?;
        while let Some(&(_, op)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            let right = self.binary(b, level + 1)?;
            left = b.spanned(Span::new(start, self.offset()), |b| b.binary(op, left, right));
        }
        Ok(left)
    }

    fn factor(&mut self, b: &mut Builder<'_>) -> Result<Value> {
        if self.eat("-") {
            let value = self.factor(b)?;
            return Ok(b.value(-value));
        }
        if self.eat("(") {
            let value = self.binary(b, 0)?;
            return self.expect(")").map(|()| value);
        }
        let start = self.offset();
        match self.word() {
            "x" => self.element(b, self.arrays[0]),
            "y" => self.element(b, self.arrays[1]),
            word if let Some(function) = Builtin::from_name(word) => self.call(b, function, start),
            word if let Ok(number) = word.parse::<f32>() => Ok(b.value(number)),
            _ => bail!("expected a number, an array or a function at byte {start}"),
        }
    }

    fn element(&mut self, b: &mut Builder<'_>, array: GlobalId) -> Result<Value> {
        if !self.eat("[") {
            return Ok(b.read(array.at(self.index)));
        }
        let sign = if self.eat("-") { -1 } else { 1 };
        let shift =
            sign * self.word().parse::<i32>().context("expected a whole number after `[`")?;
        self.expect("]")?;
        let length = b.value(self.length.to(Scalar::I32));
        Ok(b.read(array.at((self.index.to(Scalar::I32) + shift % length + length) % length)))
    }

    fn call(&mut self, b: &mut Builder<'_>, function: Builtin, start: u32) -> Result<Value> {
        self.expect("(")?;
        let mut arguments = vec![self.binary(b, 0)?];
        while self.eat(",") {
            arguments.push(self.binary(b, 0)?);
        }
        self.expect(")")?;
        Ok(b.spanned(Span::new(start, self.offset()), |b| b.builtin(function, &arguments)))
    }

    /// Where the next token starts.
    fn offset(&self) -> u32 {
        (self.text.len() - self.rest.trim_start().len()) as u32
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        self.rest = rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '.');
        &rest[..rest.len() - self.rest.len()]
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        ensure!(self.eat(symbol), "expected `{symbol}` at byte {}", self.offset());
        Ok(())
    }
}
