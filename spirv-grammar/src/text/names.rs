//! Friendly names for ids: from `OpName`, built-ins, and what types and constants are.

use rustc_hash::FxHashMap;

use super::definitions::Definitions;
use super::number::NumberType;
use crate::limits::MAX_NAME_BYTES;
use crate::{
    AccessQualifier, BuiltIn, Decoration, FPEncoding, Instruction, Op, StorageClass, string_bytes,
};

/// Each id's name. Names are unique and never all digits, so they cannot clash with plain ids.
#[derive(Default)]
pub(super) struct Names {
    by_id: FxHashMap<u32, Box<str>>,
    /// Each name in use, with the next suffix to try for it.
    taken: FxHashMap<Box<str>, u32>,
}

impl Names {
    /// Appends the name of an id, or else its number.
    pub fn write(&self, id: u32, out: &mut String) {
        match self.by_id.get(&id) {
            Some(name) => out.push_str(name),
            None => out.push_str(itoa::Buffer::new().format(id)),
        }
    }

    /// Takes a name from one instruction, if it suggests one. The first name for an id stays.
    pub fn observe(&mut self, instruction: Instruction, definitions: &Definitions) {
        match (instruction.op(), &instruction.words()[1..]) {
            (Op::Name, &[id, ref name @ ..]) => self.assign(id, &string_bytes(name)),
            (Op::Decorate, &[id, decoration, value])
                if Decoration(decoration) == Decoration::BuiltIn =>
            {
                self.assign(id, built_in_name(BuiltIn(value)).as_bytes());
            }
            _ => {
                if let Some(name) = self.describe(instruction, definitions)
                    && let Some(id) = instruction.result()
                {
                    self.assign(id, name.as_bytes());
                }
            }
        }
    }

    fn describe(&self, instruction: Instruction, definitions: &Definitions) -> Option<String> {
        let name = |id| {
            let mut name = String::new();
            self.write(id, &mut name);
            name
        };
        Some(match (instruction.op(), &instruction.words()[1..]) {
            (Op::TypeVoid, _) => "void".into(),
            (Op::TypeBool, _) => "bool".into(),
            (Op::TypeInt | Op::TypeFloat, &[id, ..]) => {
                number_type_name(definitions.number_type(id)?)
            }
            (Op::TypeVector, &[_, component, count]) => format!("v{count}{}", name(component)),
            (Op::TypeMatrix, &[_, column, count]) => format!("mat{count}{}", name(column)),
            (Op::TypeArray, &[_, element, length]) => {
                format!("_arr_{}_{}", name(element), name(length))
            }
            (Op::TypeRuntimeArray, &[_, element]) => format!("_runtimearr_{}", name(element)),
            (Op::TypeStruct, &[id, ..]) => format!("_struct_{id}"),
            (Op::TypePointer, &[_, class, pointee]) => {
                format!("_ptr_{}_{}", StorageClass(class), name(pointee))
            }
            (Op::TypeUntypedPointerKHR, &[_, class]) => format!("_ptr_{}", StorageClass(class)),
            (Op::TypePipe, &[_, access]) => format!("Pipe{}", AccessQualifier(access)),
            (Op::TypeOpaque, [_, text @ ..]) => format!("Opaque_{}", crate::string(text)),
            (
                op @ (Op::TypeEvent
                | Op::TypeDeviceEvent
                | Op::TypeReserveId
                | Op::TypeQueue
                | Op::TypePipeStorage
                | Op::TypeNamedBarrier),
                _,
            ) => op.name()["OpType".len()..].into(),
            (Op::ConstantTrue, _) => "true".into(),
            (Op::ConstantFalse, _) => "false".into(),
            (Op::Constant, &[ty, _, ref value @ ..]) => {
                let mut text = name(ty) + "_";
                definitions.number_type(ty)?.write(value, &mut text)?;
                text.replace('-', "n")
            }
            _ => return None,
        })
    }

    fn assign(&mut self, id: u32, suggestion: &[u8]) {
        if self.by_id.contains_key(&id) {
            return;
        }
        let letter = |&byte: &u8| if byte.is_ascii_alphanumeric() { char::from(byte) } else { '_' };
        let mut name: String = suggestion.iter().take(MAX_NAME_BYTES).map(letter).collect();
        if name.is_empty() || name.starts_with(|c: char| c.is_ascii_digit()) {
            name.insert(0, '_');
        }
        let stem = name.len();
        while self.taken.contains_key(name.as_str()) {
            name.truncate(stem);
            let suffix = self.taken.get_mut(name.as_str()).expect("the stem was found taken first");
            name.push('_');
            name.push_str(itoa::Buffer::new().format(*suffix));
            *suffix += 1;
        }
        self.taken.insert(name.as_str().into(), 0);
        self.by_id.insert(id, name.into());
    }
}

fn number_type_name(ty: NumberType) -> String {
    match ty {
        NumberType::Int { width, signed } => {
            let prefix = if signed { "" } else { "u" };
            match width {
                8 => format!("{prefix}char"),
                16 => format!("{prefix}short"),
                32 => format!("{prefix}int"),
                64 => format!("{prefix}long"),
                _ => format!("{}{width}", if signed { "i" } else { "u" }),
            }
        }
        NumberType::Float { width, encoding } => match (width, encoding) {
            (16, None) => "half",
            (32, None) => "float",
            (64, None) => "double",
            (_, Some(FPEncoding::BFloat16KHR)) => "bfloat16",
            (_, Some(FPEncoding::Float8E4M3EXT)) => "fp8e4m3",
            (_, Some(FPEncoding::Float8E5M2EXT)) => "fp8e5m2",
            (_, Some(FPEncoding::Float6E2M3EXT)) => "fp6e2m3",
            (_, Some(FPEncoding::Float6E3M2EXT)) => "fp6e3m2",
            (_, Some(FPEncoding::Float4E2M1EXT)) => "fp4e2m1",
            (_, Some(FPEncoding::Float8UnsignedE8M0EXT)) => "fp8e8m0",
            (_, Some(FPEncoding::MXInt8EXT)) => "mxint8",
            _ => return format!("fp{width}"),
        }
        .into(),
    }
}

/// The built-ins of core GLSL go by their GLSL names.
fn built_in_name(built_in: BuiltIn) -> String {
    let name = built_in.to_string();
    if built_in.0 <= BuiltIn::LocalInvocationIndex.0
        || matches!(built_in, BuiltIn::VertexIndex | BuiltIn::InstanceIndex)
    {
        format!("gl_{}", name.replace("Id", "ID").replace("Workgroup", "WorkGroup"))
    } else {
        name
    }
}
