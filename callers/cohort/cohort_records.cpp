#include "callers/cohort/cohort_records.hpp"

#include <numeric>

#include "callers/gvcf/ref_confidence.hpp"
#include "callers/records/annotations.hpp"
#include "callers/records/genotype_quality.hpp"
#include "plait/detail/base/multisets.hpp"

namespace plait::cohort {
namespace {

void drop_prior_from_quality(SampleCall& call) {
  call.quality = records::quality_without_prior(call.quality, call.genotype, call.likelihoods);
}

int quality_of(double error) {
  return error < probability_of(kMaxGenotypeQuality) ? kMaxGenotypeQuality : std::max(0, phred_of(error));
}

std::optional<double> median_of(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

RankSums medians_of(std::span<const RankSums> all) {
  RankSums medians;
  for (const auto kind : {&RankSums::mapq, &RankSums::base_quality, &RankSums::read_position}) {
    std::vector<double> values;
    for (const RankSums& sums : all) {
      if (const std::optional<double>& value = sums.*kind) values.push_back(*value);
    }
    medians.*kind = median_of(std::move(values));
  }
  return medians;
}

/// Builds one record over some of a site's alleles.
class RecordMaker {
 public:
  RecordMaker(const Cohort& cohort, int contig, const SiteEvidence& evidence, std::vector<int> listed)
      : evidence_(&evidence), listed_(std::move(listed)), pos_(evidence.site().range.begin) {
    record_.contig = contig;
    record_.pos = pos_;
    record_.samples.reserve(cohort.size());
    spell_alleles();
    if (cohort.allele_annotations) record_.info.by_allele.resize(listed_.size());
    allele_rank_sums_.resize(record_.info.by_allele.size());
  }

  [[nodiscard]] int column_of(int allele) const {
    const auto found = std::ranges::find(listed_, allele);
    return found == listed_.end() ? 0 : static_cast<int>(found - listed_.begin());
  }

  /// Adds a sample with these of the record's alleles, or none for no call.
  SampleCall& add(const SampleEvidence& sample, std::span<const int> genotype) {
    SampleCall& call = record_.samples.emplace_back();
    call.ploidy = sample.ploidy;
    call.genotype.assign(genotype.begin(), genotype.end());
    std::ranges::sort(call.genotype);
    call.allele_depths.resize(listed_.size());
    sample.record == nullptr ? add_block(*sample.block, call) : add_record(*sample.record, call);
    record_.info.depth += call.depth;
    if (genotype.empty() || !multisets_fit(size_of(listed_), call.ploidy, kMaxLikelihoods)) return call;
    evidence_->find_pls(sample, listed_, call.likelihoods);
    const int best = std::ranges::min(call.likelihoods);
    for (int& likelihood : call.likelihoods) likelihood -= best;
    return call;
  }

  Variant finish(double plain_quality) {
    record_.info.rank_sums = medians_of(rank_sums_);
    for (std::size_t allele = 1; allele < allele_rank_sums_.size(); ++allele)
      record_.info.by_allele[allele].rank_sums = medians_of(allele_rank_sums_[allele]);
    records::set_quality_by_depth(record_, plain_quality);
    records::count_genotypes(record_);
    return std::move(record_);
  }

 private:
  void spell_alleles() {
    const CohortSite& site = evidence_->site();
    std::string ref;
    for (const int allele : listed_) {
      if (allele != kSpanned && site.alleles[allele].ref.size() > ref.size()) ref = site.alleles[allele].ref;
    }
    // A force-called site may have no ALT.
    if (ref.empty() && site.forced != nullptr) ref = site.forced->alleles[0];
    for (const int allele : listed_) {
      if (allele == kSpanned) {
        record_.alleles.emplace_back(kSpanningDeletion);
      } else {
        record_.alleles.push_back(site.alleles[allele].alt + ref.substr(site.alleles[allele].ref.size()));
      }
    }
  }

  /// A block does not say which allele its contradicting fragments have, so they count for the called or the only ALT.
  void add_block(const RefCall& block, SampleCall& call) const {
    call.depth = block.depth;
    if (block.likelihoods.empty()) return;
    call.allele_depths[0] = block.depth;
    if (!block.evidence) return;
    const RefConfidenceCounts counts =
        gvcf::counts_for_allele(*block.evidence, block.depth, evidence_->site().has_only_snps());
    call.allele_depths[0] = counts.agree;
    const int called = call.genotype.empty() ? 0 : call.genotype.back();
    const int alt = listed_.size() == 2 ? 1 : called;
    if (alt > 0) call.allele_depths[alt] = counts.against;
  }

  void add_record(const Variant& own, SampleCall& call) {
    const SampleCall& source = own.samples[0];
    const Alleles columns = evidence_->columns_of(own, listed_);
    const auto is_listed = [&](int allele) { return columns[allele] >= 0 && columns[allele] < size_of(listed_); };
    call.depth = source.depth;
    if (source.allele_depths.empty()) call.allele_depths.clear();
    for (int allele = 0; allele < size_of(source.allele_depths); ++allele) {
      if (is_listed(allele)) call.allele_depths[columns[allele]] += source.allele_depths[allele];
    }
    if (own.pos != pos_) return;

    std::vector<int> phased = source.genotype;
    for (int& allele : phased) allele = columns[allele];
    if (source.phase_set && std::ranges::is_permutation(phased, call.genotype) &&
        call.genotype.front() != call.genotype.back()) {
      call.genotype = std::move(phased);
      call.phase_set = source.phase_set;
    }
    Annotations& info = record_.info;
    call.strands = source.strands;
    for (const auto count :
         {&StrandTable::ref_forward, &StrandTable::ref_reverse, &StrandTable::alt_forward, &StrandTable::alt_reverse})
      info.strands.*count += source.strands.*count;
    info.mapq_squares += own.info.mapq_squares;
    info.annotated_fragments += own.info.annotated_fragments;
    rank_sums_.push_back(own.info.rank_sums);
    for (int allele = 0; !info.by_allele.empty() && allele < size_of(own.info.by_allele); ++allele) {
      if (!is_listed(allele) || (allele > 0 && columns[allele] == 0)) continue;
      const AlleleAnnotations& from = own.info.by_allele[allele];
      AlleleAnnotations& to = info.by_allele[columns[allele]];
      to.forward += from.forward;
      to.reverse += from.reverse;
      to.mapq_squares += from.mapq_squares;
      allele_rank_sums_[columns[allele]].push_back(from.rank_sums);
    }
  }

  const SiteEvidence* evidence_;
  std::vector<int> listed_;
  int pos_;
  Variant record_;
  std::vector<RankSums> rank_sums_;
  std::vector<std::vector<RankSums>> allele_rank_sums_;
};

/// The site's index of an allele that the sample rejected, or else that its own call has and the cohort's lacks; or -1.
int dropped_allele(const CohortSite& site, const SampleEvidence& sample, const GenotypeCall& call) {
  if (call.alleles.empty()) return -1;
  if (sample.rejection != nullptr) {
    for (const int allele : sample.rejection->samples[0].genotype) {
      if (sample.rejection->is_alternate(allele)) return site.index_of(*sample.rejection, allele);
    }
  }
  for (const int allele : sample.own_genotype) {
    if (allele > 0 && std::ranges::count(call.alleles, allele) == 0) return allele;
  }
  return -1;
}

/// How many of the call's copies of REF are `*`. A record whose own caller wrote an ALT and no `*` stays as it is.
int spanned_copies(const SampleEvidence& sample, const GenotypeCall& call, int deleted, int pos) {
  if (deleted == 0) return 0;
  if (const auto [alts, spanned] = sample.own_copies(pos); alts > 0 && spanned == 0) return 0;
  return std::min(deleted, static_cast<int>(std::ranges::count(call.alleles, 0)));
}

/// Whether the sample's own record deletes the site where the cell's records do not: on every chromosome, or from
/// beyond the cell's halo. The sample then gets no call.
bool is_deleted_unseen(const SampleEvidence& sample, int deleted, int pos) {
  if (sample.record == nullptr || sample.record->pos == pos) return false;
  const int own = deleted_copies(*sample.record, likeliest_genotype(*sample.record), pos);
  return own > deleted && (pos - sample.record->pos > kCellHalo || (deleted == 0 && own == sample.ploidy));
}

int genotype_quality(const Cohort& cohort, const SampleEvidence& sample, const GenotypeCall& call,
                     int deletion_quality) {
  const bool has_alt = call.alleles.back() > 0;
  // A sample that rejected an allele here cannot be confidently homozygous reference.
  if (!has_alt && sample.rejection != nullptr) return 0;
  if (has_alt && !cohort.shares_frequencies() && !call.used_relatives &&
      std::ranges::equal(sample.own_genotype, call.alleles))
    return sample.record->samples[0].quality;
  return std::min(quality_of(call.error + sample.doubt), deletion_quality);
}

/// DQ is rounded down, so that 3 is never less likely than not.
int de_novo_quality(double new_allele, double doubt) {
  const double wrong = std::max(1 - new_allele + doubt, probability_of(kMaxGenotypeQuality));
  return std::max(0, static_cast<int>((-10 * std::log10(wrong)) + 1e-9));
}

/// Where no sample has an ALT, GQ is the confidence in the reference, without a prior.
void set_reference_qualities(const SiteEvidence& evidence, Variant& record) {
  for (std::size_t index = 0; index < record.samples.size(); ++index) {
    SampleCall& call = record.samples[index];
    const SampleEvidence& sample = evidence.samples()[index];
    if (!call.genotype.empty()) drop_prior_from_quality(call);
    if (record.alleles.size() == 1)
      call.quality = sample.record == nullptr ? sample.block->quality : sample.record->samples[0].quality;
  }
}

Variant called_record(const Cohort& cohort, int contig, const SiteEvidence& evidence, const SiteCalls& calls,
                      const DeletedCopies& deleted, std::vector<int> listed) {
  const int pos = evidence.site().range.begin;
  std::vector<int> spanned(cohort.size());
  for (int sample = 0; cohort.spanning_deletions && sample < cohort.size(); ++sample)
    spanned[sample] = spanned_copies(evidence.samples()[sample], calls.samples[sample], deleted.copies[sample], pos);
  if (std::ranges::max(spanned) > 0) listed.push_back(kSpanned);
  RecordMaker maker(cohort, contig, evidence, std::move(listed));
  bool only_conflicts = true;
  bool varies = false;
  std::vector<int> genotype;
  for (int index = 0; index < cohort.size(); ++index) {
    const SampleEvidence& sample = evidence.samples()[index];
    const GenotypeCall& call = calls.samples[index];
    genotype.assign(call.alleles.begin(), call.alleles.end());
    std::fill_n(genotype.begin(), spanned[index], kSpanned);
    for (int& allele : genotype) allele = maker.column_of(allele);
    if (is_deleted_unseen(sample, deleted.copies[index], pos)) genotype.clear();
    SampleCall& written = maker.add(sample, genotype);
    if (genotype.empty()) continue;
    written.quality = genotype_quality(cohort, sample, call, deleted.qualities[index]);
    written.breaks_mendel = call.breaks_mendel;
    if (call.new_allele) written.de_novo_quality = de_novo_quality(*call.new_allele, sample.doubt);
    // The prior of a sample alone holds for a random position, and another sample varies at this one.
    if (call.alleles.back() == 0 && !cohort.shares_frequencies() && !call.used_relatives && spanned[index] == 0)
      drop_prior_from_quality(written);
    if (call.alleles.back() == 0) continue;
    varies = true;
    only_conflicts = only_conflicts && sample.starts_at(pos) && sample.record->filters.has(VcfFilter::kConflict);
  }
  Variant record = maker.finish(calls.plain_quality);
  record.quality = calls.quality;
  if (record.quality < cohort.min_quality) record.filters.add(VcfFilter::kLowQual);
  if (varies && only_conflicts) record.filters.add(VcfFilter::kConflict);
  if (const records::ForcedSite* forced = evidence.site().forced) {
    record.forced = true;
    record.id = forced->id;
  }
  if (!varies) set_reference_qualities(evidence, record);
  return record;
}

/// GT shows one copy of each sample's dropped allele, and called ALTs count as REF. The record has the FILTER and QUAL
/// of the best rejection. If only the cohort speaks against its alleles, it is LowQual with QUAL 0.
Variant rejected_record(const Cohort& cohort, int contig, const SiteEvidence& evidence, const SiteCalls& calls,
                        std::vector<int> listed) {
  RecordMaker maker(cohort, contig, evidence, std::move(listed));
  const Variant* best = nullptr;
  for (int index = 0; index < cohort.size(); ++index) {
    SampleEvidence sample = evidence.samples()[index];
    const int shown = maker.column_of(dropped_allele(evidence.site(), sample, calls.samples[index]));
    std::vector<int> genotype(calls.samples[index].alleles.size());
    int quality = quality_of(calls.samples[index].error + sample.doubt);
    if (shown > 0) {
      genotype.back() = shown;
      quality = 0;
    }
    if (shown > 0 && sample.rejection != nullptr) {
      sample.record = sample.rejection;
      quality = sample.rejection->samples[0].quality;
      if (best == nullptr || sample.rejection->quality > best->quality) best = sample.rejection;
    }
    maker.add(sample, genotype).quality = quality;
  }
  Variant record = maker.finish(0);
  if (best == nullptr) {
    record.filters.add(VcfFilter::kLowQual);
  } else {
    record.quality = best->quality;
    record.filters = best->filters;
  }
  return record;
}

}  // namespace

std::vector<Variant> records_of(const Cohort& cohort, int contig, const SiteEvidence& evidence, const SiteCalls& calls,
                                const DeletedCopies& deleted) {
  const CohortSite& site = evidence.site();
  u64 called = 0;
  u64 rejected = 0;
  for (int sample = 0; sample < cohort.size(); ++sample) {
    for (const int allele : calls.samples[sample].alleles) called |= bit(allele);
    rejected |= bit(std::max(0, dropped_allele(site, evidence.samples()[sample], calls.samples[sample])));
  }
  for (int allele = 1; allele < size_of(site.alleles); ++allele)
    called |= site.alleles[allele].is_forced ? bit(allele) : 0;
  const auto list_of = [](u64 alleles) {
    std::vector<int> listed;
    for (u64 left = alleles | 1; left != 0; left &= left - 1) listed.push_back(lowest_bit(left));
    return listed;
  };
  std::vector<Variant> records;
  if (called > 1 || site.forced != nullptr)
    records.push_back(called_record(cohort, contig, evidence, calls, deleted, list_of(called)));
  if ((rejected & ~called) > 1)
    records.push_back(rejected_record(cohort, contig, evidence, calls, list_of(rejected & ~called)));
  return records;
}

}  // namespace plait::cohort
