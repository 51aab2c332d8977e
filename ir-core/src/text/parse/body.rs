//! The bodies of functions. Open blocks wait on a stack, so any depth can be read.

use smallvec::SmallVec;

use super::lex::{Token, TokenKind};
use super::{ParseErrorKind as Kind, Parsed, Parser, PendingBody, Scope};
use crate::text::words::{EXITS, LOOP, SWITCH, control_kind, op_from_word};
use crate::{
    Block, Body, Case, Control, LocalIndex, Op, Position, Scalar, Span, Type, Value, typing,
};

type Values = SmallVec<[Value; 4]>;

/// `%label` or `%label: type`
#[derive(Clone, Copy)]
struct Definition {
    label: Token,
    ty: Option<Type>,
}

impl<'a> Parser<'a> {
    pub(super) fn body(&mut self, pending: PendingBody) -> Parsed<()> {
        let body = std::mem::take(&mut self.module.functions[pending.function].body);
        let mut locals = Scope::default();
        for (&label, &value) in pending.params.iter().zip(body.params(Body::ENTRY)) {
            locals.define(&self.tokens, label, value)?;
        }
        self.tokens.position = pending.position;
        let mut reader = BodyReader {
            parser: self,
            body,
            locals,
            block: Body::ENTRY,
            open: Default::default(),
            cases: Vec::new(),
        };
        reader.read()?;
        let body = reader.body;
        self.module.functions[pending.function].body = body;
        Ok(())
    }

    /// For the position of the `{` ahead and of each inside it, how many pairs of braces lie
    /// directly inside. A `switch` must know that before it is made.
    fn count_cases(&mut self) -> Vec<(usize, usize)> {
        let start = self.tokens.position;
        let (mut counts, mut open) = (Vec::<(usize, usize)>::new(), Vec::<usize>::new());
        while counts.is_empty() || !open.is_empty() {
            if self.tokens.is_at("{") {
                if let Some(&outer) = open.last() {
                    counts[outer].1 += 1;
                }
                open.push(counts.len());
                counts.push((self.tokens.position, 0));
            } else if self.tokens.is_at("}") {
                open.pop();
            }
            self.tokens.advance();
        }
        self.tokens.position = start;
        counts
    }

    pub(super) fn local_label(&mut self) -> Parsed<Token> {
        self.tokens.expect_kind(TokenKind::Local, "a name that begins with `%`")
    }

    /// Whether a list of operands, which ends with its line, has another.
    pub(super) fn has_operand(&mut self, is_first: bool) -> bool {
        if is_first { !self.at_line_end() } else { self.tokens.eat(",") }
    }

    fn at_line_end(&self) -> bool {
        self.tokens.peek().starts_line || self.tokens.is_at("}")
    }
}

struct BodyReader<'p, 'a> {
    parser: &'p mut Parser<'a>,
    body: Body,
    locals: Scope<'a, Value>,
    block: Block,
    /// The enclosing control instructions of each kind.
    open: [Vec<Control>; 3],
    /// What [`Parser::count_cases`] gave for the last outermost `switch`.
    cases: Vec<(usize, usize)>,
}

impl BodyReader<'_, '_> {
    fn read(&mut self) -> Parsed<()> {
        self.parser.tokens.expect("{")?;
        loop {
            if !self.parser.tokens.eat("}") {
                self.instruction()?;
            } else if let Some(control) = self.body.owner(self.block) {
                self.leave(control)?;
            } else {
                return Ok(());
            }
        }
    }

    fn definition(&mut self) -> Parsed<Definition> {
        let label = self.parser.local_label()?;
        let ty = self.parser.tokens.eat(":").then(|| self.parser.ty()).transpose()?;
        Ok(Definition { label, ty })
    }

    fn define(&mut self, label: Token, value: Value) -> Parsed<()> {
        let name = self.parser.tokens.name(label)?;
        if let Some(inst) = value.as_inst().filter(|_| !name.is_empty()) {
            self.body.set_name(inst, name);
        }
        self.locals.define(&self.parser.tokens, label, value)
    }

    fn operand(&mut self, implied: Option<Scalar>) -> Parsed<Value> {
        let Parser { tokens, values, .. } = &mut *self.parser;
        let token = tokens.peek();
        match token.kind {
            TokenKind::Local | TokenKind::Global => {
                tokens.advance();
                if token.kind == TokenKind::Local { &self.locals } else { values }
                    .find(tokens, token)
            }
            _ if tokens.eat("#") => {
                let word = |text: &str| text.parse().ok().filter(|&n| n <= Value::MAX_IMMEDIATE);
                tokens.keyword(word, "a number that fits in 30 bits").map(Value::immediate)
            }
            _ => self.parser.constant(implied).map(Value::from),
        }
    }

