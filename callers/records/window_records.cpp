#include "callers/records/window_records.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <numeric>

#include "callers/records/annotations.hpp"
#include "callers/records/phasing.hpp"
#include "plait/detail/base/multisets.hpp"

namespace plait::records {
namespace {

/// A gVCF record lists an uncalled allele if a genotype with it has this share of the best likelihood.
constexpr double kPlausibleShare = 0.01;
constexpr int kMaxListedAlternates = 6;
/// A window seldom has more records of one kind.
constexpr int kUsualRecords = 24;

class WindowRecords {
 public:
  WindowRecords(const ScoredWindow& window, genotype::WindowGenotypes& genotyped,
                const genotype::GenotyperSettings& settings)
      : window_(&window), genotyped_(&genotyped), settings_(&settings) {}

  /// Makes a record for each called or force-called site, and another for a site's rejected alleles.
  void make_site_records(std::span<const ForcedSite> forced) {
    boost::container::small_vector<const ForcedSite*, kMaxEvents> forced_at(genotyped_->sites.size());
    for (const ForcedSite& site : forced) {
      if (site.anchors.length() > 1 || !is_owned(site)) continue;
      const Range anchors = site.anchors.shifted(-window_->origin);
      const auto index =
          std::ranges::find(genotyped_->sites, anchors.begin, &genotype::Site::pos) - genotyped_->sites.begin();
      if (index == size_of(genotyped_->sites) && !add_site(anchors)) continue;
      forced_at.resize(genotyped_->sites.size());
      forced_at[index] = &site;
    }
    for (int site = 0; site < size_of(forced_at); ++site) {
      add_record(site, forced_at[site]);
      add_rejected_record(site);
    }
    sort_and_phase();
  }

  void write_gvcf(GvcfDetail detail, std::vector<Variant>& gvcf) const {
    const std::size_t first = gvcf.size();
    for (int site = 0; site < size_of(genotyped_->sites); ++site) {
      const auto call = std::ranges::find(drafts_, site, &SiteRecord::site);
      if (call == drafts_.end()) {
        add_uncalled_site(site, detail, gvcf);
      } else {
        gvcf.push_back(gvcf_record_of(*call, detail));
      }
    }
    std::ranges::sort(std::span(gvcf).subspan(first), {}, &Variant::pos);
  }

  /// Replaces the records of single events with force-called alleles of several events, and with MNPs of phased SNPs.
  void join(std::span<const ForcedSite> forced) {
    bool changed = false;
    for (const ForcedSite& site : forced) {
      // A window that is cut to one site cannot tell which of its neighbours' alleles a read has.
      if (site.anchors.length() > 1 && is_owned(site) && window_->owned.length() > 1)
        changed |= replace(site.anchors.shifted(-window_->origin), &site);
    }
    if (changed) sort_and_phase();
    const std::vector<Range> runs = find_mnps();
    for (const Range run : runs) replace(run, nullptr);
    if (!runs.empty()) sort_and_phase();
  }

  void write(std::vector<Variant>& records) {
    auto rejected = rejected_.begin();
    for (SiteRecord& draft : drafts_) {
      for (; rejected != rejected_.end() && rejected->pos < draft.record.pos; ++rejected)
        records.push_back(std::move(*rejected));
      if (!settings_->phasing) unphase(draft.record);
      records.push_back(std::move(draft.record));
    }
    std::move(rejected, rejected_.end(), std::back_inserter(records));
  }

 private:
  [[nodiscard]] bool is_owned(const ForcedSite& site) const {
    return !site.beyond_limits && window_->owned.contains(site.anchors.begin - window_->origin);
  }

  /// The first `vcf_alleles` of `alleles` keep the AD and PL that they have without the rest.
  [[nodiscard]] Variant gvcf_record(int site, std::span<const int> alleles, std::size_t vcf_alleles,
                                    GvcfDetail detail) const {
    const std::span<const int> listed = alleles.first(vcf_alleles);
    if (detail == GvcfDetail::kCallsOnly)
      return make_call(*window_, *genotyped_, site, listed, true, alleles.subspan(vcf_alleles)).record;
    SiteRecord draft = make_record(*window_, *genotyped_, *settings_, site, listed, true, alleles.subspan(vcf_alleles));
    // GenotypeGVCFs divides these sums by AD, so they must include every fragment that AD counts.
    if (settings_->allele_annotations) count_by_allele(draft.support, draft.record.info.by_allele);
    return std::move(draft.record);
  }

  [[nodiscard]] Variant gvcf_record_of(const SiteRecord& call, GvcfDetail detail) const {
    genotype::Alleles alleles = call.alleles;
    add_rejected_alleles(call.site, alleles);
    add_plausible_alleles(call.site, true, alleles);
    if (detail == GvcfDetail::kCallsOnly) return bare_call(call, alleles);
    // A force-called site without an ALT has no call to preserve.
    const std::size_t vcf_alleles = call.varies || call.record.is_rejected() ? call.alleles.size() : alleles.size();
    Variant record = alleles != call.alleles || call.record.forced || settings_->allele_annotations
                         ? gvcf_record(call.site, alleles, vcf_alleles, detail)
                         : with_non_ref(*genotyped_, call);
    copy_calls(call, record);
    return record;
  }

