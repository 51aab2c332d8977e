//! Images of every dimension, each with one view of the whole.

use anyhow::{Context, Result};
use ash::vk::{self, Format, ImageViewType};
use bytemuck::Pod;

use super::buffer::GUARD;
use super::device::Objects;
use super::{Device, Resource};

const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// The last format of each run of formats, in Vulkan's numbering, whose texels have this size.
const TEXEL_SIZES: [(Format, u64); 22] = [
    (Format::R4G4_UNORM_PACK8, 1),
    (Format::A1R5G5B5_UNORM_PACK16, 2),
    (Format::R8_SRGB, 1),
    (Format::R8G8_SRGB, 2),
    (Format::B8G8R8_SRGB, 3),
    (Format::A2B10G10R10_SINT_PACK32, 4),
    (Format::R16_SFLOAT, 2),
    (Format::R16G16_SFLOAT, 4),
    (Format::R16G16B16_SFLOAT, 6),
    (Format::R16G16B16A16_SFLOAT, 8),
    (Format::R32_SFLOAT, 4),
    (Format::R32G32_SFLOAT, 8),
    (Format::R32G32B32_SFLOAT, 12),
    (Format::R32G32B32A32_SFLOAT, 16),
    (Format::R64_SFLOAT, 8),
    (Format::R64G64_SFLOAT, 16),
    (Format::R64G64B64_SFLOAT, 24),
    (Format::R64G64B64A64_SFLOAT, 32),
    (Format::E5B9G9R9_UFLOAT_PACK32, 4),
    (Format::D16_UNORM, 2),
    (Format::X8_D24_UNORM_PACK32, 4),
    (Format::D32_SFLOAT, 4),
];

/// A texture's format and size. Formats are uncompressed colour or pure depth.
#[derive(Clone, Copy, Debug)]
pub struct TextureShape {
    /// The format of its texels.
    pub format: Format,
    /// How a shader sees it.
    pub view: ImageViewType,
    /// Width, height and depth of level 0.
    pub size: [u32; 3],
    /// Array layers. Each face of a cube is one.
    pub layers: u32,
    /// Mip levels.
    pub levels: u32,
    /// Samples per texel.
    pub samples: u32,
}

impl TextureShape {
    /// A one-dimensional texture.
    pub fn d1(format: Format, width: u32) -> Self {
        Self { view: ImageViewType::TYPE_1D, ..Self::d2(format, width, 1) }
    }

    /// A two-dimensional texture.
    pub fn d2(format: Format, width: u32, height: u32) -> Self {
        let (view, size) = (ImageViewType::TYPE_2D, [width, height, 1]);
        Self { format, view, size, layers: 1, levels: 1, samples: 1 }
    }

    /// A three-dimensional texture.
    pub fn d3(format: Format, size: [u32; 3]) -> Self {
        Self { view: ImageViewType::TYPE_3D, size, ..Self::d2(format, 1, 1) }
    }

    /// A cube, whose layers are the faces +X, -X, +Y, -Y, +Z and -Z.
    pub fn cube(format: Format, side: u32) -> Self {
        Self { view: ImageViewType::CUBE, layers: 6, ..Self::d2(format, side, side) }
    }

    /// An array of this many such textures.
    pub fn array(self, count: u32) -> Self {
        let view = match self.view {
            ImageViewType::TYPE_1D => ImageViewType::TYPE_1D_ARRAY,
            ImageViewType::TYPE_2D => ImageViewType::TYPE_2D_ARRAY,
            ImageViewType::CUBE => ImageViewType::CUBE_ARRAY,
            other => panic!("there are no arrays of {other:?}"),
        };
        Self { view, layers: self.layers * count, ..self }
    }

    /// With this many mip levels.
    pub fn levels(self, levels: u32) -> Self {
        Self { levels, ..self }
    }