    fn type_of(&self, value: Value) -> Type {
        self.parser.module.type_of(&self.body, value)
    }

    fn instruction(&mut self) -> Parsed<()> {
        let first = self.parser.tokens.peek();
        let mut results = SmallVec::<[Definition; 2]>::new();
        if first.kind == TokenKind::Local {
            while self.parser.tokens.has_item("=", results.is_empty())? {
                results.push(self.definition()?);
            }
        }
        let control = match self.parser.tokens.peek_text() {
            "if" => self.begin_if(first)?,
            "loop" => self.begin_loop(first)?,
            "switch" => self.begin_switch(first)?,
            _ if results.len() > 1 => {
                return Err(self.parser.tokens.unexpected("`if`, `loop` or `switch`"));
            }
            _ => return self.plain(first, results.pop()),
        };
        for Definition { label, ty } in results {
            // The first exit settles a type that is left out.
            let result = self.body.add_result(control, ty.unwrap_or(Type::VOID));
            self.define(label, result)?;
        }
        let op = self.body.op(self.body.control_inst(control));
        self.open[control_kind(op)].push(control);
        self.parser.tokens.expect("{")?;
        match (op, self.body.blocks(control).next()) {
            (Op::Switch(_), next) => self.next_case(control, next),
            _ => {
                self.block = self.body.block_pair(control)[0];
                Ok(())
            }
        }
    }

    fn plain(&mut self, first: Token, result: Option<Definition>) -> Parsed<()> {
        let (op, operands) = self.operation()?;
        if !self.parser.at_line_end() {
            return Err(self.parser.tokens.unexpected("`,` or the end of the line"));
        }
        let span = self.parser.tokens.span_from(first);
        let ty = (result.and_then(|result| result.ty))
            .or_else(|| typing::result_type(&mut self.parser.module, &self.body, op, &operands))
            .unwrap_or(Type::VOID);
        if result.is_some_and(|result| result.ty.is_none()) && ty == Type::VOID {
            return Err(self.parser.tokens.error(span, Kind::UnknownResultType));
        }
        self.settle_results(op, &operands);
        let inst = self.body.insert(Position::End(self.block), op, ty, &operands, span);
        result.map_or(Ok(()), |result| self.define(result.label, inst.into()))
    }

    /// Gives the results that a jump feeds the types of its operands, where they have none yet.
    fn settle_results(&mut self, op: Op, operands: &[Value]) {
        let target = match op {
            Op::Exit(control) => Some(control),
            Op::BreakIf => self.body.owner(self.block),
            _ => None,
        };
        let results = target.map_or(&[][..], |control| self.body.results(control));
        let fed: Values = results.iter().rev().take(operands.len()).copied().collect();
        for (result, &operand) in fed.into_iter().zip(operands.iter().rev()) {
            if let Some(result) = result.as_inst().filter(|_| self.type_of(result) == Type::VOID) {
                self.body.set_type(result, self.type_of(operand));
            }
        }
    }

    fn operation(&mut self) -> Parsed<(Op, Values)> {
        let (word, mut operands) = (self.parser.tokens.peek_text(), Values::new());
        let op = if let Some(op) = self.parser.tokens.accept(op_from_word) {
            op
        } else if let Some(kind) = EXITS.iter().position(|&exit| exit == word) {
            Op::Exit(self.target(kind)?)
        } else if word == "continue" {
            Op::Continue(self.target(LOOP)?)
        } else if self.parser.tokens.eat("call") {
            return self.call();
        } else if self.parser.tokens.eat("printf") {
            self.printf()?
        } else {
            return Err(self.parser.tokens.unexpected("an operation"));
        };
        while self.parser.has_operand(operands.is_empty() && !matches!(op, Op::Printf(_))) {
            let is_index = matches!((op, operands.len()), (Op::Access, 1..) | (Op::Insert, 2..));
            operands.push(self.operand(is_index.then_some(Scalar::U32))?);
        }
        Ok((op, operands))
    }

    fn target(&mut self, kind: usize) -> Parsed<Control> {
        let tokens = &mut self.parser.tokens;
        let word = tokens.advance();
        let skipped = if tokens.eat("^") { tokens.number()? } else { 0 };
        let target = self.open[kind].iter().rev().nth(skipped).copied();
        target.ok_or_else(|| tokens.error(word.span, Kind::NoTarget(tokens.text(word).into())))
    }

    fn call(&mut self) -> Parsed<(Op, Values)> {
        let Parser { tokens, functions, .. } = &mut *self.parser;
        let label = tokens.expect_kind(TokenKind::Word, "the name of a function")?;
        let (callee, mut arguments) = (functions.find(tokens, label)?, Values::new());
        tokens.expect("(")?;
        while self.parser.tokens.has_item(")", arguments.is_empty())? {
            arguments.push(self.operand(None)?);
        }
        Ok((Op::Call(callee), arguments))
    }

