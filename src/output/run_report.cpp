#include "src/output/run_report.hpp"

#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "plait/version.hpp"

namespace plait::output {

std::string to_json(const RunReport& report) {
  using Json = nlohmann::ordered_json;
  const WorkCounts& work = report.work;
  Json dropped;
  for (std::size_t i = 1; i < reads::kFilterResultNames.size(); ++i)
    dropped[std::string(reads::kFilterResultNames[i])] = work.reads[i];
  Json stages;
  for (std::size_t i = 0; i < kStageNames.size(); ++i) stages[std::string(kStageNames[i])] = work.seconds[i];
  const u64 gpu_windows = work[Count::kGpuWindows];
  const u64 gpu_cells = work[Count::kGpuCells];
  const Json json = {
      {"version", kVersion},
      {"device", report.on_gpu ? "gpu" : "cpu"},
      {"device_name", report.device_name},
      {"threads", report.threads},
      {"tiles", report.tiles},
      {"tiles_halved", work[Count::kTilesHalved]},
      {"tiles_read", {{"on_device", work[Count::kTilesReadOnDevice]}, {"left_to_host", work[Count::kTilesLeftToHost]}}},
      {"reads", {{"total", work.reads.total()}, {"kept", work.reads.kept()}, {"dropped", dropped}}},
      {"windows",
       {{"total", work[Count::kWindows]},
        {"gpu", gpu_windows},
        {"cpu", work[Count::kWindows] - gpu_windows},
        {"genotyped_on_device", work[Count::kWindowsGenotypedOnDevice]},
        {"large_tier", work[Count::kLargeTierWindows]},
        {"cyclic", work[Count::kCyclicWindows]},
        {"capped", work[Count::kCappedWindows]},
        {"downsampled", work[Count::kDownsampledWindows]},
        {"site_by_site", work[Count::kSiteBySiteWindows]},
        {"alleles_cut", work[Count::kCutAlleleWindows]},
        {"unexplained", work[Count::kUnexplainedWindows]}}},
      {"haplotypes", work[Count::kHaplotypes]},
      {"cells",
       {{"total", work[Count::kCells]},
        {"gpu", gpu_cells},
        {"cpu", work[Count::kCells] - gpu_cells},
        {"redone", work[Count::kRedoneCells]}}},
      {"records", {{"total", work[Count::kRecords]}, {"pass", work[Count::kPassingRecords]}}},
      {"seconds", {{"wall", report.wall_seconds}, {"stages", stages}}},
      {"peak_memory_bytes", {{"host", report.peak_host_bytes}, {"device", report.peak_device_bytes}}},
  };
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

void warn_if_most_are_dropped(const reads::ReadCounts& reads) {
  if (2 * reads.kept() >= reads.total()) return;
  const auto reason = reads.commonest_reason();
  spdlog::warn("most reads were dropped: {} of {} as {}", reads[reason], reads.total(),
               reads::kFilterResultNames[reason]);
}

void log_summary(const RunReport& report) {
  const WorkCounts& work = report.work;
  if (work.reads.total() == 0) spdlog::warn("there are no reads in the regions that were called");
  warn_if_most_are_dropped(work.reads);
  if (const u64 too_long = work.reads[static_cast<int>(reads::FilterResult::kTooLong)]; too_long > 0) {
    spdlog::warn(
        "{} reads were dropped as too_long: a library of short reads may have {} bases in each, and one of long "
        "reads {}; --platform sets a library's kind",
        too_long, kMaxReadLength, kMaxLongReadLength);
  }
  if (work[Count::kReadsWithoutMapq] > 0)
    spdlog::warn("some reads have MAPQ 255, which means that it is not known; they were used, as if it were {}",
                 kUniqueMappingQuality);
  if (work[Count::kCappedWindows] > 0)
    spdlog::warn("{} windows were too complex to assemble in full, and may lack calls", work[Count::kCappedWindows]);
  if (work[Count::kCutAlleleWindows] > 0) {
    spdlog::warn("{} windows had a site with more alleles than this ploidy allows, and lost the rarest",
                 work[Count::kCutAlleleWindows]);
  }
  spdlog::info("kept {} of {} reads, assembled {} windows, wrote {} records ({} pass)", work.reads.kept(),
               work.reads.total(), work[Count::kWindows], work[Count::kRecords], work[Count::kPassingRecords]);
  spdlog::info("took {:.2f} s ({:.2f} M reads/s) and {} MB of memory", report.wall_seconds,
               static_cast<double>(work.reads.total()) / report.wall_seconds / 1e6, report.peak_host_bytes / 1'000'000);
}

}  // namespace plait::output
