// Takes the place of the CUDA sources in a build without nvcc.

#include "gpu/cuda_device.hpp"
#include "plait/error.hpp"

namespace plait::gpu {

std::unique_ptr<Device> open_cuda_device(const CardOptions& /*options*/) {
  throw Error(Fault::kDevice, "GPU", "this plait was built without CUDA",
              "Use --device cpu, or install CUDA 12 or later and build again");
}

}  // namespace plait::gpu