    /// With this many samples per texel.
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Width, height and depth of a level.
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|side| (side >> level).max(1))
    }

    /// `(level, layer, [x, y, z])` of every texel, in the order of uploads and reads.
    pub fn texels(self) -> impl Iterator<Item = (u32, u32, [u32; 3])> {
        (0..self.levels).flat_map(move |level| {
            let [width, height, depth] = self.level_size(level);
            let (slice, volume) = (width * height, width * height * depth);
            (0..volume * self.layers).map(move |i| {
                (level, i / volume, [i % width, i % slice / width, i % volume / slice])
            })
        })
    }

    fn is_depth(&self) -> bool {
        (Format::D16_UNORM..=Format::D32_SFLOAT).contains(&self.format)
    }

    fn aspect(&self) -> vk::ImageAspectFlags {
        if self.is_depth() { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }

    fn whole(&self) -> vk::ImageSubresourceRange {
        let range = vk::ImageSubresourceRange::default().aspect_mask(self.aspect());
        range.level_count(self.levels).layer_count(self.layers)
    }

    fn level(&self, level: u32) -> vk::ImageSubresourceLayers {
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(self.aspect());
        layers.mip_level(level).layer_count(self.layers)
    }

    fn extent(&self, level: u32) -> vk::Extent3D {
        let [width, height, depth] = self.level_size(level);
        vk::Extent3D { width, height, depth }
    }

    pub(super) fn sample_count(&self) -> vk::SampleCountFlags {
        vk::SampleCountFlags::from_raw(self.samples)
    }

    /// The copies between the texture and a buffer that holds all of it, and that buffer's size.
    fn copies(&self) -> (Vec<vk::BufferImageCopy>, usize) {
        assert_eq!(self.samples, 1, "a multisampled texture can only be drawn to and resolved");
        let run = TEXEL_SIZES.iter().find(|(last, _)| self.format <= *last);
        let (_, texel_size) = run.expect("the format is uncompressed colour or pure depth");
        let mut size = 0;
        let copies = (0..self.levels).map(|level| {
            let copy = vk::BufferImageCopy::default().buffer_offset(GUARD + size);
            let texels = self.level_size(level).iter().product::<u32>() * self.layers;
            size += u64::from(texels) * texel_size;
            copy.image_subresource(self.level(level)).image_extent(self.extent(level))
        });
        (copies.collect(), size as usize)
    }

    fn image_info(&self, usage: vk::ImageUsageFlags) -> vk::ImageCreateInfo<'static> {
        let (kind, flags) = match self.view {
            ImageViewType::TYPE_1D | ImageViewType::TYPE_1D_ARRAY => (vk::ImageType::TYPE_1D, None),
            ImageViewType::TYPE_3D => (vk::ImageType::TYPE_3D, None),
            ImageViewType::CUBE | ImageViewType::CUBE_ARRAY => {
                (vk::ImageType::TYPE_2D, Some(vk::ImageCreateFlags::CUBE_COMPATIBLE))
            }
            _ => (vk::ImageType::TYPE_2D, None),
        };
        vk::ImageCreateInfo::default()
            .flags(flags.unwrap_or_default())
            .image_type(kind)
            .format(self.format)
            .extent(self.extent(0))
            .mip_levels(self.levels)
            .array_layers(self.layers)
            .samples(self.sample_count())
            .usage(usage)
    }
}

/// An image on the device.
pub struct Texture {
    /// Its format and size.
    pub shape: TextureShape,
    objects: Objects,
    image: vk::Image,
    pub(super) view: vk::ImageView,
}

impl Device {
    /// A texture of zeros, for every use that its format has.
    ///
    /// # Panics
    ///
    /// If the device has no such texture.
    pub fn texture(&'static self, shape: TextureShape) -> Texture {
        let made = Texture::new(self, shape).with_context(|| format!("{shape:?}"));
        made.expect("the device has such textures")
    }

    /// A texture with these texels, in the order of [`TextureShape::texels`].
    pub fn texture_with<T: Pod>(&'static self, shape: TextureShape, texels: &[T]) -> Texture {
        let (texture, (copies, size)) = (self.texture(shape), shape.copies());
        assert_eq!(size_of_val(texels), size, "the bytes given and the bytes in {shape:?}");
        let staging = self.buffer(texels);
        // SAFETY: the buffer holds every region.
        texture.submit(|raw, commands| unsafe {
            raw.cmd_copy_buffer_to_image(commands, staging.raw, texture.image, LAYOUT, &copies);
        });
        texture
    }

    /// What textures of this format can be used for.
    pub fn format_features(&self, format: Format) -> vk::FormatFeatureFlags {
        let (instance, physical) = (&self.driver.instance, self.driver.physical);
        // SAFETY: the handles are live.
        unsafe { instance.get_physical_device_format_properties(physical, format) }
            .optimal_tiling_features
    }

