#include "src/tiles/window_caller.hpp"

#include <tuple>

#include "callers/calls/flat_het_groups.hpp"
#include "callers/calls/host_records.hpp"

namespace plait::tiles {
namespace {

/// Counts the limits that the window reached, and returns their comma-separated names.
std::string count_limits(const Window& window, const pairhmm::WindowDetail& detail, genotype::BudgetCuts cuts,
                         output::WorkCounts& work) {
  work[output::Count::kRedoneCells] += detail.fp64_cells;
  if (detail.status.large_tier) ++work[output::Count::kLargeTierWindows];
  std::string limits;
  for (const auto& [name, count, reached] :
       {std::tuple("downsampled", output::Count::kDownsampledWindows, detail.left_out.downsampled > 0),
        {"cyclic", output::Count::kCyclicWindows, detail.status.cyclic},
        {"capped", output::Count::kCappedWindows, detail.status.capped || window.seeds_capped},
        {"site_by_site", output::Count::kSiteBySiteWindows, cuts.site_by_site},
        {"alleles_cut", output::Count::kCutAlleleWindows, cuts.alleles},
        {"unexplained", output::Count::kUnexplainedWindows, detail.has_unexplained_reads}}) {
    if (!reached) continue;
    ++work[count];
    limits.append(limits.empty() ? "" : ",").append(name);
  }
  return limits;
}

/// The same, and notes whether the window leaves the reference in doubt.
std::string note_limits(const Window& window, const pairhmm::WindowDetail& detail, genotype::BudgetCuts cuts,
                        const WindowSink& sink) {
  if (detail.status.capped || window.seeds_capped || cuts.alleles || detail.has_unexplained_reads)
    sink.records->unresolved.push_back(window.owned);
  return count_limits(window, detail, cuts, *sink.work);
}

/// Force-calling and diploid coding rewrite a record's PLs.
records::RecordDetail gvcf_detail(const CallContext& context) {
  const bool needs_all =
      context.output.gvcf || context.cohort != nullptr || !context.forced.empty() || context.output.diploid_coding;
  return needs_all ? records::RecordDetail::kWhole : records::RecordDetail::kCallsOnly;
}

bool needs_gvcf_records(const CallContext& context) {
  return context.output.needs_gvcf_records() || context.cohort != nullptr;
}

}  // namespace

calls::CallRequest WindowCaller::request_for(std::span<const calls::WindowRequest> windows, int sample) const {
  return {windows, context_->model->rates_of(sample), context_->genotyper, needs_gvcf_records(*context_),
          gvcf_detail(*context_)};
}

void WindowCaller::call(const Segment& segment, int sample, const device::WindowResults& batch, int index,
                        calls::Purpose purpose, const WindowSink& sink) {
  if (purpose == calls::Purpose::kNothing) return;
  const Task task{segment, finder_->plan().windows[index], sample, index, purpose == calls::Purpose::kRecords};
  if (task.has_records) ++(*sink.work)[output::Count::kWindows];
  if (batch.called.has(index)) {
    take_called(task, batch, sink);
  } else {
    genotype(task, batch.scored, sink);
  }
}

void WindowCaller::take_called(const Task& task, const device::WindowResults& batch, const WindowSink& sink) const {
  const Window& window = task.window;
  const calls::CalledWindow& called = batch.called.windows[task.index];
  const WindowOutcome& outcome = batch.scored.result.outcomes[task.index];
  ScoredWindow place;
  place.contig = task.segment.contig;
  place.origin = window.ref.begin;
  place.ref = loader_->ref_of(window.segment).of(window.ref);
  place.events = outcome.events.of(batch.scored.result.events);
  calls::append_het_groups(place, window.owned.begin, called.het_groups.of(batch.called.records), *sink.groups);
  if (!task.has_records) return;
  batch.called.append_variants(place, called.vcf, sink.records->vcf);
  batch.called.append_variants(place, called.gvcf, sink.records->gvcf);
  ++(*sink.work)[output::Count::kWindowsGenotypedOnDevice];
  const pairhmm::WindowDetail detail{
      {}, {}, outcome.status, batch.scored.left_out[task.index], called.has_unexplained_reads};
  std::string limits = note_limits(window, detail, {}, sink);
  if (!limits.empty() && task.segment.wants(window.owned))
    sink.reports->push_back({{place.contig, window.owned}, std::move(limits), {}, task.sample});
}

void WindowCaller::genotype(const Task& task, const pairhmm::ScoredBatch& batch, const WindowSink& sink) {
  const Window& window = task.window;
  const int contig = task.segment.contig;
  std::pair taken = scored_windows_.take(batch, task.index, window, contig, loader_->ref_of(window.segment));
  ScoredWindow& scored = taken.first;
  const pairhmm::WindowDetail& detail = taken.second;
  if (observer_.scored && task.has_records)
    observer_.scored(task.sample, window, scored, detail, loader_->decoded_reads());
  const auto copies = scored.haplotypes.empty() ? model::CopyNumberEvidence() : finder_->copy_number(window, contig);
  if (!rates_ || rates_->first != task.sample) rates_.emplace(task.sample, context_->model->rates_of(task.sample));
  const model::SampleRates& rates = rates_->second;
  unwanted_.clear();
  genotype::BudgetCuts cuts;
  context_->ploidies->each_stretch(contig, window.owned, [&](Range part, std::span<const int> ploidies) {
    scored.owned = part.shifted(-scored.origin);
    const std::span<const records::ForcedSite> forced = records::forced_sites_in(context_->forced, contig, part);
    const auto take = [&](genotype::WindowGenotypes& genotyped, Workspace& memory) {
      if (observer_.genotyped && task.has_records) observer_.genotyped(task.sample, *genotyped.window, genotyped);
      calls::make_records(memory, genotyped, context_->genotyper, forced,
                          task.has_records ? sink.records->vcf : unwanted_,
                          task.has_records && needs_gvcf_records(*context_) ? &sink.records->gvcf : nullptr,
                          gvcf_detail(*context_), {sink.groups, window.owned.begin});
    };
    const genotype::BudgetCuts part_cuts =
        genotyper_.call(scored, rates, {ploidies[task.sample], copies, size_of(forced)}, take);
    cuts = {cuts.site_by_site || part_cuts.site_by_site, cuts.alleles || part_cuts.alleles};
  });
  if (!task.has_records) return;

  output::WindowOutput report{{contig, window.owned}, note_limits(window, detail, cuts, sink), {}, task.sample};
  if (!task.segment.wants(window.owned)) return;
  if (context_->realigns) report.rows = output::realign(scored, detail, loader_->decoded_reads());
  if (!report.limits.empty() || !report.rows.empty()) sink.reports->push_back(std::move(report));
}

}  // namespace plait::tiles
