//! The order of the passes, and those that apply what a pipeline asks for.

use sinopia_ir_core::BindingPoint;
use sinopia_ir_core::eval::EvalError;
use sinopia_ir_validate::Capabilities;
use sinopia_spirv_raise::passes::overrides::{specialize, substitute};
use sinopia_spirv_raise::passes::{check_slots, remap_bindings, select_entry_point};
use sinopia_spirv_raise::{
    Bindings, ColorInput, Options, PIPELINE, RaiseError, Remap, StaticSampler, raise, run_passes,
};

use crate::harness::{apply, snapshot};

/// Options only switch passes on and off. So if each pass accepts all that any mix of the passes
/// before it can leave, the order holds for every set of options.
#[test]
fn every_pass_accepts_whatever_those_before_it_may_leave() {
    let mut possible = Capabilities::ALLOW_OVERRIDES;
    for pass in PIPELINE {
        let missing = possible - pass.accepts;
        assert!(missing.is_empty(), "`{}` does not accept {missing:?}", pass.name);
        possible |= pass.adds;
    }
}

#[test]
fn a_pass_refuses_what_it_does_not_accept() {
    let text = "var $image: image<f32, 2d>";
    let error = apply(&select_entry_point::PASS, Options::default(), text).unwrap_err();
    assert!(matches!(error, RaiseError::InvalidInput { pass: "select_entry_point", .. }));
}

const TWO_ENTRY_POINTS: &str = "
    var<private> $used: u32
    var<private> $other: u32
    fn helper() { store $used, 1u; return }
    fn never_called() { return }
    @fragment fn first() { call helper(); return }
    @fragment fn second() { store $other, 2u; return }";

#[test]
fn one_entry_point_is_kept_and_renamed() {
    let (entry_point, rename_entry_point) = (Some("first".into()), Some("main".into()));
    snapshot!(
        select_entry_point,
        Options { entry_point, rename_entry_point, ..Options::default() },
        TWO_ENTRY_POINTS
    );
}

#[test]
fn a_module_without_entry_points_gets_one() {
    snapshot!(select_entry_point, "fn alone() { return }");
}

#[test]
fn mentions_are_dropped() {
    snapshot!(drop_mentions, "var<private> $x: u32\nfn f() { mention $x; return }");
}

const OVERRIDDEN: &str = "
    @id(3) override $width: u32 = 4u
    const $twice: u32 = mul $width, 2u
    override $height: u32 = $twice
    const $area: u32 = mul $width, $height
    var<workgroup> $tile: array<u32, $area>
    var<private> $rows: u32 = $height

    @compute @workgroup_size($width, 1u, 1u)
    fn main(@builtin(local_invocation_index) %i: u32) {
      %cell = access $tile, 7u
      %row = div %i, $height
      %rows = load $rows
      %sum = add %row, %rows
      %total = add %sum, $area
      store %cell, %total
      return
    }";

fn overriding(values: &[(&str, f64)]) -> Options {
    Options {
        overrides: values.iter().map(|&(key, value)| (key.to_owned(), value)).collect(),
        ..Options::default()
    }
}

#[test]
fn overrides_take_given_values_and_defaults() {
    snapshot!(substitute, overriding(&[("3", 8.0)]), OVERRIDDEN);
}

#[test]
fn a_deferred_constant_is_evaluated_though_the_module_has_no_override() {
    let text = "const $six: f32 = mul 2f, 3f; fn f() -> f32 { return $six }";
    let module = apply(&substitute::PASS, Options::default(), text).unwrap();
    assert!(module.to_string().contains("return 6.0f"), "{module}");
}

#[test]
fn bad_override_values_are_refused() {
    let error = |values| apply(&substitute::PASS, overriding(values), OVERRIDDEN).unwrap_err();
    assert!(matches!(error(&[("depth", 1.0)]), RaiseError::UnknownOverride { .. }));
    assert!(matches!(error(&[("3", 1.0), ("width", 1.0)]), RaiseError::OverrideGivenTwice { .. }));
    assert!(matches!(error(&[("width", -1.0)]), RaiseError::OverrideOutOfRange { .. }));
    assert!(matches!(error(&[("width", 0.0)]), RaiseError::BadExtent { value: 0, .. }));
    assert!(matches!(
        error(&[("width", 1.0)]),
        RaiseError::Evaluation { error: EvalError::Index { .. }, .. }
    ));
}

#[test]
fn overrides_become_specialization_constants() {
    snapshot!(
        specialize,
        Options { specialization_constants: true, ..Options::default() },
        OVERRIDDEN
    );
}

#[test]
fn a_size_that_needs_floats_cannot_be_specialized() {
    let text = "
        override $scale: f32 = 2.0f
        const $size: u32 = convert $scale
        @compute @workgroup_size($size, 1u, 1u) fn main() { return }";
    let options = Options { specialization_constants: true, ..Options::default() };
    assert!(matches!(
        apply(&specialize::PASS, options, text),
        Err(RaiseError::NotSpecializable { .. })
    ));
}

const SAMPLED: &str = "
    @group(0) @binding(0) var $image: texture_2d<f32>
    @group(0) @binding(1) var $filter: sampler
    @fragment fn main() { mention $image; mention $filter; return }";

fn moving_the_sampler_onto_the_texture(is_static: bool) -> Options {
    let [texture, sampler] = [0, 1].map(|binding| BindingPoint::new(0, binding));
    let bindings = Bindings {
        remap: vec![Remap { from: sampler, to: texture }],
        static_samplers: is_static
            .then_some(StaticSampler { texture, sampler })
            .into_iter()
            .collect(),
        ..Bindings::default()
    };
    Options { bindings, ..Options::default() }
}

#[test]
fn a_static_sampler_may_share_the_slot_of_its_texture() {
    snapshot!(remap_bindings, moving_the_sampler_onto_the_texture(true), SAMPLED);
}

#[test]
fn only_a_texture_and_its_static_sampler_may_end_up_in_one_slot() {
    let is_refused = |text: &str, is_static| {
        let mut module = text.parse().unwrap();
        let options = moving_the_sampler_onto_the_texture(is_static);
        let result = run_passes(&mut module, &options, &[remap_bindings::PASS, check_slots::PASS]);
        matches!(result, Err(RaiseError::BindingCollision { .. }))
    };
    assert!(!is_refused(SAMPLED, true));
    assert!(is_refused(SAMPLED, false));
    assert!(is_refused(&SAMPLED.replace(": sampler", ": texture_3d<f32>"), true));
}

#[test]
fn an_added_resource_may_not_land_on_one_of_the_module() {
    let mut module = "
        @group(0) @binding(0) var<uniform> $tint: vec4<f32>
        @fragment fn main(@color(0) %below: vec4<f32>) -> @location(0) vec4<f32> {
          %tint = load $tint
          %sum = add %below, %tint
          return %sum
        }"
    .parse()
    .unwrap();
    let mut options = Options::default();
    options.bindings.color_inputs =
        vec![ColorInput { color: 0, binding: BindingPoint::new(0, 0), multisampled: false }];
    assert!(matches!(raise(&mut module, &options), Err(RaiseError::BindingCollision { .. })));
}
