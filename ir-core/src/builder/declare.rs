//! Declaring variables, functions and entry points.

use super::{Builder, Operand, Operands};
use crate::{
    Access, AddressSpace, BindingPoint, Body, BuiltinValue, Const, EntryPoint, Function,
    FunctionId, Global, GlobalId, Io, Literal, Member, Module, Name, Op, OpKind, OpSet, Override,
    Param, Span, Stage, Type, Value,
};

/// Declaring. For what these leave out, change the [`Global`], [`Override`] or [`Function`].
impl Module {
    /// Adds a variable that is not bound: a private, workgroup or immediate one.
    pub fn variable(&mut self, name: impl Into<Name>, space: AddressSpace, ty: Type) -> GlobalId {
        let pointer = self.types.pointer(space, ty, space.default_access());
        self.globals.add(Global::new(name, pointer))
    }

    /// Adds a storage buffer at `(group, binding)`.
    pub fn storage(
        &mut self,
        name: impl Into<Name>,
        at: (u32, u32),
        ty: Type,
        access: Access,
    ) -> GlobalId {
        let pointer = self.types.pointer(AddressSpace::Storage, ty, access);
        self.resource(name.into(), at, pointer)
    }

    /// Adds a uniform buffer at `(group, binding)`.
    pub fn uniform(&mut self, name: impl Into<Name>, at: (u32, u32), ty: Type) -> GlobalId {
        let pointer = self.types.pointer(AddressSpace::Uniform, ty, Access::Read);
        self.resource(name.into(), at, pointer)
    }

    /// Adds a texture, a sampler or an array of them at `(group, binding)`.
    pub fn handle(&mut self, name: impl Into<Name>, at: (u32, u32), ty: Type) -> GlobalId {
        let pointer = self.types.pointer(AddressSpace::Handle, ty, Access::Read);
        self.resource(name.into(), at, pointer)
    }

    fn resource(&mut self, name: Name, (group, binding): (u32, u32), pointer: Type) -> GlobalId {
        let binding = Some(BindingPoint { group, binding });
        self.globals.add(Global { binding, ..Global::new(name, pointer) })
    }

    /// Adds an override with an `@id` and a default, and gives the constant that stands for it.
    pub fn overridable(
        &mut self,
        name: impl Into<Name>,
        id: u16,
        default: impl Into<Literal>,
    ) -> Const {
        let default = self.constants.scalar(default);
        let (name, ty) = (name.into(), self.constants.ty(default));
        let item = Override { name, ty, id: Some(id), default: Some(default), span: Span::NONE };
        self.constants.of_override(ty, self.overrides.add(item))
    }

    /// Adds a function. It returns what its first [`Builder::ret`] does, or else nothing.
    pub fn function(
        &mut self,
        name: impl Into<Name>,
        build: impl FnOnce(&mut Builder<'_>),
    ) -> FunctionId {
        let id = self.functions.add(Function::new(name, Type::VOID));
        self.edit(id, |b| {
            build(b);
            let mut returns = b.body.matching(OpSet::of(&[OpKind::Return]));
            let result = returns.find_map(|inst| Some(b.ty(*b.body.operands(inst).first()?)));
            drop(returns);
            b.module.functions[id].result = result.unwrap_or(Type::VOID);
            if !b.body.is_terminated(Body::ENTRY) {
                let is_unreachable = result.is_some() && b.ends_in_dead_end();
                b.terminate(if is_unreachable { Op::Unreachable } else { Op::Return }, &[]);
            }
        });
        id
    }

    /// Adds a compute shader.
    pub fn compute(
        &mut self,
        name: impl Into<Name>,
        workgroup_size: [u32; 3],
        build: impl FnOnce(&mut Builder<'_>),
    ) -> FunctionId {
        let workgroup_size = Some(workgroup_size.map(|extent| self.constants.scalar(extent)));
        self.entry_point(
            name,
            EntryPoint { workgroup_size, ..EntryPoint::new(Stage::Compute) },
            build,
        )
    }

    /// Adds a shader of any stage.
    pub fn entry_point(
        &mut self,
        name: impl Into<Name>,
        entry_point: impl Into<EntryPoint>,
        build: impl FnOnce(&mut Builder<'_>),
    ) -> FunctionId {
        let id = self.function(name, build);
        self.functions[id].entry_point = Some(entry_point.into());
        id
    }
}

/// The signature of the function that is being built.
impl Builder<'_> {
    /// Adds a parameter.
    pub fn param(&mut self, name: impl Into<Name>, ty: Type) -> Value {
        self.input(name, ty, Io::default())
    }

    /// Adds an input of an entry point.
    pub fn input(&mut self, name: impl Into<Name>, ty: Type, io: Io) -> Value {
        self.module.functions[self.function].params.push(Param { name: name.into(), ty, io });
        self.body.add_param(Body::ENTRY, ty)
    }

    /// A built-in input of an entry point, which is added unless it is a parameter already.
    pub fn builtin_input(&mut self, builtin: BuiltinValue) -> Value {
        let params = &self.module.functions[self.function].params;
        match params.iter().position(|param| param.io.builtin == Some(builtin)) {
            Some(index) => self.body.params(Body::ENTRY)[index],
            None => self.input(builtin.name(), builtin.ty(), Io::builtin(builtin)),
        }
    }

    /// Returns the only output of an entry point.
    pub fn ret_output(&mut self, io: Io, value: impl Operand) {
        self.module.functions[self.function].result_io = io;
        self.ret(value);
    }

    /// Returns the named outputs of an entry point, in a struct that the first call makes.
    pub fn ret_outputs(&mut self, outputs: &[(&str, Io, Value)]) {
        let values: Operands = outputs.iter().map(|&(.., value)| self.read(value)).collect();
        if self.module.functions[self.function].result == Type::VOID {
            let members = outputs.iter().zip(&values);
            let members = members
                .map(|(&(name, io, _), &value)| Member { io, ..Member::new(name, self.ty(value)) });
            let ty = self.module.types.structure("Outputs", members.collect());
            self.module.functions[self.function].result = ty.unwrap_or(Type::VOID);
        }
        let outputs = self.construct(self.module.functions[self.function].result, &values);
        self.ret(outputs);
    }
}
