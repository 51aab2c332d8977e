//! SPIR-V modules that grow in one way each, in assembly. All are valid for Vulkan 1.1.

/// One way in which a module can be large.
pub struct Shape {
    /// What there are many of.
    pub name: &'static str,
    /// A module with this many.
    pub assembly: fn(u32) -> String,
}

/// Every shape.
pub const SHAPES: &[Shape] = &[
    Shape { name: "if-else statements", assembly: selections },
    Shape { name: "loops", assembly: loops },
    Shape { name: "breaks from one loop", assembly: breaks },
    Shape { name: "cases that fall through", assembly: cases },
    Shape { name: "call depth", assembly: call_chain },
    Shape { name: "entry points", assembly: entry_points },
    Shape { name: "block members", assembly: members },
    Shape { name: "nested arrays", assembly: nested_arrays },
    Shape { name: "arrays of 2^32-1 elements", assembly: huge_arrays },
    Shape { name: "copies of a pointer", assembly: pointer_copies },
];

fn each(count: u32, text: impl Fn(u32, u32) -> String) -> String {
    (0..count).map(|index| text(index, index + 1) + "\n").collect()
}

/// The parts of a vertex shader that a shape adds to.
#[derive(Default)]
struct Parts {
    interface: String,
    annotations: String,
    globals: String,
    body: String,
    functions: String,
}

impl Parts {
    fn module(self) -> String {
        let Parts { interface, annotations, globals, body, functions } = self;
        format!(
            r#"OpCapability Shader  OpCapability VariablePointers  OpMemoryModel Logical GLSL450
            OpEntryPoint Vertex %main "main" {interface}  {annotations}
            %void = OpTypeVoid  %fn = OpTypeFunction %void  %bool = OpTypeBool  %u32 = OpTypeInt 32 0
            %0 = OpConstant %u32 0  %1 = OpConstant %u32 1  %if = OpUndef %bool  {globals}
            %main = OpFunction %void None %fn  %entry = OpLabel  {body}  OpReturn  OpFunctionEnd  {functions}"#
        )
    }
}

fn with_body(body: String) -> String {
    Parts { body, ..Parts::default() }.module()
}

/// A storage buffer `%buffer` of the structure `%block`, which `globals` declares.
fn buffer(annotations: String, globals: String) -> Parts {
    Parts {
        annotations: annotations
            + "OpDecorate %block Block  OpDecorate %buffer DescriptorSet 0  OpDecorate %buffer Binding 0",
        globals: globals
            + "%pointer = OpTypePointer StorageBuffer %block  %buffer = OpVariable %pointer StorageBuffer\n",
        ..Parts::default()
    }
}

fn selections(count: u32) -> String {
    let statements = each(count, |i, next| {
        format!(
            "OpSelectionMerge %m{i} None  OpBranchConditional %if %t{i} %e{i}
            %t{i} = OpLabel  %a{i} = OpIAdd %u32 %v{i} %1  OpBranch %m{i}  %e{i} = OpLabel  OpBranch %m{i}
            %m{i} = OpLabel  %v{next} = OpPhi %u32 %a{i} %t{i} %v{i} %e{i}"
        )
    });
    with_body(format!("%v0 = OpIAdd %u32 %1 %1  {statements}"))
}

fn loops(count: u32) -> String {
    with_body(each(count, |i, _| {
        format!(
            "OpBranch %h{i}  %h{i} = OpLabel  OpLoopMerge %m{i} %c{i} None  OpBranchConditional %if %b{i} %m{i}
            %b{i} = OpLabel  OpBranch %c{i}  %c{i} = OpLabel  OpBranch %h{i}  %m{i} = OpLabel"
        )
    }))
}

fn breaks(count: u32) -> String {
    let tests =
        each(count, |i, next| format!("%b{i} = OpLabel  OpBranchConditional %if %merge %b{next}"));
    let values = each(count, |i, _| format!("%1 %b{i}"));
    with_body(format!(
        "OpBranch %header  %header = OpLabel  OpLoopMerge %merge %b{count} None  OpBranch %b0  {tests}
        %b{count} = OpLabel  OpBranch %header  %merge = OpLabel  %v = OpPhi %u32 {values}"
    ))
}

