#include "src/jobs/call_setup.hpp"

#include <spdlog/spdlog.h>

#include <future>
#include <map>

#include "gpu/cuda_device.hpp"
#include "plait/error.hpp"
#include "src/backend/cpu_device.hpp"
#include "src/io/model_header.hpp"
#include "src/schedule/learning.hpp"
#include "src/schedule/resources.hpp"

namespace plait {
namespace {

std::unique_ptr<Device> open_device(DeviceChoice choice) {
  if (choice == DeviceChoice::kCpu) return open_cpu_device();
  try {
    return gpu::open_cuda_device();
  } catch (const Error& error) {
    if (choice == DeviceChoice::kGpu) throw;
    spdlog::info("--device auto found no usable {}", error.what());
    return open_cpu_device();
  }
}

}  // namespace

CallSetup::CallSetup(CallerOptions options)
    : options_(std::move(options)),
      threads_(options_.threads > 0 ? options_.threads : allowed_cpus()),
      reads_(options_.reads),
      reference_(options_.reference) {}

void CallSetup::match_contigs(std::span<const Interval> wanted) const {
  const std::vector<Contig>& known = reference_.contigs();
  std::map<std::string_view, int> lengths;
  for (const Contig& contig : known) lengths[contig.name] = contig.length;
  for (const Contig& contig : reads_.contigs()) {
    if (!lengths.contains(contig.name) || lengths[contig.name] == contig.length) continue;
    throw Error(Fault::kInput, reference_.path(),
                fmt::format("contig {} has {} bases here but {} in {}", contig.name, lengths[contig.name],
                            contig.length, reads_.name()),
                "Give the build of the reference that the reads were aligned to");
  }
  for (const Interval& interval : wanted) {
    const Contig& contig = reads_.contigs()[interval.contig];
    if (lengths.contains(contig.name) || reads_.bytes({interval.contig, {0, contig.length}}) == 0) continue;
    throw Error(Fault::kInput, reference_.path(),
                fmt::format("it has no contig '{}', on which {} has reads; its first is '{}'", contig.name,
                            reads_.name(), known.empty() ? "" : known.front().name),
                "Give the reference that the reads were aligned to, or leave the contig out with -L");
  }
}

LearntModel CallSetup::find_model() const {
  const auto libraries = reads_.libraries();
  LearntModel model = default_model(libraries);
  if (!options_.model.empty()) {
    model = read_model(options_.model, libraries);
    refresh_depths(reads_, reference_, threads_, model);
  } else if (options_.parts.has(Part::kFit)) {
    model = learn_model(reads_, reference_, threads_);
  }
  if (options_.parts.has(Part::kRepeats)) return model;
  LearntModel flat = flat_model(libraries);
  flat.samples = model.samples;
  return flat;
}

CallContext CallSetup::prepare() {
  // Starting CUDA takes about as long as learning.
  std::future<LearntModel> model = std::async(std::launch::async, [this] { return find_model(); });
  device_ = open_device(options_.device);
  CallContext context;
  context.model = &model_.emplace(model.get());
  spdlog::info("calling on {} with {} threads", device_->name(), threads_);

  context.reads = &reads_;
  context.reference = &reference_;
  context.device = device_.get();
  context.rules.ploidy = options_.ploidy;
  context.rules.merge_copies = options_.parts.has(Part::kCopies);
  if (!options_.parts.has(Part::kMappingQuality)) context.rules.min_mapping_quality = kTrustedMappingQuality;
  context.genotyper.samples = size_of(reads_.samples());
  context.genotyper.ploidy = options_.ploidy;
  context.genotyper.parts = options_.parts;
  if (context.genotyper.samples * options_.ploidy > 2) context.assembly.max_haplotypes = kMaxHaplotypes;
  context.assembly.prune_percent = std::max(1, context.assembly.prune_percent * 2 / std::max(2, options_.ploidy));
  return context;
}

}  // namespace plait
