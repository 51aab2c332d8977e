//! From WGSL to a wgpu shader module and its layouts, with no work left for naga.

use std::collections::BTreeMap;
use std::num::NonZero;

use anyhow::{Result, anyhow, bail};
use sinopia::ir::{BindingPoint, Dimension, Scalar, Stage};
use sinopia::raise::Remap;
use sinopia::reflect::{Reflection, Resource};
use sinopia::{Options, Shader};

/// A shader, and the layouts of all the resources that its entry points use.
pub struct Program {
    pub module: wgpu::ShaderModule,
    pub groups: Vec<wgpu::BindGroupLayout>,
    pub layout: wgpu::PipelineLayout,
}

/// The entries of each bind group, by their number in the source.
type Groups = Vec<BTreeMap<u32, wgpu::BindGroupLayoutEntry>>;

impl Program {
    pub fn new(device: &wgpu::Device, path: &str, source: &str) -> Result<Self> {
        let explain = |error: sinopia::Error| anyhow!(error.render(path, source));
        let (shader, _) = Shader::from_wgsl(source, &Default::default()).map_err(explain)?;

        // wgpu flips the viewport itself, so the default options fit it.
        let mut options = Options::default();
        let (_, reflection) = shader.clone().reflect(&options).map_err(explain)?;
        let groups = groups(&reflection)?;
        options.bindings.remap = as_wgpu_numbers_them(&groups);
        let words = shader.generate(&options).map_err(explain)?;

        let entry_points = reflection.entry_points.iter().map(|entry_point| {
            // Only Metal looks at the size.
            wgpu::PassthroughShaderEntryPoint {
                name: (&entry_point.name).into(),
                workgroup_size: (1, 1, 1),
            }
        });
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            label: Some(path),
            entry_points: entry_points.collect(),
            spirv: Some(words.into()),
            ..Default::default()
        };
        // SAFETY: the module is valid, checks its own bounds, and is used with the layouts below.
        let module = unsafe { device.create_shader_module_passthrough(descriptor) };

        let create = |group: BTreeMap<_, _>| {
            let entries = &Vec::from_iter(group.into_values());
            device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        let groups: Vec<_> = groups.into_iter().map(create).collect();
        let ranges = reflection.entry_points.iter().flat_map(|entry| &entry.push_constants);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(path),
            bind_group_layouts: &Vec::from_iter(groups.iter().map(Some)),
            immediate_size: ranges.map(|range| range.offset + range.size).max().unwrap_or(0),
        });
        Ok(Self { module, groups, layout })
    }
}

/// wgpu sorts a group's entries by binding, and gives them the Vulkan bindings 0, 1, 2 and so on.
fn as_wgpu_numbers_them(groups: &Groups) -> Vec<Remap> {
    let mut remap = Vec::new();
    for (group, entries) in (0..).zip(groups) {
        remap.extend((0..).zip(entries.keys()).map(|(position, &binding)| Remap {
            from: BindingPoint { group, binding },
            to: BindingPoint { group, binding: position },
        }));
    }
    remap
}

fn groups(reflection: &Reflection) -> Result<Groups> {
    let mut groups = Groups::new();
    for entry_point in &reflection.entry_points {
        let visibility = match entry_point.stage {
            Stage::Vertex => wgpu::ShaderStages::VERTEX,
            Stage::Fragment => wgpu::ShaderStages::FRAGMENT,
            Stage::Compute => wgpu::ShaderStages::COMPUTE,
        };
        for used in &entry_point.bindings {
            let (group, binding, ty) =
                (used.group as usize, used.binding, binding_type(&used.resource)?);
            let count = used.count.filter(|&count| count > 1).and_then(NonZero::new);
            groups.resize_with(groups.len().max(group + 1), BTreeMap::new);
            let entry = wgpu::BindGroupLayoutEntry { binding, visibility, ty, count };
            groups[group].entry(binding).or_insert(entry).visibility |= visibility;
        }
    }
    Ok(groups)
}

fn binding_type(resource: &Resource) -> Result<wgpu::BindingType> {
    use wgpu::{BindingType, BufferBindingType, SamplerBindingType, TextureSampleType};
    let buffer = |ty, min_size: u32| BindingType::Buffer {
        ty,
        has_dynamic_offset: false,
        min_binding_size: NonZero::new(min_size.into()),
    };
    Ok(match *resource {
        Resource::UniformBuffer { min_size, .. } => buffer(BufferBindingType::Uniform, min_size),
        Resource::StorageBuffer { access, min_size, .. } => {
            buffer(BufferBindingType::Storage { read_only: !access.writes() }, min_size)
        }
        Resource::Sampler { comparison: true } => {
            BindingType::Sampler(SamplerBindingType::Comparison)
        }
        Resource::Sampler { comparison: false } => {
            BindingType::Sampler(SamplerBindingType::Filtering)
        }
        Resource::Texture(texture) => BindingType::Texture {
            sample_type: match texture.scalar {
                _ if texture.depth => TextureSampleType::Depth,
                Scalar::I32 => TextureSampleType::Sint,
                Scalar::U32 => TextureSampleType::Uint,
                _ => TextureSampleType::Float { filterable: !texture.multisampled },
            },
            view_dimension: view_dimension(texture.dimension),
            multisampled: texture.multisampled,
        },
        _ => bail!("this example has no layout for {resource:?}"),
    })
}

fn view_dimension(dimension: Dimension) -> wgpu::TextureViewDimension {
    use wgpu::TextureViewDimension as View;
    match dimension {
        Dimension::D1 => View::D1,
        Dimension::D2 => View::D2,
        Dimension::D2Array => View::D2Array,
        Dimension::D3 => View::D3,
        Dimension::Cube => View::Cube,
        Dimension::CubeArray => View::CubeArray,
    }
}