fn cases(count: u32) -> String {
    let targets = each(count, |i, _| format!("{i} %c{i}"));
    let cases = each(count, |i, next| format!("%c{i} = OpLabel  OpBranch %c{next}"));
    with_body(format!(
        "OpSelectionMerge %c{count} None  OpSwitch %1 %c{count} {targets} {cases} %c{count} = OpLabel"
    ))
}

fn function(name: &str, body: &str) -> String {
    format!(
        "%{name} = OpFunction %void None %fn  %{name}_entry = OpLabel  {body}  OpReturn  OpFunctionEnd"
    )
}

/// Each function calls the next twice, so the paths double at each level.
fn call_chain(count: u32) -> String {
    let calls = |i, next| {
        format!("%x{i} = OpFunctionCall %void %f{next}  %y{i} = OpFunctionCall %void %f{next}")
    };
    let functions = each(count, |i, next| function(&format!("f{i}"), &calls(i, next)))
        + &function(&format!("f{count}"), "");
    Parts { body: "%call = OpFunctionCall %void %f0".into(), functions, ..Parts::default() }
        .module()
}

fn entry_points(count: u32) -> String {
    Parts {
        interface: each(count, |i, _| format!(r#"OpEntryPoint Vertex %f{i} "f{i}" %out"#)),
        annotations: "OpDecorate %out Location 0".into(),
        globals: "%pointer = OpTypePointer Output %u32  %out = OpVariable %pointer Output".into(),
        functions: each(count, |i, _| {
            function(&format!("f{i}"), &format!("%x{i} = OpFunctionCall %void %shared"))
        }) + &function("shared", "OpStore %out %1"),
        ..Parts::default()
    }
    .module()
}

fn members(count: u32) -> String {
    let offsets = each(count, |i, _| format!("OpMemberDecorate %block {i} Offset {}", 4 * i));
    buffer(offsets, format!("%block = OpTypeStruct {}", "%u32 ".repeat(count as usize))).module()
}

fn nested_arrays(count: u32) -> String {
    let strides = each(count + 1, |i, _| format!("OpDecorate %a{i} ArrayStride 4"));
    let arrays = each(count, |i, next| format!("%a{next} = OpTypeArray %a{i} %1"));
    let globals = format!("%a0 = OpTypeArray %u32 %1  {arrays}  %block = OpTypeStruct %a{count} ");
    buffer(strides + "OpMemberDecorate %block 0 Offset 0 ", globals).module()
}

/// As many buffers of one such array each, and an output that is one too.
fn huge_arrays(count: u32) -> String {
    let annotations = each(count, |i, _| {
        format!(
            "OpDecorate %a{i} ArrayStride 4  OpDecorate %s{i} Block  OpMemberDecorate %s{i} 0 Offset 0
            OpDecorate %v{i} DescriptorSet 0  OpDecorate %v{i} Binding {i}"
        )
    });
    let buffers = each(count, |i, _| {
        format!(
            "%a{i} = OpTypeArray %u32 %most  %s{i} = OpTypeStruct %a{i}
            %p{i} = OpTypePointer StorageBuffer %s{i}  %v{i} = OpVariable %p{i} StorageBuffer"
        )
    });
    let output = "%array = OpTypeArray %u32 %most  %pointer = OpTypePointer Output %array  %out = OpVariable %pointer Output";
    Parts {
        interface: "%out".into(),
        annotations: annotations + "OpDecorate %out Location 0",
        globals: format!("%most = OpConstant %u32 4294967295  {output}  {buffers}"),
        ..Parts::default()
    }
    .module()
}

fn pointer_copies(count: u32) -> String {
    let parts =
        buffer("OpMemberDecorate %block 0 Offset 0 ".into(), "%block = OpTypeStruct %u32 ".into());
    let copies = each(count, |i, next| {
        format!("%p{next} = OpSelect %word %if %p{i} %p0  OpStore %p{next} %1")
    });
    let globals = parts.globals + "%word = OpTypePointer StorageBuffer %u32";
    Parts { globals, body: format!("%p0 = OpAccessChain %word %buffer %0  {copies}"), ..parts }
        .module()
}
