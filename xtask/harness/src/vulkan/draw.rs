//! Draws: one pipeline, one subpass, one draw call. Targets keep what they held before.

use std::ops::Range;
use std::ptr;

use anyhow::{Context, Result};
use ash::vk;

use super::bindings::{Bindings, binding_methods};
use super::buffer::GUARD;
use super::device::Objects;
use super::{Buffer, Device, Resource, Shader, Texture};

/// A buffer of vertex attributes.
#[derive(Clone, Copy)]
pub struct VertexBuffer<'a> {
    /// The data.
    pub buffer: &'a Buffer,
    /// Bytes from one element to the next.
    pub stride: u32,
    /// Whether there is an element for each vertex or for each instance.
    pub rate: vk::VertexInputRate,
    /// The location, format and byte offset of each attribute.
    pub attributes: &'a [(u32, vk::Format, u32)],
}

/// A draw that is being described.
///
/// Unless told otherwise it is one instance of one triangle, with no culling, whose front is
/// counter-clockwise, on a viewport that covers the targets with Y down.
#[must_use = "nothing happens until it is run"]
pub struct Draw<'a> {
    device: &'static Device,
    vertex: Shader<'a>,
    fragment: Shader<'a>,
    bindings: Bindings<'a>,
    vertex_buffers: Vec<VertexBuffer<'a>>,
    indices: Option<(&'a Buffer, i32)>,
    vertices: Range<u32>,
    instances: Range<u32>,
    topology: vk::PrimitiveTopology,
    targets: Vec<(&'a Texture, vk::PipelineColorBlendAttachmentState)>,
    depth: Option<(&'a Texture, vk::CompareOp)>,
    depth_range: Range<f32>,
    flip_viewport: bool,
    raster: vk::PipelineRasterizationStateCreateInfo<'static>,
    sample_mask: u32,
}

impl Device {
    /// Starts to describe a draw.
    pub fn draw<'a>(&'static self, vertex: Shader<'a>, fragment: Shader<'a>) -> Draw<'a> {
        Draw {
            device: self,
            vertex,
            fragment,
            bindings: Bindings::default(),
            vertex_buffers: Vec::new(),
            indices: None,
            vertices: 0..3,
            instances: 0..1,
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            targets: Vec::new(),
            depth: None,
            depth_range: 0.0..1.0,
            flip_viewport: false,
            raster: vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0),
            sample_mask: !0,
        }
    }
}

