//! Tests of whole types: checking, drawing and writing them.
#![cfg(feature = "schema")]

use sinopia_layout::Scalar::{F16, F32};
use sinopia_layout::{Field, LayoutError, Rules, Schema, Type};

fn scene(rules: Rules) -> (Schema, Type) {
    let mut schema = Schema::new(rules);
    let range = Field::new("range", schema.vector(F32, 2));
    let color = Field::new("color", schema.vector(F32, 3));
    let light = schema.structure("Light", [range, color]).unwrap();
    let fields = [
        Field::new("key", light.clone()),
        Field::new("type", schema.scalar(F16)),
        Field::new("turn", schema.matrix(F32, 2, 3)),
        Field::new("weights", schema.array(schema.scalar(F32), Some(2), None).unwrap()),
        Field::new("self", schema.array(light, None, Some(48)).unwrap()),
    ];
    let scene = schema.structure("Scene", fields).unwrap();
    (schema, scene)
}

#[test]
fn a_layout_follows_the_rules_that_made_it() {
    for rules in Rules::ALL {
        let (schema, scene) = scene(rules);
        assert_eq!(schema.check(&scene, rules), []);
        assert_eq!(schema.check(&scene, Rules::Scalar), []);
    }
}

#[test]
fn violations_say_how_to_mend_the_struct() {
    let (schema, scene) = scene(Rules::Scalar);
    let messages: Vec<_> =
        schema.check(&scene, Rules::Std140).iter().map(|v| v.to_string()).collect();
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn structs_are_drawn_and_written_as_rust() {
    let (schema, _) = scene(Rules::Std140);
    let drawings: Vec<_> = schema.structs().iter().map(|s| schema.draw(s).to_string()).collect();
    insta::assert_snapshot!(format!("{}\n{}", drawings.join("\n"), schema.rust()));
}

#[test]
fn errors_name_the_member() {
    let mut schema = Schema::new(Rules::Wgsl);
    let fields = ["a", "b"].map(|name| Field::new(name, schema.scalar(F32)).at(0));
    let error = schema.structure("S", fields).unwrap_err();
    assert_eq!(error.to_string(), "`S.b`: offset 0 is before the end of the previous member, at 4");
    let nested = (0..300).try_fold(schema.scalar(F32), |ty, _| schema.array(ty, Some(1), None));
    assert_eq!(nested.unwrap_err().error, LayoutError::TooDeep);
}
