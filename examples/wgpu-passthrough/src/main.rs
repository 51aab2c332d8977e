//! Renders a textured triangle with wgpu, from SPIR-V that Sinopia compiled:
//!
//! ```text
//! cargo run -p wgpu-passthrough -- triangle.png
//! ```

mod program;

use anyhow::{Context, Result};
use wgpu::util::DeviceExt;

use crate::program::Program;

/// A row of this many pixels needs no padding in a copy.
const SIDE: u32 = 64;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).context("give the path of the PNG to write")?;
    Ok(std::fs::write(path, render()?)?)
}

/// The picture, as a PNG.
fn render() -> Result<Vec<u8>> {
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: wgpu::Features::PASSTHROUGH_SHADERS,
        ..Default::default()
    }))?;
    let program = Program::new(&device, "scene.wgsl", include_str!("scene.wgsl"))?;
    let groups = bind_groups(&device, &queue, &program);
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    let target = device.create_texture(&square(SIDE, usage));

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                store: wgpu::StoreOp::Store,
            },
        })],
        ..Default::default()
    });
    pass.set_pipeline(&pipeline(&device, &program));
    (0..).zip(&groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
    pass.draw(0..3, 0..1);
    drop(pass);
    queue.submit([encoder.finish()]);
    to_png(&device, &queue, &target)
}

fn square(side: u32, usage: wgpu::TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn pipeline(
    device: &wgpu::Device,
    Program { module, layout, .. }: &Program,
) -> wgpu::RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("vertex"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some("fragment"),
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// The host goes by the binding numbers of the WGSL source.
fn bind_groups(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    program: &Program,
) -> [wgpu::BindGroup; 2] {
    let uniform = |vectors: &[[f32; 4]]| {
        let (contents, usage) = (bytemuck::cast_slice(vectors), wgpu::BufferUsages::UNIFORM);
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };
    let corners = uniform(&[[0.0, 1.0, 0.0, 1.0], [-1.0, -1.0, 0.0, 1.0], [1.0, -1.0, 0.0, 1.0]]);
    let tint = uniform(&[[1.0, 0.2, 1.0, 1.0]]);
    let texels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    let descriptor = square(2, wgpu::TextureUsages::TEXTURE_BINDING);
    let picture = device.create_texture_with_data(
        queue,
        &descriptor,
        Default::default(),
        texels.as_flattened(),
    );
    let (picture, nearest) =
        (picture.create_view(&Default::default()), device.create_sampler(&Default::default()));

    let group = |index: usize, resources: [(u32, wgpu::BindingResource<'_>); 2]| {
        let entries =
            &resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &program.groups[index],
            entries,
        })
    };
    [
        group(0, [(7, tint.as_entire_binding()), (2, corners.as_entire_binding())]),
        group(
            1,
            [
                (4, wgpu::BindingResource::TextureView(&picture)),
                (9, wgpu::BindingResource::Sampler(&nearest)),
            ],
        ),
    ]
}

fn to_png(device: &wgpu::Device, queue: &wgpu::Queue, texture: &wgpu::Texture) -> Result<Vec<u8>> {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (SIDE * SIDE * 4).into(),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIDE * 4), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., |_| {});
    device.poll(wgpu::PollType::wait_indefinitely())?;

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, SIDE, SIDE);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&buffer.get_mapped_range(..)?)?;
    Ok(file)
}

#[test]
fn the_picture_is_upright_textured_and_tinted() {
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(render().unwrap())).read_info().unwrap();
    let mut pixels = vec![[0u8; 4]; (SIDE * SIDE) as usize];
    reader.next_frame(pixels.as_flattened_mut()).unwrap();

    let at = |x: u32, y: u32| pixels[(y * SIDE + x) as usize];
    assert_eq!([at(28, 24), at(36, 24)], [[255, 0, 0, 255], [0, 51, 0, 255]]);
    assert_eq!([at(8, 60), at(56, 60)], [[0, 0, 255, 255], [255, 51, 255, 255]]);
    assert_eq!([at(8, 4), at(56, 4)], [[0, 0, 0, 255]; 2]);
}