impl<'a> Draw<'a> {
    binding_methods!('a);

    /// Adds the colour target for the next location.
    pub fn target(self, texture: &'a Texture) -> Self {
        self.target_with(texture, vk::PipelineColorBlendAttachmentState::default())
    }

    /// Adds a colour target that becomes `output * source + target * destination`.
    pub fn blended_target(
        self,
        texture: &'a Texture,
        source: vk::BlendFactor,
        destination: vk::BlendFactor,
    ) -> Self {
        let blend = vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(true)
            .src_color_blend_factor(source)
            .src_alpha_blend_factor(source)
            .dst_color_blend_factor(destination)
            .dst_alpha_blend_factor(destination);
        self.target_with(texture, blend)
    }

    fn target_with(
        mut self,
        texture: &'a Texture,
        blend: vk::PipelineColorBlendAttachmentState,
    ) -> Self {
        self.targets.push((texture, blend.color_write_mask(vk::ColorComponentFlags::RGBA)));
        self
    }

    /// Tests against this depth target, and writes to it.
    pub fn depth(self, texture: &'a Texture, compare: vk::CompareOp) -> Self {
        Self { depth: Some((texture, compare)), ..self }
    }

    /// Sets the viewport's range of depths.
    pub fn depth_range(self, depth_range: Range<f32>) -> Self {
        Self { depth_range, ..self }
    }

    /// Gives the viewport a negative height, so that Y points up as in WebGPU.
    pub fn flip_viewport(self) -> Self {
        Self { flip_viewport: true, ..self }
    }

    /// Sets which winding is the front, and which faces are dropped.
    pub fn faces(self, front: vk::FrontFace, cull: vk::CullModeFlags) -> Self {
        Self { raster: self.raster.front_face(front).cull_mode(cull), ..self }
    }

    /// Writes only these samples.
    pub fn sample_mask(self, sample_mask: u32) -> Self {
        Self { sample_mask, ..self }
    }

    /// Sets what the vertices form.
    pub fn topology(self, topology: vk::PrimitiveTopology) -> Self {
        Self { topology, ..self }
    }

    /// Adds a vertex buffer.
    pub fn vertex_buffer(mut self, buffer: VertexBuffer<'a>) -> Self {
        self.vertex_buffers.push(buffer);
        self
    }

    /// Takes vertices through this buffer of `u32` indices, adding `base_vertex` to each.
    pub fn indices(self, buffer: &'a Buffer, base_vertex: i32) -> Self {
        Self { indices: Some((buffer, base_vertex)), ..self }
    }

    /// Sets which vertices, or which indices, are drawn.
    pub fn vertices(self, vertices: Range<u32>) -> Self {
        Self { vertices, ..self }
    }

    /// Sets which instances are drawn.
    pub fn instances(self, instances: Range<u32>) -> Self {
        Self { instances, ..self }
    }

    /// Draws, and checks the guards of the bound buffers.
    pub fn run(self) -> Result<()> {
        let (device, mut objects) = (self.device, Objects::new(self.device));
        let pass = self.pass(&mut objects)?;
        let bound = self.bindings.build(&mut objects)?;
        let pipeline = self.pipeline(&mut objects, &pass, bound.layout)?;
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(pass.raw)
            .framebuffer(pass.framebuffer)
            .render_area(pass.area);
        // SAFETY: the pipeline was made for this pass, and every object outlives the submission.
        device.submit(|commands| unsafe {
            device.raw.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            bound.record(device, commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            self.record_draw(commands);
            device.raw.cmd_end_render_pass(commands);
        })?;
        self.bindings.check_guards()
    }

    fn record_draw(&self, commands: vk::CommandBuffer) {
        let raw = &self.device.raw;
        let (first, count) = (self.vertices.start, self.vertices.len() as u32);
        let (first_instance, instances) = (self.instances.start, self.instances.len() as u32);
        // SAFETY: the buffer is recording inside the pass, with the pipeline bound.
        unsafe {
            for (slot, attributes) in (0..).zip(&self.vertex_buffers) {
                raw.cmd_bind_vertex_buffers(commands, slot, &[attributes.buffer.raw], &[GUARD]);
            }
            if let Some((indices, base)) = self.indices {
                raw.cmd_bind_index_buffer(commands, indices.raw, GUARD, vk::IndexType::UINT32);
                raw.cmd_draw_indexed(commands, count, instances, first, base, first_instance);
            } else {
                raw.cmd_draw(commands, count, instances, first, first_instance);
            }
        }
    }

    fn pass(&self, objects: &mut Objects) -> Result<Pass> {
        let mut attachments = Attachments::default();
        let colors: Vec<_> =
            self.targets.iter().map(|(texture, _)| attachments.refer(texture)).collect();
        let depth = self.depth.map(|(texture, _)| attachments.refer(texture));
        let mut inputs = Vec::new();
        for resource in self.bindings.resources.values().flatten() {
            if let Resource::InputAttachment(texture, index) = *resource {
                let unused = vk::AttachmentReference::default().attachment(vk::ATTACHMENT_UNUSED);
                inputs.resize(inputs.len().max(index as usize + 1), unused);
                inputs[index as usize] = attachments.refer(texture);
            }
        }
        let mut subpass = vk::SubpassDescription::default().color_attachments(&colors);
        if let Some(depth) = &depth {
            subpass = subpass.depth_stencil_attachment(depth);
        }
        attachments.pass(objects, subpass.input_attachments(&inputs))
    }

    fn viewport(&self, area: vk::Rect2D) -> vk::Viewport {
        let (width, height) = (area.extent.width as f32, area.extent.height as f32);
        let (y, height) = if self.flip_viewport { (height, -height) } else { (0.0, height) };
        let Range { start: min_depth, end: max_depth } = self.depth_range;
        vk::Viewport { x: 0.0, y, width, height, min_depth, max_depth }
    }

    fn vertex_input(
        &self,
    ) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
        let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
        for (binding, buffer) in (0..).zip(&self.vertex_buffers) {
            let (stride, input_rate) = (buffer.stride, buffer.rate);
            buffers.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
            attributes.extend(buffer.attributes.iter().map(|&(location, format, offset)| {
                vk::VertexInputAttributeDescription { location, binding, format, offset }
            }));
        }
        (buffers, attributes)
    }

    fn pipeline(
        &self,
        objects: &mut Objects,
        pass: &Pass,
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline> {
        let constants = [self.vertex.specialization(), self.fragment.specialization()];
        let stages = [
            self.vertex.stage(objects, vk::ShaderStageFlags::VERTEX, &constants[0])?,
            self.fragment.stage(objects, vk::ShaderStageFlags::FRAGMENT, &constants[1])?,
        ];
        let (buffers, attributes) = self.vertex_input();
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(self.topology);
        let (viewports, scissors) = ([self.viewport(pass.area)], [pass.area]);
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        let mask = [self.sample_mask];
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(pass.samples)
            .sample_mask(&mask);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(self.depth.is_some())
            .depth_write_enable(self.depth.is_some())
            .depth_compare_op(self.depth.map_or(vk::CompareOp::ALWAYS, |(_, compare)| compare));
        let blends: Vec<_> = self.targets.iter().map(|&(_, blend)| blend).collect();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let info = [vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&self.raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(layout)
            .render_pass(pass.raw)];
        // SAFETY: callers of the runner bind and attach what their modules use.
        let made =
            unsafe { self.device.raw.create_graphics_pipelines(Default::default(), &info, None) };
        let made = made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        objects.own(made, ash::Device::destroy_pipeline)
    }
}

struct Pass {
    raw: vk::RenderPass,
    framebuffer: vk::Framebuffer,
    area: vk::Rect2D,
    samples: vk::SampleCountFlags,
}

/// The distinct textures that a pass uses.
#[derive(Default)]
struct Attachments<'a>(Vec<&'a Texture>);

impl<'a> Attachments<'a> {
    fn refer(&mut self, texture: &'a Texture) -> vk::AttachmentReference {
        let known = self.0.iter().position(|&other| ptr::eq(other, texture));
        let index = known.unwrap_or_else(|| {
            self.0.push(texture);
            self.0.len() - 1
        });
        vk::AttachmentReference { attachment: index as u32, layout: vk::ImageLayout::GENERAL }
    }