  [[nodiscard]] Variant bare_call(const SiteRecord& call, const genotype::Alleles& alleles) const {
    Variant record;
    record.pos = call.record.pos;
    record.alleles = alleles == call.alleles
                         ? call.record.alleles
                         : genotype::allele_strings(*window_, genotyped_->sites[call.site], alleles);
    SampleCall& own = record.samples.emplace_back();
    own.ploidy = call.call().ploidy;
    own.depth = call.call().depth;
    copy_calls(call, record);
    return record;
  }

  /// An uncalled site gets a gVCF record if it has rejected or plausible alleles.
  void add_uncalled_site(int site, GvcfDetail detail, std::vector<Variant>& gvcf) const {
    genotype::Alleles alleles = genotyped_->called_alleles(genotyped_->sites[site]);
    const bool has_rejected = add_rejected_alleles(site, alleles);
    const std::size_t before_plausible = alleles.size();
    if (add_plausible_alleles(site, has_rejected, alleles) || has_rejected)
      gvcf.push_back(gvcf_record(site, alleles, has_rejected ? before_plausible : alleles.size(), detail));
  }

  bool add_site(Range anchors) {
    const genotype::Site site = genotype::site_at(*window_, anchors, settings_->spanning_deletions);
    if (site.allele_count == 1) return false;
    genotyped_->sites.push_back(site);
    return true;
  }

  void add_record(int index, const ForcedSite* forced) {
    const genotype::Site& site = genotyped_->sites[index];
    genotype::Alleles alleles = genotyped_->called_alleles(site);
    for (int allele = 1; forced != nullptr && allele < site.allele_count; ++allele) {
      const std::vector<std::string> texts = genotype::allele_strings(*window_, site, std::array{0, allele});
      if (forced->has(texts[0], texts[1]) && std::ranges::count(alleles, allele) == 0) alleles.push_back(allele);
    }
    if (alleles.size() == 1 && forced == nullptr) return;
    SiteRecord draft = make_record(*window_, *genotyped_, *settings_, index, alleles, forced != nullptr);
    draft.record.forced = forced != nullptr;
    // If only REF were listed, fragments that show something else would count as REF.
    if (draft.varies || (forced != nullptr && draft.alleles.size() > 1)) drafts_.push_back(std::move(draft));
  }

  /// Adds as many as the limits on a record's alleles allow. Returns false if it adds none.
  bool add_rejected_alleles(int site, genotype::Alleles& alleles) const {
    const std::size_t before = alleles.size();
    const int ploidy = genotyped_->genotypes.ploidy();
    for (const int allele : rejected_alleles(*genotyped_, site)) {
      if (size_of(alleles) > settings_->max_alternate_alleles ||
          !multisets_fit(size_of(alleles) + 2, ploidy, kMaxGenotypes))
        break;
      if (std::ranges::count(alleles, allele) == 0) alleles.push_back(allele);
    }
    return alleles.size() > before;
  }

  /// Rejected alleles get a record apart from the site's call, since FILTER applies to all of a record's alleles.
  void add_rejected_record(int site) {
    if (genotyped_->rejected.empty() ||
        (!drafts_.empty() && drafts_.back().site == site && drafts_.back().record.is_rejected()))
      return;
    genotype::Alleles alleles = {0};
    if (!add_rejected_alleles(site, alleles)) return;
    SiteRecord draft = make_record(*window_, *genotyped_, *settings_, site, alleles, false);
    if (draft.record.is_rejected()) rejected_.push_back(std::move(draft.record));
  }

  bool replace(Range anchors, const ForcedSite* forced) {
    if (!add_site(anchors)) return false;
    const auto replaced = std::ranges::remove_if(drafts_, [&](const SiteRecord& draft) {
      return !draft.record.forced && anchors.contains(genotyped_->sites[draft.site].pos);
    });
    drafts_.erase(replaced.begin(), replaced.end());
    add_record(size_of(genotyped_->sites) - 1, forced);
    return true;
  }

  static void unphase(Variant& record) {
    std::ranges::sort(record.samples[0].genotype);
    record.samples[0].phase_set.reset();
  }

  void sort_and_phase() {
    const auto pos_of = [](const SiteRecord& draft) { return draft.record.pos; };
    if (!std::ranges::is_sorted(drafts_, {}, pos_of)) std::ranges::stable_sort(drafts_, {}, pos_of);
    for (SiteRecord& draft : drafts_) unphase(draft.record);
    phase_records(*genotyped_, {drafts_.data(), drafts_.size()});
  }

  /// The VCF and the gVCF must agree on the calls, whatever alleles they list.
  void copy_calls(const SiteRecord& from, Variant& record) const {
    record.forced = from.record.forced;
    record.quality = from.record.quality;
    record.filters = from.record.filters;
    SampleCall& copy = record.samples[0];
    copy.genotype = from.call().genotype;
    copy.quality = from.call().quality;
    copy.phase_set = from.call().phase_set;
    copy.phase_id = from.call().phase_id;
    if (!settings_->phasing) unphase(record);
  }

