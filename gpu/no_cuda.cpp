// Takes the place of the CUDA sources in a build without nvcc.

#include "gpu/gpu_device.hpp"
#include "plait/error.hpp"

namespace plait::gpu {
namespace {

[[noreturn]] void fail() {
  throw Error(Fault::kDevice, "GPU", "this plait was built without CUDA",
              "Use --device cpu, or install CUDA 12 or later and build again");
}

}  // namespace

std::vector<std::string> describe_gpus() { fail(); }

std::unique_ptr<device::Device> open_gpu_device(const GpuOptions& /*options*/) { fail(); }

}  // namespace plait::gpu