    fn pass(&self, objects: &mut Objects, subpass: vk::SubpassDescription<'_>) -> Result<Pass> {
        let shape = self.0.first().context("a draw needs a colour or depth target")?.shape;
        let [width, height, _] = shape.size;
        let describe = |texture: &&Texture| {
            vk::AttachmentDescription::default()
                .format(texture.shape.format)
                .samples(texture.shape.sample_count())
                .initial_layout(vk::ImageLayout::GENERAL)
                .final_layout(vk::ImageLayout::GENERAL)
        };
        let descriptions: Vec<_> = self.0.iter().map(describe).collect();
        let views: Vec<_> = self.0.iter().map(|texture| texture.view).collect();
        let (device, subpasses) = (&objects.device.raw, [subpass]);
        let info =
            vk::RenderPassCreateInfo::default().attachments(&descriptions).subpasses(&subpasses);
        // SAFETY: the subpass refers only to these attachments, and the views match them.
        unsafe {
            let raw = objects
                .own(device.create_render_pass(&info, None), ash::Device::destroy_render_pass)?;
            let info = vk::FramebufferCreateInfo::default().render_pass(raw).attachments(&views);
            let made = device.create_framebuffer(&info.width(width).height(height).layers(1), None);
            let framebuffer = objects.own(made, ash::Device::destroy_framebuffer)?;
            let area = vk::Extent2D { width, height }.into();
            Ok(Pass { raw, framebuffer, area, samples: shape.sample_count() })
        }
    }
}
