#pragma once
// Decides which records a genotyped window gives, and which alleles they list.

#include "callers/calls/flat_het_groups.hpp"
#include "callers/records/phasing.hpp"

namespace plait::calls {

using records::FlatRecord;
using records::SiteRecord;

template <LaneGroup Lanes>
class WindowRecords {
 public:
  /// The arguments must outlive it. There is room for records at `more_sites` that the window does not have yet.
  PLAIT_HD WindowRecords(Lanes lanes, Workspace& memory, const genotype::WindowGenotypes& genotyped,
                         const genotype::GenotyperSettings& settings, int more_sites = 0)
      : lanes_(lanes),
        memory_(&memory),
        genotyped_(&genotyped),
        settings_(&settings),
        drafts_(memory, genotyped.sites.size() + more_sites),
        rejected_(memory, genotyped.rejected.size()) {}

  /// The records of the called and the force-called sites.
  PLAIT_HD WorkList<SiteRecord>& drafts() { return drafts_; }

  /// Adds the site's record, if it is called. A force-called site lists a mask of `forced_alleles` too.
  PLAIT_HD void add_record(int site, bool is_forced = false, u64 forced_alleles = 0,
                           records::RecordDetail detail = records::RecordDetail::kWhole) {
    genotype::Alleles alleles(genotyped_->called_alleles(genotyped_->sites[site]));
    alleles.add_all(forced_alleles);
    // If only REF were listed, fragments that show something else would count as REF.
    if (alleles.size() == 1) return;
    const SiteRecord draft = make({site, alleles, 0, is_forced, false, false, detail});
    if (is_forced) lanes_.once([&] { draft.record->forced = true; });
    if (draft.record->varies || is_forced) drafts_.push(lanes_, draft);
  }

  /// Rejected alleles get a record apart from the site's call, since FILTER applies to all of a record's alleles. It
  /// must follow the site's `add_record`.
  PLAIT_HD void add_rejected_record(int site) {
    if (genotyped_->rejected.empty() ||
        (!drafts_.empty() && drafts_.back().site == site && !drafts_.back().record->filters.empty()))
      return;
    genotype::Alleles alleles(bit(0));
    if (!add_rejected_alleles(site, alleles)) return;
    const FlatRecord record = make({site, alleles}).record;
    if (!record->filters.empty()) rejected_.push(lanes_, record);
  }

  /// The drafts must be in order, and unphased.
  PLAIT_HD void phase() { records::phase_records(lanes_, *genotyped_, {drafts_.begin(), drafts_.end()}); }

  /// After `phase`.
  PLAIT_HD std::span<const std::byte> het_groups() {
    return make_het_groups(lanes_, *memory_, *genotyped_, {drafts_.begin(), drafts_.end()});
  }

  /// By site: the same calls, and the plausible uncalled alleles, all with <NON_REF>.
  PLAIT_HD WorkList<FlatRecord> gvcf_records(records::RecordDetail detail) {
    WorkList<FlatRecord> all(*memory_, genotyped_->sites.size());
    for (int site = 0; site < genotyped_->sites.size(); ++site) {
      const int call = first_where(lanes_, {0, drafts_.size()}, [&](int index) { return drafts_[index].site == site; });
      records::RecordPlan plan;
      plan.site = site;
      plan.has_non_ref = plan.is_for_gvcf = true;
      plan.detail = detail;
      if (call < drafts_.size()) {
        list_for_call(drafts_[call].record, plan);
      } else if (!list_without_call(plan)) {
        continue;
      }
      all.push(lanes_, make(plan).record);
      if (call < drafts_.size()) lanes_.once([&] { copy_call(drafts_[call].record, all.back()); });
    }
    return all;
  }

  /// In order. The drafts are spent.
  PLAIT_HD WorkList<FlatRecord> vcf_records() {
    WorkList<FlatRecord> all(*memory_, drafts_.size() + rejected_.size());
    all.resize(drafts_.size() + rejected_.size());
    lanes_.once([&] {
      FlatRecord* next = all.begin();
      const FlatRecord* rejected = rejected_.begin();
      for (const SiteRecord& draft : drafts_) {
        while (rejected != rejected_.end() && (*rejected)->ref.begin < draft.record->ref.begin) *next++ = *rejected++;
        if (!settings_->phasing) records::unphase(draft.record);
        *next++ = draft.record;
      }
      while (rejected != rejected_.end()) *next++ = *rejected++;
    });
    return all;
  }

 private:
  PLAIT_HD SiteRecord make(records::RecordPlan plan) {
    plan.allele_annotations = settings_->allele_annotations;
    return records::make_record(lanes_, *memory_, *genotyped_, plan);
  }

  /// Whether a gVCF's record would still be within the limit on genotypes, with one more allele and <NON_REF>.
  [[nodiscard]] PLAIT_HD bool has_room(const genotype::Alleles& alleles) const {
    return multisets_fit(alleles.size() + 2, genotyped_->genotypes.ploidy(), kMaxGenotypes);
  }

