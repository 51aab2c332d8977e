//! Textures that become other resources.

use sinopia_ir_core::BindingPoint;
use sinopia_spirv_raise::passes::external_textures;
use sinopia_spirv_raise::{Bindings, ExternalTexture, Options, RaiseError, Remap};

use crate::harness::{apply, snapshot};

#[test]
fn bgra_becomes_rgba() {
    snapshot!(
        bgra_storage,
        "
@group(0) @binding(0) var $bgra: texture_storage_2d<bgra8unorm, read_write>
@group(0) @binding(1) var $rgba: texture_storage_2d<rgba8unorm, write>

fn copy(%from: texture_storage_2d<bgra8unorm, read_write>) {
  %texel = textureLoad %from, vec2<u32>(0)
  %rgba = load $rgba
  textureStore %rgba, vec2<u32>(0), %texel
  %bgra = load $bgra
  textureStore %bgra, vec2<u32>(1), %texel
  return
}"
    );
}

#[test]
fn external_textures_become_planes() {
    let at = BindingPoint::new;
    let bindings = Bindings {
        remap: vec![Remap { from: at(3, 3), to: at(0, 0) }],
        external_textures: vec![ExternalTexture {
            texture: at(3, 3),
            plane1: at(0, 5),
            parameters: at(1, 0),
        }],
        ..Bindings::default()
    };
    snapshot!(
        external_textures,
        Options { bindings, ..Options::default() },
        "
@group(0) @binding(0) var $listed: texture_external
@group(0) @binding(1) var $unlisted: texture_external
@group(0) @binding(2) var $sampler: sampler

fn texel(%texture: texture_external, %at: vec2<i32>) -> vec4<f32> {
  %texel = textureLoad %texture, %at
  return %texel
}

fn f() {
  %listed = load $listed
  %texel = call texel(%listed, vec2<i32>(1))
  %unlisted = load $unlisted
  %size = textureDimensions %unlisted
  %sampler = load $sampler
  %color = textureSampleBaseClampToEdge %unlisted, %sampler, vec2<f32>(0.5)
  return
}"
    );
}

#[test]
fn an_external_texture_behind_a_pointer_is_refused() {
    let text = "
fn size(%pointer: ptr<handle, texture_external>) -> vec2<u32> {
  %texture = load %pointer
  %size = textureDimensions %texture
  return %size
}";
    let error = apply(&external_textures::PASS, Options::default(), text).unwrap_err();
    assert_eq!(error, RaiseError::IndirectExternalTexture { name: "size".into() });
}
