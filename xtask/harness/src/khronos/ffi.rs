//! Calls into the C interface of SPIRV-Tools, as `libspirv.h` declares it.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::{ptr, slice};

use anyhow::{Context as _, Result, bail, ensure};

use super::{Rejection, SpirvTools};

type Handle = *mut c_void;

/// The shape that `spv_const_binary_t`, `spv_binary_t` and `spv_text_t` share.
#[repr(C)]
struct RawSlice<T> {
    data: *const T,
    len: usize,
}

#[repr(C)]
struct RawDiagnostic {
    line: usize,
    column: usize,
    index: usize,
    message: *const c_char,
    is_text_source: bool,
}

const PRESERVE_NUMERIC_IDS: u32 = 1 << 1;
const INDENT: u32 = 1 << 3;
const FRIENDLY_NAMES: u32 = 1 << 6;

/// Flags without a value, each with the name of its setter after `spvValidatorOptionsSet`.
const SWITCHES: [(&str, &str); 11] = [
    ("--relax-logical-pointer", "RelaxLogicalPointer"),
    ("--relax-block-layout", "RelaxBlockLayout"),
    ("--uniform-buffer-standard-layout", "UniformBufferStandardLayout"),
    ("--scalar-block-layout", "ScalarBlockLayout"),
    ("--workgroup-scalar-block-layout", "WorkgroupScalarBlockLayout"),
    ("--skip-block-layout", "SkipBlockLayout"),
    ("--relax-struct-store", "RelaxStoreStruct"),
    ("--allow-localsizeid", "AllowLocalSizeId"),
    ("--allow-offset-texture-operand", "AllowOffsetTextureOperand"),
    ("--allow-vulkan-32-bit-bitwise", "AllowVulkan32BitBitwise"),
    ("--before-hlsl-legalization", "BeforeHlslLegalization"),
];

/// Flags that take `SIZE:ALIGN`, with their setters.
const DESCRIPTOR_LAYOUTS: [(&str, &str); 4] = [
    ("--buffer-descriptor-layout", "BufferDescriptorLayout"),
    ("--image-descriptor-layout", "ImageDescriptorLayout"),
    ("--sampler-descriptor-layout", "SamplerDescriptorLayout"),
    ("--tensor-descriptor-layout", "TensorDescriptorLayout"),
];

/// Flags that take a number, in the order of `spv_validator_limit`.
const LIMITS: [&str; 9] = [
    "--max-struct-members",
    "--max-struct-depth",
    "--max-local-variables",
    "--max-global-variables",
    "--max-switch-branches",
    "--max-function-args",
    "--max-control-flow-nesting-depth",
    "--max-access-chain-indexes",
    "--max-id-bound",
];

/// Looks a function up by name and calls it. Each argument is written with its C type.
macro_rules! call {
    ($tools:expr, $name:expr, ($($value:expr => $ty:ty),*) -> $result:ty) => {
        $tools
            .library
            .get::<unsafe extern "C" fn($($ty),*) -> $result>($name.as_bytes())
            .unwrap_or_else(|error| panic!("SPIRV-Tools lacks {}: {error}", $name))($($value),*)
    };
}

impl SpirvTools {
    pub(super) fn open(path: &Path) -> Result<Self> {
        // SAFETY: the library's initialisers only set up its own tables.
        Ok(Self { library: unsafe { libloading::Library::new(path) }? })
    }

    /// The release, such as `v2026.4`.
    pub fn version(&self) -> String {
        // SAFETY: the function returns a static C string.
        let text =
            unsafe { CStr::from_ptr(call!(self, "spvSoftwareVersionString", () -> *const c_char)) };
        text.to_string_lossy().into_owned()
    }

    /// A validator for this environment and these `spirv-val` flags, with friendly names off.
    pub fn validator<S: AsRef<str>>(
        &self,
        environment: &str,
        flags: &[S],
    ) -> Result<Validator<'_>> {
        let context = Context::new(self, environment)?;
        // SAFETY: the function takes nothing, and `Validator` destroys what it returns.
        let options = unsafe { call!(self, "spvValidatorOptionsCreate", () -> Handle) };
        let mut validator = Validator { context, options };
        validator.set_switch("FriendlyNames", false);
        let mut flags = flags.iter().map(AsRef::as_ref);
        while let Some(flag) = flags.next() {
            validator.apply(flag, &mut flags)?;
        }
        Ok(validator)
    }

    /// Assembles text as `spirv-as --preserve-numeric-ids` does.
    pub fn assemble(&self, text: &str, environment: &str) -> Result<Vec<u32>> {
        let context = Context::new(self, environment)?;
        let (mut binary, mut diagnostic) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the text outlives the call, and the binary is copied before it is destroyed.
        unsafe {
            let status = call!(self, "spvTextToBinaryWithOptions", (
                context.handle => Handle,
                text.as_ptr() => *const u8,
                text.len() => usize,
                PRESERVE_NUMERIC_IDS => u32,
                &raw mut binary => *mut *mut RawSlice<u32>,
                &raw mut diagnostic => *mut *mut RawDiagnostic
            ) -> c_int);
            self.outcome(status, diagnostic)?;
            let words = slice::from_raw_parts((*binary).data, (*binary).len).to_vec();
            call!(self, "spvBinaryDestroy", (binary => *mut RawSlice<u32>) -> ());
            Ok(words)
        }
    }

    /// Disassembles a module as `spirv-dis` does, with friendly names or with `--raw-id`.
    pub fn disassemble(&self, words: &[u32], friendly_names: bool) -> Result<String> {
        let context = Context::new(self, "spv1.6")?;
        let options = INDENT | if friendly_names { FRIENDLY_NAMES } else { 0 };
        let (mut text, mut diagnostic) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the words outlive the call, and the text is copied before it is destroyed.
        unsafe {
            let status = call!(self, "spvBinaryToText", (
                context.handle => Handle,
                words.as_ptr() => *const u32,
                words.len() => usize,
                options => u32,
                &raw mut text => *mut *mut RawSlice<u8>,
                &raw mut diagnostic => *mut *mut RawDiagnostic
            ) -> c_int);
            self.outcome(status, diagnostic)?;
            let bytes = slice::from_raw_parts((*text).data, (*text).len);
            let copy = String::from_utf8_lossy(bytes).into_owned();
            call!(self, "spvTextDestroy", (text => *mut RawSlice<u8>) -> ());
            Ok(copy)
        }
    }

    /// Turns a call's status into a result, and destroys its diagnostic.
    ///
    /// # Safety
    ///
    /// `diagnostic` is null or was just returned by the library.
    unsafe fn outcome(
        &self,
        status: c_int,
        diagnostic: *mut RawDiagnostic,
    ) -> Result<(), Rejection> {
        let mut rejection = Rejection { message: format!("error {status}"), instruction: None };
        // SAFETY: by the contract above; a diagnostic's message is a C string.
        unsafe {
            if let Some(raw) = diagnostic.as_ref() {
                rejection.message = CStr::from_ptr(raw.message).to_string_lossy().into_owned();
                rejection.instruction = raw.index.checked_sub(1).filter(|_| !raw.is_text_source);
                call!(self, "spvDiagnosticDestroy", (diagnostic => *mut RawDiagnostic) -> ());
            }
        }
        if status == 0 { Ok(()) } else { Err(rejection) }
    }
}