  /// For each allele, the best likelihood of the genotypes that have it.
  [[nodiscard]] std::vector<Wide> best_likelihoods(int site) const {
    std::vector<Wide> best(genotyped_->sites[site].allele_count);
    const genotype::SitePosteriors posteriors = genotyped_->plain_at(site);
    for (int index = 0; index < posteriors.count(); ++index) {
      const Wide likelihood = posteriors.likelihood(index);
      for (const int allele : posteriors.alleles(index)) best[allele] = std::max(best[allele], likelihood);
    }
    return best;
  }

  /// Adds the plausible ALTs that some fragment favours. A site without a record gets at least the best favoured ALT.
  bool add_plausible_alleles(int index, bool has_record, genotype::Alleles& alleles) const {
    const genotype::Site& site = genotyped_->sites[index];
    const int ploidy = size_of(genotyped_->members());
    if (size_of(alleles) == site.allele_count || ploidy == 0) return false;
    genotype::Alleles all(site.allele_count);
    std::iota(all.begin(), all.end(), 0);
    const std::vector<Wide> likelihoods = best_likelihoods(index);
    const auto is_new_alt = [&](int allele) {
      return site.is_alternate(allele) && std::ranges::count(alleles, allele) == 0;
    };
    const Wide plausible = std::ranges::max(likelihoods) * Wide(kPlausibleShare);
    if (has_record &&
        std::ranges::none_of(all, [&](int allele) { return is_new_alt(allele) && likelihoods[allele] >= plausible; }))
      return false;
    std::vector<genotype::AlleleSupport> support;
    genotype::find_support(*window_, genotyped_->fragments, site, all, support);
    std::ranges::stable_sort(all, std::greater(), [&](int allele) { return likelihoods[allele]; });
    bool added = false;
    for (const int allele : all) {
      if (!is_new_alt(allele) || std::ranges::count(support, allele, &genotype::AlleleSupport::allele) == 0) continue;
      if ((has_record || added) &&
          (likelihoods[allele] < plausible || !multisets_fit(size_of(alleles) + 2, ploidy, kMaxGenotypes)))
        break;
      if (size_of(alleles) > std::min(kMaxListedAlternates, settings_->max_alternate_alleles)) break;
      alleles.push_back(allele);
      added = true;
    }
    return added;
  }

  /// Whether `next` extends the MNP: one haplotype has an ALT at both SNPs, and the phase is known.
  [[nodiscard]] bool can_join(std::span<const SiteRecord> run, const SiteRecord& next) const {
    const auto is_snp = [](const Variant& record) {
      return !record.forced && std::ranges::all_of(record.alleles, [](const std::string& text) {
        return text.size() == 1 && text != kSpanningDeletion;
      });
    };
    const auto is_het = [](const SampleCall& call) {
      return !call.genotype.empty() && std::ranges::min(call.genotype) != std::ranges::max(call.genotype);
    };
    const SiteRecord& last = run.back();
    if (next.record.pos - last.record.pos > settings_->max_mnp_distance || !is_snp(last.record) || !is_snp(next.record))
      return false;
    const SampleCall& call = next.call();
    for (const SiteRecord& earlier : run) {
      if (is_het(call) && is_het(earlier.call()) && (!call.phase_set || call.phase_set != earlier.call().phase_set))
        return false;
    }
    return std::ranges::any_of(genotyped_->members(), [&](int member) {
      return genotyped_->sites[last.site].allele_of[member] > 0 && genotyped_->sites[next.site].allele_of[member] > 0;
    });
  }

  [[nodiscard]] std::vector<Range> find_mnps() const {
    std::vector<Range> runs;
    for (std::size_t first = 0, last = 1; settings_->max_mnp_distance > 0 && first < drafts_.size(); first = last++) {
      while (last < drafts_.size() && can_join({&drafts_[first], last - first}, drafts_[last])) ++last;
      if (last - first > 1)
        runs.push_back(Range{drafts_[first].record.pos, drafts_[last - 1].record.pos + 1}.shifted(-window_->origin));
    }
    return runs;
  }

  const ScoredWindow* window_;
  genotype::WindowGenotypes* genotyped_;
  const genotype::GenotyperSettings* settings_;
  boost::container::small_vector<SiteRecord, kUsualRecords> drafts_;
  boost::container::small_vector<Variant, kUsualRecords> rejected_;  ///< in order
};

}  // namespace

void make_records(const ScoredWindow& window, genotype::WindowGenotypes& genotyped,
                  const genotype::GenotyperSettings& settings, std::span<const ForcedSite> forced,
                  std::vector<Variant>& vcf, std::vector<Variant>* gvcf, GvcfDetail detail) {
  WindowRecords records(window, genotyped, settings);
  records.make_site_records(forced);
  if (gvcf != nullptr) records.write_gvcf(detail, *gvcf);
  records.join(forced);
  records.write(vcf);
}

}  // namespace plait::records
