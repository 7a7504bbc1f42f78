#pragma once
// Images and samplers from the values of OpenCL's constants. Both throw an InputError for one that a
// descriptor cannot state.

#include <cstdint>

#include "kernel/spec/descriptor.hpp"

namespace clsweep {

Image image_from(std::uint32_t type, std::uint32_t channel_order, std::uint32_t channel_type,
                 const Grid& region);
ImageSampler sampler_from(bool is_normalized, std::uint32_t addressing, std::uint32_t filter);

}  // namespace clsweep
