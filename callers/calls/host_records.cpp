#include "callers/calls/host_records.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "callers/calls/window_records.hpp"

namespace plait::calls {
namespace {

using records::ForcedSite;

int pos_of(FlatRecord record) { return record->ref.begin; }

class HostRecords {
 public:
  HostRecords(Workspace& memory, genotype::WindowGenotypes& genotyped, const genotype::GenotyperSettings& settings,
              std::span<const ForcedSite> forced)
      : memory_(&memory),
        window_(genotyped.window),
        genotyped_(&genotyped),
        settings_(&settings),
        forced_(forced),
        records_(SerialLanes(), memory, genotyped, settings, size_of(forced)) {}

  WindowRecords<SerialLanes>& records() { return records_; }

  /// Makes a record for each called or force-called site, and another for a site's rejected alleles.
  void make_site_records() {
    const WorkList<genotype::Site>& sites = genotyped_->sites;
    boost::container::small_vector<const ForcedSite*, kMaxEvents> forced_at(sites.size());
    for (const ForcedSite& site : forced_) {
      if (site.anchors.length() > 1 || !is_owned(site)) continue;
      const Range anchors = site.anchors.shifted(-window_->origin);
      const auto index = std::ranges::find(sites, anchors.begin, &genotype::Site::pos) - sites.begin();
      if (index == sites.size() && !add_site(anchors)) continue;
      forced_at.resize(sites.size());
      forced_at[index] = &site;
    }
    for (int site = 0; site < size_of(forced_at); ++site) {
      add_record(site, forced_at[site]);
      records_.add_rejected_record(site);
    }
    sort_and_phase();
  }

  /// Replaces the records of single events with force-called alleles of several events, and with MNPs of phased SNPs.
  void join() {
    bool changed = false;
    for (const ForcedSite& site : forced_) {
      // A window that is cut to one site cannot tell which of its neighbours' alleles a read has.
      if (site.anchors.length() > 1 && is_owned(site) && window_->owned.length() > 1)
        changed |= replace(site.anchors.shifted(-window_->origin), &site);
    }
    if (changed) sort_and_phase();
    const std::vector<Range> runs = find_mnps();
    for (const Range run : runs) replace(run, nullptr);
    if (!runs.empty()) sort_and_phase();
  }

 private:
  [[nodiscard]] bool is_owned(const ForcedSite& site) const {
    return !site.beyond_limits && window_->owned.contains(site.anchors.begin - window_->origin);
  }

  bool add_site(Range anchors) {
    genotype::Site site{};
    genotype::describe_site(*window_, anchors, settings_->spanning_deletions, site);
    if (site.allele_count == 1) return false;
    genotyped_->sites.push(SerialLanes(), site);
    genotyped_->sum_new_sites(SerialLanes(), *memory_);
    return true;
  }

  void add_record(int index, const ForcedSite* forced) {
    const genotype::Site& site = genotyped_->sites[index];
    u64 forced_alleles = 0;
    for (int allele = 1; forced != nullptr && allele < site.allele_count; ++allele) {
      const Range ref = genotype::ref_range(*window_, site, bit(allele));
      if (forced->has(genotype::allele_text(*window_, ref, 0),
                      genotype::allele_text(*window_, ref, site.alleles[allele])))
        forced_alleles |= bit(allele);
    }
    records_.add_record(index, forced != nullptr, forced_alleles);
  }

  bool replace(Range anchors, const ForcedSite* forced) {
    if (!add_site(anchors)) return false;
    WorkList<SiteRecord>& drafts = records_.drafts();
    const auto replaced = std::ranges::remove_if(drafts, [&](const SiteRecord& draft) {
      return !draft.record->forced && anchors.contains(pos_of(draft.record));
    });
    drafts.resize(drafts.size() - size_of(replaced));
    add_record(genotyped_->sites.size() - 1, forced);
    return true;
  }

  void sort_and_phase() {
    const WorkList<SiteRecord>& drafts = records_.drafts();
    const auto pos = [](const SiteRecord& draft) { return pos_of(draft.record); };
    if (!std::ranges::is_sorted(drafts, {}, pos)) std::ranges::stable_sort(drafts, {}, pos);
    for (const SiteRecord& draft : drafts) records::unphase(draft.record);
    records_.phase();
  }

  [[nodiscard]] bool is_snp(FlatRecord record) const {
    return !record->forced && std::ranges::all_of(record.alleles(), [&](const records::ListedAllele& allele) {
      return allele.events != genotype::Site::kSpanned &&
             genotype::allele_text(*window_, record->ref, allele.events).size() == 1;
    });
  }

  /// Whether `next` extends the MNP: one haplotype has an ALT at both SNPs, and the phase is known.
  [[nodiscard]] bool can_join(std::span<const SiteRecord> run, const SiteRecord& next) const {
    const auto is_het = [](FlatRecord record) {
      return std::ranges::adjacent_find(record.genotype(), std::not_equal_to()) != record.genotype().end();
    };
    const SiteRecord& last = run.back();
    if (pos_of(next.record) - pos_of(last.record) > settings_->max_mnp_distance || !is_snp(last.record) ||
        !is_snp(next.record))
      return false;
    const Range phase_set = next.record->phase_set.ref;
    for (const SiteRecord& earlier : run) {
      if (is_het(next.record) && is_het(earlier.record) &&
          (phase_set.empty() || phase_set != earlier.record->phase_set.ref))
        return false;
    }
    return std::ranges::any_of(genotyped_->members(), [&](int member) {
      return genotyped_->sites[last.site].allele_of[member] > 0 && genotyped_->sites[next.site].allele_of[member] > 0;
    });
  }

  std::vector<Range> find_mnps() {
    const std::span<const SiteRecord> drafts(records_.drafts().begin(), records_.drafts().end());
    std::vector<Range> runs;
    for (std::size_t first = 0, last = 1; settings_->max_mnp_distance > 0 && first < drafts.size(); first = last++) {
      while (last < drafts.size() && can_join(drafts.subspan(first, last - first), drafts[last])) ++last;
      if (last - first > 1) runs.push_back({pos_of(drafts[first].record), pos_of(drafts[last - 1].record) + 1});
    }
    return runs;
  }

  Workspace* memory_;
  const ScoredWindow* window_;
  genotype::WindowGenotypes* genotyped_;
  const genotype::GenotyperSettings* settings_;
  std::span<const ForcedSite> forced_;
  WindowRecords<SerialLanes> records_;
};

}  // namespace

void make_records(Workspace& memory, genotype::WindowGenotypes& genotyped, const genotype::GenotyperSettings& settings,
                  std::span<const ForcedSite> forced, std::vector<Variant>& vcf, std::vector<Variant>* gvcf,
                  records::RecordDetail gvcf_detail, GroupSink groups) {
  HostRecords made(memory, genotyped, settings, forced);
  made.make_site_records();
  if (groups.to != nullptr) append_het_groups(*genotyped.window, groups.place, made.records().het_groups(), *groups.to);
  if (gvcf != nullptr) {
    const WorkList<FlatRecord> all = made.records().gvcf_records(gvcf_detail);
    std::ranges::sort(all, {}, pos_of);
    for (const FlatRecord record : all) records::append_variant(*genotyped.window, record, *gvcf);
  }
  made.join();
  for (const FlatRecord record : made.records().vcf_records()) records::append_variant(*genotyped.window, record, vcf);
}

}  // namespace plait::calls
