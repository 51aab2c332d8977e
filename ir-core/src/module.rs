//! A module and its declarations.

use std::sync::Arc;

use crate::{
    BindingPoint, Body, Const, Constants, Id, Interlock, Io, Literal, Name, Pointer, SourceMap,
    Span, Stage, Table, Type, Types, Value,
};

/// Names a [`Function`] of a module.
pub type FunctionId = Id<Function>;
/// Names a [`Global`] of a module.
pub type GlobalId = Id<Global>;
/// Names an [`Override`] of a module.
pub type OverrideId = Id<Override>;

/// A whole shader program. Ids from a module hold in its clones too.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Its types.
    pub types: Types,
    /// Its constants.
    pub constants: Constants,
    /// The constants that a pipeline may set.
    pub overrides: Table<Override>,
    /// Its variables outside functions.
    pub globals: Table<Global>,
    /// Its functions, in any order. None calls itself, even through others.
    pub functions: Table<Function>,
    /// The formats of its [`Op::Printf`](crate::Op::Printf) instructions.
    pub strings: Table<Name>,
    /// The text that its spans refer to, where line information is wanted.
    pub source: Option<Arc<SourceMap>>,
    /// Whether its barriers and atomics follow the Vulkan memory model. Only the SPIR-V dialect
    /// sets this.
    pub vulkan_memory_model: bool,
    /// Whether overrides must give each buffer a multiple of 4 bytes, as in WGSL without `f16`.
    /// Otherwise a multiple of 2 will do.
    pub word_sized_buffers: bool,
}

impl Module {
    /// An empty module.
    pub fn new() -> Self {
        Self::default()
    }

    /// The type of an operand in `body`.
    #[inline(always)]
    pub fn type_of(&self, body: &Body, value: Value) -> Type {
        if let Some(inst) = value.as_inst() {
            body.ty(inst)
        } else if let Some(global) = value.as_global() {
            self.globals[global].ty
        } else {
            value.as_const().map_or(Type::U32, |constant| self.constants.ty(constant))
        }
    }

    /// The value of an operand that is a scalar constant.
    #[inline]
    pub fn as_literal(&self, value: Value) -> Option<Literal> {
        self.constants.as_literal(value.as_const()?)
    }

    /// The value of an operand that is a constant integer from 0 to `u32::MAX`.
    #[inline(always)]
    pub fn as_index(&self, value: Value) -> Option<u32> {
        self.constants.as_index(value.as_const()?)
    }

    /// The zero of a type, if the type has values that can be written down.
    pub fn zero(&mut self, ty: Type) -> Option<Const> {
        self.constants.zero(&self.types, ty)
    }

    /// The address space, stored type and access of a global.
    ///
    /// # Panics
    /// If the global's type is not a pointer, which validation rules out.
    #[inline(always)]
    pub fn pointer_of(&self, global: &Global) -> Pointer {
        self.types.as_pointer(global.ty).expect("a global's type is a pointer")
    }

    /// Passes the type of every global, parameter, result and instruction through `map`.
    pub fn map_types(&mut self, mut map: impl FnMut(&mut Types, Type) -> Type) {
        let mut map = |ty: Type| if ty.is_numeric() { ty } else { map(&mut self.types, ty) };
        for (_, global) in self.globals.iter_mut() {
            global.ty = map(global.ty);
        }
        for (_, function) in self.functions.iter_mut() {
            function.result = map(function.result);
            function.params.iter_mut().for_each(|param| param.ty = map(param.ty));
            function.body.map_types(&mut map);
        }
    }

    /// The functions that a pipeline can start.
    #[inline]
    pub fn entry_points(&self) -> impl Iterator<Item = (FunctionId, &Function, &EntryPoint)> {
        self.functions
            .iter()
            .filter_map(|(id, function)| Some((id, function, function.entry_point.as_ref()?)))
    }
}

/// A scalar constant that a pipeline may set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Override {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// Its `@id`.
    pub id: Option<u16>,
    /// Its value where the pipeline gives none. It may depend on other overrides.
    pub default: Option<Const>,
    /// Where it was declared.
    pub span: Span,
}

/// A variable outside functions. As an operand it is a pointer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// Its name.
    pub name: Name,
    /// The type of the pointer to it, which holds its address space and access.
    pub ty: Type,
    /// The first value of a private variable, which is otherwise zero. Workgroup variables have one
    /// only in the SPIR-V dialect, where the device zeroes them.
    pub initializer: Option<Const>,
    /// Where a resource is bound.
    pub binding: Option<BindingPoint>,
    /// Which attachment an input attachment reads.
    pub input_attachment_index: Option<u32>,
    /// What an input or output of the SPIR-V dialect connects to.
    pub io: Io,
    /// Where it was declared.
    pub span: Span,
}

impl Global {
    /// A variable with no initializer and no attributes. `ty` is the pointer to it.
    pub fn new(name: impl Into<Name>, ty: Type) -> Self {
        Self {
            name: name.into(),
            ty,
            initializer: None,
            binding: None,
            input_attachment_index: None,
            io: Io::default(),
            span: Span::NONE,
        }
    }
}

/// A function.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name. Those of entry points are unique in the module.
    pub name: Name,
    /// Its parameters, which match those of its body's entry block.
    pub params: Vec<Param>,
    /// The type that it returns.
    pub result: Type,
    /// What an entry point's result connects to.
    pub result_io: Io,
    /// How a pipeline starts it, if one can.
    pub entry_point: Option<EntryPoint>,
    /// Its code.
    pub body: Body,
    /// Where it was declared.
    pub span: Span,
}

impl Function {
    /// A function with no parameters and an empty body.
    pub fn new(name: impl Into<Name>, result: Type) -> Self {
        Self {
            name: name.into(),
            params: Vec::new(),
            result,
            result_io: Io::default(),
            entry_point: None,
            body: Body::new(),
            span: Span::NONE,
        }
    }

    /// Adds a parameter, and gives its value inside the function.
    pub fn add_param(&mut self, param: Param) -> Value {
        let value = self.body.add_param(Body::ENTRY, param.ty);
        self.params.push(param);
        value
    }

    /// The stage of an entry point.
    #[inline]
    pub fn stage(&self) -> Option<Stage> {
        self.entry_point.as_ref().map(|entry| entry.stage)
    }
}

/// A parameter of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// What an entry point's parameter connects to.
    pub io: Io,
}

impl Param {
    /// A parameter that connects to nothing.
    pub fn new(name: impl Into<Name>, ty: Type) -> Self {
        Self { name: name.into(), ty, io: Io::default() }
    }
}

/// How a pipeline starts a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    /// Its stage.
    pub stage: Stage,
    /// The size of a compute shader's workgroups: integers, perhaps deferred.
    pub workgroup_size: Option<[Const; 3]>,
    /// The subgroup size that a compute shader needs, perhaps deferred.
    pub subgroup_size: Option<Const>,
    /// The kind of a fragment shader's critical section.
    pub interlock: Option<Interlock>,
}

impl EntryPoint {
    /// An entry point with no attributes. A compute shader still needs its workgroup size.
    pub const fn new(stage: Stage) -> Self {
        Self { stage, workgroup_size: None, subgroup_size: None, interlock: None }
    }
}

impl From<Stage> for EntryPoint {
    fn from(stage: Stage) -> Self {
        Self::new(stage)
    }
}