struct Context<'a> {
    tools: &'a SpirvTools,
    handle: Handle,
}

impl<'a> Context<'a> {
    fn new(tools: &'a SpirvTools, environment: &str) -> Result<Self> {
        let (name, mut code) = (CString::new(environment)?, 0);
        // SAFETY: the name is a C string, and the code that it yields is one of the library's own.
        let handle = unsafe {
            let known = call!(tools, "spvParseTargetEnv", (
                name.as_ptr() => *const c_char,
                &raw mut code => *mut c_int
            ) -> bool);
            ensure!(known, "SPIRV-Tools does not know the environment {environment}");
            call!(tools, "spvContextCreate", (code => c_int) -> Handle)
        };
        Ok(Self { tools, handle })
    }
}

impl Drop for Context<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and this is its only owner.
        unsafe { call!(self.tools, "spvContextDestroy", (self.handle => Handle) -> ()) }
    }
}

/// The Khronos validator, set up for one environment and one set of flags.
pub struct Validator<'a> {
    context: Context<'a>,
    options: Handle,
}

// SAFETY: once built, the context and the options are only passed as pointers to const.
unsafe impl Send for Validator<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Validator<'_> {}

impl Validator<'_> {
    /// Gives the validator's verdict, with its first finding.
    pub fn validate(&self, words: &[u32]) -> Result<(), Rejection> {
        let tools = self.context.tools;
        let binary = RawSlice { data: words.as_ptr(), len: words.len() };
        let mut diagnostic = ptr::null_mut();
        // SAFETY: both handles are live, and the words outlive the call.
        unsafe {
            let status = call!(tools, "spvValidateWithOptions", (
                self.context.handle => Handle,
                self.options => Handle,
                &raw const binary => *const RawSlice<u32>,
                &raw mut diagnostic => *mut *mut RawDiagnostic
            ) -> c_int);
            tools.outcome(status, diagnostic)
        }
    }

    fn apply<'f>(&mut self, flag: &str, rest: &mut impl Iterator<Item = &'f str>) -> Result<()> {
        let setter_in = |table: &[(&str, &'static str)]| {
            table.iter().find(|(name, _)| *name == flag).map(|&(_, setter)| setter)
        };
        let mut value = || rest.next().with_context(|| format!("{flag} needs a value"));
        if let Some(setter) = setter_in(&SWITCHES) {
            self.set_switch(setter, true);
        } else if let Some(setter) = setter_in(&DESCRIPTOR_LAYOUTS) {
            let (size, align) = value()?.split_once(':').context("expected SIZE:ALIGN")?;
            self.set_pair(setter, size.parse()?, align.parse()?);
        } else if let Some(limit) = LIMITS.iter().position(|name| *name == flag) {
            self.set_pair("UniversalLimit", limit as u32, value()?.parse()?);
        } else {
            bail!("spirv-val has no flag {flag}");
        }
        Ok(())
    }

    fn set_switch(&mut self, setter: &str, on: bool) {
        let name = format!("spvValidatorOptionsSet{setter}");
        // SAFETY: every setter of a switch has this signature.
        unsafe { call!(self.context.tools, name, (self.options => Handle, on => bool) -> ()) }
    }

    fn set_pair(&mut self, setter: &str, first: u32, second: u32) {
        let (tools, name) = (self.context.tools, format!("spvValidatorOptionsSet{setter}"));
        // SAFETY: the setters of limits and of descriptor layouts take two 32-bit values.
        unsafe { call!(tools, name, (self.options => Handle, first => u32, second => u32) -> ()) }
    }
}

impl Drop for Validator<'_> {
    fn drop(&mut self) {
        let tools = self.context.tools;
        // SAFETY: the handle is live, and this is its only owner.
        unsafe { call!(tools, "spvValidatorOptionsDestroy", (self.options => Handle) -> ()) }
    }
}