  /// Adds as many as the limits on a record's alleles allow. Returns false if it adds none.
  PLAIT_HD bool add_rejected_alleles(int site, genotype::Alleles& alleles) const {
    const int before = alleles.size();
    for (const genotype::RejectedAllele& rejected : genotyped_->rejected) {
      if (rejected.site == site && alleles.size() <= settings_->max_alternate_alleles && has_room(alleles))
        alleles.add(rejected.allele);
    }
    return alleles.size() > before;
  }

  PLAIT_HD void list_for_call(FlatRecord call, records::RecordPlan& plan) const {
    for (const records::ListedAllele& listed : call.alleles()) plan.alleles.add(listed.allele);
    add_rejected_alleles(plan.site, plan.alleles);
    add_plausible_alleles(plan.site, true, plan.alleles);
    // A force-called site without an ALT has no call to preserve.
    if (call->varies || !call->filters.empty()) plan.extra_alleles = plan.alleles.size() - call->allele_count;
  }

  /// An uncalled site gets a gVCF record if it has rejected or plausible alleles. Returns false if it has none.
  PLAIT_HD bool list_without_call(records::RecordPlan& plan) const {
    plan.alleles.add_all(genotyped_->called_alleles(genotyped_->sites[plan.site]));
    const bool has_rejected = add_rejected_alleles(plan.site, plan.alleles);
    const int before_plausible = plan.alleles.size();
    add_plausible_alleles(plan.site, has_rejected, plan.alleles);
    if (has_rejected) plan.extra_alleles = plan.alleles.size() - before_plausible;
    return has_rejected || plan.alleles.size() > before_plausible;
  }

  /// Adds the plausible ALTs that some fragment favours. A site without a record gets at least the best favoured ALT.
  PLAIT_OUTLINED void add_plausible_alleles(int index, bool has_record, genotype::Alleles& alleles) const {
    /// An allele is plausible if a genotype with it has this share of the best likelihood.
    constexpr double kPlausibleShare = 0.01;
    constexpr int kMaxListedAlternates = 6;
    const genotype::Site& site = genotyped_->sites[index];
    if (alleles.size() == site.allele_count || genotyped_->genotypes.ploidy() == 0) return;
    Workspace memory = *memory_;
    const std::span<const Wide> likelihoods = best_likelihoods(memory, index);
    const Wide plausible = likelihoods[first_highest(likelihoods)] * Wide(kPlausibleShare);
    const genotype::Alleles all(bit(site.allele_count) - 1);
    const genotype::AlleleChooser chooser(genotyped_->fragments, site, all);
    const int fragments = genotyped_->fragments.count();
    for (u64 left = all.mask() & ~alleles.mask(); left != 0;) {
      int allele = lowest_bit(left);
      for (u64 rest = left; rest != 0; rest &= rest - 1)
        allele = likelihoods[lowest_bit(rest)] > likelihoods[allele] ? lowest_bit(rest) : allele;
      left &= ~bit(allele);
      if ((has_record && (likelihoods[allele] < plausible || !has_room(alleles))) ||
          alleles.size() > min_of(kMaxListedAlternates, settings_->max_alternate_alleles))
        return;
      if (!site.is_alternate(allele) || first_where(lanes_, {0, fragments}, [&](int fragment) {
                                          return chooser.choose(fragment) == allele;
                                        }) == fragments)
        continue;
      alleles.add(allele);
      has_record = true;
    }
  }

  /// For each of the site's alleles, the best likelihood of the genotypes that have it.
  PLAIT_HD std::span<const Wide> best_likelihoods(Workspace& memory, int site) const {
    const genotype::SitePosteriors posteriors = genotyped_->plain_at(site);
    const std::span<const Wide> likelihoods =
        memory.fill(lanes_, posteriors.count(), [&](int genotype) { return posteriors.likelihood(genotype); });
    return memory.fill(lanes_, genotyped_->sites[site].allele_count, [&](int allele) {
      Wide best;
      for (int genotype = 0; genotype < posteriors.count(); ++genotype)
        best = has_bit(posteriors.alleles(genotype), allele) ? max_of(best, likelihoods[genotype]) : best;
      return best;
    });
  }

  /// The VCF and the gVCF must agree on the calls, whatever alleles they list.
  PLAIT_HD void copy_call(FlatRecord from, FlatRecord to) const {
    to->forced = from->forced;
    to->quality = from->quality;
    to->filters = from->filters;
    to->has_genotype = from->has_genotype;
    for (std::size_t copy = 0; copy < from.genotype().size(); ++copy) to.genotype()[copy] = from.genotype()[copy];
    to->genotype_quality = from->genotype_quality;
    to->phase_set = from->phase_set;
    to->side = from->side;
    if (!settings_->phasing) records::unphase(to);
  }

  Lanes lanes_;
  Workspace* memory_;
  const genotype::WindowGenotypes* genotyped_;
  const genotype::GenotyperSettings* settings_;
  WorkList<SiteRecord> drafts_;
  WorkList<FlatRecord> rejected_;  ///< in order
};

}  // namespace plait::calls