    fn usage(&self, shape: &TextureShape) -> vk::ImageUsageFlags {
        use vk::{FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
        let is_target = shape.view == ImageViewType::TYPE_2D;
        let input = Usage::INPUT_ATTACHMENT;
        let uses = [
            (true, Feature::SAMPLED_IMAGE, Usage::SAMPLED),
            (shape.samples == 1, Feature::STORAGE_IMAGE, Usage::STORAGE),
            (is_target, Feature::COLOR_ATTACHMENT, Usage::COLOR_ATTACHMENT | input),
            (is_target, Feature::DEPTH_STENCIL_ATTACHMENT, Usage::DEPTH_STENCIL_ATTACHMENT | input),
        ];
        let features = self.format_features(shape.format);
        let offered = uses.into_iter().filter(|&(fits, needs, _)| fits && features.contains(needs));
        offered.fold(Usage::TRANSFER_SRC | Usage::TRANSFER_DST, |all, (.., usage)| all | usage)
    }
}

impl Texture {
    fn new(device: &'static Device, shape: TextureShape) -> Result<Self> {
        let (raw, mut objects) = (&device.raw, Objects::new(device));
        let info = shape.image_info(device.usage(&shape));
        // SAFETY: the device is asked whether it has such images before one is made.
        let (image, view) = unsafe {
            let limits = device.driver.instance.get_physical_device_image_format_properties(
                device.driver.physical,
                info.format,
                info.image_type,
                info.tiling,
                info.usage,
                info.flags,
            )?;
            anyhow::ensure!(
                limits.sample_counts.contains(info.samples),
                "unsupported sample count"
            );
            let image = objects.own(raw.create_image(&info, None), ash::Device::destroy_image)?;
            let needs = raw.get_image_memory_requirements(image);
            raw.bind_image_memory(image, objects.allocate(needs, Default::default())?, 0)?;
            let info = vk::ImageViewCreateInfo::default().image(image).view_type(shape.view);
            let info = info.format(shape.format).subresource_range(shape.whole());
            (
                image,
                objects.own(raw.create_image_view(&info, None), ash::Device::destroy_image_view)?,
            )
        };
        let to_general = vk::ImageMemoryBarrier2::default()
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .new_layout(LAYOUT)
            .image(image)
            .subresource_range(shape.whole());
        device.submit(|commands| device.barrier(commands, &[to_general]))?;
        Ok(Self { shape, objects, image, view }.cleared([0.0; 4]))
    }

    /// Fills every texel and sample with this colour, or with its first number as the depth.
    /// Integer formats take the numbers' bits.
    pub fn cleared(self, value: [f32; 4]) -> Self {
        let (image, whole) = (self.image, [self.shape.whole()]);
        // SAFETY: the command suits the format, and the range is the image's.
        self.submit(|raw, commands| unsafe {
            if self.shape.is_depth() {
                let depth = vk::ClearDepthStencilValue { depth: value[0], stencil: 0 };
                raw.cmd_clear_depth_stencil_image(commands, image, LAYOUT, &depth, &whole);
            } else {
                let color = vk::ClearColorValue { float32: value };
                raw.cmd_clear_color_image(commands, image, LAYOUT, &color, &whole);
            }
        });
        self
    }

    /// Binds it as a sampled image.
    pub fn sampled(&self) -> Resource<'_> {
        Resource::Sampled(self)
    }

    /// Binds it as a storage image.
    pub fn storage(&self) -> Resource<'_> {
        Resource::StorageTexture(self)
    }

    /// Its texels, in the order of [`TextureShape::texels`].
    pub fn read<T: Pod>(&self) -> Vec<T> {
        let (copies, size) = self.shape.copies();
        let staging = self.objects.device.buffer(&vec![0u8; size]);
        // SAFETY: the buffer holds every region.
        self.submit(|raw, commands| unsafe {
            raw.cmd_copy_image_to_buffer(commands, self.image, LAYOUT, staging.raw, &copies);
        });
        staging.read()
    }

    /// A texture with the mean of each texel's samples.
    pub fn resolve(&self) -> Self {
        assert!(self.shape.samples > 1 && !self.shape.is_depth(), "not multisampled colour");
        let resolved = self.objects.device.texture(self.shape.samples(1));
        let (level, extent) = (self.shape.level(0), self.shape.extent(0));
        let region = vk::ImageResolve::default().src_subresource(level).dst_subresource(level);
        let regions = [region.extent(extent)];
        // SAFETY: the images differ only in their sample counts.
        self.submit(|raw, commands| unsafe {
            raw.cmd_resolve_image(commands, self.image, LAYOUT, resolved.image, LAYOUT, &regions);
        });
        resolved
    }

    fn submit(&self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) {
        let device = self.objects.device;
        device
            .submit(|commands| record(&device.raw, commands))
            .expect("the device runs a transfer");
    }
}
