//! Image types.

use rspirv::spirv::{Capability, Dim, ImageFormat, Op};
use sinopia_ir_core::{Image, ImageDim, TexelFormat};

use crate::printer::{Printer, Word};

impl Printer<'_> {
    pub fn image_type(&mut self, image: Image) -> Word {
        use Capability as C;
        let is_storage = image.format.is_some();
        let by_use = |sampled, storage| Some(if is_storage { storage } else { sampled });
        let (dim, capability) = match image.dim {
            ImageDim::D1 => (Dim::Dim1D, by_use(C::Sampled1D, C::Image1D)),
            ImageDim::D2 => (Dim::Dim2D, None),
            ImageDim::D3 => (Dim::Dim3D, None),
            ImageDim::Cube => (
                Dim::DimCube,
                by_use(C::SampledCubeArray, C::ImageCubeArray).filter(|_| image.arrayed),
            ),
            ImageDim::Buffer => (Dim::DimBuffer, by_use(C::SampledBuffer, C::ImageBuffer)),
            ImageDim::SubpassData => (Dim::DimSubpassData, Some(C::InputAttachment)),
        };
        if let Some(capability) = capability {
            self.require(capability);
        }
        let format = image.format.map_or(ImageFormat::Unknown, |format| self.image_format(format));
        let sampled = if is_storage || image.dim == ImageDim::SubpassData { 2 } else { 1 };
        let [depth, arrayed, multisampled] =
            [image.depth, image.arrayed, image.multisampled].map(u32::from);
        let operands = [
            self.type_id(image.scalar.ty()),
            dim as u32,
            depth,
            arrayed,
            multisampled,
            sampled,
            format as u32,
        ];
        self.declare_type(Op::TypeImage, &operands)
    }

    fn image_format(&mut self, format: TexelFormat) -> ImageFormat {
        use {ImageFormat as I, TexelFormat as T};
        const BASIC: bool = false;
        const EXTENDED: bool = true;
        let (format, is_extended) = match format {
            T::Rgba32Float => (I::Rgba32f, BASIC),
            T::Rgba16Float => (I::Rgba16f, BASIC),
            T::R32Float => (I::R32f, BASIC),
            T::Rgba8Unorm => (I::Rgba8, BASIC),
            T::Rgba8Snorm => (I::Rgba8Snorm, BASIC),
            T::Rgba32Sint => (I::Rgba32i, BASIC),
            T::Rgba16Sint => (I::Rgba16i, BASIC),
            T::Rgba8Sint => (I::Rgba8i, BASIC),
            T::R32Sint => (I::R32i, BASIC),
            T::Rgba32Uint => (I::Rgba32ui, BASIC),
            T::Rgba16Uint => (I::Rgba16ui, BASIC),
            T::Rgba8Uint => (I::Rgba8ui, BASIC),
            T::R32Uint => (I::R32ui, BASIC),
            T::R8Unorm => (I::R8, EXTENDED),
            T::R8Snorm => (I::R8Snorm, EXTENDED),
            T::R8Uint => (I::R8ui, EXTENDED),
            T::R8Sint => (I::R8i, EXTENDED),
            T::Rg8Unorm => (I::Rg8, EXTENDED),
            T::Rg8Snorm => (I::Rg8Snorm, EXTENDED),
            T::Rg8Uint => (I::Rg8ui, EXTENDED),
            T::Rg8Sint => (I::Rg8i, EXTENDED),
            T::R16Unorm => (I::R16, EXTENDED),
            T::R16Snorm => (I::R16Snorm, EXTENDED),
            T::R16Uint => (I::R16ui, EXTENDED),
            T::R16Sint => (I::R16i, EXTENDED),
            T::Rg16Unorm => (I::Rg16, EXTENDED),
            T::Rg16Snorm => (I::Rg16Snorm, EXTENDED),
            T::Rg16Uint => (I::Rg16ui, EXTENDED),
            T::Rg16Sint => (I::Rg16i, EXTENDED),
            T::R16Float => (I::R16f, EXTENDED),
            T::Rg16Float => (I::Rg16f, EXTENDED),
            T::Rgba16Unorm => (I::Rgba16, EXTENDED),
            T::Rgba16Snorm => (I::Rgba16Snorm, EXTENDED),
            T::Rg32Uint => (I::Rg32ui, EXTENDED),
            T::Rg32Sint => (I::Rg32i, EXTENDED),
            T::Rg32Float => (I::Rg32f, EXTENDED),
            T::Rgb10a2Uint => (I::Rgb10a2ui, EXTENDED),
            T::Rgb10a2Unorm => (I::Rgb10A2, EXTENDED),
            T::Rg11b10Ufloat => (I::R11fG11fB10f, EXTENDED),
            T::Bgra8Unorm => {
                self.not_raised("image format `bgra8unorm`");
                (I::Unknown, BASIC)
            }
        };
        if is_extended {
            self.require(Capability::StorageImageExtendedFormats);
        }
        format
    }
}