    fn printf(&mut self) -> Parsed<Op> {
        let Parser { tokens, strings, module, .. } = &mut *self.parser;
        if !tokens.peek_text().starts_with('"') {
            return Err(tokens.unexpected("a format in quotes"));
        }
        let token = tokens.advance();
        let entry = strings.entry(tokens.name(token)?);
        Ok(Op::Printf(*entry.or_insert_with_key(|format| module.strings.add(format.clone()))))
    }

    /// Takes `if` or `switch` and its operand.
    fn head(&mut self, first: Token) -> Parsed<(Value, Span)> {
        self.parser.tokens.advance();
        Ok((self.operand(None)?, self.parser.tokens.span_from(first)))
    }

    fn begin_if(&mut self, first: Token) -> Parsed<Control> {
        let (condition, span) = self.head(first)?;
        Ok(self.body.insert_if(Position::End(self.block), condition, span))
    }

    fn begin_switch(&mut self, first: Token) -> Parsed<Control> {
        let (selector, span) = self.head(first)?;
        if self.open[SWITCH].is_empty() && self.parser.tokens.is_at("{") {
            self.cases = self.parser.count_cases();
        }
        let found = self.cases.binary_search_by_key(&self.parser.tokens.position, |brace| brace.0);
        let cases = found.map_or(0, |index| self.cases[index].1);
        Ok(self.body.insert_switch(Position::End(self.block), selector, cases, span))
    }

    fn begin_loop(&mut self, first: Token) -> Parsed<Control> {
        self.parser.tokens.advance();
        let (mut params, mut initial) = (Vec::new(), Values::new());
        if self.parser.tokens.eat("(") {
            while self.parser.tokens.has_item(")", params.is_empty())? {
                let Definition { label, ty } = self.definition()?;
                self.parser.tokens.expect("=")?;
                let value = self.operand(ty.and_then(Type::scalar))?;
                params.push((label, ty.unwrap_or(self.type_of(value))));
                initial.push(value);
            }
        }
        let span = self.parser.tokens.span_from(first);
        let control = self.body.insert_loop(Position::End(self.block), &initial, span);
        for (label, ty) in params {
            let param = self.body.add_param(self.body.block_pair(control)[0], ty);
            self.define(label, param)?;
        }
        Ok(control)
    }

    /// Goes on after the `}` of one of `control`'s blocks.
    fn leave(&mut self, control: Control) -> Parsed<()> {
        let inst = self.body.control_inst(control);
        let mut blocks = self.body.blocks(control);
        let next = blocks.nth(self.block.index() + 1 - blocks.start().index());
        let (word, implied, next) = match (self.body.op(inst), next) {
            (Op::Switch(_), next) => return self.next_case(control, next),
            (Op::If(_), Some(next)) => ("else", Op::Exit(control), next),
            (_, Some(next)) => ("continuing", Op::Repeat, next),
            (_, None) => return self.close(control),
        };
        if !self.parser.tokens.eat(word) {
            self.body.insert(Position::End(next), implied, Type::VOID, &[], self.body.span(inst));
            return self.close(control);
        }
        if implied == Op::Repeat && self.parser.tokens.eat("(") {
            while self.parser.tokens.has_item(")", self.body.params(next).is_empty())? {
                let label = self.parser.local_label()?;
                let param = self.body.add_param(next, self.parser.annotation()?);
                self.define(label, param)?;
            }
        }
        self.block = next;
        self.parser.tokens.expect("{")
    }

    fn next_case(&mut self, control: Control, next: Option<Block>) -> Parsed<()> {
        let Some(block) = next else {
            self.parser.tokens.expect("}")?;
            return self.close(control);
        };
        if self.parser.tokens.peek_text() != "default" {
            self.parser.tokens.expect("case")?;
        }
        let implied = self.type_of(self.body.operand(self.body.control_inst(control), 0)).scalar();
        let (mut selectors, mut is_default) = (Values::new(), false);
        while self.parser.tokens.has_item("{", selectors.is_empty() && !is_default)? {
            if self.parser.tokens.eat("default") {
                is_default = true;
            } else {
                selectors.push(self.operand(implied)?);
            }
        }
        self.body.set_case(block, Case { selectors: &selectors, is_default });
        self.block = block;
        Ok(())
    }

    fn close(&mut self, control: Control) -> Parsed<()> {
        let inst = self.body.control_inst(control);
        if self.body.results(control).iter().any(|&result| self.type_of(result) == Type::VOID) {
            return Err(self.parser.tokens.error(self.body.span(inst), Kind::UnknownResultType));
        }
        self.open[control_kind(self.body.op(inst))].pop();
        self.block = self.body.block_at(Position::Before(inst));
        Ok(())
    }
}
